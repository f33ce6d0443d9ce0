// What src/bindings exports from the WebAssembly module, and how its calls report errors.
import type {TypedArray} from '@tensorflow/tfjs-core';

import {replaceMatches} from './regexp.js';

interface Deletable {
  delete(): void;
}

export interface Gpu extends Deletable {
  open(renderer: string, linksInParallel: boolean): void;
  close(): void;
  configure(
    fuses: boolean,
    usesHalf: boolean,
    maxTextureSize: number,
    maxTargets: number,
    profile: string,
    busyFragments: number,
    poolBytes: number,
    keepsHostCopies: boolean,
  ): void;
  share(onDeviceUse: () => void): void;
  drain(): void;
  emptyPool(): void;
  forgetBindings(): void;
  maxTextureSize(): number;
  allocatedBytes(): number;
  freeBytes(): number;
  programCount(): number;
  beginRehearsal(): void;
  endRehearsal(): number;
  startLinking(program: number): void;
  isLinked(program: number): boolean;
  awaitLinking(program: number): void;
  observe(observer: ((json?: string, shader?: string) => void) | undefined): void;
}

export interface Reading extends Deletable {
  readonly isFromDevice: boolean;
  finish(values: TypedArray): void;
}

export interface Recording extends Deletable {
  usedParameters(): number[];
}

/** A `length` is that of the call in the mailbox; such methods give the address of a reply. */
export interface Session extends Deletable {
  adopt(values: TypedArray, dtype: number, lastExtent: number): number;
  adoptStrings(values: Uint8Array[]): number;
  readStrings(handle: number): Uint8Array[];
  forgetStrings(): void;
  adoptFramebuffer(framebuffer: number, width: number, height: number, isPicture: boolean): number;
  exportToFramebuffer(handle: number, framebuffer: number, width: number, height: number): void;
  share(handle: number): number;
  release(handle: number): void;
  markVariable(handle: number): void;
  flush(firstHandle: number): void;
  needsDevice(handle: number): boolean;
  read(handle: number, isDeferred: boolean): Reading;
  configure(hostThreshold: number, isTaping: boolean): void;
  run(kernel: number, length: number): number;
  setCapturing(isCapturing: boolean): void;
  makePlaceholder(length: number): number;
  record(length: number): Recording;
  replay(recording: Recording, length: number): number;
}

export interface KernelEntry {
  name: string;
  returnsList: boolean;
  runsOnHost: boolean;
}

export interface Module {
  HEAP32: Int32Array;
  HEAPF64: Float64Array;
  GL: {
    registerContext(gl: WebGL2RenderingContext, attributes: {majorVersion: 2}): number;
    makeContextCurrent(handle: number): void;
    deleteContext(handle: number): void;
    /** One above the highest id that a GL object has had. */
    counter: number;
    getNewId(table: unknown[]): number;
    framebuffers: Array<WebGLFramebuffer | null>;
  };
  Gpu: new () => Gpu;
  Session: new (gpu: Gpu | null) => Session;
  kernelTable(): KernelEntry[];
  reserveMailbox(length: number): number;
}

let pendingError: {message: string; isVerbatim: boolean} | undefined;

/** What the module calls in the shim. */
export const callbacks = {
  replaceMatches,
  onError: (message: string, isVerbatim: boolean) => (pendingError = {message, isVerbatim}),
};

let afterCall: (() => void) | undefined;

/** Runs `action` when the call into the module that is under way has returned. */
export function onReturn(action: () => void): void {
  afterCall = action;
}

/** Passes on what a method of the module returned, or throws the error that it reported. */
export function checked<T>(result: T, culprit = 'Texel'): T {
  const action = afterCall;
  afterCall = undefined;
  action?.();
  if (pendingError === undefined) return result;
  const {message, isVerbatim} = pendingError;
  pendingError = undefined;
  throw new Error(isVerbatim ? message : `${culprit}: ${message}`);
}
