// Plain evaluation: op by op on another backend, from and to `{values, shape, dtype}`.
import * as tf from '@tensorflow/tfjs-core';

export const plainOf = (tensor) => ({
  values: tensor.dataSync().slice(),
  shape: tensor.shape,
  dtype: tensor.dtype,
});

export const tensorFrom = ({values, shape, dtype}) => tf.tensor(values.slice(), shape, dtype);

/** Starts the backends, after which `setBackend` takes effect at once. */
export async function startPlainBackends() {
  for (const name of ['cpu', 'texel-cpu']) await tf.setBackend(name);
}

/** Gives the results of `compute(...tensors)` as a list. */
export function evaluate(compute, inputs, backend = 'cpu') {
  const [tested, threshold] = [tf.getBackend(), tf.env().get('TEXEL_HOST_THRESHOLD')];
  // Below it, `texel-cpu` computes each op at once.
  tf.env().set('TEXEL_HOST_THRESHOLD', Infinity);
  tf.setBackend(backend);
  try {
    return tf.tidy(() => [compute(...inputs.map(tensorFrom))].flat().map(plainOf));
  } finally {
    tf.setBackend(tested);
    tf.env().set('TEXEL_HOST_THRESHOLD', threshold);
  }
}

/** Describes the first difference; nothing if there is none. The sign of a zero does not count. */
export function difference(actual, expected) {
  if (actual.length !== expected.length) return `${actual.length} elements, not ${expected.length}`;
  const at = expected.findIndex((value, i) => value !== actual[i] && !Object.is(value, actual[i]));
  return at < 0 ? undefined : `${actual[at]} at ${at}, not ${expected[at]}`;
}
