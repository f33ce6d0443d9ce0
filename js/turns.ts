// Giving the page its turns.
import {device_util} from '@tensorflow/tfjs-core';

/** False in Node and in jsdom, where there is no page to freeze. */
export const hasPage = (): boolean =>
  device_util.isBrowser() && typeof MessageChannel !== 'undefined';

let channel: MessageChannel | undefined;
const waiting: Array<() => void> = [];

/** Resolves in a later task. A timer set from there is not held to the 4 ms of nested timers. */
export function nextTask(): Promise<void> {
  if (!channel) {
    channel = new MessageChannel();
    channel.port1.onmessage = () => waiting.shift()?.();
  }
  channel.port2.postMessage(null);
  return new Promise((resolve) => waiting.push(resolve));
}

/** Timers that have come due are queued behind the first of these tasks, and before the second. */
export async function giveTurn(): Promise<void> {
  await nextTask();
  await nextTask();
}

/** One frame of a 60 Hz display. */
const TURN_MS = 16;
let lastTurn = 0;

/**
 * Lets the page have a turn, unless it has just had one. A loop that awaits only what the host
 * computes would otherwise freeze it, and never see a fence pass.
 */
export async function shareThread(): Promise<void> {
  // A test's fake clock may go back.
  if (Math.abs(performance.now() - lastTurn) < TURN_MS) return;
  await nextTask();
  lastTurn = performance.now();
}
