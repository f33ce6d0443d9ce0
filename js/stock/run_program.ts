// Runs a custom shader, over textures in stock's layout.
import {util} from '@tensorflow/tfjs-core';
import type {DataType, TensorInfo} from '@tensorflow/tfjs-core';

import {expectArgument, isObject} from '../arguments.js';
import {runKernel} from '../backend/registry.js';
import {checked} from '../module/bindings.js';
import type {TexelBackend} from './backend.js';
import {layoutOf} from './layout.js';
import {programSource} from './program_source.js';
import type {GPGPUProgram} from './program_source.js';
import {drawSurface} from './surface.js';

const DTYPES = ['float32', 'int32', 'bool'];

export function expectProgram(
  caller: string,
  program: GPGPUProgram,
  inputs: TensorInfo[],
  dtype?: DataType,
  uniformValues?: number[][],
): void {
  const {variableNames, outputShape, userCode} = Object(program) as Partial<GPGPUProgram>;
  expectArgument(
    Array.isArray(variableNames) && Array.isArray(outputShape) && typeof userCode === 'string',
    caller,
    'a program with variableNames, outputShape and userCode',
    program,
  );
  expectArgument(Array.isArray(inputs), caller, 'an array of tensors', inputs);
  for (const input of inputs) {
    expectArgument(isObject(input) && input.dataId, caller, 'each input to be a tensor', input);
    expectArgument(
      DTYPES.includes(input.dtype),
      caller,
      `inputs of ${DTYPES.join(', ')}`,
      input.dtype,
    );
  }
  expectArgument(!dtype || DTYPES.includes(dtype), caller, `one of ${DTYPES.join(', ')}`, dtype);
  const isList = !uniformValues || Array.isArray(uniformValues);
  expectArgument(isList, caller, 'an array with the values of each uniform', uniformValues);
}

export function runProgram(
  backend: TexelBackend,
  program: GPGPUProgram,
  inputs: TensorInfo[],
  dtype: DataType,
  uniformValues: number[][],
): TensorInfo {
  const {variableNames, outputShape, customUniforms = []} = program;
  if (inputs.length !== variableNames.length || uniformValues.length < customUniforms.length) {
    throw new Error(
      `The custom program has ${variableNames.length} inputs and ${customUniforms.length} uniforms, ` +
        `but got ${inputs.length} and ${uniformValues.length}`,
    );
  }
  util.assertNonNegativeIntegerDimensions(outputShape);
  if (outputShape.includes(0)) {
    return runKernel(backend, 'Fill', {}, {shape: outputShape, value: 0, dtype})[0];
  }

  const {context, surfaces} = backend;
  backend.prepare();
  context.requireAlive();
  checked(context.gpu.test());
  const limit = context.gpu.maxTextureSize();
  const layouts = inputs.map((x) => surfaces.layoutOf(x, Boolean(program.packedInputs), limit));
  const output = layoutOf([...outputShape], Boolean(program.packedOutput), limit);
  const source = programSource(program, layouts, output, dtype);
  const surface = context.use(() =>
    drawSurface(backend, output, {
      source,
      userCode: program.userCode,
      samplers: inputs.map(({dataId}, i) => [
        variableNames[i],
        surfaces.inputOf(dataId, layouts[i]).texture,
      ]),
      uniforms: [
        ...customUniforms.map(({name, type}, i) => ({name, type, values: uniformValues[i]})),
        {name: 'NAN', type: 'float', values: [NaN]},
        {name: 'INFINITY', type: 'float', values: [Infinity]},
      ],
    }),
  );
  return surfaces.add(surface, dtype);
}
