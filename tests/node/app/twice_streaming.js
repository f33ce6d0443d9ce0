import * as texel from 'tfjs-backend-texel/streaming';

(globalThis.copies ??= []).push({texel});
