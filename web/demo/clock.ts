// The seconds that the present work has taken. An animation would take GPU time from what is timed.
import {element} from './page.js';

/** Counts beside a status line, until `signal` ends. */
export function startClock(statusId: string, signal: AbortSignal): void {
  const clock = element(statusId).nextElementSibling as HTMLElement;
  const start = performance.now();
  const timer = setInterval(() => {
    clock.textContent = `${Math.round((performance.now() - start) / 1000)} s`;
  }, 1000);
  signal.addEventListener('abort', () => {
    clearInterval(timer);
    clock.textContent = '';
  });
}
