import {env} from '@tensorflow/tfjs-core';

/** The flags that the module follows; see docs/api.md. For the limits, 0 means the device's own. */
const OF_MODULE = {
  TEXEL_HOST_THRESHOLD: 512,
  TEXEL_HOST_START: true,
  TEXEL_PREFER_GPU: false,
  TEXEL_FUSE: true,
  TEXEL_DISABLE: '',
  TEXEL_VERIFY: false,
  TEXEL_HALF: false,
  TEXEL_MAX_TEXTURE_SIZE: 0,
  TEXEL_MAX_TARGETS: 0,
  TEXEL_PROFILE: '',
  TEXEL_BUSY_FRAGMENTS: 0,
  TEXEL_POOL_BYTES: 256 * 2 ** 20,
  TEXEL_KEEP_HOST_COPIES: true,
};

const DEFAULTS = {
  ...OF_MODULE,
  TEXEL_MAX_CONTEXT_LOSSES: 3,
  TEXEL_BACKUP_MS: 1000,
  TEXEL_THREADS: 0,
};

type AllFlags = typeof DEFAULTS;
export type Flags = typeof OF_MODULE;

export function registerFlags(): void {
  for (const [name, value] of Object.entries(DEFAULTS)) env().registerFlag(name, () => value);
}

let adjustments: {[Name in keyof AllFlags]?: (value: AllFlags[Name]) => AllFlags[Name]} = {};

/** Lets other flags, such as stock's, have a say in Texel's. */
export function adjustFlags(adjust: typeof adjustments): void {
  adjustments = adjust;
}

export function flag<Name extends keyof AllFlags>(name: Name): AllFlags[Name] {
  const value = env().get(name) as AllFlags[Name];
  return adjustments[name]?.(value) ?? value;
}

const NAMES = Object.keys(OF_MODULE) as Array<keyof Flags>;

/** The present values, or `known` itself if they have not changed. */
export function readFlags(known?: Flags): Flags {
  if (known && NAMES.every((name) => flag(name) === known[name])) return known;
  return Object.fromEntries(NAMES.map((name) => [name, flag(name)])) as Flags;
}

export function startsOnHost(flags: Flags): boolean {
  return Boolean(flags.TEXEL_HOST_START) && flags.TEXEL_HOST_THRESHOLD > 0;
}

/** The argument of `Gpu.configure`, which takes only ASCII text and true numbers. */
export function deviceSettings(flags: Flags): object {
  return {
    ...Object.fromEntries(NAMES.map((name) => [name, Number(flags[name])])),
    TEXEL_HOST_START: Number(startsOnHost(flags)),
    TEXEL_DISABLE: encodeURI(String(flags.TEXEL_DISABLE).replace(/[\s,]/g, '+')),
    TEXEL_PROFILE: encodeURIComponent(flags.TEXEL_PROFILE),
  };
}
