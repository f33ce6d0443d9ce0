// The page does one thing at a time. Entering a state ends the work of the one before.
import {startClock} from './clock.js';
import {setMoving} from './motion.js';
import {element, show, showError} from './page.js';

/** Each state, and the line in which it reports. */
const STATUS = {
  idle: 'status',
  photo: 'status',
  'camera opening': 'status',
  'camera on': 'status',
  benchmark: 'bench-status',
  'self-check': 'check-status',
};

export type State = keyof typeof STATUS;

let state: State = 'idle';
/** The state of a comparison that had to give way to a report. */
let interrupted: State | undefined;
let work = new AbortController();
let camera = new AbortController();

export const isIn = (...states: State[]): boolean => states.includes(state);
export const usesCamera = (): boolean => isIn('camera opening', 'camera on');
export const wasOnCamera = (): boolean => interrupted !== 'photo';
/** Ends when the page leaves the camera's two states. */
export const cameraSignal = (): AbortSignal => camera.signal;

const isComparing = (which: State): boolean => which !== 'idle' && STATUS[which] === 'status';

function switchTo(next: State): void {
  state = next;
  work.abort();
  work = new AbortController();
  if (!usesCamera()) {
    camera.abort();
    camera = new AbortController();
  }
  document.body.dataset.state = state;
  element('camera').textContent = usesCamera() ? 'Turn the camera off' : 'Use the camera';
  element('run').textContent = isIn('benchmark') ? 'Cancel' : 'Run';
  element('progress').hidden = !isIn('benchmark');
  element('check-progress').hidden = !isIn('self-check');
  if (!isIn('idle', 'camera on')) startClock(STATUS[state], work.signal);
  setMoving(isIn('photo') || usesCamera());
}

/** Does `task` in the state `next`. When it is done, or has failed, the page is idle. */
export async function enter(next: State, task?: (signal: AbortSignal) => Promise<unknown>) {
  if (!isIn('idle') && (next === 'idle' || STATUS[next] !== STATUS[state])) {
    show(STATUS[state], 'Stopped.');
  }
  if (isComparing(next)) interrupted = undefined;
  else if (next !== 'idle' && isComparing(state)) interrupted = state;
  element('resume').hidden = !interrupted;
  switchTo(next);
  const {signal} = work;
  try {
    await task?.(signal);
  } catch (error) {
    if (!signal.aborted) showError(STATUS[next], error);
  }
  if (!signal.aborted) switchTo('idle');
}
