// npm run bench [-- OPTIONS]; docs/performance.md lists them.
import fs from 'node:fs';
import {withPage} from '../browser/chromium.js';
import {readOptions} from '../options.js';
import {UserError, announce} from '../setup/shell.js';
import {main as build} from './build.js';

/** @param {string[]} args */
export async function main(args) {
  const {options} = readOptions(args, {
    backends: 'webgl,texel,wasm,webgpu',
    driver: 'gpu',
    seconds: '2',
    big: false,
    sync: false,
    floor: false,
    tune: false,
    json: 'bench.json',
    chart: '',
  });
  if (options.tune && options.chart) throw new UserError('--tune draws no chart.');
  const {only, flags, big, sync, floor} = options;
  const settings = {
    only,
    flags,
    big,
    sync,
    floor,
    backends: options.backends.split(','),
    seconds: Number(options.seconds),
  };
  await build(['--no-types']);
  announce('Measuring (on a software renderer, all workloads take about ten minutes)');
  /** @type {{report: {results: unknown[]}, svg?: string, faults?: string[]}} */
  const {report, svg, faults} = await withPage({driver: options.driver}, async (page) => {
    await page.exposeFunction('log', console.log);
    await page.addScriptTag({url: '/web/bench/headless.js'});
    const run = options.tune ? 'runTuning' : 'run';
    return page.evaluate(`entry.${run}(${JSON.stringify(settings)}, log)`);
  });
  if (report.results.length === 0) throw new UserError(`No workload or group matches ${only}.`);
  fs.writeFileSync(options.json, `${JSON.stringify(report, null, 2)}\n`);
  if (options.chart) fs.writeFileSync(options.chart, `${svg}\n`);
  console.log(`\nWrote ${options.json}`);
  if (faults?.length) throw new UserError(faults.join('\n'));
}
