// A round: one effect on one photo, or on the camera, from cold on each backend and then in turns.
import {openFrame} from '../frame.js';
import {middleOf, paint, sizeOf} from '../picture.js';
import type {Picture} from '../picture.js';
import type * as Contender from './contender.js';
import type {Backend, EffectName} from './contender.js';
import {setMoving, watchForFreezes} from './motion.js';
import {element, show} from './page.js';

const LABELS: Record<Backend, string> = {texel: 'Texel', webgl: 'stock'};
const UPSCALED_SIDE = 128;
const BLURRED_SIDE = 480;
const FRAMES_OF_A_PHOTO = 5;
/** The figures of a video are of this many of its latest frames. */
const FRAMES_OF_A_VIDEO = 31;

const canvasOf = (id: string) => element(id).querySelector('canvas') as HTMLCanvasElement;

/** Three digits, so that the ratio of two times on the page is the one in the headline. */
const rounded = (ms: number): number => Number(ms.toPrecision(3));

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1];

function caption(id: string, lines: string[]): void {
  (element(id).querySelector('span') as HTMLElement).textContent = lines.join('\n');
}

/** Puts the part of the picture that the effect takes into the original's place on the page. */
function takeFrame(picture: Picture, effect: EffectName): HTMLCanvasElement {
  const [width, height] = sizeOf(picture);
  const canvas =
    effect === 'upscale'
      ? paint(canvasOf('original'), picture, middleOf(picture, UPSCALED_SIDE))
      : paint(canvasOf('original'), picture, [0, 0, width, height], BLURRED_SIDE);
  const taken = `${canvas.width} x ${canvas.height} pixels`;
  const isWhole = canvas.width === width && canvas.height === height;
  const origin = `${effect === 'upscale' ? 'the middle of' : 'shrunk from'} ${width} x ${height}`;
  caption('original', [isWhole ? taken : `${taken}, ${origin}`]);
  return canvas;
}

/** Starts a backend, and gives the function that times one more frame on it. */
async function start(backend: Backend, effect: EffectName, signal: AbortSignal) {
  show('status', `Loading the model for ${LABELS[backend]}…`);
  const page = await openFrame<typeof Contender>('/web/demo/contender.html', signal);
  const contender = await page.enter(backend, effect);
  signal.throwIfAborted();

  async function frame(): Promise<number> {
    const {ms, image} = await contender.run(canvasOf('original'));
    signal.throwIfAborted();
    const canvas = Object.assign(canvasOf(backend), {width: image.width, height: image.height});
    canvas.getContext('2d')?.putImageData(image, 0, 0);
    return ms;
  }

  show('status', `Starting ${LABELS[backend]} from cold. The dot stops when the page freezes.`);
  const longestFreeze = await watchForFreezes();
  signal.throwIfAborted();
  const lines = [`First picture: ${rounded(contender.startMs + (await frame()))} ms`];
  caption(backend, lines);
  await contender.settle();
  await frame();
  lines.push(`Longest freeze: ${rounded(longestFreeze())} ms`);
  caption(backend, lines);
  return {backend, frame, lines, times: [] as number[], status: contender.status};
}

type Runner = Awaited<ReturnType<typeof start>>;

function headline(texel: Runner, stock: Runner): string {
  const ratio = (median(stock.times) / median(texel.times)).toFixed(1);
  const speed = `${ratio}x stock's speed`;
  return texel.status().place === 'gpu'
    ? `On the GPU, Texel ran at ${speed}.`
    : `Texel could not use this GPU. On the CPU, it ran at ${speed}. The check below says more.`;
}

/** A video goes on until `signal` ends the round. */
export async function compare(picture: Picture, effect: EffectName, signal: AbortSignal) {
  takeFrame(picture, effect);
  for (const backend of Object.keys(LABELS)) {
    canvasOf(backend).getContext('2d')?.reset();
    caption(backend, []);
  }
  const texel = await start('texel', effect, signal);
  const stock = await start('webgl', effect, signal);
  // Painting the dot would take some of the GPU's time from the frames that are timed.
  setMoving(false);
  const isVideo = 'videoWidth' in picture;
  for (let count = 1; isVideo || count <= FRAMES_OF_A_PHOTO; count++) {
    if (!isVideo) show('status', `Timing frame ${count} of ${FRAMES_OF_A_PHOTO}…`);
    else if (count === 1) show('status', 'Timing frames…');
    takeFrame(picture, effect);
    for (const {backend, frame, lines, times} of [texel, stock]) {
      if (times.push(rounded(await frame())) > FRAMES_OF_A_VIDEO) times.shift();
      caption(backend, [...lines, `Median frame: ${median(times)} ms`]);
    }
    if (isVideo || count === FRAMES_OF_A_PHOTO) show('status', headline(texel, stock));
  }
}
