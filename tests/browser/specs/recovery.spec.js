import * as tf from '@tensorflow/tfjs-core';
import {capture, explain, selfCheck, tune, useTuning, warmUp} from '../../../dist/index.js';
import {describeOn, describeOnGpu} from '../harness/backends.js';
import {freshBackends} from '../harness/contexts.js';
import {countsOf} from '../harness/meter.js';
import {expectValues} from '../harness/values.js';

const LOSS = /context was lost/;
const lose = () => tf.backend().context.gl.getExtension('WEBGL_lose_context').loseContext();
const nextTask = () => new Promise((resolve) => setTimeout(resolve));
const model = () => tf.matMul(tf.ones([2, 96]), tf.fill([96, 2], 2));
const expectRight = async (result) => expectValues(await result.data(), [192, 192, 192, 192]);

for (const [moment, wait] of Object.entries({before: () => {}, after: nextTask})) {
  describeOnGpu(`the first call ${moment} the browser tells of a lost context`, () => {
    let tuning;
    beforeEach(async () => {
      tuning = await tune(model, {budgetMs: 0});
      lose();
      await wait();
    });

    it('may be warmUp', async () => {
      await warmUp(model);
      expect((await countsOf(() => expectRight(model()))).programs).toBe(0);
    });

    it('may be checkCompileCompletionAsync', () =>
      expectAsync(tf.backend().checkCompileCompletionAsync()).toBeResolved());

    it('may be any that names the renderer', async () => {
      expect((await tune(model, {budgetMs: 0})).renderer).toBe(tuning.renderer);
      lose();
      expect(useTuning(tuning)).toBe(true);
      lose();
      expect((await explain(model)).renderer).toBe(tuning.renderer);
    });

    if (moment === 'before') return;

    it('may be selfCheck', async () => {
      const {renderer, passed} = await selfCheck();
      expect([renderer, passed]).toEqual([tuning.renderer, true]);
    });

    it("may read one of stock's flags", () =>
      expect(tf.env().get('WEBGL_MAX_TEXTURE_SIZE')).toBeGreaterThanOrEqual(2048));
  });
}

describeOnGpu('a rehearsal', () => {
  const expectEnded = async () => {
    const result = model();
    expect((await countsOf(() => tf.backend().flush())).draws).toBeGreaterThan(0);
    await expectRight(result);
  };

  it('that loses its context says so, and ends', async () => {
    const weight = tf.variable(tf.tensor1d([1, 2]));
    const step = async () => {
      weight.assign(tf.neg(weight));
      lose();
      await nextTask();
      return model();
    };
    await expectAsync(warmUp(step)).toBeRejectedWithError(LOSS);
    await expectEnded();
    expectValues(await weight.data(), [1, 2]);
    weight.dispose();
  });

  it('under ENGINE_COMPILE_ONLY ends even if its last flush fails', async () => {
    const backend = tf.backend();
    tf.env().set('ENGINE_COMPILE_ONLY', true);
    model();
    tf.env().set('ENGINE_COMPILE_ONLY', false);
    const flush = spyOn(backend.session, 'flush').and.throwError('no flush');
    expect(() => backend.checkCompileCompletion()).toThrowError('no flush');
    flush.and.callThrough();
    await expectEnded();
  });
});

describeOn('the builder', 'texel', {TEXEL_HOST_START: true}, () => {
  const startFresh = freshBackends();

  it('stops at a step that keeps failing, and a read that waits for it settles', async () => {
    await startFresh();
    const {gpu} = tf.backend().context;
    const {advance} = gpu;
    const RUNAWAY = 100;
    let turns = 0;
    gpu.advance = () => {
      if (++turns < RUNAWAY) throw new Error('stuck');
      return advance.call(gpu);
    };
    const heavy = tf.sum(tf.add(tf.range(0, 4096), tf.ones([2048, 1])), 0);
    expect((await heavy.data())[4095]).toBe(2048 * 4096);
    expect(turns).toBeGreaterThan(0);
    expect(turns).toBeLessThan(RUNAWAY);
  });
});

describeOnGpu("an app's context that is lost and restored", () => {
  const startFresh = freshBackends();
  let gl, extension, warn;
  const event = (name) => new Promise((resolve) => gl.canvas.addEventListener(name, resolve));
  async function loseAndRestore() {
    extension.loseContext();
    await event('webglcontextlost');
    await nextTask();
    extension.restoreContext();
    await event('webglcontextrestored');
  }
  async function isOnGpuAfterLoss() {
    await loseAndRestore();
    return (await countsOf(() => expectRight(model()))).draws > 0;
  }
  beforeEach(async () => {
    tf.env().set('TEXEL_MAX_CONTEXT_LOSSES', 2);
    warn = spyOn(console, 'warn');
    gl = await startFresh();
    extension = gl.getExtension('WEBGL_lose_context');
  });

  it('fails a read whose fence was not polled meanwhile', async () => {
    // A hidden tab polls once a second, so it can miss the whole of a loss.
    const isLost = spyOn(gl, 'isContextLost').and.returnValue(false);
    const status = spyOn(gl, 'getSyncParameter').and.returnValue(gl.UNSIGNALED);
    const outcome = model()
      .data()
      .catch(({message}) => message);
    await loseAndRestore();
    for (const spy of [isLost, status]) spy.and.callThrough();
    const late = new Promise((resolve) => setTimeout(resolve, 5000, 'no answer'));
    expect(await Promise.race([outcome, late])).toMatch(LOSS);
  });

  it('too often is left for the host, with one warning', async () => {
    const CAUSE = /context was lost 2 times.*out of memory/;
    const captured = capture(model);
    await expectRight(captured());
    expect([await isOnGpuAfterLoss(), await isOnGpuAfterLoss()]).toEqual([true, false]);
    await warmUp(model);
    tf.backend().checkCompileCompletion();
    await tf.time(model);
    await expectRight(captured());
    captured.dispose();
    expect(() => model().dataToGPU()).toThrowError(CAUSE);
    const program = {variableNames: ['X'], outputShape: [2, 2], userCode: 'void main() {}'};
    expect(() => tf.backend().compileAndRun(program, [model()])).toThrowError(CAUSE);
    expect(await isOnGpuAfterLoss()).toBe(false);
    expect(warn.calls.allArgs()).toEqual([[jasmine.stringMatching(CAUSE)]]);
  });

  it('is kept if the losses are far apart', async () => {
    const now = performance.now.bind(performance);
    expect(await isOnGpuAfterLoss()).toBe(true);
    spyOn(performance, 'now').and.callFake(() => now() + 61_000);
    expect([await isOnGpuAfterLoss(), await isOnGpuAfterLoss()]).toEqual([true, false]);
  });

  it('is kept if the page is hidden, or has just been', async () => {
    const hidden = spyOnProperty(document, 'hidden').and.returnValue(true);
    expect([await isOnGpuAfterLoss(), await isOnGpuAfterLoss()]).toEqual([true, true]);
    hidden.and.returnValue(false);
    for (let i = 0; i < 2; i++) {
      document.dispatchEvent(new Event('visibilitychange'));
      expect(await isOnGpuAfterLoss()).toBe(true);
    }
    expect([await isOnGpuAfterLoss(), await isOnGpuAfterLoss()]).toEqual([true, false]);
  });
});
