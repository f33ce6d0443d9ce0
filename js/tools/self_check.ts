// Every primitive on this device, against the host's loops.
import {engine, util} from '@tensorflow/tfjs-core';
import type {TensorInfo, TypedArray} from '@tensorflow/tfjs-core';

import {expectOptions} from '../arguments.js';
import {checked} from '../module/bindings.js';
import type {DeviceFacts} from '../module/bindings.js';
import {rendererOf} from '../gl/canvas.js';
import {CpuBackend} from '../backend/cpu_backend.js';
import type {EngineBackend} from '../backend/engine_backend.js';
import {flag} from '../flags.js';
import {GpuBackend} from '../backend/gpu_backend.js';
import {withModule} from '../module/module.js';
import {runKernel} from '../backend/registry.js';
import {CASES} from './self_check_cases.js';
import type {Case, Input} from './self_check_cases.js';
import {tensorFromTexture, textureFromTensor} from '../backend/textures.js';
import {inTurn} from './warm_up.js';
import type {Progress} from './warm_up.js';

export interface SelfCheckResult {
  kernel: string;
  /** What the GPU drew for it. */
  primitives: string[];
  passed: boolean;
  /** The largest difference from the host, relative to the value or to 1; or what was thrown. */
  error: number | string;
}

export interface SelfCheckReport {
  version: string;
  userAgent: string;
  passed: boolean;
  /** Why `texel` cannot use this device at all. */
  failure?: string;
  renderer?: string;
  /** The device's limits, and the features that its start-up test left it. */
  device?: DeviceFacts;
  results: SelfCheckResult[];
}

/** Leaves nothing to the host, however small. */
class CheckedBackend extends GpuBackend {
  protected override hostThreshold(): number {
    return 0;
  }
}

function write(backend: EngineBackend, input: Input, seed: number): TensorInfo {
  const {shape, below, dtype = 'float32'} = Array.isArray(input) ? {shape: input} : input;
  const size = util.sizeFromShape(shape) * (dtype === 'complex64' ? 2 : 1);
  // Multiples of the golden ratio spread evenly, and never tie.
  const fraction = (i: number): number => ((i + 1 + seed * 100) * 0.618034) % 1;
  const values = below
    ? Int32Array.from({length: size}, (_, i) => fraction(i) * below)
    : Float32Array.from({length: size}, (_, i) => fraction(i) * 4 - 2);
  if (dtype === 'sorted') values.sort();
  const type = dtype === 'sorted' ? 'float32' : dtype;
  return {dataId: backend.write(values, shape, type), shape, dtype: type};
}

/** An app's texture is written by a primitive of its own, and read as pictures are. */
function throughTexture(backend: GpuBackend, {dataId, shape}: TensorInfo): TensorInfo {
  const {texture, texShape, dispose} = textureFromTensor(backend, dataId);
  try {
    const [height, width] = texShape;
    return tensorFromTexture(backend, {texture, height, width, channels: 'RGBA'}, shape, 'float32');
  } finally {
    dispose();
  }
}

/** Calls the kernel, and gives `use` the output that is compared. */
function withOutput<T>(
  backend: EngineBackend,
  [kernel, shapes, attributes]: Case,
  use: (output: TensorInfo) => T,
): T {
  const tensors = Object.values(shapes).map((input, seed) => write(backend, input, seed));
  const inputs = Object.fromEntries(Object.keys(shapes).map((key, i) => [key, tensors[i]]));
  try {
    const outputs =
      kernel === 'Identity' && backend instanceof GpuBackend
        ? [throughTexture(backend, tensors[0])]
        : runKernel(backend, kernel, inputs, attributes);
    tensors.push(...outputs);
    return use(outputs[outputs.length - 1]);
  } finally {
    for (const {dataId} of tensors) backend.disposeData(dataId);
  }
}

/** The work has been started by the time that this returns. */
const compute = (backend: EngineBackend, test: Case): Promise<TypedArray> =>
  withOutput(backend, test, ({dataId}) => backend.read(dataId) as Promise<TypedArray>);

/** Has the programs built in the background. A draw would stop the page until they are linked. */
async function buildPrograms(gpu: GpuBackend, test: Case): Promise<void> {
  const {context} = gpu;
  gpu.prepare();
  checked(context.gpu.beginRehearsal());
  try {
    withOutput(gpu, test, (output) => gpu.flush(output));
  } finally {
    checked(context.gpu.endRehearsal());
  }
  await context.builder.finish();
}

function largestError(actual: TypedArray, expected: TypedArray): number {
  let largest = 0;
  expected.forEach((value, i) => {
    const error = Math.abs(actual[i] - value) / Math.max(Math.abs(value), 1);
    if (!Object.is(actual[i], value)) largest = Math.max(largest, error < 1 ? error : 1);
  });
  return largest;
}

async function check(gpu: GpuBackend, host: CpuBackend, test: Case): Promise<SelfCheckResult> {
  const primitives = new Set<string>();
  const observe = (json?: string): void => {
    const pass = JSON.parse(json ?? '{}') as {primitives?: string[]};
    for (const name of pass.primitives ?? []) primitives.add(name);
  };
  let error: number | string;
  try {
    await buildPrograms(gpu, test);
    let drawn: Promise<TypedArray>;
    gpu.prepare();
    // An observer also keeps the work on the GPU.
    gpu.context.observe(observe);
    try {
      drawn = compute(gpu, test);
    } finally {
      gpu.context.observe(undefined);
    }
    error = largestError(await drawn, await compute(host, test));
  } catch (thrown) {
    error = String(thrown).slice(0, 300);
  }
  const passed = typeof error === 'number' && error < (flag('TEXEL_HALF') ? 0.1 : 1e-4);
  return {kernel: test[0], primitives: [...primitives], passed, error};
}

/** Puts in the report what the device is, or else why it is of no use. */
async function startBackends(
  report: SelfCheckReport,
): Promise<[GpuBackend, CpuBackend] | undefined> {
  let gpu: GpuBackend | undefined;
  try {
    gpu = await withModule(() => {
      const current = engine().registry[engine().backendName];
      return new CheckedBackend(current instanceof GpuBackend ? current.context.gl : undefined);
    });
    const {context} = gpu;
    gpu.prepare();
    report.renderer = rendererOf(context.gl);
    // This runs the self-test in the background. If that fails, `test` says why.
    await context.builder.finish().catch(() => {});
    gpu.prepare();
    checked(context.gpu.test());
    report.device = JSON.parse(checked(context.gpu.describe())) ?? undefined;
    return [gpu, new CpuBackend()];
  } catch (error) {
    gpu?.dispose();
    report.failure = String(error);
    return undefined;
  }
}

/**
 * Runs every primitive and operator on this device, and compares it with the host's loops. It checks
 * the context of the current backend if that is Texel's. Whatever is wrong with the device goes in
 * the report. `onProgress` gets the number of checks that are done, and the number of all.
 */
export async function selfCheck(options: {onProgress?: Progress} = {}): Promise<SelfCheckReport> {
  expectOptions('selfCheck', options, {onProgress: 'function'});
  const {onProgress} = options;
  const report: SelfCheckReport = {
    version: PACKAGE_VERSION,
    userAgent: globalThis.navigator?.userAgent ?? '',
    passed: false,
    results: [],
  };
  const {results} = report;
  onProgress?.(0, CASES.length);
  const backends = await startBackends(report);
  if (!backends) return report;
  try {
    for (const test of CASES) {
      results.push(await inTurn(() => check(...backends, test)));
      onProgress?.(results.length, CASES.length);
    }
  } finally {
    for (const backend of backends) backend.dispose();
  }
  return {...report, passed: results.every(({passed}) => passed)};
}
