import * as tf from '@tensorflow/tfjs-core';
import * as THREE from 'three';
import {
  GPGPUContext,
  MathBackendWebGL,
  TexelBackend,
  kernelConfigs,
  warmUp,
} from '../../../dist/index.js';
import {describeOnBoth, describeOnGpu} from '../harness/backends.js';
import {freshBackends, patch} from '../harness/contexts.js';
import {countsOf} from '../harness/meter.js';
import {expectValues, random, tensorOf} from '../harness/values.js';

async function useOwnBackend(name, factory) {
  tf.registerBackend(name, factory);
  for (const config of kernelConfigs) tf.registerKernel({...config, backendName: name});
  await tf.setBackend(name);
}

function readTexture(gl, texture, [height, width]) {
  const values = new Float32Array(4 * width * height);
  gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.FLOAT, values);
  return values;
}

describeOnGpu('textures', () => {
  it('come densely from any tensor, in the shape asked for', () => {
    const {gl} = tf.backend().getGPGPUContext();
    const {texture, texShape, tensorRef} = tf
      .transpose(tensorOf([2, 5], (i) => i, 'int32'))
      .dataToGPU({customTexShape: [1, 3]});
    expect(texShape).toEqual([1, 3]);
    expectValues(readTexture(gl, texture, texShape), [0, 5, 1, 6, 2, 7, 3, 8, 4, 9, 0, 0]);
    tensorRef.dispose();
    expect(gl.isTexture(texture)).toBeFalse();
    expect(() => random([13]).dataToGPU({customTexShape: [1, 3]})).toThrowError(
      /3 texels cannot hold/,
    );
  });

  it('become tensors at once, by the channels named', async () => {
    const {texture, tensorRef} = tensorOf([24], (i) => i).dataToGPU({customTexShape: [2, 3]});
    const whole = tf.tensor({texture, height: 2, width: 3, channels: 'RGBA'}, [3, 7]);
    const picked = tf.tensor({texture, height: 2, width: 3, channels: 'BR'}, [12], 'int32');
    tensorRef.dispose();
    expectValues(await whole.data(), [...Array(21).keys()]);
    expectValues(await picked.data(), [2, 0, 6, 4, 10, 8, 14, 12, 18, 16, 22, 20]);
    expect(() => tf.tensor({texture, height: 2, width: 3, channels: 'R'}, [6])).toThrowError(
      /texture is invalid/,
    );
  });

  it('are refused if they cannot be rendered to', () => {
    const {gl} = tf.backend().gpgpu;
    const texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.RGB32F, 1, 1);
    expect(() => tf.tensor({texture, height: 1, width: 1, channels: 'RGB'}, [3])).toThrowError(
      /can be rendered to/,
    );
  });

  it('are lent by getTexture', () => {
    const x = tf.neg(tf.tensor1d([1, 2, 3, 4]));
    expectValues(
      readTexture(tf.backend().gpgpu.gl, tf.backend().getTexture(x.dataId), [1, 1]),
      [-1, -2, -3, -4],
    );
  });
});

describeOnBoth('pictures', () => {
  const BYTES = Array.from({length: 5 * 3 * 4}, (_, i) => (i % 4 === 3 ? 255 : (i * 37) % 256));

  it('come from every kind of source', async () => {
    const data = new ImageData(new Uint8ClampedArray(BYTES), 5, 3);
    const canvas = Object.assign(document.createElement('canvas'), {width: 5, height: 3});
    const offscreen = new OffscreenCanvas(5, 3);
    for (const target of [canvas, offscreen]) target.getContext('2d').putImageData(data, 0, 0);
    const image = Object.assign(new Image(), {src: canvas.toDataURL()});
    await image.decode();
    const raw = {data: new Uint8Array(BYTES), width: 5, height: 3};
    for (const source of [data, raw, canvas, offscreen, image, await createImageBitmap(canvas)]) {
      expectValues(await tf.browser.fromPixels(source, 4).data(), BYTES);
    }
    expect(() => tf.browser.fromPixels(new Image())).toThrowError(/may not have loaded/);
  });

  it('are copied at once, and drawn the right way up', async () => {
    const canvas = document.createElement('canvas');
    const {reads} = await countsOf(() =>
      tf.browser.draw(tf.tensor3d(BYTES, [3, 5, 4], 'int32'), canvas),
    );
    expect(reads).toBe(0);
    const copy = tf.browser.fromPixels(canvas, 4);
    canvas.getContext('2d').clearRect(0, 0, 5, 3);
    expectValues(await copy.data(), BYTES);
  });
});

describeOnGpu("an app's context", () => {
  const infer = () =>
    tf.matMul(
      tensorOf([9, 5], (i) => i),
      tf.ones([5, 2]),
    );
  const EXPECTED = Array.from({length: 18}, (_, i) => 25 * (i >> 1) + 10);

  it('serves three.js and Texel in turn', async () => {
    const renderer = new THREE.WebGLRenderer();
    renderer.setSize(8, 8);
    renderer.setScissor(2, 2, 4, 4);
    renderer.setScissorTest(true);
    const map = new THREE.DataTexture(new Uint8Array([0, 255, 0, 255]), 1, 1);
    Object.assign(map, {needsUpdate: true, flipY: true, premultiplyAlpha: true});
    const scene = new THREE.Scene().add(
      new THREE.Mesh(
        new THREE.PlaneGeometry(2, 2),
        new THREE.MeshBasicMaterial({map, transparent: true}),
      ),
    );
    const gl = renderer.getContext();
    await useOwnBackend('with-three', () => new TexelBackend(gl));
    for (let frame = 0; frame < 3; frame++) {
      renderer.render(scene, new THREE.OrthographicCamera(-1, 1, 1, -1, -1, 1));
      const pixel = new Uint8Array(4);
      gl.readPixels(4, 4, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
      expectValues(pixel, [0, 255, 0, 255]);
      expectValues(frame % 2 ? infer().dataSync() : await infer().data(), EXPECTED);
      expect(gl.getError()).toBe(gl.NO_ERROR);
    }
  });

  it('has its state left as it was, however hostile', async () => {
    const gl = new OffscreenCanvas(1, 1).getContext('webgl2');
    await useOwnBackend('hostile', () => new MathBackendWebGL(new GPGPUContext(gl)));
    gl.enable(gl.RASTERIZER_DISCARD);
    gl.colorMask(false, true, false, false);
    gl.pixelStorei(gl.PACK_ROW_LENGTH, 99);
    gl.pixelStorei(gl.UNPACK_SKIP_ROWS, 3);
    gl.bindBuffer(gl.PIXEL_UNPACK_BUFFER, gl.createBuffer());
    gl.bindBuffer(gl.PIXEL_PACK_BUFFER, gl.createBuffer());
    gl.bindSampler(0, gl.createSampler());
    gl.bindTexture(gl.TEXTURE_2D_ARRAY, gl.createTexture());
    gl.enableVertexAttribArray(0);
    const names = [
      'RASTERIZER_DISCARD',
      'COLOR_WRITEMASK',
      'PACK_ROW_LENGTH',
      'UNPACK_SKIP_ROWS',
      'PIXEL_UNPACK_BUFFER_BINDING',
      'PIXEL_PACK_BUFFER_BINDING',
      'SAMPLER_BINDING',
      'TEXTURE_BINDING_2D_ARRAY',
      'VIEWPORT',
      'CURRENT_PROGRAM',
      'FRAMEBUFFER_BINDING',
      'ACTIVE_TEXTURE',
    ];
    const state = () => names.map((name) => gl.getParameter(gl[name]));
    const before = state();
    const reading = infer().data();
    expect(state()).toEqual(before);
    expectValues(await reading, EXPECTED);
    expectValues(infer().dataSync(), EXPECTED);
    expect(state()).toEqual(before);
  });

  it('is asked nothing in a steady frame that a browser must wait to answer', async () => {
    const gl = new OffscreenCanvas(1, 1).getContext('webgl2');
    await useOwnBackend('steady', () => new TexelBackend(gl));
    const texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.RGBA32F, 2, 2);
    const frame = async () => {
      gl.colorMask(true, false, true, true);
      const x = tf.tensor({texture, height: 2, width: 2, channels: 'RGBA'}, [16]);
      const y = tf.add(x, 1);
      y.dataToGPU().tensorRef.dispose();
      expectValues(await y.data(), Array(16).fill(1));
      tf.dispose([x, y]);
    };
    for (let i = 0; i < 2; i++) await frame();
    const calls = (name) => spyOn(gl, name).and.callThrough().calls;
    const waits = ['getError', 'checkFramebufferStatus', 'isTexture', 'isProgram'].map(calls);
    const parameters = calls('getParameter');
    await frame();
    expect(waits.map((each) => each.count())).toEqual([0, 0, 0, 0]);
    const nameOf = ([value]) =>
      Object.keys(WebGL2RenderingContext).filter((key) => gl[key] === value);
    // These are the ones that Chromium keeps in the page's own process.
    const AT_HAND = /_BINDING|^(ACTIVE_TEXTURE|CURRENT_PROGRAM|VIEWPORT)$/;
    expect(
      parameters
        .allArgs()
        .flatMap(nameOf)
        .filter((name) => !AT_HAND.test(name)),
    ).toEqual([]);
  });

  it('is left without textures or programs once its backend is removed', async () => {
    const gl = new OffscreenCanvas(1, 1).getContext('webgl2');
    const [textures, programs] = ['createTexture', 'createProgram'].map(
      (name) => spyOn(gl, name).and.callThrough().calls,
    );
    await useOwnBackend('brief', () => new TexelBackend(gl));
    const reading = infer().data();
    tf.removeBackend('brief');
    expectValues(await reading, EXPECTED);
    expect(textures.all().filter(({returnValue}) => gl.isTexture(returnValue))).toEqual([]);
    expect(programs.all().filter(({returnValue}) => gl.isProgram(returnValue))).toEqual([]);
    await tf.setBackend('texel');
  });

  it('works alongside another', async () => {
    await useOwnBackend('left', () => new TexelBackend(document.createElement('canvas')));
    const left = infer();
    const readings = [left.data()];
    await useOwnBackend('right', () => new TexelBackend(document.createElement('canvas')));
    readings.push(infer().data(), tf.neg(tf.neg(left)).data());
    for (const values of await Promise.all(readings)) expectValues(values, EXPECTED);
  });
});

describeOnGpu('a loop that only draws', () => {
  it('never waits for the GPU', async () => {
    const [canvas, image] = [document.createElement('canvas'), random([4, 4, 3], {low: 0})];
    const chain = () => Array.from({length: 400}).reduce((y) => tf.abs(y), image);
    const {reads} = await countsOf(() => {
      for (let i = 0; i < 50; i++) tf.tidy(() => tf.browser.draw(chain(), canvas));
      for (let i = 0; i < 50; i++) tf.tidy(() => chain().dataToGPU().tensorRef.dispose());
    });
    expect(reads).toBe(0);
  });
});

describeOnGpu("stock's members", () => {
  it('leave the context unshared until its `gl` is asked for', async () => {
    const {gl} = tf.backend().gpgpu;
    expect(tf.backend().gpgpu).toBeInstanceOf(GPGPUContext);
    const share = spyOn(tf.backend().context, 'share').and.callThrough();
    const {gpgpu} = tf.backend();
    expect(share).not.toHaveBeenCalled();
    expect(gpgpu.gl).toBe(gl);
  });

  it('serve a custom kernel', () => {
    const backend = tf.backend();
    const before = backend.numDataIds();
    const words = backend.makeTensorInfo([2], 'string', ['a', 'é']);
    const zeros = backend.makeTensorInfo([2, 3], 'int32');
    expect(backend.bufferSync(words).get(1)).toBe('é');
    expect(backend.bufferSync(zeros).get(1, 2)).toBe(0);
    for (const info of [words, zeros]) backend.disposeIntermediateTensorInfo(info);
    expect(backend.numDataIds()).toBe(before);
    const output = backend.makeOutput([2, 1], 'float32', new Float32Array([1, 2]));
    expect(backend.bufferSync(tf.neg(output)).get(1, 0)).toBe(-2);
  });
});

const run = (program, inputs, ...rest) =>
  tf.engine().makeTensorFromTensorInfo(tf.backend().compileAndRun(program, inputs, ...rest));

describeOnGpu('a custom program', () => {
  it('reads by coordinates and at the output, with uniforms', async () => {
    const program = {
      variableNames: ['image', 'bias'],
      outputShape: [3, 2],
      customUniforms: [
        {name: 'scale', type: 'vec2'},
        {name: 'shifts', type: 'int', arrayIndex: 2},
      ],
      userCode: `void main() {
        ivec2 at = getOutputCoords();
        int nearest = round(getBiasAtOutCoords());
        setOutput(getImage(at.y, at.x) * scale.y + float(nearest + shifts[1]));
      }`,
    };
    const y = run(program, [tensorOf([2, 3], (i) => i), tf.tensor1d([0.4, 99.6])], 'float32', [
      [0, 2],
      [0, 1000],
    ]);
    expectValues(await y.data(), [1000, 1106, 1002, 1108, 1004, 1110]);
  });

  it('reads and writes packed blocks, at any rank', async () => {
    for (const shape of [[], [5], [3, 5], [2, 3, 3], [2, 1, 2, 3, 2]]) {
      const x = tensorOf(shape, (i) => i + 1);
      const userCode = 'void main() { vec4 x = getXAtOutCoords(); setOutput(x * x); }';
      const y = run(
        {
          variableNames: ['X'],
          outputShape: shape,
          packedInputs: true,
          packedOutput: true,
          userCode,
        },
        [x],
      );
      expectValues(await y.data(), await tf.square(x).data());
    }
    const userCode =
      'void main() { ivec2 at = getOutputCoords(); setOutput(getChannel(getX(at.x, at.y), vec2(at))); }';
    const y = run({variableNames: ['X'], outputShape: [3, 3], packedInputs: true, userCode}, [
      tensorOf([3, 3], (i) => i),
    ]);
    expectValues(await y.data(), [...Array(9).keys()]);
  });

  it('rounds an int32 output', async () => {
    const userCode = 'void main() { setOutput(getXAtOutCoords() * 0.4); }';
    const y = run({variableNames: ['X'], outputShape: [3], userCode}, [
      tf.tensor1d([1, 4, -4], 'int32'),
    ]);
    expectValues(await y.data(), [0, 2, -2]);
  });

  it("shows the user's line of a compile error", () => {
    const userCode = 'void main() {\n  float fine = 1.0;\n  setOutput(missing);\n}';
    expect(() => run({variableNames: [], outputShape: [1], userCode}, [])).toThrowError(
      /Line 3 of userCode: setOutput\(missing\);/,
    );
  });
});

describeOnGpu('a chain of custom programs', () => {
  const startFresh = freshBackends();
  const map = (x, value = '2.0 * x', {dtype, isPacked = false} = {}) => {
    const userCode = `void main() { ${isPacked ? 'vec4' : 'float'} x = getXAtOutCoords(); setOutput(${value}); }`;
    const packing = {packedInputs: isPacked, packedOutput: isPacked};
    return run({variableNames: ['X'], outputShape: x.shape, userCode, ...packing}, [x], dtype);
  };
  const ramp = () => tensorOf([3, 5], (i) => i);
  const times = (factor) => Array.from({length: 15}, (_, i) => factor * i);
  const loseContext = () =>
    tf.backend().context.gl.getExtension('WEBGL_lose_context').loseContext();

  it('takes one draw for each, and none to write or to read', async () => {
    const chain = () => expectValues(map(map(map(ramp()))).dataSync(), times(8));
    expect((await countsOf(chain)).draws).toBe(3);
  });

  it("copies an op's result once, however many programs read it", async () => {
    const x = tf.neg(ramp());
    map(x);
    expect((await countsOf(() => expectValues(map(x).dataSync(), times(-2)))).draws).toBe(1);
  });

  it('mixes with ops, reshapes and packed programs', async () => {
    const y = map(ramp());
    const packed = map(y, '2.0 * x', {isPacked: true});
    const turned = map(tf.reshape(packed, [5, 3]), '2.0 * x', {isPacked: true});
    expectValues(await tf.add(map(y), y).data(), times(6));
    expectValues(map(tf.reshape(y, [5, 3])).dataSync(), times(4));
    expectValues(await map(packed).data(), times(8));
    expectValues(turned.dataSync(), times(8));
  });

  it('hands on int32 and bool as an op would see them', () => {
    const x = tf.tensor1d([0.4, 1.6, -2.6]);
    const through = (dtype) => map(map(x, 'x', {dtype}), 'x', {dtype: 'float32'}).dataSync();
    expectValues(through('int32'), [0, 2, -3]);
    expectValues(through('bool'), [0, 1, 1]);
  });

  it("sees an edit of an input's array", () => {
    for (const x of [tf.tensor1d([1, 2]), map(tf.tensor1d([0.5, 1]))]) {
      expectValues(map(x).dataSync(), [2, 4]);
      x.dataSync()[0] = 10;
      expectValues(map(x).dataSync(), [20, 4]);
    }
  });

  it('counts its textures, and frees them with their tensors or their backend', async () => {
    const gl = await startFresh();
    const made = spyOn(gl, 'createTexture').and.callThrough().calls;
    const alive = () => made.all().filter(({returnValue}) => gl.isTexture(returnValue)).length;
    const used = () => tf.memory().numBytesInGPU;
    const y = tf.tidy(() => map(map(ramp())));
    expect(used()).toBe(4 * 15);
    y.dispose();
    expect(used()).toBe(0);
    map(ramp());
    await tf.setBackend('texel');
    tf.removeBackend('fresh');
    expect(alive()).toBe(0);
  });

  it('loses with the context only the outputs that have no backup', async () => {
    const x = tensorOf([80, 80], () => 1);
    const [old, read] = [map(x), map(x)];
    read.dataSync();
    for (let round = 0; round < 2; round++) await tf.backend().upkeep.backup.take();
    const young = map(x);
    loseContext();
    expect(() => young.dataSync()).toThrowError(/lost/);
    await expectAsync(young.data()).toBeRejectedWithError(/lost/);
    expect(() => map(young)).toThrowError(/lost/);
    expect([x, old, read].map((kept) => map(kept).dataSync()[6399])).toEqual([2, 4, 4]);
  });

  it('runs under warmUp, as dataToGPU does', async () => {
    await warmUp(() => {
      expectValues(map(tf.neg(map(ramp()))).dataSync(), times(-4));
      return tf.abs(ramp()).dataToGPU().tensorRef;
    });
  });

  it('says so if the driver refuses a program', async () => {
    let refuses = false;
    await startFresh((gl) =>
      patch(gl, 'drawArrays', (original, mode, ...rest) => original(refuses ? -1 : mode, ...rest)),
    );
    refuses = true;
    for (let i = 0; i < 2; i++) expect(() => map(ramp())).toThrowError(/driver refused/);
    refuses = false;
    expectValues(map(ramp()).dataSync(), times(2));
  });

  it('samples pixels that were uploaded as on stock, also after a lost context', () => {
    const backend = tf.backend();
    const pixels = backend.makeTensorInfo([1, 2], 'float32');
    backend.texData.get(pixels.dataId).usage = 2;
    const upload = (picture) =>
      backend.gpgpu.uploadPixelDataToTexture(backend.getTexture(pixels.dataId), picture);
    const greens = () => map(pixels, 'floor(255.0 * texture(X, resultUV).g + 0.5)').dataSync();
    upload({data: Uint8Array.of(1, 2, 3, 255, 5, 6, 7, 255), width: 2, height: 1});
    expectValues(greens(), [2, 6]);
    loseContext();
    expect(greens).toThrowError(/picture was lost/);
    upload(new ImageData(Uint8ClampedArray.of(0, 8, 0, 255, 0, 9, 0, 255), 2, 1));
    expectValues(greens(), [8, 9]);
    expect(() => upload(new ImageData(3, 1))).toThrowError(/picture is \[1,3\].* only \[1,2\]/);
    backend.disposeIntermediateTensorInfo(pixels);
  });
});

describeOnGpu('ENGINE_COMPILE_ONLY', () => {
  it('builds programs and computes nothing, even for a result that is disposed', async () => {
    const model = () =>
      tf.tidy(() => tf.acosh(tf.floor(tf.exp(tf.matMul(random([8, 8]), random([8, 8]))))));
    const {draws, programs} = await countsOf(async () => {
      tf.env().set('ENGINE_COMPILE_ONLY', true);
      model().dispose();
      tf.env().set('ENGINE_COMPILE_ONLY', false);
      await tf.backend().checkCompileCompletionAsync();
      tf.backend().getUniformLocations();
    });
    expect([draws, programs]).toEqual([1, 1]);
    expect((await countsOf(() => model().data())).programs).toBe(0);
  });
});
