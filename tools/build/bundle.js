// Bundles the shim, Emscripten's glue code and the WebAssembly module into each file of dist/.
import fs from 'node:fs';
import path from 'node:path';
import * as esbuild from 'esbuild';
import {root} from '../setup/shell.js';
import {linkModule} from './module.js';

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
 * @param {esbuild.BuildOptions} options
 */
async function buildFile(options) {
  const [{path: file, text}] = (await esbuild.build({...options, write: false})).outputFiles;
  if (fs.existsSync(file) && fs.readFileSync(file, 'utf8') === text) return;
  fs.mkdirSync(path.dirname(file), {recursive: true});
  fs.writeFileSync(file, text);
}

/** @param {string} folder where the module was built */
export async function bundle(folder) {
  const {version} = JSON.parse(fs.readFileSync(path.join(root, 'package.json'), 'utf8'));
  /** @type {esbuild.BuildOptions} */
  const common = {
    absWorkingDir: root,
    entryPoints: ['js/index.ts'],
    bundle: true,
    target: 'es2020',
    define: {PACKAGE_VERSION: JSON.stringify(version)},
    logLevel: 'warning',
  };
  const module = linkModule(folder);
  const library = {...common, external: ['@tensorflow/tfjs-core'], plugins: [module]};
  await Promise.all([
    ...FORMATS.flatMap(([format, ending]) => [
      buildFile({...library, format, outfile: `dist/index.${ending}`}),
      buildFile({
        ...common,
        format,
        entryPoints: ['js/webgl.ts'],
        plugins: [sharedIndex(ending)],
        outfile: `dist/webgl.${ending}`,
      }),
    ]),
    buildFile({
      ...common,
      format: 'iife',
      globalName: 'globalThis.tf.texel',
      minify: true,
      plugins: [module, globalTf],
      outfile: 'dist/tf-backend-texel.min.js',
    }),
  ]);
}
