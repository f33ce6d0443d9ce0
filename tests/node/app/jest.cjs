/* global test, expect, jest */
test('an op runs on texel-cpu, and nothing is logged', () => {
  const spies = ['log', 'warn', 'error'].map((method) => jest.spyOn(console, method));
  const tf = require('@tensorflow/tfjs-core');
  require('tfjs-backend-texel/webgl');
  expect(tf.matMul([[1, 2]], [[3], [4]]).arraySync()).toEqual([[11]]);
  expect(tf.getBackend()).toBe('texel-cpu');
  for (const spy of spies) expect(spy).not.toHaveBeenCalled();
});

test("setBackend('webgl') gives false, as it does on stock", async () => {
  const tf = require('@tensorflow/tfjs-core');
  require('tfjs-backend-texel/webgl');
  jest.spyOn(console, 'warn').mockImplementation(() => {});
  expect(await tf.setBackend('webgl')).toBe(false);
});
