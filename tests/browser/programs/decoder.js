// Two caches that grow side by side, as a decoder's keys and values do.
import * as tf from '@tensorflow/tfjs-core';
import {small} from './sources.js';

const WIDTH = 16;

const attend = (token, keys, values) => tf.matMul(tf.matMul(token, keys, false, true), values);

export class Decoder {
  caches = [];
  /** An earlier version of the caches, to branch from as a beam search does. */
  branch = [];

  constructor(world, reads) {
    this.world = world;
    this.reads = reads;
  }

  decode() {
    const {world} = this;
    const {below, oneIn} = world.choices;
    if (this.caches.length === 0) this.caches = [0, 1].map(() => small(world, [2, WIDTH]));
    if (this.branch.length > 0 && oneIn(3)) [this.caches, this.branch] = [this.branch, this.caches];
    for (let tokens = 1 + below(5); tokens > 0; tokens--) tf.tidy(() => this.#append());
  }

  /** Gives up all its twins, and starts anew. */
  takeAll() {
    return [...this.caches.splice(0), ...this.branch.splice(0)];
  }

  #append() {
    const {world, reads} = this;
    const {oneIn} = world.choices;
    const token = world.call('neg', [small(world, [1, WIDTH])], tf.neg);
    const longer = this.caches.map((cache) => {
      const added = oneIn(8) ? world.call('secondRow', [cache], (a) => tf.slice(a, 1, 1)) : token;
      return world.call('append', [cache, added], (...parts) => tf.concat(parts));
    });
    let old = this.caches;
    this.caches = longer;
    for (const {tensor} of longer) tf.keep(tensor);
    if (oneIn(4)) [old, this.branch] = [this.branch, old];
    for (const twin of old) world.dispose(twin);
    const scores = world.call('attend', [token, ...longer], attend);
    if (oneIn(4)) reads.start(scores);
    else if (!oneIn(4)) reads.now(scores);
  }
}
