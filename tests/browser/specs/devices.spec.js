import * as tf from '@tensorflow/tfjs-core';
import {selfCheck} from '../../../dist/index.js';
import {describeOn, describeOnGpu, setThresholds} from '../harness/backends.js';
import {freshBackends, patch} from '../harness/contexts.js';
import {countsOf} from '../harness/meter.js';
import {expectAsOnCpu, expectValues, random} from '../harness/values.js';

const rewriteShaders = (rewrite) => (gl) =>
  patch(gl, 'shaderSource', (original, shader, source) => original(shader, rewrite(source)));

const withPrelude = (code) => rewriteShaders((source) => source.replace('\n', `\n${code}\n`));

const swapFormat = (wanted, given) => (gl) =>
  patch(gl, 'texStorage3D', (original, target, levels, format, ...size) =>
    original(target, levels, format === gl[wanted] ? gl[given] : format, ...size),
  );

/** Faults that a device can do without, each with what it is left with. */
const MILD_FAULTS = {
  'a framebuffer takes only two targets': [
    (gl) => {
      let targets = 0;
      patch(gl, 'drawBuffers', (original, list) => original(((targets = list.length), list)));
      gl.checkFramebufferStatus = () =>
        targets > 2 ? gl.FRAMEBUFFER_UNSUPPORTED : gl.FRAMEBUFFER_COMPLETE;
    },
    {targets: 2},
  ],
  'targets past the fourth stay unwritten': [
    (gl) => patch(gl, 'drawBuffers', (original, list) => original(list.slice(0, 4))),
    {targets: 4},
  ],
  'a fetch from layer 1 reads layer 0': [
    withPrelude(`highp ivec3 skip(highp ivec3 at) { return ivec3(at.xy, at.z == 1 ? 0 : at.z); }
      highp ivec2 skip(highp ivec2 at) { return at; }
      #define texelFetch(sampler, at, level) texelFetch(sampler, skip(at), level)`),
    {targets: 1},
  ],
  'the blit does nothing': [(gl) => (gl.blitFramebuffer = () => {}), {targets: 8, blits: false}],
  'a read into a buffer does nothing': [
    (gl) =>
      patch(gl, 'readPixels', (original, ...args) => {
        if (typeof args[6] !== 'number') original(...args);
      }),
    {targets: 8, readsBuffers: false},
  ],
  'a readout mixes its lanes up': [
    rewriteShaders((source) => source.replace(/target ?= ?bits;/, 'target = bits.xxzw;')),
    {targets: 8, readsBuffers: false},
  ],
  'halves are clamped': [swapFormat('RGBA16F', 'RGBA8'), {targets: 8, storesHalves: false}],
  'bytes become floats with only 11 bits': [
    rewriteShaders((source) =>
      source.replace(/return fraction ?\+/, 'return floor(fraction * 2048.0) / 2048.0 +'),
    ),
    {targets: 8, storesGrids: false},
  ],
};

/** Faults that leave a device of no use, each with the reason that is given. */
const GRAVE_FAULTS = {
  'selection blends': [
    rewriteShaders((source) =>
      source.replace(
        /\bvec4 select\(bvec4 (\w+), ?vec4 (\w+), ?vec4 (\w+)\) ?\{/,
        '$& return $3 + ($2 - $3) * vec4($1);',
      ),
    ),
    /selection/,
  ],
  'a square root is wrong': [withPrelude('#define sqrt(x) (sqrt(x) * 1.01)'), /float functions/],
  'a fetch ignores its offset': [
    withPrelude('#define texelFetchOffset(s, at, level, by) texelFetch(s, at, level)'),
    /products/,
  ],
  'floats are halves': [swapFormat('RGBA32F', 'RGBA16F'), /float32/],
  'integers are not uploaded': [
    (gl) =>
      patch(gl, 'texSubImage3D', (original, ...args) => args[9] === gl.INT || original(...args)),
    /int32/,
  ],
  'an upload is refused': [swapFormat('RGBA32I', 'RGBA16I'), /driver refused/],
  'no shader links': [withPrelude('#error Out of registers'), /refused a shader/],
};

/** It has tiles, a picture, an activation, a selection past NaN and a function. */
function work() {
  const canvas = new OffscreenCanvas(16, 64);
  const painter = canvas.getContext('2d');
  painter.fillStyle = 'rgb(10 20 30)';
  painter.fillRect(0, 0, 9, 50);
  const picture = tf.reshape(tf.cast(tf.browser.fromPixels(canvas), 'float32'), [64, 48]);
  const product = tf.matMul(tf.relu(tf.matMul(picture, random([48, 64]))), random([64, 32]));
  return tf.where(tf.greater(product, 0), tf.sqrt(product), product);
}
const CLOSE = {relative: 1e-3, absolute: 1e-2};

const facts = () => JSON.parse(tf.backend().context.gpu.describe());

describeOn('the self-test at the start', 'texel', {TEXEL_PROFILE: 'software'}, () => {
  const startFresh = freshBackends();

  it('needs three programs, and leaves a sound device all its features', async () => {
    expect((await countsOf(startFresh)).programs).toBe(3);
    expect(facts()).toEqual(
      jasmine.objectContaining({
        targets: 8,
        blits: true,
        readsBuffers: true,
        storesHalves: true,
        storesGrids: true,
      }),
    );
  });

  for (const [title, [fault, features]] of Object.entries(MILD_FAULTS)) {
    it(`steps down where ${title}`, async () => {
      await startFresh(fault);
      expect(facts()).toEqual(jasmine.objectContaining(features));
      if (features.storesHalves === false) {
        tf.env().set('TEXEL_HALF', true);
        // A sound device would now get these small weights and activations as halves.
        setThresholds({fewestHalves: 16});
      }
      await expectAsOnCpu(work, CLOSE);
    });
  }

  for (const [title, [fault, reason]] of Object.entries(GRAVE_FAULTS)) {
    it(`declines, with the reason, where ${title}`, () =>
      expectAsync(startFresh(fault)).toBeRejectedWithError(reason));
  }
});

const IN_BACKGROUND = {TEXEL_PROFILE: 'software', TEXEL_HOST_START: true};

describeOn('the self-test in the background', 'texel', IN_BACKGROUND, () => {
  const startFresh = freshBackends();
  /** Gives the draws of the last. */
  async function framesUntilBuilt() {
    await expectAsOnCpu(work, CLOSE);
    for (let i = 0; i < 2; i++) {
      await tf.backend().context.builder.finish();
      await expectAsOnCpu(work, CLOSE);
    }
    await tf.backend().context.builder.finish();
    return (await countsOf(() => expectAsOnCpu(work, CLOSE))).draws;
  }

  it('steps down before the GPU takes over', async () => {
    await startFresh(MILD_FAULTS['a fetch from layer 1 reads layer 0'][0]);
    expect(await framesUntilBuilt()).toBeGreaterThan(0);
    expect(facts().targets).toBe(1);
  });

  it('leaves all work to the host if it fails, and says so once', async () => {
    const warn = spyOn(console, 'warn');
    await startFresh(GRAVE_FAULTS['selection blends'][0]);
    expect(await framesUntilBuilt()).toBe(0);
    expect(warn.calls.allArgs()).toEqual([[jasmine.stringMatching(/on the CPU.*selection/)]]);
    expect(() => random([4]).dataToGPU()).toThrowError(/selection/);
  });
});

describeOnGpu('a draw that the driver refuses', () => {
  const startFresh = freshBackends();
  const REFUSAL = /driver refused/;
  let refuses;
  const refuseDraws = (original, mode, ...rest) => original(refuses ? -1 : mode, ...rest);

  async function expectRefusals(newProgram) {
    refuses = true;
    const [first, second] = [newProgram(), newProgram()];
    await expectAsync(first.data()).toBeRejectedWithError(REFUSAL);
    expect(() => second.dataSync()).toThrowError(REFUSAL);
    await expectAsync(newProgram().data()).toBeRejectedWithError(REFUSAL);
    refuses = false;
    await expectAsync(tf.neg(first).data()).toBeRejectedWithError(REFUSAL);
    expectValues(await newProgram().data(), [3, 5]);
  }

  it("is an error at each read of its result, on an app's context", async () => {
    refuses = false;
    const gl = await startFresh((context) => patch(context, 'drawArrays', refuseDraws));
    gl.enable(-1); // An error of the app's own is not Texel's.
    expectValues(await tf.neg(tf.tensor1d([1, 2])).data(), [-1, -2]);
    await expectRefusals(() => tf.ceil(tf.tensor1d([2.5, 4.5])));
  });
});

describeOnGpu('selfCheck', () => {
  const startFresh = freshBackends();

  it('passes here, draws every primitive, and gives plain JSON', async () => {
    const report = await selfCheck();
    expect(report.results.filter(({passed}) => !passed)).toEqual([]);
    expect([report.failure, report.passed]).toEqual([undefined, true]);
    expect(JSON.parse(JSON.stringify(report))).toEqual(report);
    expect(report.device.textureSize).toBeGreaterThanOrEqual(2048);
    const drawn = report.results.flatMap(({primitives}) => primitives);
    const header = await (await fetch('/src/graph/primitive.h')).text();
    const all = /variant<([^>]+)>/.exec(header)[1].split(/,\s*/);
    expect(all.filter((name) => !drawn.includes(name))).toEqual([
      'Leaf',
      'Placeholder',
      'Elementwise',
    ]);
  });

  it('names the kernels that a device gets wrong, and gives the reason of one that is of no use', async () => {
    let isFaulty = false;
    await startFresh(
      // After the start, only programs that need the sign function link, and they get it wrong.
      rewriteShaders((source) =>
        isFaulty ? source.replace(/opSign\((v\d+)\)|void main/g, wrongOrBroken(source)) : source,
      ),
    );
    isFaulty = true;
    const {passed, results} = await selfCheck();
    const errorOf = (name) => results.find(({kernel}) => kernel === name).error;
    expect([passed, errorOf('Sign')]).toEqual([false, 1]);
    expect(errorOf('Conv2D')).toMatch(/refused a shader/);
  });
});

const wrongOrBroken = (source) => (match) => {
  if (match !== 'void main') return `-${match}`;
  return source.includes('opSign') ? match : 'broken';
};
