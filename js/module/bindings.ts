// What src/bindings exports from the WebAssembly module, and how its calls report errors.
import type {TypedArray} from '@tensorflow/tfjs-core';

import {copyArray, recycleArray} from './copies.js';
import {replaceMatches} from './regexp.js';

interface Deletable {
  delete(): void;
}

/** What a method of the module gives in place of its result, since no exception may leave it. */
class Failure {
  constructor(
    readonly message: string,
    /** tfjs's own tests fix its words, so no culprit is put before them. */
    readonly isVerbatim: boolean,
  ) {}
}

/** For `checked`. */
type Fallible<T = undefined> = T | Failure;

/** What a `Gpu` calls in the shim. */
export interface GpuOwner {
  /** These three give the message of an error. This is `Context.enter`. */
  enter(): string | void;
  /** Saves the state of a shared context, but for its later texture units. */
  borrow(): string | void;
  borrowUnit(unit: number): string | void;
  giveBack(): void;
  /** Asks for calls of `Gpu.advance`. */
  build(): void;
  /** Asks for a fence, and for calls of `Gpu.noteProbe` until it has passed. */
  timeProbe(): void;
  /** Says that `Gpu.standing` has changed. */
  noteStanding(): void;
}

/** As in src/engine/scheduler.h. */
export const enum Standing {
  Starting,
  Gpu,
  HostIsFaster,
  Software,
  Lost,
  Failed,
}

export interface DeviceUsage {
  allocatedBytes: number;
  freeBytes: number;
  programs: number;
}

export interface DeviceFacts extends DeviceUsage {
  profile: string;
  linkMicroseconds: number;
  textureSize: number;
  textureMebibytes: number;
  layers: number;
  targets: number;
  storesHalves: boolean;
  storesGrids: boolean;
  blits: boolean;
  readsBuffers: boolean;
  linksInParallel: boolean;
}

type SchedulePick = [work: string, schedule: string];

export interface StoredTuning {
  version: number;
  renderer: string;
  /** None if the version is not `Module.tuningVersion`. */
  picks?: SchedulePick[];
}

/** Gets each pass before its draws, and nothing after them. Then `true` has it drawn again. */
export type Observer = (json?: string, shader?: string) => unknown;

/** See src/engine/scheduler.h for what most of these do. */
export interface Gpu extends Deletable {
  open(renderer: string, linksInParallel: boolean): Fallible;
  close(): void;
  giveUp(reason: string): Fallible;
  configure(flags: object): Fallible;
  share(): void;
  insist(change: 1 | -1): Fallible;
  drain(): Fallible;
  /** Starts the deferred reads that have been asked for. It comes before a fence. */
  sendDownloads(): Fallible;
  emptyPool(): void;
  forgetBindings(): void;
  /** The JSON of `DeviceFacts`. While the context is lost, these three give null, none and 0. */
  describe(): Fallible<string>;
  /** It takes nothing from the heap, so `tf.memory()` works when that is full. */
  usage(): DeviceUsage | undefined;
  maxTextureSize(): number;
  /** Finishes the self-test, and fails if that does. */
  test(): Fallible;
  failure(): Fallible<string>;
  isStarting(): boolean;
  standing(): Standing;
  advance(isHidden: boolean): Fallible<number>;
  noteWait(ms: number): Fallible;
  noteProbe(ms: number, hasEnded: boolean): Fallible;
  finishBuilding(): Fallible;
  beginRehearsal(): Fallible;
  endRehearsal(): Fallible<number>;
  observe(observer: Observer | undefined): Fallible<number>;
  setTuning(picks: SchedulePick[]): Fallible;
  setThresholds(values: Record<string, number>): Fallible;
  tally(): Fallible<Record<string, number>>;
}

export interface Reading extends Deletable {
  /** Whether `start` would have to finish work that has paused. `work` does a slice of it. */
  isPaused(): boolean;
  work(): Fallible;
  /** Whether `start` would have to wait for programs. */
  isWaiting(): boolean;
  /** Whether the elements come from the GPU. If deferred, a fence should then pass. */
  start(isDeferred: boolean): Fallible<boolean>;
  finish(values: TypedArray): Fallible;
}

/** As in src/engine/engine.h. */
export const enum Capturing {
  Nothing,
  Function,
  Model,
}

export interface Recording extends Deletable {
  usedParameters(): number[];
}

/** A `length` is that of the call in the mailbox; such methods give the address of a reply. */
export interface Session extends Deletable {
  adopt(values: TypedArray, dtype: number, lastExtent: number): Fallible<number>;
  adoptStrings(values: Uint8Array[]): Fallible<number>;
  readStrings(handle: number): Fallible<Uint8Array[]>;
  forgetStrings(): Fallible;
  adoptTexture(name: number, width: number, height: number, isPicture: boolean): Fallible<number>;
  adoptPicture(bytes: Uint8ClampedArray, width: number, height: number): Fallible<number>;
  prefersHost(handle: number, room: number): Fallible<boolean>;
  exportToFramebuffer(handle: number, name: number, width: number, height: number): Fallible;
  /** Whether its elements went with a lost context. */
  isLost(handle: number): Fallible<boolean>;
  share(handle: number): Fallible<number>;
  /** Whether `settleDropped` should be called soon. */
  release(handle: number): Fallible<boolean>;
  settleDropped(): Fallible;
  markVariable(handle: number): Fallible;
  flush(firstHandle: number): Fallible;
  read(handle: number, isAwaited: boolean): Fallible<Reading>;
  hasPaused(): boolean;
  work(): Fallible;
  /** How many calls have been computed at once. */
  kernelsOnHost(): number;
  jobsOn(isDevice: boolean): number;
  configure(hostThreshold: number, isTaping: boolean): Fallible;
  run(kernel: number, length: number): Fallible<number>;
  setCapturing(kind: Capturing): Fallible;
  /** While this is on, results that are disposed unread are computed all the same. */
  setTiming(isTiming: boolean): Fallible;
  /** False while the variables cannot be had. A `length` of 0 leaves them out. */
  startBackup(length: number, isUrgent: boolean): Fallible<boolean>;
  isCopying(): boolean;
  finishBackup(): Fallible;
  abandonBackup(): void;
  /** A new handle under the id of each variable that is to go back to its backup. */
  restoreVariables(length: number): Fallible<Record<number, number>>;
  makePlaceholder(length: number): Fallible<number>;
  record(length: number): Fallible<Recording>;
  replay(recording: Recording, length: number): Fallible<number>;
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
    textures: Array<WebGLTexture | null>;
  };
  tuningVersion: number;
  readTuning(json: string): Fallible<StoredTuning>;
  createGpu(owner: GpuOwner): Fallible<Gpu>;
  openSession(gpu: Gpu | null, pauses: boolean): Fallible<Session>;
  kernelTable(): KernelEntry[];
  reserveMailbox(length: number): Fallible<number>;
  joinChains(joins: boolean): void;
  shareAllWork(): void;
  piecesOfWorkers(): number;
}

/** What the module calls in the shim. */
export const callbacks = {copyArray, recycleArray, replaceMatches, Failure};

/** Passes on what a method of the module returned, or throws the error that it stands for. */
export function checked<T>(result: Fallible<T>, culprit = 'Texel'): T {
  if (!(result instanceof Failure)) return result;
  throw new Error(result.isVerbatim ? result.message : `${culprit}: ${result.message}`);
}
