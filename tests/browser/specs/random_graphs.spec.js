import * as tf from '@tensorflow/tfjs-core';
import {capture} from '../../../dist/index.js';
import {useBackend} from '../harness/backends.js';
import {randomInputs, runRandomGraph} from '../harness/random_graph.js';
import {expectValues, generator} from '../harness/values.js';

/** For a longer run: npm test -- specs --only='^random graphs' --flags=FIRST_SEED:100,SEEDS:5000 */
tf.env().registerFlag('FIRST_SEED', () => 1);
tf.env().registerFlag('SEEDS', () => 24);

const ON_GPU = {TEXEL_HOST_THRESHOLD: 0};
const direct = (seed, inputs) => runRandomGraph(seed, inputs);

function withReads(seed, inputs) {
  const next = generator(seed + 1);
  return runRandomGraph(
    seed,
    inputs,
    (values) => next() < 0.3 && values[Math.floor(next() * values.length)].dataSync(),
  );
}

/** The host and the GPU each get results of the other's as inputs. */
function changingSides(seed, inputs) {
  const next = generator(seed + 2);
  return runRandomGraph(seed, inputs, (values) => {
    if (next() > 0.4) return;
    tf.env().set('TEXEL_HOST_START', next() < 0.6);
    tf.backend().flush(values.at(-1));
  });
}

function captured(seed, inputs) {
  const program = capture((given) => runRandomGraph(seed, given));
  const results = program(inputs);
  program.dispose();
  return results;
}

const WAYS = [
  ['on the host', 'texel-cpu', {}, direct],
  ['fused', 'texel', ON_GPU, direct],
  ['unfused', 'texel', {...ON_GPU, TEXEL_FUSE: false}, direct],
  ['with halves', 'texel', {...ON_GPU, TEXEL_HALF: true}, direct],
  ['read on the way', 'texel', {TEXEL_HOST_THRESHOLD: 40}, withReads],
  ['changing sides', 'texel', {TEXEL_HOST_THRESHOLD: 1}, changingSides],
  [
    'captured',
    'texel',
    {...ON_GPU, TEXEL_MAX_TEXTURE_SIZE: 256, TEXEL_BUSY_FRAGMENTS: 8192},
    captured,
  ],
];

describe('random graphs', () => {
  it(
    'agree however they are computed, and leak nothing',
    async () => {
      await useBackend('texel');
      const [first, count] = ['FIRST_SEED', 'SEEDS'].map((flag) => tf.env().getNumber(flag));
      for (let seed = first; seed < first + count; seed++) {
        let expected;
        for (const [way, backend, flags, run] of WAYS) {
          await useBackend(backend, flags);
          const held = () => [tf.backend().numDataIds(), tf.memory().numBytesInGPU];
          const before = held();
          const results = tf.tidy(() => run(seed, randomInputs(seed)));
          // Later results are read first, which leaves earlier ones to be computed from their recipes.
          const values = results.toReversed().map((result) => result.dataSync());
          tf.dispose(results);
          expected ??= values;
          values.forEach((actual, i) =>
            expectValues(actual, expected[i], {context: `seed ${seed}, ${way}, result ${i}`}),
          );
          expect(held()).withContext(`seed ${seed}, ${way}`).toEqual(before);
        }
      }
    },
    2 ** 30,
  );
});
