// Serves the checkout on loopback. A script under web/ or tests/ is bundled when it is asked for.
import fs from 'node:fs';
import http from 'node:http';
import {createRequire} from 'node:module';
import path from 'node:path';
import * as esbuild from 'esbuild';
import {root} from '../setup/shell.js';

/** @type {Record<string, string>} */
const TYPES = {
  '.css': 'text/css',
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.mjs': 'text/javascript; charset=utf-8',
  '.json': 'application/json',
  '.png': 'image/png',
  '.wasm': 'application/wasm',
};
const PUBLIC = /^\/(web|tests|src|dist|docs|build|node_modules)\//;
const NSFWJS_MODEL =
  /^(\/node_modules\/nsfwjs\/dist\/models\/\w+\/)(model\.json|group[\w-]+)(\.bin)?$/;

/**
 * Gives a classic script, which leaves the file's exports in the global `entry`.
 * @param {string} file
 */
async function bundle(file) {
  const {outputFiles} = await esbuild.build({
    entryPoints: [fs.existsSync(file) ? file : file.replace(/js$/, 'ts')],
    alias: {
      'tfjs-backend-texel': path.join(root, 'dist/index.js'),
      'tfjs-backend-texel/webgl': path.join(root, 'dist/webgl.js'),
    },
    bundle: true,
    write: false,
    globalName: 'entry',
    // Some of tfjs's specs do not hold in strict mode.
    tsconfigRaw: {},
    // tfjs marks files as free of side effects that are not.
    ignoreAnnotations: true,
    define: {global: 'globalThis'},
    mainFields: ['browser', 'module', 'main'],
    external: ['worker_threads', 'perf_hooks', 'fs', 'util', 'node-fetch', 'crypto', 'path', 'os'],
    logLevel: 'error',
  });
  return outputFiles[0].contents;
}

/** @param {string} url */
async function contentOf(url) {
  if (!PUBLIC.test(url)) throw new Error('not public');
  // nsfwjs ships its models as scripts, with the weights in base64.
  const [, folder, name] = NSFWJS_MODEL.exec(url) ?? [];
  if (folder) {
    const value = createRequire(import.meta.url)(
      path.join(root, folder, `${path.basename(name, '.json')}.min.js`),
    );
    return typeof value === 'string' ? Buffer.from(value, 'base64') : JSON.stringify(value);
  }
  const file = path.join(root, url);
  return /^\/(web|tests)\/.*\.js$/.test(url) ? bundle(file) : fs.promises.readFile(file);
}

/**
 * @param {number} [port] any free one unless given
 * @returns {Promise<{origin: string, close: () => void}>}
 */
export async function serve(port = 0) {
  const server = http.createServer(async (request, response) => {
    const {pathname} = new URL(request.url ?? '/', 'http://localhost');
    if (pathname === '/' || pathname === '/web') {
      return void response.writeHead(302, {Location: '/web/'}).end();
    }
    try {
      const content = await contentOf(pathname.replace(/\/$/, '/index.html'));
      response.writeHead(200, {
        'Content-Type': TYPES[path.extname(pathname) || '.html'] ?? 'application/octet-stream',
        // Isolation gives pages fine timers.
        'Cross-Origin-Opener-Policy': 'same-origin',
        'Cross-Origin-Embedder-Policy': 'require-corp',
      });
      response.end(content);
    } catch {
      response.writeHead(404).end();
    }
  });
  await new Promise((resolve, reject) =>
    server.on('error', reject).listen(port, '127.0.0.1', () => resolve(0)),
  );
  const address = /** @type {import('node:net').AddressInfo} */ (server.address());
  return {
    origin: `http://127.0.0.1:${address.port}`,
    close: () => server.close().closeAllConnections(),
  };
}
