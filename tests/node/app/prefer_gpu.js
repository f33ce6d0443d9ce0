import {env} from '@tensorflow/tfjs-core';

env().set('TEXEL_HOST_START', false);
