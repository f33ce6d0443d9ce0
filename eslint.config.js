import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** What a library of Emscripten's glue code can use. */
const EMSCRIPTEN = Object.fromEntries(
  ['addToLibrary', 'GL', 'HEAPU8', 'WebAssembly', 'wasmMemory', 'wasmTable'].map((name) => [
    name,
    'readonly',
  ]),
);

export default typescript.config(
  {ignores: ['build', 'dist']},
  js.configs.recommended,
  {rules: {curly: ['error', 'multi-line']}},
  {files: ['**/*.ts'], extends: [typescript.configs.recommended]},
  {files: ['tools/**', 'tests/node/**'], languageOptions: {globals: globals.node}},
  {files: ['web/**', 'tests/**'], languageOptions: {globals: globals.browser}},
  {files: ['tests/browser/**'], languageOptions: {globals: globals.jasmine}},
  {files: ['src/**/*.js'], languageOptions: {globals: EMSCRIPTEN}},
);
