import {checked} from './bindings.js';
import type {Context} from './context.js';

/** Gets the number of programs that are still to be built. */
type Listener = (left: number) => void;

/** Gives the module's self-test and its queue of programs their turns, with a fence between each. */
export class Builder {
  private running: Promise<void> | undefined;
  private readonly listeners = new Set<Listener>();
  private hasWarned = false;

  constructor(private readonly context: Context) {}

  /** Goes on until nothing is left to do. Failures are for those who use the programs to meet. */
  start(): void {
    if (this.running) return;
    this.running = this.takeTurns();
    this.running.catch(() => {});
  }

  /** Resolves when nothing is left. Rejects if the context is lost, or a program is refused. */
  async finish(listener: Listener = () => {}): Promise<void> {
    this.start();
    this.listeners.add(listener);
    try {
      await this.running;
    } finally {
      this.listeners.delete(listener);
    }
  }

  private async takeTurns(): Promise<void> {
    const {context} = this;
    const errors: unknown[] = [];
    try {
      for (let left = 0; left >= 0;) {
        await context.fence();
        if (!context.isInUse) return;
        context.enter();
        context.requireAlive();
        try {
          left = checked(context.gpu.advance());
          for (const listener of this.listeners) listener(Math.max(left, 0));
        } catch (error) {
          if (!context.isOpen) throw error;
          errors.push(error);
        }
      }
    } finally {
      this.running = undefined;
    }
    this.warnOfFailure();
    if (errors.length > 0) throw errors[0];
  }

  private warnOfFailure(): void {
    const failure = this.context.gpu.failure();
    if (!failure || this.hasWarned || this.context.gl.isContextLost()) return;
    this.hasWarned = true;
    console.warn(`Texel computes on the CPU, because ${failure}`);
  }
}
