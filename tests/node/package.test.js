// The packed package, installed outside the checkout, in the places where apps use it.
import assert from 'node:assert/strict';
import {spawnSync} from 'node:child_process';
import fs from 'node:fs';
import {createRequire} from 'node:module';
import {test} from 'node:test';
import {promisify} from 'node:util';
import zlib from 'node:zlib';
import * as vite from 'vite';
import webpack from 'webpack';
import {installApp, pack, tarball, tool} from './installed.js';

const STOCK = '@tensorflow/tfjs-backend-webgl';
const AS_STOCK = {[STOCK]: 'tfjs-backend-texel/webgl'};
const ON_TEXEL = {name: 'webgl', isTexel: true, sum: 64 * 32 * 8};

const app = installApp('app', {}, ['@tensorflow', '@tensorflow-models', 'jest-environment-jsdom']);
const require = createRequire(app.at('package.json'));

/** Builds a script with Vite, likewise. */
async function buildWithVite(name, options = {}) {
  const outDir = `vite-${name}`;
  const input = app.at(`${name}.html`);
  fs.writeFileSync(input, `<script type="module" src="./${name}.js"></script>`);
  const build = {outDir, minify: false, reportCompressedSize: false, rollupOptions: {input}};
  await vite.build({root: app.folder, base: '/app/', logLevel: 'error', build, ...options});
  return app.resultOf(outDir, {url: `/app/${name}.html`});
}

test('the script-tag file is at most 420 KB gzipped', () => {
  const script = app.at('node_modules/tfjs-backend-texel/dist/tf-backend-texel.min.js');
  const bytes = zlib.gzipSync(fs.readFileSync(script)).length;
  assert.ok(bytes <= 420_000, `it is ${bytes} bytes`);
});

test('publint and are-the-types-wrong find nothing', () => {
  assert.match(app.run(tool('publint'), ['--strict', tarball]), /All good/);
  // The streaming entry needs import.meta, so it cannot be required.
  const others = ['--exclude-entrypoints', 'streaming', 'texel.wasm'];
  assert.match(app.run(tool('attw'), [tarball, ...others]), /No problems found/);
});

test('its types check in an app', () => {
  const options = '--noEmit --strict --skipLibCheck --target es2022 --module nodenext'.split(' ');
  assert.equal(app.run(tool('tsc'), [...options, 'typed.ts']), '');
});

test('in Node, imported or required, it takes texel-cpu and logs no failure', () => {
  const work = 'console.log(tf.matMul([[1, 2]], [[3], [4]]).dataSync()[0], tf.getBackend());';
  const programs = {
    module: `import * as tf from '@tensorflow/tfjs-core'; import 'tfjs-backend-texel/webgl'; ${work}`,
    commonjs: `const tf = require('@tensorflow/tfjs-core'); require('tfjs-backend-texel/webgl'); ${work}`,
  };
  for (const [type, code] of Object.entries(programs)) {
    const args = ['--no-warnings', `--input-type=${type}`, '-e', code];
    const {stdout, stderr} = spawnSync(process.execPath, args, {cwd: app.folder, encoding: 'utf8'});
    assert.deepEqual([stdout, stderr], ['11 texel-cpu\n', '']);
  }
});

test('under Jest with jsdom, it takes texel-cpu quietly', () => {
  const config = {testEnvironment: 'jsdom', testMatch: ['**/jest.cjs'], transform: {}};
  const args = ['--config', JSON.stringify(config), '--runInBand', '--no-watchman', '--json'];
  assert.equal(JSON.parse(app.run(tool('jest'), args)).numPassedTests, 2);
});

test("esbuild bundles it. It needs 'wasm-unsafe-eval' and no more, and else stock goes on", async () => {
  const built = await app.bundle('main');
  const under = (policy) => app.resultOf(built, {headers: {'Content-Security-Policy': policy}});
  assert.deepEqual((await under("script-src 'self' 'wasm-unsafe-eval'")).result, ON_TEXEL);
  const {result, warnings} = await under("script-src 'self'");
  assert.deepEqual(result, {...ON_TEXEL, isTexel: false});
  assert.match(warnings, /needs 'wasm-unsafe-eval'/);
});

test('it runs in a Web Worker', async () => {
  assert.deepEqual(await app.resultOfWorker('worker'), ON_TEXEL);
});

test('webpack 5 bundles it', async () => {
  const stats = await promisify(webpack)({
    context: app.folder,
    entry: './main.js',
    mode: 'production',
    optimization: {minimize: false},
    performance: false,
    output: {path: app.at('webpack')},
  });
  assert.deepEqual([...stats.compilation.errors, ...stats.compilation.warnings], []);
  fs.copyFileSync(app.at('index.html'), app.at('webpack/index.html'));
  assert.deepEqual((await app.resultOf('webpack')).result, ON_TEXEL);
});

test("Vite's dev server serves it", async () => {
  const server = await vite.createServer({
    root: app.folder,
    logLevel: 'error',
    server: {host: '127.0.0.1'},
    optimizeDeps: {entries: 'index.html'},
  });
  try {
    await server.listen();
    const {result} = await app.resultOf('.', {url: server.resolvedUrls.local[0]});
    assert.deepEqual(result, ON_TEXEL);
  } finally {
    await server.close();
  }
});

test("it exports each of stock's names, and none that would hide one of tfjs's", () => {
  const texel = require('tfjs-backend-texel/webgl');
  const stocks = Object.keys(require(STOCK));
  assert.deepEqual(
    stocks.filter((name) => !(name in texel)),
    [],
  );
  const others = Object.keys(require('@tensorflow/tfjs')).filter((name) => !stocks.includes(name));
  // The union declares its own `version`, which comes before those that it passes on.
  assert.deepEqual(
    others.filter((name) => name in texel),
    ['version'],
  );
  assert.throws(
    () => texel.gpgpu_util.createVertexBuffer(),
    /no gpgpu_util.createVertexBuffer. Call/,
  );
});

test("an alias puts it in stock's place in the union, with esbuild and with Vite", async () => {
  const expected = {result: ON_TEXEL, warnings: ''};
  assert.deepEqual(await app.resultOf(await app.bundle('union', {alias: AS_STOCK})), expected);
  const alias = {[STOCK]: app.at('node_modules/tfjs-backend-texel/dist/webgl.js')};
  assert.deepEqual(await buildWithVite('union', {resolve: {alias}}), expected);
});

test("npm's overrides put the drop-in package in stock's place, in the oldest tfjs", async () => {
  const oldest = installApp('oldest', {
    dependencies: {'@tensorflow/tfjs': '3.21.0'},
    overrides: {[STOCK]: `file:${pack('dist/drop-in')}`},
  });
  const built = await oldest.bundle('union');
  assert.deepEqual(await oldest.resultOf(built), {result: ON_TEXEL, warnings: ''});
  const code = "const tf = require('@tensorflow/tfjs'); tf.add(1, 2).arraySync() + tf.getBackend()";
  assert.equal(oldest.run(process.execPath, ['--input-type=commonjs', '-p', code]), '3texel-cpu\n');
});

test("the official models' shaders give what they give on stock", async () => {
  const {result: stock} = await app.resultOf(await app.bundle('official'));
  const {result: texel} = await app.resultOf(await app.bundle('official', {alias: AS_STOCK}));
  assert.deepEqual([stock.isTexel, texel.isTexel], [false, true]);
  assert.deepEqual(new Set(stock.people), new Set([-1, 0, 1]));
  assert.deepEqual(texel.people, stock.people);
  for (const [name, tolerance] of [
    ['smoothed', 1e-6],
    ['pose', 0.05],
  ]) {
    const difference = Math.max(...stock[name].map((x, i) => Math.abs(x - texel[name][i])));
    assert.ok(
      stock[name].length > 30 && difference <= tolerance,
      `${name} is off by ${difference}`,
    );
  }
});

test('the streaming entry fetches texel.wasm, from where Vite puts it or from setWasmUrl', async () => {
  const expected = {name: 'texel', sum: 64 ** 3, hasStocksShim: false};
  assert.deepEqual((await buildWithVite('streaming')).result, expected);
  const built = await app.bundle('streaming');
  fs.copyFileSync(require.resolve('tfjs-backend-texel/texel.wasm'), app.at(built, 'moved.wasm'));
  const from = (wasmUrl) => app.resultOf(built, {url: `/app/index.html#${wasmUrl}`});
  assert.deepEqual((await from('/app/moved.wasm')).result, expected);
  assert.match((await from('/nowhere.wasm')).warnings, /Is .nowhere.wasm served.*setWasmUrl/);
});
