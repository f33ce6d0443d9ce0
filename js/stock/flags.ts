// Stock's flags. All can be read and set; docs/moving-from-stock.md says which have an effect.
import {env} from '@tensorflow/tfjs-core';

import type {Context} from '../gl/context.js';
import {adjustFlags} from '../flags.js';
import {hasTimers} from '../gl/timing.js';

const PACKING = [
  '',
  '_ARRAY_OPERATIONS',
  '_BINARY_OPERATIONS',
  '_CLIP',
  '_CONV2DTRANSPOSE',
  '_DEPTHWISECONV',
  '_IMAGE_OPERATIONS',
  '_NORMALIZATION',
  '_REDUCE',
  '_UNARY_OPERATIONS',
];

const CONSTANTS: Record<string, number | boolean> = {
  ...Object.fromEntries(PACKING.map((kind) => [`WEBGL_PACK${kind}`, true])),
  CPU_HANDOFF_SIZE_THRESHOLD: 128,
  ENGINE_COMPILE_ONLY: false,
  HAS_WEBGL: true,
  SOFTWARE_WEBGL_ENABLED: false,
  TOPK_K_CPU_HANDOFF_THRESHOLD: 128,
  TOPK_LAST_DIM_CPU_HANDOFF_SIZE_THRESHOLD: 100000,
  WEBGL2_ISNAN_CUSTOM: false,
  WEBGL_AUTO_SQUARIFY_NARROW_TEXTURE_SHAPE: false,
  WEBGL_BUFFER_SUPPORTED: true,
  WEBGL_CHECK_NUMERICAL_PROBLEMS: false,
  WEBGL_CONV_IM2COL: true,
  WEBGL_CPU_FORWARD: true,
  WEBGL_DELETE_TEXTURE_THRESHOLD: -1,
  WEBGL_DOWNLOAD_FLOAT_ENABLED: true,
  WEBGL_EXP_CONV: false,
  WEBGL_FENCE_API_ENABLED: true,
  WEBGL_FLUSH_THRESHOLD: -1,
  WEBGL_FORCE_F16_TEXTURES: false,
  WEBGL_LAZILY_UNPACK: true,
  WEBGL_MAX_SIZE_FOR_NARROW_TEXTURE: Infinity,
  WEBGL_MAX_TEXTURES_IN_SHADER: 16,
  WEBGL_RENDER_FLOAT32_CAPABLE: true,
  WEBGL_SIZE_UPLOAD_UNIFORM: 4,
  WEBGL_USE_SHAPES_UNIFORMS: false,
  WEBGL_VERSION: 2,
};

/** A flag's value if it has been set or read; asking stock for one could start a context. */
const valueOf = (name: string): number | boolean | string | undefined => env().getFlags()[name];

const numberOf = (name: string): number | undefined => valueOf(name) as number | undefined;

/** Registers those that stock has not, with its defaults. */
export function registerStockFlags(context: () => Context): void {
  const derived: Record<string, () => number | boolean> = {
    WEBGL_DISJOINT_QUERY_TIMER_EXTENSION_RELIABLE: () => hasTimers(context()),
    WEBGL_DISJOINT_QUERY_TIMER_EXTENSION_VERSION: () => (hasTimers(context()) ? 2 : 0),
    WEBGL_MAX_TEXTURE_SIZE: () => Number(context().gl.getParameter(context().gl.MAX_TEXTURE_SIZE)),
    WEBGL_RENDER_FLOAT32_ENABLED: () => !valueOf('WEBGL_FORCE_F16_TEXTURES'),
  };
  const {flagRegistry} = env() as unknown as {flagRegistry: object};
  for (const name of Object.keys({...CONSTANTS, ...derived})) {
    if (!(name in flagRegistry)) env().registerFlag(name, derived[name] ?? (() => CONSTANTS[name]));
  }
}

export function obeyStockFlags(): void {
  adjustFlags({
    TEXEL_HALF: (isHalf) => isHalf || valueOf('WEBGL_FORCE_F16_TEXTURES') === true,
    TEXEL_HOST_THRESHOLD(threshold) {
      if (valueOf('WEBGL_CPU_FORWARD') === false) return 0;
      const asked = numberOf('CPU_HANDOFF_SIZE_THRESHOLD');
      return asked === undefined || asked === CONSTANTS.CPU_HANDOFF_SIZE_THRESHOLD
        ? threshold
        : asked;
    },
    TEXEL_POOL_BYTES(bytes) {
      const asked = numberOf('WEBGL_DELETE_TEXTURE_THRESHOLD') ?? -1;
      return asked >= 0 ? asked : bytes;
    },
    TEXEL_MAX_TEXTURE_SIZE: (size) => size || (numberOf('WEBGL_MAX_TEXTURE_SIZE') ?? 0),
  });
}
