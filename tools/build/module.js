// What Emscripten built, as the modules that js/wasm.d.ts declares.
import fs from 'node:fs';
import path from 'node:path';
import * as esbuild from 'esbuild';

/** @param {string} folder where the module was built */
const scriptIn = (folder) => fs.readFileSync(path.join(folder, 'texel.js'), 'utf8');

/**
 * The glue code as a function. It asks for an instance, and goes on when `start` brings one.
 * @param {string} folder where the module was built
 */
const glueIn = (folder) => `function (Module, Worker) {
  let request;
  Module.instantiateWasm = (imports, start) => (request = {imports, start});
  ${scriptIn(folder)}
  return request;
}`;

/**
 * The glue code as text, which no bundler rewrites. A function's own source would not be safe so.
 * @param {string} folder where the module was built
 */
const workerScriptIn = (folder) =>
  esbuild.transformSync(`(() => {${scriptIn(folder)}})()`, {minify: true, target: 'es2020'}).code;

/**
 * Finds the flags of the memory's import: after its name, and the byte that says it is a memory.
 * @param {Buffer} bytes
 */
function memoryFlagsIn(bytes) {
  const before = '\x03env\x06memory\x02';
  const at = bytes.indexOf(before);
  if (at < 0) throw new Error('The module does not import its memory.');
  return at + before.length;
}

/**
 * The module, for a memory that is not shared. js/module/threads.ts turns that back where it may.
 * @param {string} folder where the module was built
 */
export function bytesIn(folder) {
  const bytes = fs.readFileSync(path.join(folder, 'texel.wasm'));
  bytes[memoryFlagsIn(bytes)] &= ~2;
  return bytes;
}

/**
 * Starts the module, and asks for its registry.
 * @param {string} folder where the module was built
 * @returns {Array<{name: string, returnsList: boolean, runsOnHost: boolean}>}
 */
export function kernelsIn(folder) {
  /** @type {Record<string, any>} */
  const module = {wasmMemory: new WebAssembly.Memory({initial: 256, maximum: 256})};
  const {imports, start} = new Function(`return ${glueIn(folder)}`)()(module);
  start(new WebAssembly.Instance(new WebAssembly.Module(bytesIn(folder)), imports));
  return module.kernelTable();
}

/**
 * Spells bytes in printable ASCII, as js/module/embedded.ts reads them. The commonest take one character
 * and the rest two, so a server's compression still sees bytes: the text gzips to 2% more than the
 * module itself, where base64 takes 33% more.
 * @param {Buffer} bytes
 */
function spell(bytes) {
  const [first, digits, singles] = [35, 92, 90];
  const counts = new Array(256).fill(0);
  for (const byte of bytes) counts[byte]++;
  const byFrequency = [...counts.keys()].sort((a, b) => counts[b] - counts[a]);
  const words = counts.map((_, byte) => {
    const rank = byFrequency.indexOf(byte);
    const rest = rank - singles;
    const word = rest < 0 ? [rank] : [singles + Math.floor(rest / digits), rest % digits];
    return String.fromCharCode(...word.map((digit) => first + digit));
  });
  const text = Array.from(bytes, (byte) => words[byte]).join('');
  return {first, digits, singles, byFrequency, length: bytes.length, text};
}

/**
 * @param {string} folder where the module was built
 * @returns {import('esbuild').Plugin}
 */
export function linkModule(folder) {
  const kernels = kernelsIn(folder).map(({name, returnsList}) =>
    returnsList ? [name, true] : [name],
  );
  /** @type {Record<string, string>} */
  const sources = {
    'texel:glue': `export default ${glueIn(folder)}
      export const workerScript = ${JSON.stringify(workerScriptIn(folder))};
      export const memoryFlagsAt = ${memoryFlagsIn(bytesIn(folder))};`,
    'texel:wasm': `export default ${JSON.stringify(spell(bytesIn(folder)))}`,
    'texel:kernels': `export default ${JSON.stringify(kernels)}`,
  };
  return {
    name: 'texel-module',
    setup(build) {
      build.onResolve({filter: /^texel:/}, ({path}) => ({path, namespace: 'texel'}));
      build.onLoad({filter: /./, namespace: 'texel'}, ({path}) => ({contents: sources[path]}));
    },
  };
}
