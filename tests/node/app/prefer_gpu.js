import {env} from '@tensorflow/tfjs-core';

// A first result would come from the CPU, and on a software renderer every later one too.
env().set('TEXEL_HOST_START', false);
env().set('TEXEL_PREFER_GPU', true);
