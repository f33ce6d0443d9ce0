// Tensors within arrays and plain objects, as functions take and return them.
import {Tensor, Variable} from '@tensorflow/tfjs-core';

function isPlain(value: unknown): value is Record<string, unknown> {
  return (
    typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype
  );
}

/** A copy of a container with each tensor replaced; anything else is kept. */
export function mapTensors<T>(container: T, replace: (tensor: Tensor) => unknown): T {
  if (container instanceof Tensor) return replace(container) as T;
  if (Array.isArray(container)) return container.map((item) => mapTensors(item, replace)) as T;
  if (!isPlain(container)) return container;
  return Object.fromEntries(
    Object.entries(container).map(([key, item]) => [key, mapTensors(item, replace)]),
  ) as T;
}

/** The tensors that stand for their values. A variable stands for itself, and can be assigned. */
export const valuesIn = (container: unknown): Tensor[] =>
  tensorsIn(container).filter((tensor) => !(tensor instanceof Variable));

export function tensorsIn(container: unknown): Tensor[] {
  const tensors: Tensor[] = [];
  mapTensors(container, (tensor) => tensors.push(tensor));
  return tensors;
}

const identities = new WeakMap<object, number>();
let identityCount = 0;

export function identityOf(object: object): number {
  if (!identities.has(object)) identities.set(object, ++identityCount);
  return identities.get(object) as number;
}

/** Equal for containers that differ only in the values of their tensors; a variable is itself. */
export function signatureOf(value: unknown): string {
  if (value instanceof Tensor && !(value instanceof Variable)) {
    return `${value.dtype}<${value.shape.join()}>`;
  }
  if (Array.isArray(value)) return `[${value.map(signatureOf).join()}]`;
  if (isPlain(value)) return `{${Object.entries(value).map(signatureOf).join()}}`;
  if (typeof value === 'string') return JSON.stringify(value);
  if (Object(value) !== value) return String(value);
  return `#${identityOf(value as object)}`;
}
