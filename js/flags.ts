import {env} from '@tensorflow/tfjs-core';

import type {Gpu} from './bindings.js';

/** See docs/api.md. For the limits, 0 means the device's own. */
const DEFAULTS = {
  TEXEL_HOST_THRESHOLD: 512,
  TEXEL_FUSE: true,
  TEXEL_HALF: false,
  TEXEL_MAX_TEXTURE_SIZE: 0,
  TEXEL_MAX_TARGETS: 0,
  TEXEL_PROFILE: '',
  TEXEL_BUSY_FRAGMENTS: 0,
  TEXEL_POOL_BYTES: 256 * 2 ** 20,
  TEXEL_KEEP_HOST_COPIES: true,
};

export type Flags = typeof DEFAULTS;

export function registerFlags(): void {
  for (const [name, value] of Object.entries(DEFAULTS)) env().registerFlag(name, () => value);
}

let adjustments: {[Name in keyof Flags]?: (value: Flags[Name]) => Flags[Name]} = {};

/** Lets other flags, such as stock's, have a say in Texel's. */
export function adjustFlags(adjust: typeof adjustments): void {
  adjustments = adjust;
}

export function flag<Name extends keyof Flags>(name: Name): Flags[Name] {
  const value = env().get(name) as Flags[Name];
  return adjustments[name]?.(value) ?? value;
}

/** The arguments of `Gpu.configure`. */
export function deviceSettings(): Parameters<Gpu['configure']> {
  return [
    flag('TEXEL_FUSE'),
    flag('TEXEL_HALF'),
    flag('TEXEL_MAX_TEXTURE_SIZE'),
    flag('TEXEL_MAX_TARGETS'),
    encodeURIComponent(flag('TEXEL_PROFILE')),
    flag('TEXEL_BUSY_FRAGMENTS'),
    flag('TEXEL_POOL_BYTES'),
    flag('TEXEL_KEEP_HOST_COPIES'),
  ];
}
