// The demo's page with a fake camera, and with models so small that stock too starts quickly.
import {PHOTO, inPage, smallPhoto} from './pages.js';

export const UPSCALER = '**/esrgan-slim/models/x2/model.json';
const SEGMENTER = '**/models/selfie.json';
export const CONTENDER = '**/demo/contender.js';

const DOUBLING = {
  modelTopology: {
    class_name: 'Sequential',
    config: [
      {class_name: 'UpSampling2D', config: {name: 'up', batch_input_shape: [null, null, null, 3]}},
    ],
  },
};
const IDENTITY = {
  modelTopology: {
    node: [
      {name: 'x', op: 'Placeholder', attr: {}},
      {name: 'y', op: 'Identity', input: ['x'], attr: {}},
    ],
    versions: {},
  },
  weightsManifest: [],
};

/** Keeps the camera's tracks in `tracks`. */
function watchCamera() {
  const {getUserMedia} = MediaDevices.prototype;
  window.tracks = [];
  MediaDevices.prototype.getUserMedia = async function (...args) {
    const stream = await getUserMedia.apply(this, args);
    window.tracks.push(...stream.getTracks());
    return stream;
  };
}

/** The server bundles a script at each request, and the demo asks again for each photo. */
const bundles = new Map();
async function serveOnce(route) {
  const url = route.request().url();
  if (!bundles.has(url)) bundles.set(url, await (await route.fetch()).text());
  await route.fulfill({body: bundles.get(url), contentType: 'text/javascript; charset=utf-8'});
}

/** Runs `use` with the page, not yet at the demo, and a function that waits for a text in it. */
export function withDemo(use) {
  return inPage(async (page) => {
    const errors = [];
    page.on('pageerror', (error) => errors.push(error));
    const body = await smallPhoto(page);
    await page.route(PHOTO, (route) => route.fulfill({body}));
    await page.route(UPSCALER, (route) => route.fulfill({json: DOUBLING}));
    await page.route(SEGMENTER, (route) => route.fulfill({json: IDENTITY}));
    await page.route('**/web/**/*.js', serveOnce);
    await page.addInitScript(watchCamera);
    await use(page, (id, text) => page.locator(`#${id}`, {hasText: text}).waitFor());
    if (errors.length > 0) throw errors[0];
  });
}

/** A transparent PNG with a black square in its middle, as a file to choose. */
export async function squareOn(page, width, height) {
  const url = await page.evaluate(
    (size) => {
      const canvas = Object.assign(document.createElement('canvas'), size);
      canvas.getContext('2d').fillRect(size.width / 2 - 8, size.height / 2 - 8, 16, 16);
      return canvas.toDataURL();
    },
    {width, height},
  );
  return {
    name: 'square.png',
    mimeType: 'image/png',
    buffer: Buffer.from(url.split(',')[1], 'base64'),
  };
}
