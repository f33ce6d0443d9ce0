// The page of `npm start`: doubles a photo's size on Texel, and compares that with stock.
import * as tf from '@tensorflow/tfjs-core';
import 'tfjs-backend-texel';

import {loadUpscaler, toBytes} from './effects.js';
import type {Effect} from './effects.js';
import {middleOf, paint} from './picture.js';
import {rendererName} from './renderer.js';
import './stock.js';

/** The backends are compared on the middle of a photo: stock would take very long over all of it. */
const COMPARED = 128;
const TILE = 256;
/** How far the model sees, so tiles that overlap by this much meet without a seam. */
const OVERLAP = 12;
const MAX_PIXELS = 2 ** 24;

type Log = (line: string) => void;

const newCanvas = (): HTMLCanvasElement => document.createElement('canvas');

async function measure(backend: string, sample: HTMLCanvasElement) {
  if (!(await tf.setBackend(backend))) throw new Error(`The ${backend} backend did not start.`);
  const upscale = await loadUpscaler();
  async function run() {
    const start = performance.now();
    const result = tf.tidy(() => upscale(tf.browser.fromPixels(sample)));
    const values = await result.data();
    result.dispose();
    return {values, ms: performance.now() - start};
  }
  const first = await run();
  // Texel computes on the CPU while its programs compile. From here on it has to use the GPU.
  if (backend === 'texel') tf.env().set('TEXEL_HOST_START', false);
  const later = [await run(), await run(), await run()];
  return {
    upscale,
    values: later[0].values,
    first: first.ms,
    warm: Math.min(...later.map(({ms}) => ms)),
  };
}

async function upscaleInTiles(
  photo: ImageBitmap,
  upscale: Effect,
  log: Log,
): Promise<HTMLCanvasElement> {
  const {width, height} = photo;
  const canvas = Object.assign(newCanvas(), {
    width: 2 * width,
    height: 2 * height,
  });
  const patch = newCanvas();
  const context = canvas.getContext('2d') as CanvasRenderingContext2D;
  const pixels = tf.browser.fromPixels(paint(newCanvas(), photo, [0, 0, width, height]));
  for (let y = 0; y < height; y += TILE) {
    for (let x = 0; x < width; x += TILE) {
      const [top, left] = [Math.max(y - OVERLAP, 0), Math.max(x - OVERLAP, 0)];
      const size = [
        Math.min(y + TILE + OVERLAP, height) - top,
        Math.min(x + TILE + OVERLAP, width) - left,
        3,
      ];
      tf.tidy(() =>
        tf.browser.draw(toBytes(upscale(tf.slice(pixels, [top, left, 0], size))), patch),
      );
      const side = 2 * TILE;
      context.drawImage(patch, 2 * (x - left), 2 * (y - top), side, side, 2 * x, 2 * y, side, side);
    }
    if (height > TILE) log(`Upscaled ${Math.min(y + TILE, height)} of ${height} rows`);
  }
  // What was transparent stays so.
  context.globalCompositeOperation = 'destination-in';
  context.drawImage(photo, 0, 0, canvas.width, canvas.height);
  return canvas;
}

/** Gives the result as a PNG in base64, or says why the file cannot be used. */
export async function run(base64: string, log: Log): Promise<{png: string} | {refusal: string}> {
  const file = await (await fetch(`data:;base64,${base64}`)).blob();
  const photo = await createImageBitmap(file).catch(() => undefined);
  if (!photo) {
    return {refusal: 'is not a picture that a browser can open (JPEG, PNG, WebP, GIF, AVIF, BMP)'};
  }
  if (photo.width * photo.height > MAX_PIXELS) {
    return {refusal: `is ${photo.width} x ${photo.height}, and the limit is ${MAX_PIXELS} pixels`};
  }
  const sample = paint(newCanvas(), photo, middleOf(photo, COMPARED));
  const {width, height} = sample;
  log(`Renderer: ${rendererName()}`);
  log(`Timing ESRGAN on ${width} x ${height} pixels of the ${photo.width} x ${photo.height} photo`);
  const results = [];
  for (const [label, backend] of [
    ['stock', 'webgl'],
    ['texel', 'texel'],
  ]) {
    const result = await measure(backend, sample);
    log(
      `  ${label}: first ${result.first.toFixed(0)} ms, warm on the GPU ${result.warm.toFixed(0)} ms`,
    );
    results.push(result);
  }
  const [stock, texel] = results;
  const difference = Array.from(texel.values).reduce(
    (most, value, i) => Math.max(most, Math.abs(value - stock.values[i])),
    0,
  );
  log(
    `Texel's speed-up: first ${(stock.first / texel.first).toFixed(1)}x, warm ${(stock.warm / texel.warm).toFixed(1)}x`,
  );
  log('Texel may compute its first result on the CPU, while its programs compile.');
  log(`Largest difference: ${difference.toExponential(1)} of 255`);
  return {png: (await upscaleInTiles(photo, texel.upscale, log)).toDataURL().split(',')[1]};
}
