// Answering to the name 'webgl', whether stock was loaded before, is loaded later, or never is.
import {engine, setBackend} from '@tensorflow/tfjs-core';
import type {KernelBackend, KernelConfig} from '@tensorflow/tfjs-core';

import {createCanvas, glOf, mayHaveWebGL2} from '../canvas.js';
import {EngineBackend} from '../engine_backend.js';
import {kernelConfigs} from '../kernels.js';
import {withModule} from '../module.js';
import {TexelBackend} from './backend.js';
import {obeyStockFlags} from './flags.js';

const NAME = 'webgl';
/** Just above `texel`, so that libraries find the name that they check for. */
const PRIORITY = 2.6;

type KernelRegistry = Map<string, KernelConfig>;
type Factory = () => KernelBackend | Promise<KernelBackend>;

/**
 * Every copy of tfjs in a page shares one Map of kernels, which stock overwrites when it loads.
 * So Texel's are not stored in it: the Map is made to give them for any name that a Texel backend
 * has. Stock can then register its own with no warning, and a stock backend still gets those.
 */
function overlayKernels(): void {
  const {_tfGlobals: globals} = globalThis as unknown as {_tfGlobals: Map<string, KernelRegistry>};
  const registry = globals.get('kernelRegistry') as KernelRegistry;
  const ours = new Map(
    kernelConfigs.map((config) => [config.kernelName, {...config, backendName: NAME}]),
  );
  const {get, entries} = Map.prototype;
  registry.get = (key) => {
    const cut = key.indexOf('_');
    const name = key.slice(0, cut);
    const backend = engine().registry[name];
    const isOurs = backend ? backend instanceof EngineBackend : name === NAME;
    return (
      (isOurs && !name.startsWith('texel') && ours.get(key.slice(cut + 1))) ||
      get.call(registry, key)
    );
  };
  registry.entries = () => {
    const defaults = [...ours].map(([name, config]): [string, KernelConfig] => [
      `${NAME}_${name}`,
      config,
    ]);
    return new Map([...defaults, ...entries.call(registry)]).entries();
  };
}

function warnOf(error: unknown): void {
  console.warn(`Texel did not replace the 'webgl' backend. ${String(error)}`);
}

/** Takes the name. Stock's factory, whenever it comes, is kept for the case that Texel fails. */
function takeName(): void {
  const tfEngine = engine();
  const {registry, registryFactory, registerBackend, backendName} = tfEngine;
  let startStock: Factory | undefined = registryFactory[NAME]?.factory;
  tfEngine.registerBackend = (name, factory, priority) => {
    if (name !== NAME || !(NAME in registryFactory)) {
      return registerBackend.call(tfEngine, name, factory, priority);
    }
    startStock ??= factory;
    return false;
  };
  const fallBack = (error: unknown): ReturnType<Factory> => {
    if (!startStock) throw error;
    warnOf(error);
    return startStock();
  };
  const factory: Factory = () => {
    try {
      const backend = withModule(() => new TexelBackend());
      return backend instanceof Promise ? backend.catch(fallBack) : backend;
    } catch (error) {
      return fallBack(error);
    }
  };
  // A running stock backend is not disposed: its tensors move over as they are used.
  delete registry[NAME];
  registryFactory[NAME] = {factory, priority: PRIORITY};
  if (backendName === NAME || backendName === 'texel') void setBackend(NAME);
}

/** Whether a backend starts. While the module compiles in the background, whether WebGL2 does. */
function canStart(): boolean {
  try {
    const started = withModule(() => new TexelBackend().dispose());
    if (started instanceof Promise) {
      // The backend's factory meets a later failure again, and reports it.
      started.catch(() => {});
      glOf(createCanvas()).getExtension('WEBGL_lose_context')?.loseContext();
    }
    return true;
  } catch (error) {
    warnOf(error);
    return false;
  }
}

let isReplaced = false;

/**
 * Makes Texel the backend called 'webgl', and the default. If Texel cannot run here, this changes
 * nothing, says why on the console and returns false. With `isLazy` that is not tried until tfjs
 * starts the backend, and a failure then hands over to stock, if it is loaded.
 */
export function replaceWebGL({isLazy = false} = {}): boolean {
  if (isReplaced) return true;
  if (!mayHaveWebGL2() || !(isLazy || canStart())) return false;
  isReplaced = true;
  obeyStockFlags();
  overlayKernels();
  takeName();
  return true;
}
