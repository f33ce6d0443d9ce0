import {checked} from '../module/bindings.js';
import type {Observer} from '../module/bindings.js';
import {Builder} from './builder.js';
import {createCanvas, glOf, rendererOf} from './canvas.js';
import type {ContextSource} from './canvas.js';
import {fence, requireAlive} from './fence.js';
import {deviceSettings, flag, readFlags, startsOnHost} from '../flags.js';
import type {Flags} from '../flags.js';
import {SharedState, UNITS, unbindAll} from './gl_state.js';
import {Losses} from './losses.js';
import {noteStatus} from '../status_listeners.js';
import {wasm} from '../module/module.js';

/**
 * An exception that passed through the module would skip its handlers, and lose part of its stack.
 * So a callback gives the message in place of its result, and the module fails with that.
 */
function guarded<Args extends unknown[], Result>(
  callback: (...args: Args) => Result,
): (...args: Args) => Result | string {
  return (...args) => {
    try {
      return callback(...args);
    } catch (error) {
      return String(error instanceof Error ? error.message : error);
    }
  };
}

/** A WebGL2 context and its device in the module, with the programs and textures that it has. */
export class Context {
  private static own: Context | undefined;
  private static readonly known = new WeakMap<WebGL2RenderingContext, Context>();
  private static current: Context | undefined;

  /** That of the context as it was last opened, so `enter` comes first. */
  builder!: Builder;
  readonly gpu = checked(
    wasm().createGpu({
      enter: guarded(() => this.enter()),
      borrow: guarded(() => this.sharedState?.borrow()),
      borrowUnit: guarded((unit) => this.sharedState?.borrowUnit(unit)),
      giveBack: () => this.sharedState?.giveBack(),
      build: () => this.builder.start(),
      // The module is still in its call, and whoever hears of this may well run ops.
      noteStanding: () => queueMicrotask(() => this.noteStanding()),
      timeProbe: () => void this.timeProbe().catch(() => {}),
    }),
  );
  readonly lossListeners = new Set<() => void>();
  /** These are asked when the self-test has failed, and say whether they have found another backend. */
  readonly rescuers = new Set<() => boolean>();
  /** How often the context has been lost. */
  generation = 0;
  isOpen = false;
  renderer = '';
  private handle = 0;
  private flags: Flags | undefined;
  private nextFence: Promise<void> | undefined;
  private waitedUntil = 0;
  private users = 0;
  private isDeleted = false;
  private hasWarned = false;
  private readonly losses = new Losses();
  private hasGivenUp = false;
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
    if (!this.sharedState) {
      this.makeCurrent();
      this.gpu.share();
      // What is bound now is Texel's, and may be deleted before it would be put back.
      if (this.isOpen) unbindAll(this.gl);
      this.sharedState = new SharedState(this.gl, () => this.gpu.forgetBindings());
    }
    return this.gl;
  }

  /** Why the host does all work for good; empty if it does not. */
  get failure(): string {
    return checked(this.gpu.failure());
  }

  /** Why the device has failed its self-test, if it has. A lost context fails any test. */
  get testFailure(): string {
    return this.isOpen && !this.gl.isContextLost() ? this.failure : '';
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
    this.followFlags();
  }

  /** Is enough before a call that only records: the module enters by itself if it starts work. */
  enterToRecord(): void {
    if (this.flags) this.makeCurrent();
    else this.enter();
  }

  followFlags(): void {
    this.makeCurrent();
    const flags = readFlags(this.flags);
    if (flags === this.flags) return;
    checked(this.gpu.configure(deviceSettings(flags)));
    this.flags = flags;
  }

  /** What `work` starts goes to the GPU, even if the host would be sooner. */
  onGpu<T>(work: () => T): T {
    this.enter();
    // The self-test is no part of the work. If it fails, the host is all that is left.
    this.gpu.test();
    try {
      checked(this.gpu.insist(1));
      return work();
    } finally {
      this.gpu.insist(-1);
    }
  }

  /** Shows `observer` the passes from now on. See `Gpu::observe` for the result. */
  observe(observer: Observer | undefined): number {
    this.makeCurrent();
    return checked(this.gpu.observe(observer && guarded(observer)));
  }

  /** The length of Emscripten's tables of GL objects, which must not grow with time. */
  get objectIds(): number {
    return wasm().GL.counter;
  }

  requireAlive(): void {
    if (this.hasGivenUp) throw new Error(`Texel: ${this.failure}`);
    requireAlive(this.gl);
  }

  /** Resolves once the GPU has done all so far. Those who ask together share one fence. */
  fence(): Promise<void> {
    return (this.nextFence ??= Promise.resolve().then(() => {
      this.nextFence = undefined;
      this.makeCurrent();
      // A read that cannot be sent meets its own error when it is finished.
      if (!this.isDeleted) this.gpu.sendDownloads();
      return this.timeFence();
    }));
  }

  /** Runs GL calls of the shim's own. They may bind 2D textures to so many units, but no more. */
  use<T>(work: () => T, units = UNITS): T {
    this.makeCurrent();
    const state = this.sharedState;
    state?.borrow();
    try {
      state?.borrowUnits(units);
      return work();
    } finally {
      state?.giveBack();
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
    this.makeCurrent();
    if (this.generation > 0) this.sharedState?.restart(gl);
    const linksInParallel = gl.getExtension('KHR_parallel_shader_compile') !== null;
    const renderer = rendererOf(gl);
    checked(this.gpu.open(renderer, linksInParallel));
    // Where the host may start, the test runs in the background.
    if (!startsOnHost(readFlags())) checked(this.gpu.test());
    this.renderer = renderer;
    this.isOpen = true;
    this.flags = undefined;
    this.builder = this.createBuilder();
    this.losses.noteOpening();
    if (Context.known.has(gl)) return;
    Context.known.set(gl, this);
    gl.canvas.addEventListener('webglcontextlost', this.onLost);
  }

  private createBuilder(): Builder {
    const {gl, generation} = this;
    return new Builder({
      fence: () => this.fence(),
      enter: () => {
        if (this.users === 0) return undefined;
        this.enter();
        requireAlive(gl, generation === this.generation);
        return this.gpu;
      },
    });
  }

  /**
   * The GPU is charged only with time in which it was seen at work, since a busy page looks at a
   * fence late. Waits that overlap count once.
   */
  private async timeFence(): Promise<void> {
    const start = performance.now();
    let pendingAt = start;
    await fence(this.gl, () => (pendingAt = performance.now()));
    const ms = Math.max(pendingAt - Math.max(start, this.waitedUntil), 0);
    this.waitedUntil = Math.max(pendingAt, this.waitedUntil);
    if (!this.isDeleted) this.gpu.noteWait(ms);
  }

  private async timeProbe(): Promise<void> {
    const {generation} = this;
    const start = performance.now();
    let ms = 0;
    const tell = (hasEnded: boolean): unknown =>
      this.isDeleted || generation !== this.generation || this.gpu.noteProbe(ms, hasEnded);
    await fence(this.gl, () => {
      ms = performance.now() - start;
      tell(false);
    });
    tell(true);
  }

  private noteStanding(): void {
    noteStatus();
    const failure = this.users > 0 && this.testFailure;
    if (failure && ![...this.rescuers].some((rescue) => rescue())) this.warnOfHost(failure);
  }

  private warnOfHost(reason: string): void {
    if (!this.hasWarned) console.warn(`Texel computes on the CPU, because ${reason}`);
    this.hasWarned = true;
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
    this.isDeleted = true;
    this.sharedState?.stopWatching();
    this.gl.canvas.removeEventListener('webglcontextlost', this.onLost);
    wasm().GL.deleteContext(this.handle);
    Context.known.delete(this.gl);
    Context.current = undefined;
  }

  private close(): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    this.generation++;
    this.makeCurrent();
    this.gpu.close();
    noteStatus();
    const losses = this.losses.noteLoss();
    if (losses > 0 && losses >= flag('TEXEL_MAX_CONTEXT_LOSSES')) this.giveUp(losses);
    // A listener may well run ops, so it is not called from within one.
    for (const listener of this.lossListeners) queueMicrotask(listener);
  }

  /** ANGLE answers running out of memory by losing the context, and would do so to each new one. */
  private giveUp(losses: number): void {
    const reason = `the WebGL context was lost ${losses} times in a row; the GPU may be out of memory`;
    // A full heap puts this off until the next loss.
    if (this.gpu.giveUp(reason) !== undefined) return;
    this.hasGivenUp = true;
    this.sharedState?.restart(this.gl);
    this.builder = new Builder({fence: async () => {}, enter: () => undefined});
    this.warnOfHost(reason);
  }

  /** While no context is to be had, only work that needs the GPU fails, and says why. */
  private recover(): void {
    this.close();
    if (this.hasGivenUp) return;
    try {
      if (this.isOwn) this.gl = glOf(createCanvas());
      this.open();
    } catch {
      // The next call tries again.
    }
  }
}
