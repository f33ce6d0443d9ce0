import 'tfjs-backend-texel/webgl';
import './prefer_gpu.js';
import './mindar.js';
