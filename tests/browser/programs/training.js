// A layer that a real optimiser trains. With a learning rate of 1, and a momentum of 0 or 1, its
// variables stay whole numbers. A *moment* lists their plain values after some number of steps.
import * as tf from '@tensorflow/tfjs-core';
import {capture, warmUp} from '../../../dist/index.js';
import {difference, evaluate} from './plain.js';
import {nextTask} from './world.js';

const WIDTH = 16;

const lossOf = (x, signs, weights, bias) =>
  tf.sum(tf.mul(tf.relu(tf.add(tf.matMul(x, weights), bias)), signs));

export class Training {
  #parameters;
  #momentum;
  #optimizer;
  #moments;
  /** The number of the earliest moment that a loss may go back to; none before a backup. */
  #savedMoment;
  #knownLosses;

  constructor(world) {
    this.world = world;
    const {pick, oneIn} = world.choices;
    const initial = [[WIDTH, WIDTH], [WIDTH]].map((shape) => this.#signs(shape));
    const velocities = initial.map(({plain}) => ({...plain, values: plain.values.map(() => 0)}));
    this.#moments = [[...initial.map(({plain}) => plain), ...velocities]];
    this.#parameters = initial.map(({tensor}) => tf.variable(tensor));
    for (const twin of initial) world.dispose(twin);
    this.#momentum = pick([0, 1]);
    this.#optimizer = this.#momentum ? tf.train.momentum(1, 1) : tf.train.sgd(1);
    this.#knownLosses = world.losses.count;
    const isCaptured = oneIn(3);
    if (isCaptured) this.minimize = capture(this.minimize);
    world.note(`// a model with momentum ${this.#momentum}${isCaptured ? ', captured' : ''}`);
  }

  minimize = (x, signs) => {
    this.#optimizer.minimize(() => lossOf(x, signs, ...this.#parameters), false, this.#parameters);
  };

  get moment() {
    return this.#moments.length - 1;
  }

  /** The weights as they are, for the rest of the current scope. */
  get weights() {
    const tensor = tf.clone(this.#parameters[0]);
    return {
      name: 'weights',
      tensor,
      plain: this.#moments.at(-1)[0],
      exposedSince: this.#knownLosses,
    };
  }

  step() {
    tf.tidy(() => {
      const batch = this.#batch();
      const inputs = [...batch.map(({plain}) => plain), ...this.#moments.at(-1)];
      this.#moments.push(evaluate(this.#plainStep, inputs));
      this.#minimizeOn(batch);
    });
  }

  /** It must leave the variables as they are. */
  rehearse() {
    this.world.note('warmUp(minimize)');
    return warmUp(() => this.#minimizeOn(this.#batch()));
  }

  noteBackup(moment) {
    // A backup has neither what was lost before it, nor the velocities that a first step makes.
    if (this.world.losses.count === this.#knownLosses && moment > 0) this.#savedMoment = moment;
  }

  /** After a loss, finds the moment that the variables are of. Gives false if some are gone. */
  async recover() {
    const {world} = this;
    if (world.losses.count === this.#knownLosses) return true;
    // The backend may learn of the loss only from this call.
    tf.memory();
    await nextTask();
    const values = this.#read();
    const moment = this.#moments.findLastIndex((each) => agree(values, each));
    const isWhole = values.every(Boolean);
    world.expect(moment >= 0, 'the variables are not of one moment');
    if (this.#savedMoment !== undefined) {
      world.expect(isWhole, 'a variable that was backed up is lost');
      world.expect(moment >= this.#savedMoment, 'the variables are older than their backup');
    }
    world.note(`// the variables are ${isWhole ? `at step ${moment} of ${this.moment}` : 'lost'}`);
    this.#moments.length = moment + 1;
    this.#knownLosses = world.losses.count;
    return isWhole && moment >= 0;
  }

  check() {
    this.world.expect(agree(this.#read(), this.#moments.at(-1)), 'the variables have wrong values');
  }

  dispose() {
    this.minimize.dispose?.();
    this.#optimizer.dispose();
    // tfjs's momentum optimiser forgets its learning rate.
    this.#optimizer.c.dispose();
    tf.dispose(this.#parameters);
  }

  #signs(shape) {
    return this.world.write(shape, () => this.world.choices.below(3) - 1);
  }

  #batch() {
    const rows = this.world.choices.pick([4, 32]);
    return [0, 1].map(() => this.#signs([rows, WIDTH]));
  }

  #minimizeOn([x, signs]) {
    this.world.note(`minimize(${x.name}, ${signs.name})`);
    this.minimize(x.tensor, signs.tensor);
  }

  #plainStep = (x, signs, weights, bias, ...velocities) => {
    const parameters = [weights, bias];
    const gradients = tf.grads((...given) => lossOf(x, signs, ...given))(parameters);
    const next = velocities.map((old, i) => tf.add(tf.mul(old, this.#momentum), gradients[i]));
    return [...parameters.map((old, i) => tf.sub(old, next[i])), ...next];
  };

  /** Gives the values of the parameters and any velocities; none for those that are lost. */
  #read() {
    this.world.note('variables.dataSync()');
    const velocities = (this.#optimizer.accumulations ?? []).map(({variable}) => variable);
    return [...this.#parameters, ...velocities].map((variable) => {
      try {
        return variable.dataSync();
      } catch (error) {
        return this.world.judge(error, this.#knownLosses);
      }
    });
  }
}

const agree = (values, moment) =>
  values.every((each, i) => !each || !difference(each, moment[i].values));
