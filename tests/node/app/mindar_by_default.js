import 'tfjs-backend-texel/webgl';
import './mindar.js';
