let channel: MessageChannel | undefined;
const waiting: Array<() => void> = [];

/** Resolves in a later task. A timer set from there is not held to the 4 ms of nested timers. */
function nextTask(): Promise<void> {
  if (!channel) {
    channel = new MessageChannel();
    channel.port1.onmessage = () => waiting.shift()?.();
  }
  channel.port2.postMessage(null);
  return new Promise((resolve) => waiting.push(resolve));
}

/** One frame of a 60 Hz display. */
const TURN_MS = 16;
let lastTurn = 0;

/**
 * Lets the page have a turn, unless it has just had one. A loop that awaits only what the host
 * computes would otherwise freeze it, and never see a fence pass.
 */
export async function shareThread(): Promise<void> {
  if (performance.now() - lastTurn < TURN_MS) return;
  await nextTask();
  lastTurn = performance.now();
}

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

export async function fence(gl: WebGL2RenderingContext): Promise<void> {
  const sync = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
  gl.flush();
  try {
    // A fence has no status at all if the context was lost and restored between two polls.
    await poll(gl, () => !sync || gl.getSyncParameter(sync, gl.SYNC_STATUS) !== gl.UNSIGNALED);
  } finally {
    gl.deleteSync(sync);
  }
}
