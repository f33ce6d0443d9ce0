import {nextTask} from '../turns.js';

export function requireAlive(gl: WebGL2RenderingContext, isSameContext = true): void {
  if (gl.isContextLost() || !isSameContext) throw new Error('Texel: the WebGL context was lost');
}

/**
 * A wait polls in every turn of the event loop for this long: at its start, and before and after the
 * time that the last wait took. Else it sleeps on timers, each of which may lose a millisecond.
 */
const SPIN_MS = 1.5;
/** Chromium looks at its fences whenever it is sent a command, and else only every 2 ms. */
const NUDGE_MS = 0.2;
let lastWaitMs = SPIN_MS;

/**
 * Waits for something that WebGL updates only between tasks. On a lost context it has to count as
 * done, and this then rejects.
 */
export async function poll(gl: WebGL2RenderingContext, isDone: () => boolean): Promise<void> {
  const start = performance.now();
  for (let nudged = 0; ;) {
    await nextTask();
    const waited = performance.now() - start;
    if (isDone()) {
      lastWaitMs = waited;
      return requireAlive(gl);
    }
    if (waited > SPIN_MS && Math.abs(waited - lastWaitMs) > SPIN_MS) {
      await new Promise((resolve) => setTimeout(resolve, 1));
    } else if (waited - nudged >= NUDGE_MS) {
      gl.flush();
      nudged = waited;
    }
  }
}

/** Calls `onPending` each time that it finds the GPU still at work. */
export async function fence(gl: WebGL2RenderingContext, onPending = (): void => {}): Promise<void> {
  const sync = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
  gl.flush();
  try {
    await poll(gl, () => {
      // A fence has no status at all if the context was lost, even if it has been restored since.
      const isPending = sync && gl.getSyncParameter(sync, gl.SYNC_STATUS) === gl.UNSIGNALED;
      if (isPending) onPending();
      return !isPending;
    });
  } finally {
    gl.deleteSync(sync);
  }
}
