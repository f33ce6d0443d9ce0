// What stands behind a data id.
import {util} from '@tensorflow/tfjs-core';
import type {DataType, TypedArray, backend_util} from '@tensorflow/tfjs-core';

export type Values = backend_util.BackendValues;

export interface AppTexture {
  texture: WebGLTexture;
  texShape: [number, number];
  dispose(): void;
}

/** Each op on a tensor that has been read compares its elements, so only so many are watched. */
const MAX_WATCHED = 4096;

/**
 * Values, a handle on a tensor of the module's, or both. Programs edit the array that a read gave
 * them, and on stock later ops see that, so a small tensor's is watched.
 */
export class Entry {
  /** 0 for none. */
  handle = 0;
  refCount = 1;
  /** How often the engine has taken the elements in. A copy of an earlier version may be stale. */
  version = 0;
  /** Made for an app, and deleted with the entry. */
  texture: AppTexture | undefined;
  /** The array that reads have given out. */
  private lent: TypedArray | undefined;
  /** A copy of a watched array, as the engine last got or gave it; before that, of `written`. */
  private known: TypedArray | undefined;

  private dependents: Set<() => void> | undefined;

  /** `written` is the caller's array, until the engine takes it in. Strings always stay there. */
  constructor(
    readonly dtype: DataType,
    readonly shape: number[],
    private written?: Values,
  ) {}

  /** What a read gives, unless it has to ask the engine. */
  get values(): Values | undefined {
    if (this.written && this.isWatched) this.follow(this.written as TypedArray);
    return this.lent ?? this.written;
  }

  /** What the engine is to take in. Unlike `values`, it starts no watch. */
  get elements(): Values | undefined {
    return this.lent ? this.values : this.written;
  }

  get hasBeenRead(): boolean {
    return this.lent !== undefined;
  }

  /** Whether the array of the reads differs from the handle's tensor. */
  get isEdited(): boolean {
    const {lent, known} = this;
    if (!lent || !known) return false;
    for (let i = 0; i < known.length; i++) if (!Object.is(lent[i], known[i])) return true;
    return false;
  }

  /** Gives the array of every read from now on: this one, unless another read came first. */
  lend(values: TypedArray): TypedArray {
    if (this.lent) return this.lent;
    if (this.isWatched) this.known = values.slice();
    return (this.lent = values);
  }

  /** The engine has taken `elements` in, under this handle. */
  noteAdoption(handle: number): void {
    if (this.isEdited) this.noteEnd();
    this.handle = handle;
    this.version++;
    if (this.dtype !== 'string') this.written = undefined;
    if (this.lent) this.known?.set(this.lent);
  }

  /** Has `listener` called when these elements are disposed, or give way to edited ones. */
  addDependent(listener: () => void): void {
    (this.dependents ??= new Set()).add(listener);
  }

  removeDependent(listener: () => void): void {
    this.dependents?.delete(listener);
  }

  noteEnd(): void {
    this.dependents?.forEach((listener) => listener());
  }

  private get isWatched(): boolean {
    return this.dtype !== 'string' && util.sizeFromShape(this.shape) <= MAX_WATCHED;
  }

  /**
   * Programs refill the array that they gave to `tf.tensor`, which counts only until the first op.
   * So reads give a copy to watch, and until then that takes over the changes.
   */
  private follow(written: TypedArray): void {
    const lent = this.lent ?? this.lend(written.slice());
    const known = this.known as TypedArray;
    for (let i = 0; i < known.length; i++) {
      if (!Object.is(written[i], known[i])) lent[i] = known[i] = written[i];
    }
  }
}
