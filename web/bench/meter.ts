// Counts what any backend asks of WebGL2 in this page.

export const meter = {draws: 0, programs: 0, reads: 0, uploads: 0, textures: 0, peakBytes: 0};

const GL = WebGL2RenderingContext;
const contexts = new Set<WebGL2RenderingContext>();
const bytesOf = new Map<unknown, number>();
const TEXEL_BYTES = new Map<number, number>([
  [GL.RGBA32F, 16],
  [GL.RGBA32I, 16],
  [GL.RGBA16F, 8],
  [GL.R16F, 2],
]);

function watch(
  method: keyof WebGL2RenderingContext,
  observe: (gl: WebGL2RenderingContext, ...args: number[]) => unknown,
): void {
  const original = GL.prototype[method] as (...args: number[]) => unknown;
  Object.assign(GL.prototype, {
    [method](this: WebGL2RenderingContext, ...args: number[]) {
      observe(this, ...args);
      return original.apply(this, args);
    },
  });
}

function allocate(
  gl: WebGL2RenderingContext,
  target: number,
  format: number,
  texels: number,
): void {
  const texture = gl.getParameter(
    target === GL.TEXTURE_2D ? GL.TEXTURE_BINDING_2D : GL.TEXTURE_BINDING_2D_ARRAY,
  );
  bytesOf.set(texture, texels * (TEXEL_BYTES.get(format) ?? 4));
  meter.textures++;
  meter.peakBytes = Math.max(
    meter.peakBytes,
    [...bytesOf.values()].reduce((a, b) => a + b),
  );
}

watch('drawArrays', () => meter.draws++);
watch('drawElements', () => meter.draws++);
watch('readPixels', () => meter.reads++);
watch('texSubImage3D', () => meter.uploads++);
watch('linkProgram', (gl) => contexts.add(gl) && meter.programs++);
watch('deleteTexture', (_, texture) => bytesOf.delete(texture));
watch('texStorage2D', (gl, target, _, format, width, height) =>
  allocate(gl, target, format, width * height),
);
watch('texStorage3D', (gl, target, _, format, width, height, depth) =>
  allocate(gl, target, format, width * height * depth),
);
watch('texImage2D', (gl, target, _, format, width, height, source, ...rest) => {
  const size = rest.length > 0 ? {width, height} : (source as unknown as ImageBitmap);
  allocate(gl, target, format, size.width * size.height);
});

export function releaseContexts(): void {
  for (const gl of contexts) gl.getExtension('WEBGL_lose_context')?.loseContext();
}

/** From now on each draw is asked for as before, but has no vertices, and so takes the GPU no time. */
export function emptyDraws(): void {
  const {drawArrays, drawElements} = GL.prototype;
  GL.prototype.drawArrays = function (mode, first) {
    drawArrays.call(this, mode, first, 0);
  };
  GL.prototype.drawElements = function (mode, _, type, offset) {
    drawElements.call(this, mode, 0, type, offset);
  };
}
