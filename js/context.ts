import {checked, onReturn} from './bindings.js';
import {createCanvas, glOf, rendererOf} from './canvas.js';
import type {ContextSource} from './canvas.js';
import {fence, requireAlive} from './fence.js';
import {deviceSettings} from './flags.js';
import {SharedState} from './gl_state.js';
import {wasm} from './module.js';

/** A WebGL2 context and its device in the module, with the programs and textures that it has. */
export class Context {
  private static own: Context | undefined;
  private static readonly known = new WeakMap<WebGL2RenderingContext, Context>();
  private static current: Context | undefined;

  readonly gpu = new (wasm().Gpu)();
  readonly lossListeners = new Set<() => void>();
  /** How often the context has been lost. */
  generation = 0;
  isOpen = false;
  private handle = 0;
  private settings: Array<number | boolean | string> = [];
  private nextFence: Promise<void> | undefined;
  private users = 0;
  /** None while only Texel uses the context. */
  private sharedState: SharedState | undefined;

  static of(source?: ContextSource): Context {
    if (!source) return (Context.own ??= new Context(glOf(createCanvas()), true));
    const gl = glOf(source);
    return Context.known.get(gl) ?? new Context(gl, false);
  }

  private constructor(
    public gl: WebGL2RenderingContext,
    readonly isOwn: boolean,
  ) {
    if (!isOwn) this.share();
    this.open();
  }

  /** From now on other code uses the context too, so its state is saved around Texel's own use. */
  share(): WebGL2RenderingContext {
    if (this.sharedState) return this.gl;
    const state = (this.sharedState = new SharedState(() => this.gpu.forgetBindings()));
    checked(
      this.gpu.share(() => {
        const giveBack = state.borrow(this.gl);
        if (giveBack) onReturn(giveBack);
      }),
    );
    return this.gl;
  }

  /** Keeps the context open until the returned function is called. */
  retain(): () => void {
    this.users++;
    return () => {
      if (--this.users === 0) this.free();
    };
  }

  /** Directs the module's GL calls here. */
  makeCurrent(): void {
    if (Context.current === this) return;
    wasm().GL.makeContextCurrent(this.handle);
    Context.current = this;
  }

  /** Comes before every call that may draw. */
  enter(): void {
    if (!this.isOpen || this.gl.isContextLost()) this.recover();
    this.makeCurrent();
    const settings = deviceSettings();
    if (!this.isOpen || settings.every((value, i) => value === this.settings[i])) return;
    checked(this.gpu.configure(...settings));
    this.settings = settings;
  }

  /** The length of Emscripten's tables of GL objects, which must not grow with time. */
  get objectIds(): number {
    return wasm().GL.counter;
  }

  requireAlive(): void {
    requireAlive(this.gl);
  }

  /** Resolves once the GPU has done all so far. Reads that start together share one fence. */
  async fence(): Promise<void> {
    const {gl, generation} = this;
    await (this.nextFence ??= Promise.resolve().then(() => {
      this.nextFence = undefined;
      return fence(this.gl);
    }));
    requireAlive(gl, generation === this.generation);
  }

  /** Runs GL calls of the shim's own. They may bind 2D textures, but no more, unasked. */
  use<T>(work: () => T): T {
    this.makeCurrent();
    const giveBack = this.sharedState?.borrow(this.gl);
    try {
      return work();
    } finally {
      giveBack?.();
    }
  }

  private open(): void {
    const {gl} = this;
    requireAlive(gl);
    if (!gl.getExtension('EXT_color_buffer_float')) {
      throw new Error('Texel needs EXT_color_buffer_float, which this device lacks');
    }
    const {GL} = wasm();
    if (this.handle !== 0) GL.deleteContext(this.handle);
    this.handle = GL.registerContext(gl, {majorVersion: 2});
    Context.current = undefined;
    const linksInParallel = gl.getExtension('KHR_parallel_shader_compile') !== null;
    this.use(() => checked(this.gpu.open(rendererOf(gl).replace(/[^ -~]/g, '?'), linksInParallel)));
    this.isOpen = true;
    this.settings = [];
    if (Context.known.has(gl)) return;
    Context.known.set(gl, this);
    gl.canvas.addEventListener('webglcontextlost', this.onLost);
  }

  private readonly onLost = (event: Event): void => {
    // This is what lets the browser restore an app's context. Texel's own is simply replaced.
    if (!this.isOwn) event.preventDefault();
    if (event.target === this.gl.canvas) this.close();
  };

  /** Texel's own context keeps its programs for the next backend. An app's is let go altogether. */
  private free(): void {
    this.makeCurrent();
    if (this.isOwn) return this.gpu.emptyPool();
    this.gpu.delete();
    this.gl.canvas.removeEventListener('webglcontextlost', this.onLost);
    wasm().GL.deleteContext(this.handle);
    Context.known.delete(this.gl);
    Context.current = undefined;
  }

  private close(): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    this.generation++;
    this.sharedState?.forgetObjects();
    this.makeCurrent();
    checked(this.gpu.close());
    // A listener may well run ops, so it is not called from within one.
    for (const listener of this.lossListeners) queueMicrotask(listener);
  }

  /** While no context is to be had, only work that needs the GPU fails, and says why. */
  private recover(): void {
    this.close();
    try {
      if (this.isOwn) this.gl = glOf(createCanvas());
      this.open();
    } catch {
      // The next call tries again.
    }
  }
}
