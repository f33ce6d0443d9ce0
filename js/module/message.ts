// Calls and replies as they cross into the module; see src/bindings/mailbox.h.
import type {DataType, TensorInfo} from '@tensorflow/tfjs-core';

import {checked} from './bindings.js';
import {wasm} from './module.js';

export const DTYPES: readonly DataType[] = ['bool', 'int32', 'float32', 'complex64', 'string'];

const enum Kind {
  Number,
  List,
  Text,
  Tensor,
}

const hashes = new Map<string, number>();

function hashOf(key: string): number {
  let hash = hashes.get(key);
  if (hash === undefined) {
    hash = 0x811c9dc5;
    for (let i = 0; i < key.length; i++) hash = Math.imul(hash ^ key.charCodeAt(i), 0x01000193);
    hashes.set(key, hash);
  }
  return hash;
}

/** One output. A handle of 0 says that it is the first input in another shape. */
export interface Reply {
  handle: number;
  dtype: DataType;
  shape: number[];
}

/** The mailbox only grows, and is shared: calls do not nest. */
let mailbox = {address: 0, capacity: 0};

export class Message {
  /** The tensors added so far. */
  readonly tensors: TensorInfo[] = [];
  private readonly words: number[] = [];

  addTensor(key: string, tensor: TensorInfo, handle: number): void {
    const {words} = this;
    words.push(
      hashOf(key),
      Kind.Tensor,
      tensor.shape.length + 2,
      handle,
      DTYPES.indexOf(tensor.dtype),
    );
    for (const extent of tensor.shape) words.push(extent);
    this.tensors.push(tensor);
  }

  /** Values that are neither numbers nor strings, nor lists of them, count as missing. */
  addAttribute(key: string, value: unknown): void {
    const {words} = this;
    if (typeof value === 'number' || typeof value === 'boolean') {
      words.push(hashOf(key), Kind.Number, 1, Number(value));
      return;
    }
    if (Array.isArray(value) && typeof value[0] === 'string') value = value.join();
    const isText = typeof value === 'string' || value instanceof Uint8Array;
    if (!isText && !Array.isArray(value) && !ArrayBuffer.isView(value)) return;
    const start = words.push(hashOf(key), isText ? Kind.Text : Kind.List, 0);
    if (typeof value === 'string') this.addText(value);
    else this.addNumbers(value as Iterable<unknown>);
    words[start - 1] = words.length - start;
  }

  /** Puts the message in the mailbox, and gives its length. */
  post(culprit?: string): number {
    const {words} = this;
    if (words.length > mailbox.capacity) {
      const capacity = Math.max(2 * words.length, 256);
      mailbox = {address: checked(wasm().reserveMailbox(capacity), culprit), capacity};
    }
    // This is quicker than `set`, above all where threads share the memory.
    const heap = wasm().HEAPF64;
    for (let i = 0, at = mailbox.address / 8; i < words.length; i++) heap[at++] = words[i];
    return words.length;
  }

  private addText(text: string): void {
    const start = this.words.length;
    for (let i = 0; i < text.length; i++) {
      const code = text.charCodeAt(i);
      // The encoder is slow for the short ASCII words that most calls carry.
      if (code > 127) {
        this.words.length = start;
        return this.addNumbers(new TextEncoder().encode(text));
      }
      this.words.push(code);
    }
  }

  private addNumbers(list: Iterable<unknown>): void {
    for (const item of list) {
      if (Array.isArray(item)) this.addNumbers(item);
      else this.words.push(Number(item));
    }
  }
}

export function readReplies(address: number): Reply[] {
  const heap = wasm().HEAP32;
  let at = address / 4;
  const replies = new Array<Reply>(heap[at++]);
  for (let i = 0; i < replies.length; i++) {
    const handle = heap[at++];
    const dtype = DTYPES[heap[at++]];
    const shape: number[] = [];
    for (let rank = heap[at++]; rank > 0; rank--) shape.push(heap[at++]);
    replies[i] = {handle, dtype, shape};
  }
  return replies;
}
