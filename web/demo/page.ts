import {isAdvice} from '../advice.js';

const GENERAL_ADVICE =
  'That did not finish. Check your connection, close other tabs that use the GPU, and try again. ' +
  "The browser's console has the details.";

export const element = <T extends HTMLElement>(id: string): T => document.getElementById(id) as T;

/** Shows a line of progress in one of the page's status lines. */
export function show(id: string, text: string): void {
  element(id).textContent = text;
  element(id).classList.remove('error');
}

/** Only advice reaches the visitor. Any other error goes to the console. */
export function showError(id: string, error: unknown): void {
  if (!isAdvice(error) || error.cause) console.error(error);
  element(id).textContent = isAdvice(error) ? error.message : GENERAL_ADVICE;
  element(id).classList.add('error');
}

/** Resolves once the page has shown what it has been told to. */
export const nextPaint = (): Promise<void> =>
  new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
