// What a random program runs in. Each of its tensors is a *twin*: `{name, tensor, plain,
// exposedSince}`. `plain` is its value by plain evaluation. `exposedSince` is the number of losses
// before the first that may take it, and is infinite while it has a copy on the host.
import * as tf from '@tensorflow/tfjs-core';
import {setThresholds, tally, useBackend} from '../harness/backends.js';
import {ContextLosses, currentGl} from './context_losses.js';
import {difference, evaluate, startPlainBackends, tensorFrom} from './plain.js';
import {preferWinograd} from './winograd.js';

const LOSS = /context was lost/;
const PATIENCE_MS = 60_000;

/** Ends a step for a reason that is no fault. */
class Interruption extends Error {}

export const nextTask = () => new Promise((resolve) => setTimeout(resolve));

/** A new backend on a new context, so that no program depends on those before it. */
async function restartBackend(flags) {
  await useBackend('texel', flags);
  await preferWinograd();
  currentGl().getExtension('WEBGL_lose_context')?.loseContext();
  const factory = tf.findBackendFactory('texel');
  tf.removeBackend('texel');
  tf.registerBackend('texel', factory);
  await useBackend('texel', flags);
}

export class World {
  /** The first fault, and the listing up to it. */
  failure;
  /** Those of the current step. */
  choices;
  losses = new ContextLosses((call) => this.note(`// lost${call ? ` in gl.${call}` : ''}`));
  #listing = [];
  #names = 0;
  #tensorsBefore = tf.memory().numTensors;
  #tallyBefore = tally();
  #onUnhandled = ({reason, error}) => this.expect(false, `nothing caught ${reason ?? error}`);

  static async open({flags, thresholds}) {
    await startPlainBackends();
    await restartBackend(flags);
    setThresholds(thresholds);
    const world = new World();
    for (const each of [flags, thresholds]) world.note(`// ${JSON.stringify(each)}`);
    return world;
  }

  constructor() {
    for (const type of ['error', 'unhandledrejection']) addEventListener(type, this.#onUnhandled);
  }

  /** Comes when all is disposed, and sees that nothing is held or broken. */
  close() {
    const {numTensors, numBytesInGPU} = tf.memory();
    const left = {
      tensors: numTensors - this.#tensorsBefore,
      'data ids': tf.backend().numDataIds(),
      'bytes of textures': numBytesInGPU,
      'a GL error': currentGl().getError(),
      'a failed self-test': tf.backend().context.testFailure,
    };
    for (const [what, value] of Object.entries(left)) {
      this.expect(!value, `the program leaves ${what}: ${value}`);
    }
    this.expect(this.timesReached('wrongPlans') === 0, 'the verifier refused a plan');
    this.losses.end();
    for (const type of ['error', 'unhandledrejection']) {
      removeEventListener(type, this.#onUnhandled);
    }
  }

  timesReached(mechanism) {
    return (tally()[mechanism] ?? 0) - (this.#tallyBefore[mechanism] ?? 0);
  }

  note(line) {
    this.#listing.push(line);
  }

  expect(holds, fault) {
    if (!holds) this.failure ??= {fault, listing: [...this.#listing]};
  }

  expectValues(values, {name, plain}) {
    const wrong = difference(values, plain.values);
    this.expect(!wrong, `${name} has ${wrong}`);
  }

  /** An error is no fault only if it names a loss, and there have been more than `exposedSince`. */
  judge(error, exposedSince) {
    const isExcused = LOSS.test(error.message) && this.losses.count > exposedSince;
    this.expect(isExcused || error instanceof Interruption, `it threw: ${error.message}`);
  }

  /** Runs `action`, which needs these twins. If it throws, the step ends. */
  using(twins, action) {
    const exposedSince = this.#exposureOf(twins);
    try {
      return action();
    } catch (error) {
      this.judge(error, exposedSince);
      throw new Interruption();
    }
  }

  /** Runs a step, which must settle, and may throw only for a loss that strikes meanwhile. */
  async attempt(step) {
    const before = this.losses.count;
    let timer;
    const late = new Promise((_, reject) => {
      timer = setTimeout(reject, PATIENCE_MS, new Error('the step never settled'));
    });
    try {
      await Promise.race([step(), late]);
    } catch (error) {
      this.judge(error, before);
    }
    clearTimeout(timer);
  }

  /** As from `tf.tensor`. */
  write(shape, valueAt, dtype = 'float32') {
    const values = tf.util.getArrayFromDType(dtype, tf.util.sizeFromShape(shape));
    const plain = {values: values.map((_, i) => valueAt(i)), shape, dtype};
    const name = `t${this.#names++}`;
    this.note(`${name} = tensor(${dtype} [${shape}])`);
    return {name, tensor: tensorFrom(plain), plain, exposedSince: Infinity};
  }

  /**
   * Calls `compute` with the inputs' tensors, and again for plain evaluation on the backend
   * `reference`. `tested` takes its place in the first call.
   */
  call(label, inputs, compute, {reference, tested = compute} = {}) {
    const [plain] = evaluate(
      compute,
      inputs.map((input) => input.plain),
      reference,
    );
    const name = `t${this.#names++}`;
    this.note(
      `${name} = ${label}(${inputs.map((input) => input.name).join(', ')}) // [${plain.shape}]`,
    );
    const exposedSince = this.#exposureOf(inputs);
    const tensor = this.using(inputs, () => tested(...inputs.map((input) => input.tensor)));
    const [kind, expected] = [tensor, plain].map(({dtype, shape}) => `${dtype} [${shape}]`);
    this.expect(kind === expected, `${name} is ${kind}, not ${expected}`);
    return {name, tensor, plain, exposedSince};
  }

  dispose({name, tensor}) {
    this.note(`${name}.dispose()`);
    tensor.dispose();
  }

  #exposureOf(twins) {
    return Math.min(this.losses.count, ...twins.map((twin) => twin.exposedSince));
  }
}
