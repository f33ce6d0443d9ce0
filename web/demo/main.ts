// Connects the demo's controls.
import {Advice} from '../advice.js';
import {DOWNLOAD_ADVICE} from '../frame.js';
import {openPicture} from '../picture.js';
import {openCamera} from './camera.js';
import {compare} from './comparison.js';
import type {EffectName} from './contender.js';
import {element, show, showError} from './page.js';
import {benchmark, checkDevice, copyReport} from './reports.js';
import {cameraSignal, enter, isIn, usesCamera, wasOnCamera} from './state.js';

const SAMPLE = '/node_modules/@upscalerjs/esrgan-slim/assets/fixture.png';

/** The last file that was a picture. */
let photo: File | undefined;
let video: HTMLVideoElement;

const valueOf = (id: string): string => element<HTMLSelectElement>(id).value;

async function downloadSample(): Promise<File> {
  const response = await fetch(SAMPLE).catch(() => undefined);
  if (response?.ok) return new File([await response.blob()], 'The sample photo');
  throw new Advice(`The sample photo could not be downloaded. ${DOWNLOAD_ADVICE}`);
}

const showPhoto = (chosen = photo) =>
  enter('photo', async (signal) => {
    show('status', 'Opening the photo…');
    const file = chosen ?? (await downloadSample());
    const bitmap = await openPicture(file).catch(() => {
      throw new Advice(
        `${file.name} is not a picture that this browser can open. Choose a JPEG or a PNG.`,
      );
    });
    signal.throwIfAborted();
    signal.addEventListener('abort', () => bitmap.close());
    photo = file;
    await compare(bitmap, valueOf('effect') as EffectName, signal);
  });

const showVideo = () =>
  enter('camera on', (signal) => compare(video, valueOf('effect') as EffectName, signal));

const showCamera = () =>
  enter('camera opening', async () => {
    show('status', 'Opening the camera…');
    video = await openCamera(cameraSignal(), (advice) => {
      void enter('idle');
      showError('status', advice);
    });
    void showVideo();
  });

/** The second click of a double-click would undo the first, or start its work again. */
const onClick = (id: string, act: () => unknown) =>
  element(id).addEventListener('click', ({detail}) => detail < 2 && act());

const fileInput = element<HTMLInputElement>('file');
onClick('choose', () => fileInput.click());
fileInput.addEventListener('change', () => {
  void showPhoto(fileInput.files?.[0]);
  fileInput.value = ''; // Or choosing the same file again would be no change.
});
addEventListener('dragover', (event) => event.preventDefault());
addEventListener('drop', (event) => {
  event.preventDefault();
  if (event.dataTransfer?.files.length) void showPhoto(event.dataTransfer.files[0]);
});
element('effect').addEventListener('change', () => {
  if (!isIn('camera opening')) void (isIn('camera on') ? showVideo() : showPhoto());
});
onClick('camera', () => (usesCamera() ? showPhoto() : showCamera()));
onClick('resume', () => (wasOnCamera() ? showCamera() : showPhoto()));
onClick('run', () =>
  isIn('benchmark')
    ? enter('idle')
    : enter('benchmark', (signal) => benchmark(valueOf('workloads'), signal)),
);
onClick('check', () => enter('self-check', checkDevice));
onClick('bench-copy', () => copyReport('bench'));
onClick('check-copy', () => copyReport('check'));

void showPhoto();
