// Engines other than tfjs, on the selfie segmenter. A step paints a picture, and gives its mask.
import type {SelfieSegmentation} from '@mediapipe/selfie_segmentation';

import {SIDE, portrait} from './pictures.js';

export type PeerStep = () => Promise<Float32Array>;

const MEDIAPIPE = '/node_modules/@mediapipe/selfie_segmentation/';

/** Google's WebGL engine. It gives its mask as a picture, so a step includes copying that. */
async function mediapipe(): Promise<PeerStep> {
  const script = document.createElement('script');
  script.src = `${MEDIAPIPE}selfie_segmentation.js`;
  await new Promise((onload, onerror) =>
    document.head.append(Object.assign(script, {onload, onerror})),
  );
  const Segmenter = Reflect.get(window, 'SelfieSegmentation') as typeof SelfieSegmentation;
  const segmenter = new Segmenter({locateFile: (name) => MEDIAPIPE + name});
  const mask = new OffscreenCanvas(SIDE, SIDE).getContext('2d', {
    willReadFrequently: true,
  }) as OffscreenCanvasRenderingContext2D;
  mask.globalCompositeOperation = 'copy';
  segmenter.setOptions({modelSelection: 0});
  segmenter.onResults(({segmentationMask}) => mask.drawImage(segmentationMask, 0, 0));
  await segmenter.initialize();
  const paint = portrait();
  return async () => {
    await segmenter.send({image: paint().canvas});
    const {data} = mask.getImageData(0, 0, SIDE, SIDE);
    const shares = new Float32Array(SIDE * SIDE);
    for (let i = 0; i < shares.length; i++) shares[i] = data[4 * i + 3] / 255;
    return shares;
  };
}

/** LiteRT.js on the CPU, which is XNNPACK. */
async function litert(numThreads: number): Promise<PeerStep> {
  const {Tensor, loadAndCompile, loadLiteRt} = await import('@litertjs/core');
  await loadLiteRt('/node_modules/@litertjs/core/wasm/', {threads: numThreads > 1});
  const model = await loadAndCompile(`${MEDIAPIPE}selfie_segmentation.tflite`, {
    accelerator: 'wasm',
    cpuOptions: {numThreads},
  });
  const paint = portrait();
  return async () => {
    const {data} = paint().getImageData(0, 0, SIDE, SIDE);
    const colours = new Float32Array(SIDE * SIDE * 3);
    for (let from = 0, to = 0; from < data.length; from++) {
      if (from % 4 < 3) colours[to++] = data[from] / 255;
    }
    const input = new Tensor(colours, [1, SIDE, SIDE, 3]);
    const [output] = await model.run(input);
    const shares = (await output.data()).slice() as Float32Array;
    for (const tensor of [input, output]) tensor.delete();
    return shares;
  };
}

export const peers: Record<string, () => Promise<PeerStep>> = {
  mediapipe,
  litert: () => litert(1),
  'litert-threads': () => litert(navigator.hardwareConcurrency),
};
