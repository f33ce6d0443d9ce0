// Imported before all else. In a script tag, tfjs-core is the global `tf`, which may not be there yet.
import {engine} from '@tensorflow/tfjs-core';

if (typeof engine !== 'function') {
  throw new Error(
    "Texel needs TensorFlow.js, and there is no global tf. Put Texel's script tag after that of " +
      '@tensorflow/tfjs or @tensorflow/tfjs-core.',
  );
}
