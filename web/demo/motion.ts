// A dot that shows that work is going on. A script moves it, so it stops when the page freezes.
import {element, nextPaint} from './page.js';

let request = 0;
let lastMove = 0;
let longestPause = 0;

function notePause(): void {
  const now = performance.now();
  if (!document.hidden) longestPause = Math.max(longestPause, now - lastMove);
  lastMove = now;
}

function move(time: number): void {
  notePause();
  element('dot').style.marginLeft = `calc((100% - 1rem) * ${(1 - Math.cos(time / 400)) / 2})`;
  request = requestAnimationFrame(move);
}

// A tab in the background gets no frames, which is no backend's fault.
document.addEventListener('visibilitychange', () => (lastMove = performance.now()));

export function setMoving(isMoving: boolean): void {
  cancelAnimationFrame(request);
  element('dot').hidden = !isMoving;
  if (isMoving) request = requestAnimationFrame(move);
}

/** Lets the page paint, and gives a function for the dot's longest pause since then, in ms. */
export async function watchForFreezes(): Promise<() => number> {
  await nextPaint();
  notePause();
  longestPause = 0;
  return () => {
    notePause();
    return longestPause;
  };
}
