// GLSL that is valid, but that some real drivers get wrong or run slowly. docs/devices.md says which.

const TYPE = String.raw`(?:bool|u?int|float|[biu]?vec[234]|mat[234]|Scalar|Texel)`;
/** What follows is done for each element of an array. */
const FOR_EACH = String.raw`(?:FOR_\w+\(|#define FINISH\(\w+\) )`;
const FINITE_LOOP = /^\(int (\w+) ?= ?\w+; ?\1 ?< ?(0x)?\d+; ?\+\+\1\)/;

/**
 * Splits what follows an opening parenthesis at its commas, up to the one that closes it.
 * @param {string} code
 * @param {string} end a character that ends the list too
 */
function listAt(code, end = ')') {
  const items = [''];
  let depth = 0;
  for (const character of code) {
    if (depth === 0 && (character === ')' || character === end)) break;
    depth += Number(character === '(') - Number(character === ')');
    if (depth === 0 && character === ',') items.push('');
    else items[items.length - 1] += character;
  }
  return items.map((item) => item.trim());
}

/**
 * @param {string} source
 * @param {string} pattern
 * @returns {Array<[match: RegExpExecArray, rest: string]>}
 */
const matchesOf = (source, pattern) =>
  [...source.matchAll(RegExp(pattern, 'g'))].map((match) => [
    match,
    source.slice(match.index + match[0].length),
  ]);

/** @param {string} source */
function unsetVariables(source) {
  const statements = matchesOf(
    source,
    String.raw`(?:[;{}\n]|\bFOR_\w+\()[\s\\]*${TYPE} (?=\w+ ?[;,=[])`,
  );
  return statements
    .filter(
      ([{index}]) => !/[,(]\s*$/.test(source.slice(index - 2, index + 1)) || source[index] !== '\n',
    )
    .flatMap(([, rest]) => listAt(rest, ';'))
    .filter((declared) => {
      const array = /^(\w+)\[\w+\]$/.exec(declared)?.[1];
      if (array) return !RegExp(String.raw`${FOR_EACH}${array}\[\w\] ?=[^=]`).test(source);
      return /^\w+$/.test(declared);
    });
}

/** @param {string} source */
function swizzlesAsOutputs(source) {
  return matchesOf(source, String.raw`\b(?:void|${TYPE}) (\w+)\((?=[^)]*out )`).flatMap(
    ([[, name], rest]) => {
      const isOutput = listAt(rest).map((parameter) => /^(in)?out /.test(parameter));
      const aliases = matchesOf(source, String.raw`#define (\w+) ${name}\n`).map(
        ([[, alias]]) => alias,
      );
      return matchesOf(source, String.raw`\b(?:${[name, ...aliases].join('|')})\(`)
        .flatMap(([, call]) => listAt(call).filter((_, i) => isOutput[i]))
        .filter((argument) => /\.[xyzwrgba]+$/.test(argument));
    },
  );
}

/**
 * The bits of an infinity, of the floats on either side of it, or of the usual NaN.
 * @param {string} source
 */
function literalsAtInfinity(source) {
  const magnitudes = [0x7f7fffff, 0x7f800000, 0x7f800001, 0x7fc00000];
  return (source.match(/\b(0x[\da-f]{8}|\d{10})(?=u?\b)/gi) ?? []).filter((literal) =>
    magnitudes.includes(Number(literal) & 0x7fffffff),
  );
}

/** @type {Record<string, (source: string) => string[]>} */
const RULES = {
  'mix() may blend': (source) => source.match(/\bmix ?\(.*/g) ?? [],
  'this loop cannot be proved finite': (source) =>
    matchesOf(source, String.raw`\b(for|while|do)\b ?`)
      .filter(([[, word], rest]) => word !== 'for' || !FINITE_LOOP.test(rest))
      .map(([[word], rest]) => word + rest.split('\n', 1)[0]),
  'this variable starts unset': unsetVariables,
  'this swizzle is an out argument': swizzlesAsOutputs,
  "fast-math may fold a test against infinity's bits": literalsAtInfinity,
};

/**
 * @param {string[]} shaders
 * @returns {string[]} each distinct fault
 */
export function driverFaultsIn(shaders) {
  const faults = shaders.flatMap((source) =>
    Object.entries(RULES).flatMap(([rule, find]) => find(source).map((code) => `${rule}: ${code}`)),
  );
  return [...new Set(faults)];
}
