import * as tf from '@tensorflow/tfjs-core';
import {explain} from '../../../dist/index.js';
import {describeOnGpu} from '../harness/backends.js';
import {freshBackends, patch} from '../harness/contexts.js';
import {expectValues} from '../harness/values.js';

const STATE = [
  'ACTIVE_TEXTURE',
  'COLOR_WRITEMASK',
  'CURRENT_PROGRAM',
  'FRAMEBUFFER_BINDING',
  'PACK_ROW_LENGTH',
  'PIXEL_UNPACK_BUFFER_BINDING',
  'RASTERIZER_DISCARD',
  'SAMPLER_BINDING',
  'TEXTURE_BINDING_2D_ARRAY',
  'VERTEX_ARRAY_BINDING',
  'VIEWPORT',
];

describeOnGpu('an exception while a shared context is borrowed', () => {
  const startFresh = freshBackends();
  const work = () => tf.neg(tf.tensor1d([1, 2]));
  const read = () => work().dataSync();
  const state = () => STATE.map((name) => gl.getParameter(gl[name]));
  let gl;

  /** Gives every piece of state a value that it has not had, and that is not Texel's. */
  function changeState(width) {
    gl.activeTexture(gl.TEXTURE0 + (width % 2));
    gl.colorMask(false, true, width % 2 === 0, false);
    gl.pixelStorei(gl.PACK_ROW_LENGTH, width);
    gl.bindBuffer(gl.PIXEL_UNPACK_BUFFER, gl.createBuffer());
    gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
    gl.enable(gl.RASTERIZER_DISCARD);
    gl.bindSampler(width % 2, gl.createSampler());
    gl.bindTexture(gl.TEXTURE_2D_ARRAY, gl.createTexture());
    gl.bindVertexArray(gl.createVertexArray());
    gl.viewport(0, 0, width, 1);
  }

  /** As a debugging wrapper does, the method throws after it has been called. */
  function throwOnce(owner, method) {
    let hasThrown = false;
    patch(owner, method, (original, ...args) => {
      const result = original(...args);
      if (hasThrown) return result;
      hasThrown = true;
      throw new Error('thrown by the app');
    });
  }

  async function expectStateKept(failing) {
    for (const [i, run] of [failing, () => expectValues(read(), [-1, -2])].entries()) {
      changeState(7 + i);
      const before = state();
      await run();
      expect(STATE.filter((_, at) => !isSame(state()[at], before[at]))).toEqual([]);
    }
  }
  const isSame = (a, b) => a === b || (a?.length > 0 && String(a) === String(b));

  beforeEach(async () => {
    gl = await startFresh();
    read();
  });

  for (const [user, use] of Object.entries({module: read, shim: () => work().dataToGPU()})) {
    for (const [place, breakIt] of Object.entries({
      'saving the state': () => throwOnce(gl, 'isEnabled'),
      'telling the device': () => throwOnce(tf.backend().context.gpu, 'forgetBindings'),
      'a draw': () => throwOnce(gl, 'drawArrays'),
    })) {
      it(`by the ${user}, in ${place}, leaves the app's state`, () =>
        expectStateKept(() => {
          breakIt();
          expect(use).toThrowError(/thrown by the app/);
        }));
    }

    it(`by the ${user}, in restoring one setting, spares the others`, async () => {
      const warn = spyOn(console, 'warn');
      await expectStateKept(() => {
        throwOnce(gl, 'enable');
        use();
      });
      expect(warn.calls.allArgs()).toEqual([[jasmine.stringMatching(/thrown by the app/)]]);
    });
  }

  it("in an observer leaves the app's state", () =>
    expectStateKept(async () => {
      const parse = spyOn(JSON, 'parse').and.throwError('thrown by the app');
      const explained = explain(work);
      parse.and.callThrough();
      await expectAsync(explained).toBeRejectedWithError(/thrown by the app/);
    }));
});
