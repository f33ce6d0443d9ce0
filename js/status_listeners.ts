/** Each looks at the status, and tells its app if that has changed. */
export const statusWatchers = new Set<() => void>();

/** Says that the status may have changed. */
export function noteStatus(): void {
  for (const watcher of statusWatchers) queueMicrotask(watcher);
}

/** For a stock backend that has taken Texel's place, why it has. */
export const reasonsForHandingOver = new WeakMap<object, string>();
