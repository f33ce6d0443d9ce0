// The manual, as it is in the installed package.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import * as esbuild from 'esbuild';
import {kernelsPage} from '../../tools/commands/docs.js';
import {root} from '../../tools/setup/shell.js';
import {UNPACKED, installApp} from './installed.js';
import {inPage} from './pages.js';

const app = installApp('docs', {}, ['@tensorflow']);
const shipped = (...parts) => app.at('node_modules/tfjs-backend-texel', ...parts);
const read = (file) => fs.readFileSync(file, 'utf8');

const PAGES = [
  'README.md',
  'CHANGELOG.md',
  ...fs.readdirSync(path.join(root, 'docs')).map((name) => `docs/${name}`),
].filter((name) => name.endsWith('.md'));

test('docs/kernels.md is what the registry gives', () =>
  assert.equal(read(shipped('docs/kernels.md')), kernelsPage()));

const anchorsOf = (file) =>
  [...read(file).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test('every link of the manual leads to a file of the package, and to a heading there', () => {
  const links = PAGES.flatMap((page) =>
    [...read(shipped(page)).matchAll(/\]\((?!https?:)([^)\s]+)\)/g)].map(([, to]) => [page, to]),
  );
  const broken = links.filter(([page, to]) => {
    const [name, anchor] = to.split('#');
    const file = name ? shipped(path.dirname(page), name) : shipped(page);
    return !fs.existsSync(file) || (anchor && !anchorsOf(file).includes(anchor));
  });
  assert.ok(links.length > 50);
  assert.deepEqual(broken, []);
});

test('the table of tested libraries has the versions that the tests use', () => {
  const {devDependencies} = JSON.parse(read(path.join(root, 'package.json')));
  const versions = {...devDependencies, ...UNPACKED};
  const page = read(shipped('docs/moving-from-stock.md'));
  const rows = [...page.matchAll(/^\| `(.+?)` \| (\d+\.\d+\.\d+) \|/gm)];
  assert.ok(rows.length > 10);
  for (const [, name, version] of rows) assert.equal(version, versions[name], name);
});

const examplesOf = (file) => [...read(file).matchAll(/```js\n(.*?)```/gs)].map(([, code]) => code);
const isWorker = (code) => code.startsWith('// worker.js');

async function bundle(contents) {
  const stdin = {contents, resolveDir: app.folder};
  const {outputFiles} = await esbuild.build({stdin, bundle: true, write: false, format: 'esm'});
  return outputFiles[0].text;
}

/** An example is a whole program, and a comment after each console.log says what it prints. */
async function runExample(code, worker) {
  const expected = [...code.matchAll(/console\.log\(.*\); \/\/ (.*)/g)].map(([, text]) => text);
  const content = await bundle(`${code}\nglobalThis.isDone = true;`);
  const body = worker && (await bundle(worker));
  const printed = await inPage(async (page) => {
    const failure = new Promise((_, reject) => page.on('pageerror', reject));
    await page.route('**/worker.js', (route) =>
      route.fulfill({
        body,
        contentType: 'text/javascript',
        headers: {'Cross-Origin-Embedder-Policy': 'require-corp'},
      }),
    );
    await page.evaluate('printed = []; console.log = (...items) => printed.push(items.join(" "))');
    // The examples are written for a GPU, and on this renderer Texel would rather use the CPU.
    await page.evaluate("history.replaceState(null, '', '?tfjsflags=TEXEL_PREFER_GPU:true')");
    await page.addScriptTag({type: 'module', content});
    await Promise.race([page.waitForFunction('globalThis.isDone'), failure]);
    return page.evaluate('printed');
  });
  assert.ok(expected.length > 0);
  assert.deepEqual(printed, expected);
}

const FILES = {
  ...Object.fromEntries(PAGES.map((page) => [page, shipped(page)])),
  'the earlier manuals': path.join(root, 'tests/node/earlier_examples.md'),
};
const seen = new Set();
for (const [name, file] of Object.entries(FILES)) {
  const examples = examplesOf(file);
  examples.forEach((code, i) => {
    if (isWorker(code) || seen.has(code)) return;
    seen.add(code);
    test(`example ${i + 1} of ${name} prints what it says`, () =>
      runExample(code, examples.find(isWorker)));
  });
}
