// Scripts that make a page's software renderer as unforgiving as some real devices.

const BLENDS = ['vec2', 'vec3', 'vec4'].map(
  (type) => `highp ${type} blendingMix(highp ${type} a, highp ${type} b, b${type} c) {
    return a + (b - a) * ${type}(c); }`,
);
const BY_WEIGHT = ['float', 'vec2', 'vec3', 'vec4'].flatMap((type) =>
  [...new Set([type, 'float'])].map(
    (weight) => `highp ${type} blendingMix(highp ${type} a, highp ${type} b, highp ${weight} c) {
      return mix(a, b, c); }`,
  ),
);
const ONE_LANE =
  'highp float blendingMix(highp float a, highp float b, bool c) { return c ? b : a; }';

/** On Metal, mix() by booleans blends, so a NaN or an infinity that is not selected leaks. */
export const BLENDING_MIX = `{
  const overloads = ${JSON.stringify([...BLENDS, ...BY_WEIGHT, ONE_LANE, ''].join('\n'))};
  const {shaderSource} = WebGL2RenderingContext.prototype;
  WebGL2RenderingContext.prototype.shaderSource = function (shader, source) {
    const renamed = source.replace(/\\bmix\\s*\\(/g, 'blendingMix(');
    const text = renamed === source ? source : renamed.replace(/#version.*\\n/, '$&' + overloads);
    shaderSource.call(this, shader, text);
  };
}`;

/** Older Chromium and its WebViews compile no large module synchronously on the main thread. */
export const SMALL_MODULES = `
  WebAssembly.Module = new Proxy(WebAssembly.Module, {
    construct(Module, [bytes]) {
      if (bytes.byteLength <= 4096) return new Module(bytes);
      throw new RangeError('WebAssembly.Compile is disallowed on the main thread, over 4KB.');
    },
  });`;
