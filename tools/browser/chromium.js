import {chromium} from 'playwright-core';
import {browserPath, installLlvmpipe, requireLlvmpipe} from '../setup/browser.js';
import {UserError} from '../setup/shell.js';
import {serve} from './server.js';

/** `gpu` is the machine's own, with SwiftShader where it has none. The others need no GPU. */
const DRIVERS = new Map([
  ['gpu', []],
  ['swiftshader', ['--use-gl=angle', '--use-angle=swiftshader']],
  ['llvmpipe', ['--use-gl=angle', '--use-angle=gl-egl']],
]);

const ARGS = [
  '--enable-gpu',
  '--ignore-gpu-blocklist',
  '--enable-unsafe-swiftshader',
  '--disable-gpu-watchdog',
  // Cached programs would make every first run but the very first look warm.
  '--disable-gpu-program-cache',
  '--disable-quic',
  '--autoplay-policy=no-user-gesture-required',
];

const RENDERER = `{
  const gl = new OffscreenCanvas(1, 1).getContext('webgl2');
  gl?.getParameter(gl.getExtension('WEBGL_debug_renderer_info').UNMASKED_RENDERER_WEBGL) ?? '';
}`;

/**
 * @typedef {{driver?: string, args?: string[]}} Options
 * @typedef {import('playwright-core').Page} Page
 */

/**
 * Starts headless Chromium, and a server of the checkout for its pages.
 * @param {Options} options
 */
export async function openBrowser({driver = 'gpu', args = []}) {
  const driverArgs = DRIVERS.get(driver);
  if (!driverArgs) {
    throw new UserError(
      `The driver must be one of ${[...DRIVERS.keys()].join(', ')}; not ${driver}.`,
    );
  }
  if (driver === 'llvmpipe') installLlvmpipe();
  const software = driver === 'llvmpipe' ? {LIBGL_ALWAYS_SOFTWARE: '1'} : {};
  const browser = await chromium.launch({
    executablePath: browserPath(),
    args: [...ARGS, ...driverArgs, ...args],
    env: {
      ...process.env,
      ...software,
      MESA_SHADER_CACHE_DISABLE: 'true',
      __GL_SHADER_DISK_CACHE: '0',
    },
  });
  const server = await serve();
  return {
    /**
     * Runs `use` with a new blank page, whose relative URLs lead into the checkout.
     * @template T
     * @param {(page: Page) => Promise<T>} use
     */
    async withPage(use) {
      const page = await browser.newPage({baseURL: server.origin});
      try {
        page.setDefaultTimeout(120_000);
        await page.goto('/web/blank.html');
        if (driver === 'llvmpipe') requireLlvmpipe(await page.evaluate(RENDERER));
        return await use(page);
      } finally {
        await page.close();
      }
    },
    async close() {
      await browser.close();
      server.close();
    },
  };
}

/**
 * Runs `use` with a page of a browser of its own.
 * @template T
 * @param {Options} options
 * @param {(page: Page) => Promise<T>} use
 * @returns {Promise<T>}
 */
export async function withPage(options, use) {
  const browser = await openBrowser(options);
  return browser.withPage(use).finally(browser.close);
}
