// Sharing a context with an app: Texel starts from the state that it expects, and leaves the app's.

/** The texture units that Texel may use. */
export const UNITS = 16;

const CAPABILITIES = [
  'BLEND',
  'CULL_FACE',
  'DEPTH_TEST',
  'DITHER',
  'RASTERIZER_DISCARD',
  'SAMPLE_ALPHA_TO_COVERAGE',
  'SAMPLE_COVERAGE',
  'SCISSOR_TEST',
  'STENCIL_TEST',
] as const;

const PIXEL_STORE = [
  ['PACK_ALIGNMENT', 4],
  ['PACK_ROW_LENGTH', 0],
  ['PACK_SKIP_PIXELS', 0],
  ['PACK_SKIP_ROWS', 0],
  ['UNPACK_ALIGNMENT', 4],
  ['UNPACK_ROW_LENGTH', 0],
  ['UNPACK_IMAGE_HEIGHT', 0],
  ['UNPACK_SKIP_PIXELS', 0],
  ['UNPACK_SKIP_ROWS', 0],
  ['UNPACK_SKIP_IMAGES', 0],
  ['UNPACK_FLIP_Y_WEBGL', 0],
  ['UNPACK_PREMULTIPLY_ALPHA_WEBGL', 0],
  ['UNPACK_COLORSPACE_CONVERSION_WEBGL', 0x9244], // BROWSER_DEFAULT_WEBGL
] as const;

/** The settings that a browser tells of only after a round trip to its GPU process. */
class SlowSettings {
  colorMask: boolean[];
  readonly pixelStore = new Map<number, number>();
  readonly stopWatching: () => void;

  /** Asks once, and from then on sees the calls that change them. */
  constructor(gl: WebGL2RenderingContext) {
    this.colorMask = gl.getParameter(gl.COLOR_WRITEMASK) as boolean[];
    for (const [name] of PIXEL_STORE) this.pixelStore.set(gl[name], gl.getParameter(gl[name]));
    const stops = [
      watch(gl, 'colorMask', (mask) => (this.colorMask = mask.map(Boolean))),
      watch(gl, 'pixelStorei', ([name, value]) => this.pixelStore.set(name, value)),
    ];
    this.stopWatching = () => stops.forEach((stop) => stop());
  }
}

/** Shows `see` the arguments of each call of a method. Returns the function that ends that. */
function watch(
  gl: WebGL2RenderingContext,
  method: 'colorMask' | 'pixelStorei',
  see: (values: number[]) => void,
): () => void {
  const original = gl[method] as (...values: unknown[]) => void;
  const watched = (...values: number[]): void => {
    see(values);
    original.apply(gl, values);
  };
  Object.assign(gl, {[method]: watched});
  return () => {
    if (gl[method] === watched) Object.assign(gl, {[method]: original});
  };
}

/** Steps that, taken from the last, undo the changes made after they were added. */
type Undo = Array<() => void>;

/** Saves a parameter that browsers have at hand, and sets it to `neutral` if that is given. */
type Save = <T>(name: GLenum, set: (value: T) => void, neutral?: T) => void;

const savingTo =
  (gl: WebGL2RenderingContext, undo: Undo): Save =>
  (name, set, neutral) => {
    const value = gl.getParameter(name);
    undo.push(() => set(value));
    if (neutral !== undefined && neutral !== value) set(neutral);
  };

/** Makes a texture unit the active one, and saves its bindings. */
function borrowUnit(gl: WebGL2RenderingContext, unit: number, undo: Undo): void {
  const save = savingTo(gl, undo);
  gl.activeTexture(gl.TEXTURE0 + unit);
  try {
    save<WebGLTexture>(gl.TEXTURE_BINDING_2D, (texture) => gl.bindTexture(gl.TEXTURE_2D, texture));
    save<WebGLTexture>(gl.TEXTURE_BINDING_2D_ARRAY, (texture) =>
      gl.bindTexture(gl.TEXTURE_2D_ARRAY, texture),
    );
    save<WebGLSampler | null>(gl.SAMPLER_BINDING, (sampler) => gl.bindSampler(unit, sampler), null);
  } finally {
    undo.push(() => gl.activeTexture(gl.TEXTURE0 + unit));
  }
}

/** Puts the context in its default state, but for its texture units. */
function borrowState(
  gl: WebGL2RenderingContext,
  slow: SlowSettings,
  emptyVertexArray: WebGLVertexArrayObject,
  undo: Undo,
): void {
  const save = savingTo(gl, undo);
  /** Sets `neutral` in place of the present `value`, if they differ. */
  function change<T>(value: T, neutral: T, set: (value: T) => void): void {
    if (String(value) === String(neutral)) return;
    undo.push(() => set(value));
    set(neutral);
  }

  save<GLenum>(gl.ACTIVE_TEXTURE, (unit) => gl.activeTexture(unit));
  // A deleted program stays in use until it is replaced, but cannot be put back.
  const program = gl.getParameter(gl.CURRENT_PROGRAM) as WebGLProgram | null;
  const isDeleted = program && gl.getProgramParameter(program, gl.DELETE_STATUS);
  undo.push(() => gl.useProgram(isDeleted ? null : program));
  save(gl.VERTEX_ARRAY_BINDING, (array) => gl.bindVertexArray(array), emptyVertexArray);
  save<WebGLFramebuffer>(gl.DRAW_FRAMEBUFFER_BINDING, (target) =>
    gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, target),
  );
  save<WebGLFramebuffer>(gl.READ_FRAMEBUFFER_BINDING, (source) =>
    gl.bindFramebuffer(gl.READ_FRAMEBUFFER, source),
  );
  save<WebGLBuffer | null>(
    gl.PIXEL_PACK_BUFFER_BINDING,
    (buffer) => gl.bindBuffer(gl.PIXEL_PACK_BUFFER, buffer),
    null,
  );
  save<WebGLBuffer | null>(
    gl.PIXEL_UNPACK_BUFFER_BINDING,
    (buffer) => gl.bindBuffer(gl.PIXEL_UNPACK_BUFFER, buffer),
    null,
  );
  save<Int32Array>(gl.VIEWPORT, (box) => gl.viewport(box[0], box[1], box[2], box[3]));
  change(slow.colorMask, [true, true, true, true], ([r, g, b, a]) => gl.colorMask(r, g, b, a));
  for (const name of CAPABILITIES) {
    change(gl.isEnabled(gl[name]), false, (isOn) => gl[isOn ? 'enable' : 'disable'](gl[name]));
  }
  for (const [name, neutral] of PIXEL_STORE) {
    const value = Number(slow.pixelStore.get(gl[name]));
    change<number>(value, neutral, (setting) => gl.pixelStorei(gl[name], setting));
  }
}

/** Leaves none of the module's textures and framebuffers bound. */
export function unbindAll(gl: WebGL2RenderingContext): void {
  for (let unit = UNITS - 1; unit >= 0; unit--) {
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.bindTexture(gl.TEXTURE_2D_ARRAY, null);
  }
  gl.bindFramebuffer(gl.FRAMEBUFFER, null);
}

/** The state of a context that an app uses too. */
export class SharedState {
  private borrowers = 0;
  private readonly undo: Undo = [];
  private readonly units = new Set<number>();
  private slow: SlowSettings | undefined;
  private vertexArray: WebGLVertexArrayObject | undefined;

  constructor(
    private gl: WebGL2RenderingContext,
    private readonly onBorrow: () => void,
  ) {}

  /** Each call needs its `giveBack`, unless it throws. They may nest. */
  borrow(): void {
    if (this.borrowers++ > 0) return;
    const {gl} = this;
    try {
      if (!gl.isContextLost()) {
        this.slow ??= new SlowSettings(gl);
        this.vertexArray ??= gl.createVertexArray();
        borrowState(gl, this.slow, this.vertexArray, this.undo);
        this.borrowUnit(0);
      }
      this.onBorrow();
    } catch (error) {
      this.giveBack();
      throw error;
    }
  }

  /** Comes before a unit is used, while the context is borrowed. It may make that the active one. */
  borrowUnit(unit: number): void {
    if (this.units.has(unit)) return;
    borrowUnit(this.gl, unit, this.undo);
    this.units.add(unit);
  }

  /** For calls that the module does not know of. It leaves the first unit active. */
  borrowUnits(count: number): void {
    if (count <= 1) return;
    for (let unit = 1; unit < count; unit++) this.borrowUnit(unit);
    this.gl.activeTexture(this.gl.TEXTURE0);
    this.onBorrow();
  }

  /** Never throws: the module calls it from a destructor, where that would be the module's end. */
  giveBack(): void {
    if (--this.borrowers > 0) return;
    this.units.clear();
    for (const step of this.undo.splice(0).reverse()) {
      try {
        step();
      } catch (error) {
        console.warn(`Texel may not have restored a setting of the context. ${String(error)}`);
      }
    }
  }

  /** For a context that has been restored, or takes the place of a lost one. */
  restart(gl: WebGL2RenderingContext): void {
    this.stopWatching();
    this.gl = gl;
    this.vertexArray = undefined;
  }

  stopWatching(): void {
    this.slow?.stopWatching();
    this.slow = undefined;
  }
}
