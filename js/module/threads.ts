// What the host's threads need of the platform: memory that they share, and workers.
import {memoryFlagsAt, workerScript} from 'texel:glue';

import {flag} from '../flags.js';

/** In pages of 64 KiB, as CMakeLists.txt links the module. */
const LIMITS = {initial: 256, maximum: 32768};
/** `TEXEL_THREADS` may ask for more. Few phones have more fast cores than this; it was not tuned. */
const MOST_CHOSEN = 4;
const MOST_ASKED = 64;

interface Port {
  postMessage(message: unknown): void;
}

interface Platform {
  cores: number;
  start(onError: () => void): Port;
}

interface NodeWorker extends Port {
  on(event: 'error', listener: () => void): void;
  unref(): void;
}

/** Unlike an import, this is nothing that a bundler would try to follow. */
interface NodeProcess {
  getBuiltinModule?(name: 'os'): {availableParallelism(): number};
  getBuiltinModule?(name: 'worker_threads'): {
    Worker: new (script: string, options: object) => NodeWorker;
  };
}

/** Gives Emscripten's code what it would find in a browser's worker. */
const nodePrelude = (name: string): string => `{
  const port = process.getBuiltinModule('worker_threads').parentPort;
  Object.assign(globalThis, {
    name: '${name}',
    onmessage: null,
    addEventListener: port.addEventListener.bind(port),
    removeEventListener: port.removeEventListener.bind(port),
  });
  addEventListener('message', (event) => onmessage?.(event));
}`;

/** By this name, Emscripten's code knows that it is in a worker. */
const NAME = 'em-ww';

/** A browser starts a worker only while the page's thread is free. */
const starting = new Set<Worker>();

export const areWorkersStarting = (): boolean => starting.size > 0;

function isolatedPage(): Platform | undefined {
  if (!globalThis.crossOriginIsolated || typeof Worker === 'undefined') return undefined;
  let url: string | undefined;
  return {
    cores: navigator.hardwareConcurrency,
    start(onError) {
      url ??= URL.createObjectURL(
        new Blob(['postMessage(0);', workerScript], {type: 'text/javascript'}),
      );
      const worker = new Worker(url, {name: NAME});
      starting.add(worker);
      worker.onmessage = () => starting.delete(worker);
      worker.onerror = (event) => {
        starting.delete(worker);
        event.preventDefault();
        onError();
      };
      return worker;
    },
  };
}

function node(): Platform | undefined {
  const {process} = globalThis as {process?: NodeProcess};
  const threads = process?.getBuiltinModule?.('worker_threads');
  const os = process?.getBuiltinModule?.('os');
  if (!threads || !os) return undefined;
  return {
    cores: os.availableParallelism(),
    start(onError) {
      const script = nodePrelude(NAME) + workerScript;
      const worker = new threads.Worker(script, {eval: true, execArgv: []});
      worker.on('error', onError);
      worker.unref();
      return worker;
    },
  };
}

/** None if the memory is not shared, or a worker has failed. */
let platform: Platform | undefined;

export function wantedThreads(): number {
  if (!platform) return 1;
  const asked = Math.trunc(Number(flag('TEXEL_THREADS')));
  return asked > 0 ? Math.min(asked, MOST_ASKED) : Math.min(platform.cores || 1, MOST_CHOSEN);
}

/** The module's memory. It is shared only if threads are wanted now, and that cannot change. */
export function createMemory(): {memory: WebAssembly.Memory; isShared: boolean} {
  try {
    platform = isolatedPage() ?? node();
    if (wantedThreads() > 1) {
      return {memory: new WebAssembly.Memory({...LIMITS, shared: true}), isShared: true};
    }
  } catch {
    // A shared memory reserves its maximum at once, which a phone may refuse.
  }
  platform = undefined;
  return {memory: new WebAssembly.Memory(LIMITS), isShared: false};
}

/** Makes the module's bytes ask for a shared memory. Nothing else in them depends on that. */
export function importSharedMemory(bytes: ArrayBuffer): ArrayBuffer {
  new Uint8Array(bytes)[memoryFlagsAt] |= 2;
  return bytes;
}

function giveUp(): void {
  platform = undefined;
}

/**
 * What Emscripten's code takes for `Worker`. Its own would load a second file, and throw through the
 * module where a Content-Security-Policy forbids that.
 */
export class InlineWorker implements Port {
  private port: Port | undefined;

  postMessage(message: unknown): void {
    try {
      this.port ??= platform?.start(giveUp);
      this.port?.postMessage(message);
    } catch {
      giveUp();
    }
  }
}
