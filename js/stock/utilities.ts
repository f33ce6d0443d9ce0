// Stock's two namespaces of helpers. Most work on its textures and programs, which Texel lacks.
import {env} from '@tensorflow/tfjs-core';
import type {TensorInfo, TimingInfo} from '@tensorflow/tfjs-core';

export interface WebGLTimingInfo extends TimingInfo {
  uploadWaitMs?: number;
  downloadWaitMs?: number;
}

type Namespace<Known> = Known & Record<string, (...args: never[]) => unknown>;

/** Any function that is not `known` can be imported, and throws when it is called. */
function namespace<Known extends object>(title: string, known: Known): Namespace<Known> {
  return new Proxy(known as Namespace<Known>, {
    get(target, name) {
      if (name in target || typeof name === 'symbol' || /^(then$|toJSON$|__)/.test(name)) {
        return Reflect.get(target, name);
      }
      return () => {
        throw new Error(
          `Texel has no ${title}.${name}. Call WebGL on tf.backend().gpgpu.gl yourself, and ` +
            `exchange textures by tensor.dataToGPU() and tf.tensor({texture, ...}).`,
        );
      };
    },
  });
}

export const gpgpu_util = namespace('gpgpu_util', {});

export const webgl_util = namespace('webgl_util', {
  getWebGLMaxTextureSize: (): number => env().getNumber('WEBGL_MAX_TEXTURE_SIZE'),
  assertNotComplex(tensors: TensorInfo | TensorInfo[], opName: string): void {
    if ([tensors].flat().some((tensor) => tensor?.dtype === 'complex64')) {
      throw new Error(`${opName} does not take complex64 tensors`);
    }
  },
});
