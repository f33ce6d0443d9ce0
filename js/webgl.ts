// Importing this puts Texel in the place of stock's 'webgl' backend.
import {replaceWebGL} from './index.js';

export * from './index.js';

replaceWebGL({isLazy: true});
