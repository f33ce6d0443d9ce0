import {checked} from '../module/bindings.js';
import type {Context} from './context.js';
import {poll} from './fence.js';

const TIMERS = 'EXT_disjoint_timer_query_webgl2';

interface TimerExtension {
  TIME_ELAPSED_EXT: GLenum;
  GPU_DISJOINT_EXT: GLenum;
}

let interruptions = 0;

/** How often a GPU has said that its timers are wrong. Asking clears its flag, for all timers. */
function countInterruptions(gl: WebGL2RenderingContext, timers: TimerExtension): number {
  if (gl.getParameter(timers.GPU_DISJOINT_EXT)) interruptions++;
  return interruptions;
}

/**
 * Starts timing the GPU, and returns the function that stops and gives the milliseconds: NaN if
 * the GPU was interrupted meanwhile, as by a change of its clock. Where a timer query
 * is not to be had, or one is running already, the GPU is drained at both ends.
 */
export function startTimer(context: Context): () => Promise<number> {
  const {gl, gpu} = context;
  const drain = (): void => {
    context.makeCurrent();
    checked(gpu.drain());
  };
  const timers = gl.getExtension(TIMERS) as TimerExtension | null;
  if (!timers || gl.getQuery(timers.TIME_ELAPSED_EXT, gl.CURRENT_QUERY)) {
    drain();
    const start = performance.now();
    return async () => {
      drain();
      return performance.now() - start;
    };
  }
  const before = countInterruptions(gl, timers);
  const query = gl.createQuery();
  gl.beginQuery(timers.TIME_ELAPSED_EXT, query);
  return async () => {
    gl.endQuery(timers.TIME_ELAPSED_EXT);
    gl.flush();
    // A query has no answer at all if the context was lost and restored between two polls.
    await poll(gl, () => gl.getQueryParameter(query, gl.QUERY_RESULT_AVAILABLE) !== false);
    const nanoseconds = Number(gl.getQueryParameter(query, gl.QUERY_RESULT) ?? NaN);
    gl.deleteQuery(query);
    return countInterruptions(gl, timers) === before ? nanoseconds / 1e6 : NaN;
  };
}

export function hasTimers({gl}: Context): boolean {
  return gl.getExtension(TIMERS) !== null;
}

/** A lost context gives NaN too: tfjs's profiler would leave a rejection unhandled. */
export function timeOnGpu(context: Context, work: () => void): Promise<number> {
  const {gl, generation} = context;
  const stop = startTimer(context);
  try {
    work();
  } catch (error) {
    stop().catch(() => {});
    throw error;
  }
  return stop().catch((error) => {
    if (gl.isContextLost() || generation !== context.generation) return NaN;
    throw error;
  });
}
