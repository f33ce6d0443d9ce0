// Texel's kernels in the place of stock's, in the one Map that every copy of tfjs in a page shares.
import {engine} from '@tensorflow/tfjs-core';
import type {KernelConfig, KernelFunc} from '@tensorflow/tfjs-core';

import {EngineBackend} from '../backend/engine_backend.js';
import {kernelConfigs} from '../backend/kernels.js';

type KernelRegistry = Map<string, KernelConfig>;

const PREFIX = 'webgl_';
/** Stock registers its kernels in one go, right after its backend, and this one last. */
const LAST_OF_STOCK = `${PREFIX}ZerosLike`;

/**
 * Stock overwrites the Map when it loads, so Texel's kernels are not stored in it. Instead the Map is
 * made to give them for a Texel backend of any name, wherever it holds stock's kernel or none. A
 * stock backend still gets its own, and a kernel that the app registers from now on comes first.
 * @returns the function to call when a copy of stock is about to register its kernels
 */
export function overlayKernels(): () => void {
  const {_tfGlobals: globals} = globalThis as unknown as {_tfGlobals: Map<string, KernelRegistry>};
  const registry = globals.get('kernelRegistry') as KernelRegistry;
  const ours: KernelRegistry = new Map(
    kernelConfigs.map((config) => [PREFIX + config.kernelName, {...config, backendName: 'webgl'}]),
  );
  const stocks = new WeakSet<KernelFunc>();
  for (const [key, {kernelFunc}] of registry) if (key.startsWith(PREFIX)) stocks.add(kernelFunc);
  let isStockLoading = false;

  const {get, has, set, entries} = Map.prototype;
  registry.set = (key, config) => {
    if (isStockLoading && key.startsWith(PREFIX)) stocks.add(config.kernelFunc);
    if (key === LAST_OF_STOCK) isStockLoading = false;
    return set.call(registry, key, config);
  };
  registry.has = (key) => has.call(registry, key) || (!isStockLoading && ours.has(key));
  registry.get = (key) => {
    const stored: KernelConfig | undefined = get.call(registry, key);
    if (stored && !stocks.has(stored.kernelFunc)) return stored;
    const cut = key.indexOf('_');
    const backend = engine().registry[key.slice(0, cut)];
    const isOurs = backend ? backend instanceof EngineBackend : key.startsWith(PREFIX);
    return (isOurs && ours.get(PREFIX + key.slice(cut + 1))) || stored;
  };
  registry.entries = () => new Map([...ours, ...entries.call(registry)]).entries();

  return () => {
    isStockLoading = true;
    // A custom build of stock may lack the last kernel.
    void Promise.resolve().then(() => (isStockLoading = false));
  };
}
