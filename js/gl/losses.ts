// Telling a context that keeps being lost, as for want of memory, from one that is lost in passing.

/** Losses that are further apart than this have nothing to do with each other. */
const LONGEST_GAP_MS = 60_000;

let visibilityChanges = 0;
const countVisibilityChange = (): void => void visibilityChanges++;

/** The losses of one context. */
export class Losses {
  private inARow = 0;
  private lastTime = -Infinity;
  private changesAtOpening = 0;

  noteOpening(): void {
    globalThis.document?.addEventListener('visibilitychange', countVisibilityChange);
    this.changesAtOpening = visibilityChanges;
  }

  /** Gives the number of losses in a row that this one makes; 0 if it does not count. */
  noteLoss(): number {
    if (this.mayHaveBeenHidden()) return 0;
    const now = performance.now();
    if (now - this.lastTime > LONGEST_GAP_MS) this.inARow = 0;
    this.lastTime = now;
    return ++this.inARow;
  }

  /**
   * Phones take the context of a hidden tab, and may say so only when it is shown again. A worker
   * cannot tell whether its page is hidden.
   */
  private mayHaveBeenHidden(): boolean {
    return (globalThis.document?.hidden ?? true) || visibilityChanges !== this.changesAtOpening;
  }
}
