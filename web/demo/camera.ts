import {Advice} from '../advice.js';

const ADVICE: Record<string, string> = {
  NotAllowedError: 'This page may not use the camera. Allow it in the browser',
  NotFoundError: 'No camera was found. Connect one',
  NotReadableError: 'The camera is busy. Close any other app that uses it',
};

const withAlternative = (advice: string, cause?: unknown): Advice =>
  new Advice(`${advice}, or choose a photo.`, {cause});

/** The camera stays on until `signal` ends, even if that happens while it opens. */
export async function openCamera(
  signal: AbortSignal,
  onEnded: (advice: Advice) => void,
): Promise<HTMLVideoElement> {
  if (!navigator.mediaDevices) {
    throw withAlternative('Browsers offer a camera only to a secure page. Use HTTPS or localhost');
  }
  const stream = await navigator.mediaDevices.getUserMedia({video: true}).catch((error: Error) => {
    throw withAlternative(ADVICE[error.name] ?? 'The camera did not open. Try again', error);
  });
  const [track] = stream.getVideoTracks();
  if (signal.aborted) track.stop();
  signal.throwIfAborted();
  signal.addEventListener('abort', () => track.stop());
  track.addEventListener(
    'ended',
    () => onEnded(withAlternative('The camera has stopped. Check it and turn it on again')),
    {signal},
  );
  const video = Object.assign(document.createElement('video'), {
    srcObject: stream,
    muted: true,
    playsInline: true,
  });
  await video.play();
  signal.throwIfAborted();
  return video;
}
