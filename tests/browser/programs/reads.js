// The ways in which values come back to a page. Each compares them with plain evaluation.
import * as tf from '@tensorflow/tfjs-core';
import {currentGl} from './context_losses.js';

/** Of the arrays that reads give, only those up to this length are watched for edits. */
const MAX_EDITED = 4096;

/** Leaves the context's bindings as they were, so that the backend need not know. */
function texelsOf(gl, {texture, texShape: [height, width]}) {
  const [framebuffer, buffer] = [gl.READ_FRAMEBUFFER_BINDING, gl.PIXEL_PACK_BUFFER_BINDING].map(
    (binding) => gl.getParameter(binding),
  );
  const own = gl.createFramebuffer();
  const texels = new Float32Array(4 * width * height);
  gl.bindFramebuffer(gl.READ_FRAMEBUFFER, own);
  gl.bindBuffer(gl.PIXEL_PACK_BUFFER, null);
  gl.framebufferTexture2D(gl.READ_FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.FLOAT, texels);
  gl.bindBuffer(gl.PIXEL_PACK_BUFFER, buffer);
  gl.bindFramebuffer(gl.READ_FRAMEBUFFER, framebuffer);
  gl.deleteFramebuffer(own);
  return texels;
}

export class Reads {
  /** The calls of `data()` that nothing has awaited yet. */
  #pending = [];

  constructor(world) {
    this.world = world;
  }

  /** Gives the array, or nothing if the tensor is lost. */
  now(twin) {
    this.world.note(`${twin.name}.dataSync()`);
    try {
      return this.#accept(twin, twin.tensor.dataSync());
    } catch (error) {
      this.world.judge(error, twin.exposedSince);
    }
  }

  start(twin) {
    const {name, tensor, exposedSince} = twin;
    this.world.note(`${name}.data()`);
    const settled = tensor.data().then(
      (values) => this.#accept(twin, values),
      (error) => this.world.judge(error, exposedSince),
    );
    this.#pending.push({name, dataId: tensor.dataId, settled});
  }

  async awaitOldest(count = 1) {
    for (const {name, settled} of this.#pending.splice(0, count)) {
      this.world.note(`await ${name}`);
      await settled;
    }
  }

  toTexture(twin) {
    const {world} = this;
    world.note(`${twin.name}.dataToGPU()`);
    const exported = world.using([twin], () => twin.tensor.dataToGPU());
    const texels = texelsOf(currentGl(), exported);
    if (!currentGl().isContextLost()) {
      world.expectValues(texels.subarray(0, twin.tensor.size), twin);
    }
    exported.tensorRef.dispose();
  }

  /** Changes an element of the array that a read gives, unless another twin or read shares that. */
  edit(twin) {
    const {dataId, size} = twin.tensor;
    const isShared =
      tf.backend().refCount(dataId) > 1 || this.#pending.some((read) => read.dataId === dataId);
    const array = !isShared && size <= MAX_EDITED && this.now(twin);
    if (!array) return;
    const at = this.world.choices.below(size);
    array[at] = twin.plain.values[at] = array[at] === 0 ? 1 : 0;
    this.world.note(`${twin.name}.dataSync()[${at}] = ${array[at]}`);
  }

  #accept(twin, values) {
    this.world.expectValues(values, twin);
    twin.exposedSince = Infinity;
    return values;
  }
}
