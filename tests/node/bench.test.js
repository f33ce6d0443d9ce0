import assert from 'node:assert/strict';
import {spawnSync} from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import {root} from '../../tools/setup/shell.js';

const REPORT = path.join(root, 'build/bench.json');

/**
 * Runs `npm run bench`, and gives what it printed and what it wrote.
 * @param {string[]} args
 */
function bench(...args) {
  fs.rmSync(REPORT, {force: true});
  const command = ['tools/run.js', 'bench', '--driver=swiftshader', `--json=${REPORT}`, ...args];
  const {status, stdout, stderr} = spawnSync(process.execPath, command, {
    cwd: root,
    encoding: 'utf8',
  });
  assert.equal(status, 0, stderr);
  return {stdout, results: JSON.parse(fs.readFileSync(REPORT, 'utf8')).results};
}

test('npm run bench -- --tune sets the best schedule of costly work beside the planned', () => {
  const {stdout, results} = bench('--tune', '--only=^conv-transpose$');
  const [{workload, choices}] = results;
  assert.equal(workload, 'conv-transpose');
  const {work, planned, plannedMs, schedule, ms} = choices.find(({work}) => /^MatMul/.test(work));
  assert.ok(ms > 0 && ms <= plannedMs, `${ms} ms against ${plannedMs}`);
  const cells = [workload, work, planned, plannedMs.toFixed(2), schedule, ms.toFixed(2)];
  assert.ok(stdout.includes(`| ${cells.join(' | ')} |`), stdout);
});

test('npm run bench -- --flags turns optimizations off', () => {
  const flags = '--flags=TEXEL_DISABLE:strips+fusion';
  const {results} = bench('--backends=texel', '--only=^elementwise$', '--seconds=0', flags);
  // With fusion, the chain and its digest are two draws.
  assert.ok(results[0].draws > 2, `it took ${results[0].draws} draws`);
});

test('npm run bench -- --floor times frames whose draws are empty', () => {
  const only = ['--only=^esrgan$', '--backends=texel,texel-models', '--seconds=0'];
  const {stdout, results} = bench('--floor', ...only);
  for (const {draws, threadMs, warmMs, error} of results) {
    assert.ok(draws > 10 && threadMs > 0 && threadMs < warmMs && error === null, stdout);
  }
  assert.match(stdout, /Thread[^]*\| models +\| texel-models/);
});

test('npm run bench sets LiteRT and MediaPipe beside Texel, on the same network', () => {
  const backends = ['texel-cpu', 'litert', 'mediapipe'];
  const {results} = bench('--only=pictures', `--backends=${backends}`, '--seconds=0');
  assert.deepEqual(
    results.map(({backend}) => backend),
    backends,
  );
  // They have the weights in files of their own, and MediaPipe rounds its mask to bytes.
  assert.ok(results[1].error < 0.05 && results[2].error < 0.1, JSON.stringify(results));
});
