import * as tf from '@tensorflow/tfjs-core';
import {describeOn} from '../harness/backends.js';
import {freshBackends} from '../harness/contexts.js';
import {countsOf} from '../harness/meter.js';
import {expectValues} from '../harness/values.js';

const [WIDTH, HEIGHT] = [150, 130];

const newCanvas = (width = WIDTH, height = HEIGHT) =>
  Object.assign(document.createElement('canvas'), {width, height});

function speckles({isTranslucent, colorSpace}, width = WIDTH, height = HEIGHT) {
  const byteAt = (_, i) => (i % 4 === 3 && !isTranslucent ? 255 : Math.imul(i, i + 7) % 251);
  const bytes = Uint8ClampedArray.from({length: 4 * width * height}, byteAt);
  return new ImageData(bytes, width, height, {colorSpace});
}

function canvasOf(data, canvas = newCanvas(), willReadFrequently = false) {
  canvas
    .getContext('2d', {colorSpace: data.colorSpace, willReadFrequently})
    .putImageData(data, 0, 0);
  return canvas;
}

function webglCanvasOf({data, colorSpace}, premultipliedAlpha) {
  const attributes = {premultipliedAlpha, antialias: false, preserveDrawingBuffer: true};
  const gl = newCanvas().getContext('webgl2', attributes);
  gl.drawingBufferColorSpace = colorSpace;
  gl.enable(gl.SCISSOR_TEST);
  for (let x = 0; x < WIDTH; x++) {
    const [red, green, blue, alpha] = Array.from(
      data.slice(4 * x, 4 * x + 4),
      (byte) => byte / 255,
    );
    const scale = premultipliedAlpha ? alpha : 1;
    gl.scissor(x, 0, 1, HEIGHT);
    gl.clearColor(red * scale, green * scale, blue * scale, alpha);
    gl.clear(gl.COLOR_BUFFER_BIT);
  }
  return gl.canvas;
}

async function imageOf(data, type, ...size) {
  const image = Object.assign(new Image(...size), {src: canvasOf(data).toDataURL(type)});
  await image.decode();
  return image;
}

/** It shows one frame in YUV, as a camera's are. */
async function videoOf({data, colorSpace}) {
  const track = new globalThis.MediaStreamTrackGenerator({kind: 'video'});
  const srcObject = new MediaStream([track]);
  const video = Object.assign(document.createElement('video'), {srcObject, muted: true});
  const primaries = colorSpace === 'srgb' ? 'bt709' : 'smpte432';
  const frame = {
    format: 'I420',
    codedWidth: WIDTH,
    codedHeight: HEIGHT,
    colorSpace: {primaries, transfer: 'iec61966-2-1', matrix: 'bt709', fullRange: false},
  };
  const writer = track.writable.getWriter();
  const send = () => writer.write(new VideoFrame(data, {...frame, timestamp: Date.now()}));
  const timer = setInterval(send, 20);
  await video.play().finally(() => clearInterval(timer));
  return video;
}

const SOURCES = {
  'an ImageData': (data) => data,
  'a 2D canvas': canvasOf,
  'a 2D canvas off the GPU': (data) => canvasOf(data, newCanvas(), true),
  'an OffscreenCanvas': (data) => canvasOf(data, new OffscreenCanvas(WIDTH, HEIGHT)),
  'a premultiplied WebGL canvas': (data) => webglCanvasOf(data, true),
  'a straight WebGL canvas': (data) => webglCanvasOf(data, false),
  'an image': (data) => imageOf(data, 'image/png'),
  'a scaled photo': (data) => imageOf(data, 'image/jpeg', 40, 35),
  'a video': videoOf,
  'a straight bitmap': (data) => createImageBitmap(data, {premultiplyAlpha: 'none'}),
  'a premultiplied bitmap': (data) => createImageBitmap(data, {premultiplyAlpha: 'premultiply'}),
};

/** What stock uploads, read from a texture. It paints images and videos first. */
function asOnStock(gl, source) {
  const [width, height] = [source.videoWidth ?? source.width, source.videoHeight ?? source.height];
  if ('src' in source) {
    const painter = newCanvas(width, height).getContext('2d', {willReadFrequently: false});
    painter.drawImage(source, 0, 0, width, height);
    source = painter.canvas;
  }
  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, source);
  gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
  const bytes = new Uint8Array(4 * width * height);
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
  return bytes;
}

const pixelsOf = (source) => tf.browser.fromPixels(source, 4).dataSync();

describeOn('a picture', 'texel', {}, () => {
  const startFresh = freshBackends();

  /** Its pixels by each route to a tensor. */
  async function byEveryRoute(source) {
    tf.env().set('TEXEL_HOST_START', true);
    await startFresh();
    tf.backend().prepare();
    expect(tf.backend().context.gpu.isStarting()).toBeTrue();
    const onHost = pixelsOf(source);
    tf.env().set('TEXEL_HOST_START', false);
    await tf.setBackend('texel');
    const onGpu = pixelsOf(source);
    tf.env().set('TEXEL_MAX_TEXTURE_SIZE', 32);
    const tooLarge = pixelsOf(source);
    tf.env().set('TEXEL_MAX_TEXTURE_SIZE', 0);
    await tf.setBackend('texel-cpu');
    return {onHost, onGpu, tooLarge, onCpu: pixelsOf(source)};
  }

  for (const [kind, make] of Object.entries(SOURCES)) {
    it(`that is ${kind} has the same pixels by every route`, async () => {
      for (const colorSpace of ['srgb', 'display-p3']) {
        for (const isTranslucent of [false, true]) {
          const source = await make(speckles({isTranslucent, colorSpace}));
          const routes = await byEveryRoute(source);
          // There stock gives premultiplied colours.
          const isStockWrong = isTranslucent && kind === 'a premultiplied bitmap';
          const expected = isStockWrong ? routes.onGpu : asOnStock(await startFresh(), source);
          for (const [route, pixels] of Object.entries(routes)) {
            const context = `${route}, ${colorSpace}, ${isTranslucent ? 'translucent' : 'opaque'}`;
            expectValues(pixels, expected, {context});
          }
          source.getContext?.('webgl2')?.getExtension('WEBGL_lose_context').loseContext();
        }
      }
    });
  }

  it('that is a premultiplied bitmap has straight colours', async () => {
    const data = new ImageData(Uint8ClampedArray.of(255, 85, 0, 51), 1, 1);
    expectValues(pixelsOf(await SOURCES['a premultiplied bitmap'](data)), data.data);
  });

  it('keeps its translucent colours where no texture could hold it', async () => {
    for (const size of [
      [17000, 2],
      [2, 17000],
    ]) {
      const data = speckles({isTranslucent: true, colorSpace: 'srgb'}, ...size);
      expectValues(pixelsOf(await SOURCES['a straight bitmap'](data)), data.data);
    }
  });

  it("is sRGB whatever an app's context unpacks to", async () => {
    const data = speckles({colorSpace: 'srgb'});
    const gl = await startFresh();
    gl.unpackColorSpace = 'display-p3';
    expectValues(pixelsOf(canvasOf(data)), data.data);
    expect(gl.unpackColorSpace).toBe('display-p3');
  });

  it('goes to the GPU with no read-back', async () => {
    const data = speckles({isTranslucent: true, colorSpace: 'srgb'});
    const getImageData = spyOn(CanvasRenderingContext2D.prototype, 'getImageData');
    for (const make of Object.values(SOURCES)) {
      const source = await make(data);
      expect((await countsOf(() => tf.browser.fromPixels(source))).reads).toBe(0);
    }
    expect(getImageData).not.toHaveBeenCalled();
  });
});
