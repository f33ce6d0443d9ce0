// The flags that make a software renderer run the plans of other devices.

const SMALL = {TEXEL_MAX_TEXTURE_SIZE: 2048};

/** Each sets the same flags, so that one can follow another. 0 is the renderer's own limit. */
export const DEVICES = {
  desktop: {TEXEL_PROFILE: 'desktop', TEXEL_MAX_TARGETS: 0, TEXEL_MAX_TEXTURE_SIZE: 0},
  apple: {TEXEL_PROFILE: 'apple', TEXEL_MAX_TARGETS: 4, ...SMALL},
  adreno: {TEXEL_PROFILE: 'adreno', TEXEL_MAX_TARGETS: 2, ...SMALL},
  mali: {TEXEL_PROFILE: 'mali', TEXEL_MAX_TARGETS: 1, ...SMALL},
  software: {TEXEL_PROFILE: 'software', TEXEL_MAX_TARGETS: 0, TEXEL_MAX_TEXTURE_SIZE: 0},
};

/** One of `names`, picked by a spec's name alone, so that `--only` repeats a failure. */
export function deviceFor(spec, names) {
  let hash = 0;
  for (const character of spec) hash = (hash * 31 + character.charCodeAt(0)) % 65521;
  return names[hash % names.length];
}
