// Answering to the name 'webgl', whether stock was loaded before, is loaded later, or never is.
import {device_util, engine, setBackend} from '@tensorflow/tfjs-core';

import {expectOptions} from '../arguments.js';
import {createCanvas, glOf, mayHaveWebGL2} from '../gl/canvas.js';
import {intercept} from '../intercept.js';
import {withModule} from '../module/module.js';
import {TexelBackend} from './backend.js';
import {obeyStockFlags} from './flags.js';
import {contextGivenToStock} from './given_context.js';
import {overlayKernels} from './kernel_overlay.js';
import {NAME, Replacement} from './replacement.js';
import type {Factory} from './replacement.js';

/** Just above `texel`, so that libraries find the name that they check for. */
const PRIORITY = 2.6;
/** Below every backend that may start, since tfjs logs a stack for each that it tries in vain. */
const LAST_PRIORITY = -2;

function warnOf(error: unknown): void {
  console.warn(`Texel did not replace the 'webgl' backend. ${String(error)}`);
}

/** Takes the name. Stock's factory, whenever it comes, is kept for the case that Texel fails. */
function takeName(): void {
  const expectStocksKernels = overlayKernels();
  const tfEngine = engine();
  const {registry, registryFactory, registerBackend, backendName} = tfEngine;
  let startStock: Factory | undefined = registryFactory[NAME]?.factory;
  tfEngine.registerBackend = (name, factory, priority) => {
    if (name !== NAME || !(NAME in registryFactory)) {
      return registerBackend.call(tfEngine, name, factory, priority);
    }
    startStock ??= factory;
    expectStocksKernels();
    return false;
  };
  const fallBack = (error: unknown): ReturnType<Factory> => {
    if (!startStock) throw error;
    warnOf(error);
    return startStock();
  };
  const factory: Factory = () => {
    try {
      const backend = withModule(
        () => new Replacement(startStock && contextGivenToStock(), () => startStock),
      );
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

/**
 * Stock has the name in any browser, so `setBackend` gives false there, and does not reject, if it
 * cannot start. This does the same until stock is loaded, which may yet run on WebGL1.
 */
function holdName(): void {
  const tfEngine = engine();
  const {registryFactory} = tfEngine;
  if (!device_util.isBrowser() || NAME in registryFactory) return;
  const factory: Factory = () => {
    throw new Error('Texel needs WebGL2, which is not available here');
  };
  registryFactory[NAME] = {factory, priority: LAST_PRIORITY};
  intercept(tfEngine, 'registerBackend', (proceed, [name]) => {
    if (name === NAME && registryFactory[NAME]?.factory === factory) delete registryFactory[NAME];
    return proceed();
  });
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
export function replaceWebGL(options: {isLazy?: boolean} = {}): boolean {
  expectOptions('replaceWebGL', options, {isLazy: 'boolean'});
  const {isLazy} = options;
  if (isReplaced) return true;
  if (!mayHaveWebGL2()) {
    if (isLazy) holdName();
    return false;
  }
  if (!isLazy && !canStart()) return false;
  isReplaced = true;
  obeyStockFlags();
  takeName();
  return true;
}
