/** An error whose message is written for a visitor: what happened, and what to do. */
export class Advice extends Error {
  override name = 'Advice';
}

/** By name, since one from a frame is of that frame's class. */
export const isAdvice = (error: unknown): error is Advice =>
  (error as Error | undefined)?.name === 'Advice';

export const NO_WEBGL2 =
  'This browser has no usable WebGL2. Turn on its graphics acceleration, or try another browser.';
