// Bundles the shim, Emscripten's glue code and the WebAssembly module into each file of dist/.
import fs from 'node:fs';
import path from 'node:path';
import * as esbuild from 'esbuild';
import {root} from '../setup/shell.js';
import {dropInFiles} from './drop_in.js';
import {bytesIn, linkModule} from './module.js';

/** @type {Array<[esbuild.Format, string]>} */
const FORMATS = [
  ['esm', 'js'],
  ['cjs', 'cjs'],
];

/**
 * The second entry imports the first, so that a program that uses both has one backend.
 * @param {string} ending
 * @returns {esbuild.Plugin}
 */
const sharedIndex = (ending) => ({
  name: 'shared-index',
  setup(build) {
    build.onResolve({filter: /^\.\/index\.js$/}, () => ({
      path: `./index.${ending}`,
      external: true,
    }));
  },
});

/** @type {esbuild.Plugin} */
const globalTf = {
  name: 'global-tf',
  setup(build) {
    build.onResolve({filter: /^@tensorflow\/tfjs-core$/}, () => ({path: 'tf', namespace: 'tf'}));
    build.onLoad({filter: /./, namespace: 'tf'}, () => ({contents: 'module.exports = tf;'}));
  },
};

/**
 * Leaves a file alone if it would not change: a test or the demo may be reading it.
 * @param {string} name from the root of the checkout
 * @param {string | Uint8Array} content
 */
function write(name, content) {
  const file = path.resolve(root, name);
  if (fs.existsSync(file) && fs.readFileSync(file).equals(Buffer.from(content))) return;
  fs.mkdirSync(path.dirname(file), {recursive: true});
  fs.writeFileSync(file, content);
}

/** @param {esbuild.BuildOptions} options */
async function buildFile(options) {
  const [output] = (await esbuild.build({...options, write: false})).outputFiles;
  write(output.path, output.contents);
}

/** @param {string} folder where the module was built */
export async function bundle(folder) {
  const manifest = JSON.parse(fs.readFileSync(path.join(root, 'package.json'), 'utf8'));
  /** @type {esbuild.BuildOptions} */
  const common = {
    absWorkingDir: root,
    entryPoints: ['js/index.ts'],
    bundle: true,
    target: 'es2020',
    define: {PACKAGE_VERSION: JSON.stringify(manifest.version)},
    logLevel: 'warning',
  };
  const module = linkModule(folder);
  const library = {...common, external: ['@tensorflow/tfjs-core'], plugins: [module]};
  await Promise.all([
    ...FORMATS.flatMap(([format, ending]) => [
      buildFile({...library, format, outfile: `dist/index.${ending}`}),
      buildFile({
        ...library,
        format,
        entryPoints: ['js/webgl.ts'],
        plugins: [sharedIndex(ending)],
        outfile: `dist/webgl.${ending}`,
      }),
    ]),
    buildFile({
      ...library,
      format: 'esm',
      entryPoints: ['js/streaming.ts'],
      outfile: 'dist/streaming.js',
    }),
    buildFile({
      ...common,
      format: 'iife',
      globalName: 'globalThis.tf.texel',
      minify: true,
      plugins: [module, globalTf],
      outfile: 'dist/tf-backend-texel.min.js',
    }),
  ]);
  write('dist/texel.wasm', bytesIn(folder));
  for (const [name, text] of dropInFiles(manifest)) write(`dist/drop-in/${name}`, text);
}
