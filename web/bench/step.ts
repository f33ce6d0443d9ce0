import type {Tensor} from '@tensorflow/tfjs-core';

/** `fresh(x)` differs in every step, so that no result can be reused. */
export type Step = (fresh: <T extends Tensor>(x: T) => T) => Tensor;
