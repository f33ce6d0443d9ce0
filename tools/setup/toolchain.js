// Finds or installs the pinned Emscripten, with CMake, Ninja and the C++ libraries.
import fs from 'node:fs';
import path from 'node:path';
import {UserError, announce, attempt, cache, outputOf, root, which} from './shell.js';

const EMSCRIPTEN = '4.0.9';
const CONDA_PACKAGES = [
  `emscripten=${EMSCRIPTEN}`,
  'compiler-rt=21',
  'catch2=3',
  'nlohmann_json=3',
  'cmake',
  'ninja',
];
// conda-forge's Emscripten depends on binaryen 117, which fails every optimised link.
const CONDA_BINARYEN = 'binaryen=121';
// Before 22, clang-tidy spends most of its time in the standard library's headers.
const CONDA_LINTERS = ['clang-tools=22', 'clang=22'];
// Without conda, the module's build downloads nlohmann/json.
const FETCHED_HEADERS = [path.join(root, 'build/wasm/_deps/nlohmann_json-src/include')];

/**
 * @typedef {object} Toolchain
 * @property {NodeJS.ProcessEnv} env the environment in which emcmake, cmake and ninja are found
 * @property {string[]} includeFolders where the headers of the C++ libraries are
 * @property {string[]} nativeOptions CMake options for the native build
 */

/** @param {string} folder */
const pathWith = (folder) => `${folder}${path.delimiter}${process.env.PATH}`;

/**
 * Runs `install` unless it has succeeded in this folder before, with the same recipe.
 * @param {string} folder
 * @param {string} recipe
 * @param {() => boolean} install
 */
function installOnce(folder, recipe, install) {
  const stamp = path.join(folder, 'texel-installed');
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, 'utf8') === recipe) return true;
  announce(`Installing ${recipe} into ${folder} (once; a few minutes)`);
  fs.rmSync(folder, {recursive: true, force: true});
  fs.mkdirSync(cache, {recursive: true});
  if (!install()) return false;
  fs.writeFileSync(stamp, recipe);
  return true;
}

/** @returns {Toolchain | undefined} */
function fromPath() {
  const fits = outputOf('emcc', ['--version']).includes(` ${EMSCRIPTEN}`);
  if (!fits || !which('cmake') || !which('ninja')) return undefined;
  return {env: process.env, nativeOptions: [], includeFolders: FETCHED_HEADERS};
}

/**
 * @param {string} name
 * @param {string[]} packages
 * @returns {string | undefined} the prefix that holds them, if they could be installed
 */
function condaPrefix(name, packages) {
  const conda = ['micromamba', 'mamba', 'conda'].find(which);
  if (!conda) return undefined;
  const prefix = path.join(cache, name);
  const options = ['-y', '-p', prefix, '--override-channels', '-c', 'conda-forge'];
  const create = () => attempt(conda, ['create', ...options, ...packages]);
  return installOnce(prefix, packages.join(' '), create) ? prefix : undefined;
}

/** @returns {Toolchain | undefined} */
function fromConda() {
  const prefix = condaPrefix('toolchain', CONDA_PACKAGES);
  const binaryen = prefix && condaPrefix('binaryen', [CONDA_BINARYEN]);
  if (!prefix || !binaryen) return undefined;
  return {
    env: {
      ...process.env,
      PATH: pathWith(path.join(prefix, 'bin')),
      CMAKE_PREFIX_PATH: prefix,
      EM_BINARYEN_ROOT: binaryen,
    },
    includeFolders: [path.join(prefix, 'include')],
    nativeOptions: [`-DCMAKE_CXX_COMPILER=${path.join(prefix, 'bin', 'clang++')}`],
  };
}

/** @returns {Toolchain | undefined} */
function fromEmsdk() {
  if (!['git', 'python3', 'cmake', 'ninja'].every(which)) return undefined;
  const folder = path.join(cache, 'emsdk');
  const emsdk = path.join(folder, 'emsdk');
  const repository = 'https://github.com/emscripten-core/emsdk.git';
  const installed = installOnce(
    folder,
    `emsdk ${EMSCRIPTEN}`,
    () =>
      attempt('git', ['clone', '--depth=1', `--branch=${EMSCRIPTEN}`, repository, folder]) &&
      attempt(emsdk, ['install', EMSCRIPTEN]) &&
      attempt(emsdk, ['activate', EMSCRIPTEN]),
  );
  if (!installed) return undefined;
  const PATH = pathWith(path.join(folder, 'upstream', 'emscripten'));
  const env = {...process.env, PATH, EM_CONFIG: path.join(folder, '.emscripten')};
  return {env, nativeOptions: [], includeFolders: FETCHED_HEADERS};
}

/** @type {Toolchain | undefined} */
let found;

/** @returns {Toolchain} */
export function toolchain() {
  found ??= fromPath() ?? fromConda() ?? fromEmsdk();
  if (found) return found;
  throw new UserError(
    `Texel needs Emscripten ${EMSCRIPTEN}, and could not get it. Install one of these and run again:\n` +
      '  - micromamba, mamba or conda (everything else then comes from conda-forge)\n' +
      '  - git, python3, cmake and ninja (Emscripten then comes from the official emsdk)\n' +
      `  - emcc ${EMSCRIPTEN}, cmake and ninja on PATH`,
  );
}

/**
 * The path of clang-format, clang-tidy or their clang: conda-forge's, or else the one on PATH.
 * @param {string} name
 */
export function linter(name) {
  const prefix = condaPrefix('linters', CONDA_LINTERS);
  return prefix ? path.join(prefix, 'bin', name) : name;
}
