// Copies of large arrays. To allocate one takes several times as long as to fill it, so a frame's
// input goes where an earlier frame's was.
import type {TypedArray} from '@tensorflow/tfjs-core';

/** Enough for the inputs of one frame. */
const MAX_SPARES = 8;

/** The oldest first. Those that no frame takes are left to the garbage collector. */
const spares: Array<WeakRef<TypedArray>> = [];

export function copyArray(array: TypedArray): TypedArray {
  for (const [place, reference] of spares.entries()) {
    const spare = reference.deref();
    if (spare?.constructor !== array.constructor || spare.length !== array.length) continue;
    spares.splice(place, 1);
    spare.set(array);
    return spare;
  }
  // The `slice` of Node's Buffer makes no copy.
  return Uint8Array.prototype.slice.call(array);
}

/** For a copy that nothing refers to any more. */
export function recycleArray(copy: TypedArray): void {
  if (spares.push(new WeakRef(copy)) > MAX_SPARES) spares.shift();
}
