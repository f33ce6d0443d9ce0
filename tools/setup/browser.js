// Finds or installs Chrome or Chromium, and its second software driver.
import fs from 'node:fs';
import {chromium} from 'playwright-core';
import {MissingTool, UserError, announce, attempt, which} from './shell.js';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome'];
const ON_MACOS = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';
const MESA = ['libegl1', 'libegl-mesa0', 'libgles2', 'libgl1-mesa-dri'];

/**
 * @param {string} title
 * @param {string[]} packages
 * @returns {boolean} whether apt could install them; only root can
 */
function installWithApt(title, packages) {
  if (process.getuid?.() !== 0 || !which('apt-get')) return false;
  announce(`Installing ${title}`);
  const install = ['install', '-y', '--no-install-recommends', ...packages];
  return attempt('apt-get', ['update']) && attempt('apt-get', install);
}

/** Installs Mesa's llvmpipe, where Debian's packages and root allow that. */
export function installLlvmpipe() {
  if (which('dpkg') && !attempt('dpkg', ['-s', ...MESA], {stdio: 'ignore'})) {
    installWithApt('Mesa', MESA);
  }
}

/** @param {string} renderer what a page was given when it asked for llvmpipe */
export function requireLlvmpipe(renderer) {
  if (renderer.includes('llvmpipe')) return;
  throw new MissingTool(`This needs Mesa's llvmpipe: Debian's ${MESA.join(', ')}.`);
}

/** @returns {string | undefined} */
function installed() {
  return [...NAMES.map(which), ON_MACOS, chromium.executablePath()].find(
    (file) => file && fs.existsSync(file),
  );
}

/** @returns {string} the path of the browser */
export function browserPath() {
  const chosen = process.env.CHROME_PATH;
  if (chosen && !fs.existsSync(chosen)) {
    throw new UserError(`CHROME_PATH names ${chosen}, which does not exist.`);
  }
  if (chosen) return chosen;
  if (!installed()) installWithApt('Chromium', ['chromium']);
  if (!installed()) {
    announce('Downloading Chromium');
    attempt('npx', ['playwright-core', 'install', '--no-shell', 'chromium']);
  }
  const found = installed();
  if (found) return found;
  throw new UserError(
    'No browser could be installed. Install Chrome or Chromium, or set CHROME_PATH to one.',
  );
}
