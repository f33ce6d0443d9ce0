// What the tools promise a page that calls them while it runs.
/* global tf */
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {installApp} from './installed.js';
import {runPage, tfjs} from './pages.js';

const app = installApp('tools', {}, ['@tensorflow']);

test('selfCheck reports progress, and gives the page a turn while a program links', async () => {
  const {result} = await runPage([tfjs('core'), app.script], async () => {
    // Asking how a link went waits for it, which takes up to seconds on some drivers.
    const {prototype} = WebGL2RenderingContext;
    const {linkProgram, getProgramParameter} = prototype;
    const ofThisTurn = new Set();
    const counts = {links: 0, waits: 0};
    prototype.linkProgram = function (program) {
      counts.links++;
      ofThisTurn.add(program);
      queueMicrotask(() => ofThisTurn.delete(program));
      linkProgram.call(this, program);
    };
    prototype.getProgramParameter = function (program, name) {
      if (name === this.LINK_STATUS && ofThisTurn.has(program)) counts.waits++;
      return getProgramParameter.call(this, program, name);
    };
    const progress = [];
    const {passed, results} = await tf.texel.selfCheck({onProgress: (...at) => progress.push(at)});
    return {passed, total: results.length, progress, ...counts};
  });
  const {passed, total, progress, links, waits} = result;
  assert.ok(passed);
  assert.deepEqual(
    progress,
    Array.from({length: total + 1}, (_, done) => [done, total]),
  );
  // An export to an app's texture cannot be put off.
  assert.ok(links > 50 && waits <= 1, `it waited for ${waits} of ${links} links`);
});

test('explain shows a training step, and leaves the variables as they were', async () => {
  const {result} = await runPage([tfjs('core'), tfjs('layers'), app.script], async () => {
    const weights = tf.variable(tf.ones([4096]));
    const optimizer = tf.train.momentum(0.25, 0.5);
    const step = () => optimizer.minimize(() => tf.sum(tf.square(weights)), true);
    const {passes} = await tf.texel.explain(step);
    const values = [weights.dataSync()[0]];
    step();
    return [passes.length > 0, ...values, weights.dataSync()[0]];
  });
  assert.deepEqual(result, [true, 1, 0.5]);
});
