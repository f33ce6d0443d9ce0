// What Emscripten built, as the modules that js/wasm.d.ts declares.
import fs from 'node:fs';
import path from 'node:path';

/**
 * The glue code as a function. It asks for an instance, and goes on when `start` brings one.
 * @param {string} folder where the module was built
 */
const glueIn = (folder) => `function (Module) {
  let request;
  Module.instantiateWasm = (imports, start) => (request = {imports, start});
  ${fs.readFileSync(path.join(folder, 'texel.js'), 'utf8')}
  return request;
}`;

/** @param {string} folder where the module was built */
export const bytesIn = (folder) => fs.readFileSync(path.join(folder, 'texel.wasm'));

/**
 * Starts the module, and asks for its registry.
 * @param {string} folder where the module was built
 * @returns {Array<{name: string, returnsList: boolean, runsOnHost: boolean}>}
 */
export function kernelsIn(folder) {
  /** @type {Record<string, any>} */
  const module = {};
  const {imports, start} = new Function(`return ${glueIn(folder)}`)()(module);
  start(new WebAssembly.Instance(new WebAssembly.Module(bytesIn(folder)), imports));
  return module.kernelTable();
}

/**
 * The module as a string of one character for each byte, which gzips far smaller than base64.
 * Bytes are shifted so that the commonest, which are small numbers, become plain ASCII.
 * @param {Buffer} bytes
 */
function embed(bytes) {
  const text = Buffer.from(bytes.map((byte) => byte + 40)).toString('latin1');
  return `const text = ${JSON.stringify(text)};
    export default () => {
      const bytes = new Uint8Array(text.length);
      for (let i = 0; i < bytes.length; i++) bytes[i] = text.charCodeAt(i) - 40;
      return bytes;
    };`;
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
    'texel:glue': `export default ${glueIn(folder)}`,
    'texel:wasm': embed(bytesIn(folder)),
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
