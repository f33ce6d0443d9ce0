// Every browser suite puts the shaders that it made through these rules. Here each rule has to fire.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {driverFaultsIn} from '../../tools/browser/shader_rules.js';

const PEEL = 'int peel(inout int index, int extent) { return 0; }\n#define peelRow peel\n';
const CASES = [
  ['{ x = mix(a, b, lessThan(a, b)); }', /may blend/],
  ['{ while (i < n) ++i; }', /proved finite/],
  ['{ do { ++i; } while (i < n); }', /proved finite/],
  ['{ for (int i = 0; i <= 8; ++i) {} }', /proved finite/],
  ['{ for (int i = 0; i < 8; i += 2) {} }', /proved finite/],
  ['{ vec4 sum; }', /unset: sum/],
  ['{ int a = min(1, 2), b; }', /unset: b/],
  ['{ float counts[TILE]; FOR_TILE(counts[i] += 1.0); }', /unset: counts/],
  [`${PEEL}{ peel(at.x, 4); }`, /out argument: at.x/],
  [`${PEEL}{ peelRow(at.y, 4); }`, /out argument: at.y/],
  ['{ return equal(magnitudeBits(x), ivec4(0x7f800000)); }', /infinity's bits: 0x7f800000/],
  ['{ return bits == 0xFF800000u; }', /infinity's bits: 0xFF800000/],
  ['{ return bits > 2139095039; }', /infinity's bits: 2139095039/],
];

test('each kind of GLSL that drivers get wrong is found', () => {
  for (const [source, fault] of CASES) assert.match(driverFaultsIn([source]).join(), fault, source);
});

test('the safe forms pass', () => {
  const source = `${PEEL}{ float counts[TILE]; FOR_TILE(counts[i] = 0.0); int a = 1, b = 2;
    for (int i = first; i < 0x40000000; ++i) peel(a, size.x);
    return (bits & 0x7fffffff) > INFINITY_BITS; }`;
  assert.deepEqual(driverFaultsIn([source]), []);
});
