// Two bundles that each have a copy of tfjs and of Texel, as hot reloading leaves them.
import * as tf from '@tensorflow/tfjs-core';
import * as texel from 'tfjs-backend-texel/webgl';

(globalThis.copies ??= []).push({tf, texel});
