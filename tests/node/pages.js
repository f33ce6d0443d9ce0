// Pages for the tests of one file, which share a browser.
import {after} from 'node:test';
import {openBrowser, withPage} from '../../tools/browser/chromium.js';

export const tfjs = (part) =>
  `/node_modules/@tensorflow/tfjs-${part}/dist/tf-${part}.es2017.min.js`;
export const TEXEL = '/dist/tf-backend-texel.min.js';
export const UNION = '/node_modules/@tensorflow/tfjs/dist/tf.es2017.min.js';
/** On a software renderer, Texel would else stay on the CPU. */
export const PREFER_GPU = {content: "tf.env().set('TEXEL_PREFER_GPU', true)"};
export const REPLACE = {content: 'tf.texel.replaceWebGL()'};

/** A driver on which stock's shaders compile, and Texel's do not. */
export const FAULTY_DRIVER = {
  content: `
    const {shaderSource} = WebGL2RenderingContext.prototype;
    WebGL2RenderingContext.prototype.shaderSource = function (shader, source) {
      shaderSource.call(this, shader, /sampler2DArray/.test(source) ? 'refused' : source);
    };`,
};

export const PHOTO = '/node_modules/@upscalerjs/esrgan-slim/assets/fixture.png';

const FAKE_CAMERA = ['--use-fake-device-for-media-stream', '--use-fake-ui-for-media-stream'];

let shared;
after(async () => (await shared)?.close());

/** With `args`, the page gets a browser of its own. */
export async function inPage(use, args) {
  const driver = 'swiftshader';
  if (args) return withPage({driver, args}, use);
  return (await (shared ??= openBrowser({driver, args: FAKE_CAMERA}))).withPage(use);
}

/** The sample photo as a PNG of 32 by 32 pixels, which stock too upscales quickly. */
export async function smallPhoto(page) {
  const url = await page.evaluate(async (src) => {
    const canvas = Object.assign(document.createElement('canvas'), {width: 32, height: 32});
    const photo = await createImageBitmap(await (await fetch(src)).blob());
    canvas.getContext('2d').drawImage(photo, 0, 0, 32, 32);
    return canvas.toDataURL();
  }, PHOTO);
  return Buffer.from(url.split(',')[1], 'base64');
}

/** A list that fills with the page's warnings. */
export function warningsOf(page) {
  const warnings = [];
  page.on('console', (message) => {
    if (message.type() === 'warning' && !message.text().includes('GL Driver Message')) {
      warnings.push(message.text());
    }
  });
  return warnings;
}

/** Loads script tags in order, and gives what `work` returns in the page, and the console's warnings. */
export function runPage(scripts, work, argument, args) {
  return inPage(async (page) => {
    const warnings = warningsOf(page);
    for (const script of scripts) {
      await page.addScriptTag(typeof script === 'string' ? {url: script} : script);
    }
    return {result: await page.evaluate(work, argument), warnings};
  }, args);
}
