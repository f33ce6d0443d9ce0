import {engine} from '@tensorflow/tfjs-core';

import {expectFunction} from '../arguments.js';
import {Standing} from '../module/bindings.js';
import {EngineBackend} from '../backend/engine_backend.js';
import {GpuBackend} from '../backend/gpu_backend.js';
import {intercept} from '../intercept.js';
import {mayHaveWebGL2} from '../gl/canvas.js';
import {noteStatus, reasonsForHandingOver, statusWatchers} from '../status_listeners.js';

export interface Status {
  /** Where heavy work runs. It is `'stock'` for any backend that is not Texel's. */
  place: 'starting' | 'gpu' | 'cpu' | 'stock';
  reason: string;
  /** The GPU's name, if Texel has a context. */
  renderer: string | null;
  /** The name of tfjs's current backend. */
  backend: string | null;
  /** How many reads and flushes each side has computed. */
  jobs: {gpu: number; cpu: number};
}

type Verdict = [place: Status['place'], reason: string];

const VERDICTS: Record<Exclude<Standing, Standing.Failed>, Verdict> = {
  [Standing.Starting]: ['starting', 'the GPU is not yet ready, or is being timed'],
  [Standing.Gpu]: ['gpu', 'the GPU is ready'],
  [Standing.HostIsFaster]: ['cpu', 'the CPU was timed as faster than the GPU'],
  [Standing.Software]: ['cpu', 'WebGL runs on a software renderer, which is slower than the CPU'],
  [Standing.Lost]: ['cpu', 'the WebGL context was lost, and no other is to be had yet'],
};

function verdictOnGpu({context}: GpuBackend): Verdict {
  try {
    context.followFlags();
  } catch {
    // A wrong flag is for the next op to report.
  }
  const standing = context.gpu.standing();
  return standing === Standing.Failed ? ['cpu', context.failure] : VERDICTS[standing];
}

/** The backend that tfjs would try first. */
function favourite(): string | undefined {
  const byPriority = Object.entries(engine().registryFactory).sort(
    ([, a], [, b]) => b.priority - a.priority,
  );
  return byPriority[0]?.[0];
}

function verdictOnOther(name: string, instance: object | undefined): Verdict {
  const handedOver = instance && reasonsForHandingOver.get(instance);
  if (handedOver) return ['stock', `Texel has left the GPU to stock, because ${handedOver}`];
  const {registryFactory} = engine();
  const outranks = registryFactory[name]?.priority > (registryFactory.texel?.priority ?? 0);
  return ['stock', `the backend '${name}' ${outranks ? 'outranks Texel' : 'is in use'}`];
}

/** Says where work runs, and why. It starts no backend, and waits for nothing. */
export function status(): Status {
  const {backendName, registry} = engine();
  const backend: object | undefined = registry[backendName];
  const known = {renderer: null, backend: backendName ?? null, jobs: {gpu: 0, cpu: 0}};
  const from = ([place, reason]: Verdict): Status => ({place, reason, ...known});
  if (!backend) {
    const next = backendName ?? favourite();
    const isOutranked = !backendName && next && !/^(texel|webgl)/.test(next);
    const remark = isOutranked ? `, and '${next}' outranks Texel` : '';
    return from(['starting', `no backend has started yet${remark}`]);
  }
  if (!(backend instanceof EngineBackend)) return from(verdictOnOther(backendName, backend));
  const jobs = {gpu: backend.session.jobsOn(true), cpu: backend.session.jobsOn(false)};
  if (backend instanceof GpuBackend) {
    return {...from(verdictOnGpu(backend)), renderer: backend.context.renderer, jobs};
  }
  const cause = mayHaveWebGL2() ? '' : ', and there is no WebGL2 here';
  return {...from(['cpu', `the backend is '${backendName}'${cause}`]), jobs};
}

let stopIntercepting = (): void => {};

/**
 * Calls `listener` with the status whenever its place or its reason changes. Returns the function
 * that stops that.
 */
export function onStatus(listener: (status: Status) => void): () => void {
  expectFunction('onStatus', listener);
  let last = status();
  const watcher = (): void => {
    const now = status();
    if (!statusWatchers.has(watcher) || (now.place === last.place && now.reason === last.reason)) {
      return;
    }
    listener((last = now));
  };
  if (statusWatchers.size === 0) {
    // tfjs has no event for a change of backend, but calls this after each.
    stopIntercepting = intercept(engine(), 'setupRegisteredKernels', (proceed) => {
      noteStatus();
      return proceed();
    });
  }
  statusWatchers.add(watcher);
  return () => {
    if (statusWatchers.delete(watcher) && statusWatchers.size === 0) stopIntercepting();
  };
}
