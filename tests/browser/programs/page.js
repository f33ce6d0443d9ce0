// All that a page does with tensors, as the steps of a random program.
import * as tf from '@tensorflow/tfjs-core';
import {capture, warmUp} from '../../../dist/index.js';
import {chooser} from '../harness/choices.js';
import {runRandomGraph} from '../harness/random_graph.js';
import {Decoder} from './decoder.js';
import {anyLayer} from './layers.js';
import {Model} from './model.js';
import {Reads} from './reads.js';
import {input, small} from './sources.js';
import {Training} from './training.js';
import {nextTask} from './world.js';

/** A warm-up ends when all programs are built, and the jobs that waited for them are drawn. */
const finishBuilding = () => warmUp(() => {});

export class Page {
  #kept = [];
  #training;
  #model;

  constructor(world) {
    this.world = world;
    this.reads = new Reads(world);
    this.decoder = new Decoder(world, this.reads);
  }

  /**
   * What a step does depends on its seed and on the tensors that there are, so a program can be
   * shortened by leaving steps out.
   */
  async step(seed) {
    const {world, reads} = this;
    const {below, pick, pickWeighted} = (world.choices = chooser(seed));
    const withKept = (action) => () => this.#kept.length > 0 && action(pick(this.#kept));
    const action = pickWeighted([
      [16, () => this.#keep(() => this.#layers())],
      [4, withKept((twin) => this.#dispose(twin))],
      [3, withKept((twin) => reads.now(twin))],
      [3, withKept((twin) => reads.start(twin))],
      [2, withKept((twin) => reads.toTexture(twin))],
      [2, withKept((twin) => reads.edit(twin))],
      [2, () => reads.awaitOldest()],
      [2, () => this.#flush()],
      [3, () => this.decoder.decode()],
      [4, () => this.#train()],
      [2, () => this.#predict()],
      [1, () => this.#collectCrops()],
      [1, () => this.#captureGraph()],
      [2, () => this.#warmUp()],
      [1, () => this.#time()],
      [3, () => this.#wait()],
      [2, () => this.#backUpAtOnce()],
      [1, () => this.#backUpInBackground()],
      [1, () => this.#loseTraining()],
      [1, () => this.#switchSides()],
      [1, () => world.losses.lose()],
      [2, () => world.losses.loseAfter(1 + below(30))],
    ]);
    await world.attempt(action);
    await world.attempt(() => this.#recoverVariables());
  }

  /** Reads and disposes everything. */
  async finish() {
    const {world, reads} = this;
    world.losses.loseAfter(Infinity);
    await world.attempt(() => reads.awaitOldest(Infinity));
    const twins = [...this.#kept, ...this.decoder.takeAll(), ...(this.#model?.weights ?? [])];
    // Later results are read first, which leaves earlier ones to be computed from their recipes.
    for (const twin of twins.toReversed()) reads.now(twin);
    for (const twin of twins) world.dispose(twin);
    this.#training?.check();
    this.#training?.dispose();
    this.#model?.dispose();
    await world.attempt(finishBuilding);
    // A round of backups holds what it is copying until its fence has passed.
    tf.env().set('TEXEL_BACKUP_MS', 0);
    for (let turn = 0; turn < 200 && tf.backend().session.isCopying(); turn++) await nextTask();
  }

  /** Runs `work` in `tf.tidy`, and keeps the twin that it gives. */
  #keep(work) {
    this.world.note('tidy(() => {');
    tf.tidy(() => {
      const twin = work();
      tf.keep(twin.tensor);
      this.#kept.push(twin);
      this.world.note(`keep(${twin.name}) })`);
    });
  }

  #dispose(twin) {
    this.#kept.splice(this.#kept.indexOf(twin), 1);
    this.world.dispose(twin);
  }

  #layers() {
    const {world} = this;
    const {below, pick, oneIn} = world.choices;
    const earlier = [...this.#kept, ...this.decoder.caches];
    // As tfjs's executors do, and hand-written models do not.
    const disposesEarly = oneIn(2);
    let x = earlier.length === 0 || oneIn(2) ? input(world) : pick(earlier);
    const made = [];
    for (let count = 1 + below(4); count > 0; count--) {
      const layer = () => anyLayer(world, x, [...earlier, ...made]);
      made.push((x = disposesEarly ? tidied(layer) : layer()));
      if (oneIn(5)) this.#meddle(pick(made));
    }
    return x;
  }

  #meddle(temporary) {
    const {world, reads} = this;
    world.choices.pickWeighted([
      [4, () => reads.now(temporary)],
      [4, () => reads.start(temporary)],
      [4, () => this.#flush(temporary)],
      [1, () => world.losses.lose()],
    ])();
  }

  #flush(...twins) {
    this.world.note(`flush(${twins[0]?.name ?? ''})`);
    this.world.using(twins, () => tf.backend().flush(twins[0]?.tensor));
  }

  #train() {
    const {world} = this;
    const {below, oneIn} = world.choices;
    const training = (this.#training ??= new Training(world));
    for (let steps = 1 + below(3); steps > 0; steps--) training.step();
    if (oneIn(2)) this.#flush();
    if (oneIn(3)) this.#keep(() => world.call('neg', [training.weights], tf.neg));
    if (oneIn(4)) training.check();
  }

  async #recoverVariables() {
    if (!this.#training || (await this.#training.recover())) return;
    this.#training.dispose();
    this.#training = undefined;
  }

  #predict() {
    const model = (this.#model ??= new Model(this.world));
    const rows = this.world.choices.pick([8, 12, 256]);
    for (let frame = 0; frame < 2; frame++) this.#keep(() => model.predict(rows));
  }

  /** Until it is computed, each small crop keeps a large frame alive. */
  #collectCrops() {
    const {world} = this;
    const crop = (frame) => tf.neg(tf.slice(frame, [8, 8], [4, 8]));
    for (let frames = 0; frames < 8; frames++) {
      this.#keep(() => world.call('crop', [small(world, [512, 128])], crop));
    }
  }

  #captureGraph() {
    const {world} = this;
    const {shape, newSeed} = world.choices;
    const [seed, extents] = [newSeed(), shape()];
    const graph = (x) => runRandomGraph(seed, [x]).at(-1);
    const options = {reference: 'texel-cpu', tested: capture(graph)};
    try {
      for (let call = 0; call < 2; call++) {
        this.#keep(() =>
          world.call(`capturedGraph${seed}`, [small(world, extents)], graph, options),
        );
      }
    } finally {
      options.tested.dispose();
    }
  }

  async #warmUp() {
    if (this.#training && this.world.choices.oneIn(2)) return this.#training.rehearse();
    this.world.note('warmUp(() => {');
    await warmUp(() => this.#keep(() => this.#layers()));
    this.world.note('})');
  }

  async #time() {
    this.world.note('time(() => {');
    await tf.time(() => {
      this.#keep(() => this.#layers());
      this.#dispose(this.world.choices.pick(this.#kept));
    });
    this.world.note('})');
  }

  async #wait() {
    const turns = this.world.choices.pick([1, 3, Infinity]);
    this.world.note(`await ${turns < Infinity ? `${turns} turns` : 'all programs'}`);
    if (turns === Infinity) return finishBuilding();
    for (let turn = 0; turn < turns; turn++) await nextTask();
  }

  /** As when the page is hidden. What has been computed by then must outlive any loss. */
  async #backUpAtOnce() {
    const {world} = this;
    const losses = world.losses.count;
    const computed = this.#kept.filter((twin) => twin.exposedSince >= losses).slice(-2);
    for (const twin of computed) this.#flush(twin);
    await this.#backUp(true);
    if (world.losses.count > losses) return;
    for (const twin of computed) twin.exposedSince = Infinity;
  }

  /** The page trains on while the fence passes. The timer's rounds never overlap, nor may this. */
  async #backUpInBackground() {
    if (tf.env().get('TEXEL_BACKUP_MS') === 0) await this.#backUp(false, () => this.#train());
  }

  async #backUp(isUrgent, meanwhile = () => {}) {
    const {world} = this;
    const losses = world.losses.count;
    this.#flush();
    await finishBuilding();
    if (world.losses.count > losses) return;
    world.note(`backup.take(${isUrgent})`);
    const moment = this.#training?.moment;
    const round = world.attempt(() => tf.backend().upkeep.backup.take(isUrgent));
    await Promise.all([round, world.attempt(meanwhile)]);
    this.#training?.noteBackup(moment);
  }

  /** Chance alone seldom puts these in the order that takes variables back to their backup. */
  async #loseTraining() {
    this.#train();
    await this.#backUp(true);
    await this.#recoverVariables();
    this.#train();
    this.#flush();
    await finishBuilding();
    this.world.losses.lose();
  }

  #switchSides() {
    const startsOnHost = !tf.env().get('TEXEL_HOST_START');
    this.world.note(`TEXEL_HOST_START = ${startsOnHost}`);
    tf.env().set('TEXEL_HOST_START', startsOnHost);
  }
}

/** `tf.tidy`, for a function that gives a twin. */
function tidied(work) {
  let twin;
  tf.tidy(() => (twin = work()).tensor);
  return twin;
}
