import {util} from '@tensorflow/tfjs-core';
import type {DataId} from '@tensorflow/tfjs-core';

import {flag} from '../flags.js';
import {shareThread} from '../turns.js';
import {wasm} from '../module/module.js';
import {areWorkersStarting} from '../module/threads.js';
import {EngineBackend} from './engine_backend.js';
import type {Values} from './entry.js';

/** The `texel-cpu` backend: the engine with no GPU, which computes everything in WebAssembly. */
export class CpuBackend extends EngineBackend {
  constructor() {
    super(null);
  }

  override async read(dataId: DataId): Promise<Values> {
    const values = await super.read(dataId);
    if (areWorkersStarting()) await shareThread();
    return values;
  }

  protected override measure(work: () => void): Promise<number> {
    const start = util.now();
    work();
    return Promise.resolve(util.now() - start);
  }

  /** @internal */
  override prepare(): void {
    super.prepare();
    wasm().joinChains(Boolean(flag('TEXEL_FUSE')));
  }

  /** @internal For tests: from now on, threads share even the smallest work. */
  shareAllWork(): void {
    wasm().shareAllWork();
  }

  /** @internal For tests: how many pieces of work other threads have done. */
  piecesOfWorkers(): number {
    return wasm().piecesOfWorkers();
  }
}
