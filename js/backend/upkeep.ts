// What a backend does between the page's own tasks: it takes backups, and gives free textures back.
import type {Backup} from './backup.js';
import type {Context} from '../gl/context.js';
import {flag} from '../flags.js';

const IDLE_MS = 4000;
/** A page that is at work goes on this many times as long as a backup took, before the next. */
const BACKUP_SPACING = 50;

export class Upkeep {
  /** It runs from some work until the backend has been idle for a while. */
  private timer: ReturnType<typeof setTimeout> | undefined;
  private hasWorked = false;
  private lastWork = 0;
  private nextBackup = 0;
  private hasEnded = false;

  constructor(
    readonly backup: Backup,
    private readonly context: Context,
  ) {
    context.lossListeners.add(this.onLost);
  }

  noteWork(): void {
    this.hasWorked = true;
    if (this.timer === undefined && !this.hasEnded) this.schedule();
  }

  end(): void {
    this.hasEnded = true;
    this.stop();
    this.context.lossListeners.delete(this.onLost);
  }

  private schedule(): void {
    const period = flag('TEXEL_BACKUP_MS');
    this.timer = setTimeout(
      () => void this.tick(),
      period > 0 ? Math.min(period, IDLE_MS) : IDLE_MS,
    );
    globalThis.document?.addEventListener('visibilitychange', this.onHidden);
  }

  private stop(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    globalThis.document?.removeEventListener('visibilitychange', this.onHidden);
  }

  private async tick(): Promise<void> {
    const start = performance.now();
    const isBusy = this.hasWorked;
    if (isBusy) this.lastWork = start;
    const round = !isBusy || start >= this.nextBackup ? this.takeBackup(false) : undefined;
    // What the backup itself has just asked of the backend is no work of the page's.
    this.hasWorked = false;
    const needsAnother = await round;
    const end = performance.now();
    if (round) this.nextBackup = end + BACKUP_SPACING * (end - start);
    if (this.hasEnded) return;
    if (needsAnother || this.hasWorked || end - this.lastWork < IDLE_MS) return this.schedule();
    this.stop();
    this.context.makeCurrent();
    this.context.gpu.emptyPool();
  }

  /** A backup that fails is no error of the page's. What is lost says so when it is read. */
  private async takeBackup(isUrgent: boolean): Promise<boolean> {
    const isWanted = flag('TEXEL_BACKUP_MS') > 0 && flag('TEXEL_KEEP_HOST_COPIES');
    return isWanted && this.context.isOpen && this.backup.take(isUrgent).catch(() => false);
  }

  /** A phone is about to take the context, and may run no further timer before it does. */
  private readonly onHidden = (): void => {
    if (document.hidden) void this.takeBackup(true);
  };

  private readonly onLost = (): void => {
    if (!this.hasEnded) this.backup.restore();
  };
}
