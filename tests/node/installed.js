// The packed package, installed in apps outside the checkout.
import {execFileSync} from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import {after} from 'node:test';
import * as esbuild from 'esbuild';
import {root} from '../../tools/setup/shell.js';
import {inPage, warningsOf} from './pages.js';

const outside = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'texel-apps-')));
after(() => fs.rmSync(outside, {recursive: true}));

const run = (program, args, cwd) =>
  execFileSync(program, args, {cwd, encoding: 'utf8', stdio: 'pipe'});

export const tool = (name) => path.join(root, 'node_modules/.bin', name);

export function pack(folder) {
  const args = ['pack', '--ignore-scripts', '--pack-destination', outside];
  return path.join(outside, run('npm', args, path.join(root, folder)).trim().split('\n').at(-1));
}

/** Libraries that are no dev dependencies, since theirs include native code that has to be built. */
export const UNPACKED = {'mind-ar': '1.2.5'};

export const tarball = pack('.');

/** A copy of tests/node/app, after `npm install`. `linked` packages are the checkout's own. */
export function installApp(name, manifest, linked = []) {
  const folder = path.join(outside, name);
  const at = (...parts) => path.join(folder, ...parts);
  fs.cpSync(path.join(root, 'tests/node/app'), folder, {recursive: true});
  // TEXEL_INSTALL_FROM can name a git URL instead, which takes a whole build.
  const dependencies = {
    'tfjs-backend-texel': process.env.TEXEL_INSTALL_FROM ?? tarball,
    ...manifest.dependencies,
  };
  fs.writeFileSync(at('package.json'), JSON.stringify({type: 'module', ...manifest, dependencies}));
  // The checkout's .npmrc, which turns peers off, reaches here through the environment.
  const peers = `--legacy-peer-deps=${linked.length > 0}`;
  run('npm', ['install', '--prefer-offline', '--no-audit', peers], folder);
  for (const name of linked) {
    fs.symlinkSync(path.join(root, 'node_modules', name), at('node_modules', name), 'junction');
  }
  return {
    folder,
    at,
    run: (program, args) => run(program, args, folder),
    /** The script-tag file, for `runPage`. */
    script: {path: at('node_modules/tfjs-backend-texel/dist/tf-backend-texel.min.js')},
    /** Adds one of UNPACKED without its dependencies, of which its `dist` needs none. */
    unpack(name) {
      const args = ['pack', '--prefer-offline', '--ignore-scripts', `${name}@${UNPACKED[name]}`];
      const archive = run('npm', args, folder).trim().split('\n').at(-1);
      run('tar', ['-xzf', archive], folder);
      fs.renameSync(at('package'), at('node_modules', name));
    },
    /** Bundles a script into a folder of its name, with a page that runs it. */
    async bundle(name, options = {}) {
      const outdir = `built-${name}`;
      await esbuild.build({
        absWorkingDir: folder,
        entryPoints: {main: `${name}.js`},
        bundle: true,
        format: 'esm',
        outdir,
        logLevel: 'error',
        ...options,
      });
      fs.copyFileSync(at('index.html'), at(outdir, 'index.html'));
      return outdir;
    },
    /** Runs a script in a worker, and gives the first message that it posts. */
    async resultOfWorker(name) {
      const built = await this.bundle(name, {format: 'iife'});
      const page =
        "<script>result = new Promise((done) => (new Worker('main.js').onmessage = ({data}) => done(data)))</script>";
      fs.writeFileSync(at(built, 'index.html'), page);
      return (await this.resultOf(built)).result;
    },
    /** Opens a page whose script leaves a promise in `result`; files under /app/ come from `built`. */
    resultOf: (built, {url = '/app/index.html', headers = {}} = {}) =>
      inPage(async (page) => {
        const warnings = warningsOf(page);
        await page.route('**/app/**', (route) =>
          route.fulfill({path: at(built, route.request().url().split('/app/')[1]), headers}),
        );
        await page.goto(url);
        return {result: await page.evaluate('result'), warnings: warnings.join('\n')};
      }),
  };
}
