// A page may load Texel twice: under hot reloading, or in two bundles. tfjs keeps the backends of the
// first copy, and only that copy's functions know them, so a later copy hands those out.
import {engine} from '@tensorflow/tfjs-core';

interface Copy {
  name: string;
  exports: object;
}

/** All copies of tfjs-core in a page share one engine. */
const SLOT = Symbol.for('tfjs-backend-texel');

/** Gives the exports of the page's first copy. If that is this one, it calls `register`. */
export function exportsOfFirstCopy<Exports extends object>(
  entry: string,
  exports: Exports,
  register: () => void,
): Exports {
  const holder = engine() as {[SLOT]?: Copy};
  const name = `${entry} ${PACKAGE_VERSION}`;
  const first = holder[SLOT];
  if (!first) {
    register();
    holder[SLOT] = {name, exports};
    return exports;
  }
  if (first.name !== name) {
    console.warn(`Texel: ${first.name} was loaded first, and is used in place of ${name}.`);
  }
  return {...exports, ...first.exports};
}
