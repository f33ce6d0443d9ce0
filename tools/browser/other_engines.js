// Firefox and WebKitGTK. They run under Xvfb, since they have no WebGL when headless.
import {spawn} from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import {createInterface} from 'node:readline';
import {MissingTool, UserError, root, which} from '../setup/shell.js';
import {serve} from './server.js';

/** The page reports through `dump`; WebGL on a software renderer; and no traffic but to the test's own server. */
const FIREFOX_PREFERENCES = {
  'browser.dom.window.dump.enabled': true,
  'webgl.force-enabled': true,
  'webgl.max-contexts-per-principal': 1000,
  'media.autoplay.default': 0,
  'dom.max_script_run_time': 0,
  'network.proxy.type': 0,
  'network.dns.disabled': true,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'datareporting.policy.dataSubmissionEnabled': false,
  'browser.aboutwelcome.enabled': false,
};

/**
 * Calls `entry.run(options, report)` of a script in a browser, and gives what that gives.
 * @param {{name: string, command: string[], print: string, stream: 'stdout' | 'stderr'}} browser
 *   `print` names the function with which a page writes to that stream
 * @param {string} script
 * @param {object} options
 * @returns {Promise<any>}
 */
async function runUnderXvfb({name, command, print, stream}, script, options) {
  if (!which('xvfb-run')) throw new MissingTool("This needs Xvfb: Debian's xvfb and xauth.");
  fs.writeFileSync(
    path.join(root, `build/${name}.html`),
    `<!doctype html><meta charset="utf-8"><body><script src="${script}"></script><script>
      const say = (kind, value) => ${print}('TEXEL_' + kind + ' ' + JSON.stringify(value) + '\\n');
      entry.run(${JSON.stringify(options).replaceAll('<', '\\u003c')}, (line) => say('LINE', line))
        .then((result) => say('DONE', result), (error) => say('FAILED', String(error)));
    </script>`,
  );
  const server = await serve();
  const child = spawn('xvfb-run', ['-a', ...command, `${server.origin}/build/${name}.html`], {
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  child[stream === 'stdout' ? 'stderr' : 'stdout'].resume();
  try {
    for await (const line of createInterface({input: child[stream]})) {
      const [, kind, json] = /TEXEL_(LINE|DONE|FAILED) (.*)/.exec(line) ?? [];
      if (kind === 'LINE') console.log(JSON.parse(json));
      if (kind === 'DONE') return JSON.parse(json);
      if (kind === 'FAILED') throw new UserError(`In ${name}: ${json}`);
    }
    throw new UserError(`${name} ended before the tests did.`);
  } finally {
    if (child.pid && child.exitCode === null) process.kill(-child.pid);
    server.close();
  }
}

/** @type {(script: string, options: object) => Promise<any>} */
export async function runInFirefox(script, options) {
  const firefox = which('firefox-esr') ?? which('firefox');
  if (!firefox) throw new MissingTool("This needs Firefox: Debian's firefox-esr.");
  const profile = fs.mkdtempSync(path.join(os.tmpdir(), 'texel-firefox-'));
  const preferences = Object.entries(FIREFOX_PREFERENCES).map(
    ([name, value]) => `user_pref("${name}", ${value});\n`,
  );
  fs.writeFileSync(path.join(profile, 'user.js'), preferences.join(''));
  const command = [firefox, '--no-remote', '--profile', profile];
  try {
    return await runUnderXvfb(
      {name: 'Firefox', command, print: 'dump', stream: 'stdout'},
      script,
      options,
    );
  } finally {
    fs.rmSync(profile, {recursive: true, force: true, maxRetries: 5});
  }
}

/** @type {(script: string, options: object) => Promise<any>} */
export function runInWebKit(script, options) {
  const browser = `/usr/lib/${os.machine()}-linux-gnu/webkit2gtk-4.1/MiniBrowser`;
  if (!fs.existsSync(browser)) {
    throw new MissingTool("This needs WebKitGTK: Debian's libwebkit2gtk-4.1-0.");
  }
  const command = [
    browser,
    '--enable-write-console-messages-to-stdout=true',
    '--autoplay-policy=allow',
  ];
  return runUnderXvfb(
    {name: 'WebKit', command, print: 'console.log', stream: 'stderr'},
    script,
    options,
  );
}
