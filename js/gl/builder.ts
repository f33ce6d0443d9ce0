import {checked} from '../module/bindings.js';
import type {Gpu} from '../module/bindings.js';

/** Gets the number of programs that are still to be built. */
type Listener = (left: number) => void;

/** What a builder needs of a context. Both methods fail once that is lost. */
export interface Site {
  fence(): Promise<void>;
  /** Gives the device, ready to be called; none if nothing is to be built on it. */
  enter(): Gpu | undefined;
}

/** A refused program fails one turn, and the next goes on. This many in a row are getting nowhere. */
const MAX_FAILED_TURNS = 8;

/**
 * Gives the module's self-test and its queue of programs their turns, with a fence between each.
 * A builder ends with its context, as the queue does.
 */
export class Builder {
  private running: Promise<void> | undefined;
  private readonly listeners = new Set<Listener>();

  constructor(private readonly site: Site) {}

  /** Goes on until nothing is left to do. Failures are for those who use the programs to meet. */
  start(): void {
    if (this.running) return;
    this.running = this.takeTurns();
    this.running.catch(() => {});
  }

  /** Resolves when nothing is left. Rejects if the context is lost, or a turn has failed. */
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
    const errors: unknown[] = [];
    try {
      for (let left = 0, failedTurns = 0; left >= 0 && failedTurns < MAX_FAILED_TURNS;) {
        await this.site.fence();
        const gpu = this.site.enter();
        if (!gpu) return;
        try {
          left = checked(gpu.advance(globalThis.document?.hidden === true));
          failedTurns = 0;
          for (const listener of this.listeners) listener(Math.max(left, 0));
        } catch (error) {
          failedTurns++;
          errors.push(error);
        }
      }
    } finally {
      this.running = undefined;
    }
    if (errors.length > 0) throw errors[0];
  }
}
