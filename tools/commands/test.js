// npm test [-- SUITE... --only=REGEX --driver=NAME --flags=NAME:VALUE,...]
import fs from 'node:fs';
import path from 'node:path';
import {run as runTests} from 'node:test';
import {withPage} from '../browser/chromium.js';
import {COLLECT_SHADERS, faultsIn} from '../browser/glslang.js';
import {runInFirefox, runInWebKit} from '../browser/other_engines.js';
import {BLENDING_MIX, DIVISION_BY_RECIPROCAL, SMALL_MODULES} from '../browser/quirks.js';
import {driverFaultsIn} from '../browser/shader_rules.js';
import {buildCpp} from '../build/cmake.js';
import {inParallel} from '../in_parallel.js';
import {readOptions} from '../options.js';
import {MissingTool, UserError, announce, outputOf, root} from '../setup/shell.js';
import {main as build} from './build.js';

/**
 * @typedef {{passed: number, failed: number}} Counts
 * @typedef {{only: string, driver: string, flags: Record<string, unknown>}} Options
 */

/**
 * @param {Options} options
 * @returns {Promise<Counts>}
 */
async function native({only, flags: {FIRST_SEED, SEEDS}}) {
  const program = path.join(buildCpp('native'), 'texel_tests');
  const report = outputOf(program, only ? [`*${only}*`] : [], {
    stdio: ['ignore', 'pipe', 'inherit'],
    env: {...process.env, FIRST_SEED: FIRST_SEED?.toString(), SEEDS: SEEDS?.toString()},
  });
  const passed = /^All tests passed \(\d+ assertions? in (\d+)/m.exec(report)?.[1];
  const reached = /^\d+ random programs reached:.*/m.exec(report)?.[0];
  if (!passed || reached) console.log(passed ? reached : report);
  return {passed: Number(passed ?? 0), failed: passed ? 0 : 1};
}

/**
 * Calls `run` of a script in tests/browser.
 * @param {string} script
 * @param {Options & {quirk?: string, usesGlslang?: boolean} & Record<string, unknown>} options
 * @returns {Promise<Counts>}
 */
function inBrowser(script, {quirk, usesGlslang, ...options}) {
  return withPage(options, async (page) => {
    await page.exposeFunction('report', console.log);
    if (quirk) await page.evaluate(`${quirk}; undefined`);
    await page.addScriptTag({url: `/tests/browser/${script}.js`});
    await page.evaluate(COLLECT_SHADERS);
    /** @type {Counts} */
    const counts = await page.evaluate(`entry.run(${JSON.stringify(options)}, report)`);
    /** @type {string[]} */
    const shaders = await page.evaluate('[...shaders]');
    const faults = [...driverFaultsIn(shaders), ...(usesGlslang ? faultsIn(shaders) : [])];
    for (const fault of faults.slice(0, 20)) console.log(`FAIL ${fault}`);
    return {...counts, failed: counts.failed + faults.length};
  });
}

/**
 * Runs the files of tests/node, which drive browsers and bundlers themselves.
 * @param {Options} options
 * @returns {Promise<Counts>}
 */
async function inNode({only}) {
  const counts = {passed: 0, failed: 0};
  const files = filesIn('tests/node').filter(
    (name) => name.endsWith('.test.js') && RegExp(only).test(name),
  );
  for await (const {type, data} of runTests({
    files: files.map((name) => path.join(root, 'tests/node', name)),
    concurrency: 1,
  })) {
    if (type === 'test:pass') counts.passed++;
    if (type !== 'test:fail') continue;
    counts.failed++;
    console.log(`FAIL ${data.name}: ${data.details.error.message}`);
  }
  return counts;
}

const filesIn = (/** @type {string} */ folder) => fs.readdirSync(path.join(root, folder));
const specFiles = () => filesIn('tests/browser/specs').map((name) => name.split('.')[0]);

/** Each spec of tfjs's suite runs with the plans of one of these; see harness/devices.js. */
const HARDWARE = ['desktop', 'apple', 'adreno', 'mali'];

/** @param {Options} options */
const allOnGpu = (options) => ({
  ...options,
  backend: 'texel',
  flags: {TEXEL_HOST_THRESHOLD: 0, ...options.flags},
});

/**
 * @param {Options} options
 * @param {number} threads
 */
const allOnCpu = (options, threads) => ({
  ...options,
  backend: 'texel-cpu',
  flags: {TEXEL_THREADS: threads, ...options.flags},
});

/**
 * These run only when named, or all together as `devices`.
 * @type {Record<string, (options: Options) => Promise<Counts>>}
 */
const DEVICE_SUITES = {
  models: (options) => inBrowser('models', options),
  half: (options) => inBrowser('half_error', options),
  llvmpipe: (options) =>
    inBrowser('conformance', {
      ...allOnGpu(options),
      devices: [...HARDWARE, 'software'],
      driver: 'llvmpipe',
      usesGlslang: true,
    }),
  firefox: (options) => runInFirefox('/tests/browser/conformance.js', allOnGpu(options)),
  webkit: (options) => runInWebKit('/tests/browser/conformance.js', allOnGpu(options)),
};

/** @type {Record<string, (options: Options) => Promise<Counts>>} */
const SUITES = {
  native,
  specs: (options) => inBrowser('specs', {...options, files: specFiles()}),
  programs: (options) => inBrowser('programs', options),
  integration: inNode,
  'conformance-gpu': (options) =>
    inBrowser('conformance', {...allOnGpu(options), devices: HARDWARE, quirk: BLENDING_MIX}),
  // This driver has other built-in functions, and cuts long loops short.
  'specs-llvmpipe': (options) =>
    inBrowser('specs', {...options, files: ['precision', 'windows'], driver: 'llvmpipe'}),
  'specs-reciprocal': (options) =>
    inBrowser('specs', {
      ...options,
      files: ['division', 'precision'],
      quirk: DIVISION_BY_RECIPROCAL,
    }),
  'conformance-defaults': (options) =>
    inBrowser('conformance', {
      ...options,
      backend: 'texel',
      devices: ['software'],
      quirk: SMALL_MODULES,
    }),
  'conformance-cpu': (options) => inBrowser('conformance', allOnCpu(options, 1)),
  'conformance-threads': (options) =>
    inBrowser('conformance', {...allOnCpu(options, 3), sharesAll: true}),
};

/**
 * @param {string} name
 * @param {Options} options
 * @returns {Promise<Counts | undefined>} nothing if this machine lacks what the suite needs
 */
async function runSuite(name, options) {
  announce(`Testing: ${name}`);
  const start = Date.now();
  try {
    const {passed, failed} = await {...SUITES, ...DEVICE_SUITES}[name](options);
    const seconds = Math.round((Date.now() - start) / 1000);
    console.log(`${name} took ${seconds} s: ${passed} of ${passed + failed} hold`);
    if (passed + failed > 0 || options.only) return {passed, failed};
    console.log(`FAIL ${name} ran no test`);
  } catch (error) {
    if (!(error instanceof MissingTool)) throw error;
    console.log(`${process.env.CI ? 'FAIL' : 'SKIPPED'} ${name}: ${error.message}`);
    if (!process.env.CI) return undefined;
  }
  return {passed: 0, failed: 1};
}

/** @param {string[]} args */
export async function main(args) {
  const {names: positionals, options} = readOptions(args, {driver: 'swiftshader'});
  const suites = {...SUITES, ...DEVICE_SUITES};
  const asked = positionals.flatMap((name) =>
    name === 'devices' ? Object.keys(DEVICE_SUITES) : name,
  );
  const names = asked.length > 0 ? asked : Object.keys(SUITES);
  const unknown = names.find((name) => !(name in suites));
  if (unknown) {
    throw new UserError(`There is no suite ${unknown}, only ${Object.keys(suites).join(', ')}.`);
  }

  const browserSuites = names.filter((name) => name !== 'native');
  if (browserSuites.length > 0) {
    await build(names.includes('integration') ? [] : ['--no-types']);
  }
  const total = {passed: 0, failed: 0};
  /** @type {string[]} */
  const skipped = [];
  const count = async (/** @type {string} */ name) => {
    const counts = await runSuite(name, {...options, driver: options.driver});
    if (!counts) skipped.push(name);
    total.passed += counts?.passed ?? 0;
    total.failed += counts?.failed ?? 0;
  };
  // The native build takes all cores, and blocks this process. A browser keeps about one busy.
  if (names.includes('native')) await count('native');
  await inParallel(browserSuites, count);
  if (skipped.length > 0) console.log(`\nSKIPPED, for want of a driver: ${skipped.join(', ')}`);
  console.log(`\n${total.passed} passed, ${total.failed} failed`);
  if (total.failed > 0 || total.passed === 0) process.exitCode = 1;
}
