// A script in a hidden frame has a tfjs and a WebGL context of its own, so nothing in it is warm.
import {Advice} from './advice.js';

export const DOWNLOAD_ADVICE = 'Check that the server is still running, and try again.';

/** Gives the exports of the page's script. The frame, and all its work, ends with `signal`. */
export async function openFrame<Exports extends {releaseContexts(): void}>(
  url: string,
  signal: AbortSignal,
): Promise<Exports> {
  signal.throwIfAborted();
  const frame = Object.assign(document.createElement('iframe'), {src: url, hidden: true});
  let entry: Exports | undefined = undefined;
  signal.addEventListener('abort', () => {
    entry?.releaseContexts();
    frame.remove();
  });
  await new Promise((resolve) =>
    document.body.appendChild(frame).addEventListener('load', resolve),
  );
  signal.throwIfAborted();
  entry = (frame.contentDocument?.defaultView as {entry?: Exports} | undefined)?.entry;
  if (!entry) throw new Advice(`${url} could not be downloaded. ${DOWNLOAD_ADVICE}`);
  return entry;
}
