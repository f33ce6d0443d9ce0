// An AR app that knows nothing of Texel: MindAR learns a target, finds it in a frame, and tracks it.
import {Compiler, Controller} from 'mind-ar/dist/mindar-image.prod.js';

const [WIDTH, HEIGHT] = [320, 240];

/** A blit is a copy on the GPU as well, so it counts. */
let draws = 0;
for (const method of ['drawArrays', 'drawElements', 'blitFramebuffer']) {
  const original = WebGL2RenderingContext.prototype[method];
  WebGL2RenderingContext.prototype[method] = function (...args) {
    draws++;
    original.apply(this, args);
  };
}

function canvasOf(width, height, paint) {
  const canvas = Object.assign(document.createElement('canvas'), {width, height});
  paint(canvas.getContext('2d', {willReadFrequently: true}));
  return canvas;
}

async function counted(work) {
  const before = draws;
  return {value: await work(), draws: draws - before};
}

async function run() {
  const file = await fetch('/node_modules/@vladmandic/face-api/demo/sample1.jpg');
  const photo = await createImageBitmap(await file.blob());
  const target = canvasOf(180, 120, (painter) => painter.drawImage(photo, 0, 0, 180, 120));
  const frame = canvasOf(WIDTH, HEIGHT, (painter) => {
    painter.fillRect(0, 0, WIDTH, HEIGHT);
    painter.drawImage(target, 70, 60);
  });

  const controller = new Controller({inputWidth: WIDTH, inputHeight: HEIGHT});
  const compiler = new Compiler();
  const learnt = await counted(() => compiler.compileImageTargets([target], () => {}));
  controller.addImageTargetsFromBuffer(compiler.exportData());
  const {featurePoints} = await controller.detect(frame);
  const {modelViewTransform: pose} = await controller.match(featurePoints, 0);
  await controller.track(frame, pose, 0);

  const detected = await counted(() => controller.detect(frame));
  const tracked = await counted(() => controller.track(frame, pose, 0));
  controller.dispose();
  const [{maximaPoints, minimaPoints}] = learnt.value[0].matchingData;
  return {
    isTexel: 'numPrograms' in globalThis._tfengine.memory(),
    found: {
      ofTarget: [...maximaPoints, ...minimaPoints],
      ofFrame: detected.value.featurePoints,
      pose,
      tracked: tracked.value.screenCoords,
    },
    draws: {learn: learnt.draws, detect: detected.draws, track: tracked.draws},
  };
}

globalThis.result = run();
