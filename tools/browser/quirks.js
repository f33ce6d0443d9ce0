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

// Overloads, since only the compiler knows which divisions are of floats. For those, `a / b` is to
// become `a / 1.0 * inverse`, and for integers `a / b * 1`.
const DIVISIONS = [
  ...Object.entries({float: 'uint', vec2: 'uvec2', vec3: 'uvec3', vec4: 'uvec4'}).map(
    ([type, bits]) => `highp float divisorOf(highp ${type} b) { return 1.0; }
      highp ${type} inverseOf(highp ${type} b) {
        highp ${bits} bits = floatBitsToUint(1.0 / b), error = ((bits ^ 0x3f800000u) + 2u) % 5u - 2u;
        highp ${bits} isOrdinary = min(((bits >> 23) + 2u & 255u) >> 2, 1u);
        return uintBitsToFloat(bits + error * isOrdinary); }`,
  ),
  ...['int', 'uint', 'ivec2', 'uvec2', 'ivec3', 'uvec3', 'ivec4', 'uvec4'].map(
    (type) => `highp ${type} divisorOf(highp ${type} b) { return b; }
      highp ${type} inverseOf(highp ${type} b) { return ${type}(1); }`,
  ),
];

/**
 * Rewrites each division but those by a constant, whose reciprocal the compiler works out.
 * @param {string} source
 */
function withInverses(source) {
  const isConstant = (/** @type {string} */ name) =>
    /^(float|vec\d|[A-Z_\d]+)$/.test(name) || RegExp(`#define ${name} \\d+\\n`).test(source);
  const [start, ...rests] = source.replaceAll('/=', '*= 1.0 /').split(/\/\s*/);
  const rewritten = rests.map((rest) => {
    let end = 0;
    for (let depth = 0; depth > 0 || /[\w.([]/.test(rest[end]); end++) {
      if (end === rest.length) throw new Error(`This divisor has a division: ${rest}`);
      depth += Number('(['.includes(rest[end])) - Number(')]'.includes(rest[end]));
    }
    const divisor = rest.slice(0, end);
    if ((divisor.match(/\b[a-z]\w*/gi) ?? []).every(isConstant)) return rest;
    return `divisorOf(${divisor}) * inverseOf(${divisor})${rest.slice(end)}`;
  });
  return [start, ...rewritten].join('/ ');
}

/** A GPU divides by multiplying with a reciprocal, which but for 1 / 1 may be two units off. */
export const DIVISION_BY_RECIPROCAL = `{
  const overloads = ${JSON.stringify([...DIVISIONS, ''].join('\n'))};
  const {shaderSource} = WebGL2RenderingContext.prototype;
  WebGL2RenderingContext.prototype.shaderSource = function (shader, source) {
    const isOurs = source.includes('uniform ivec4 u[');
    const text = isOurs ? (${withInverses})(source).replace(/#version.*\\n/, '$&' + overloads) : source;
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
