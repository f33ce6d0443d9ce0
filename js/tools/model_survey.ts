// What a model's result depends on besides its arguments, if it is made of tfjs's own parts alone.
import {serialization} from '@tensorflow/tfjs-core';
import type {Tensor} from '@tensorflow/tfjs-core';

type Fields = Record<string, unknown>;

/** Fields of some objects, as they were at one time. */
export class Snapshot {
  private readonly owners: Fields[] = [];
  private readonly names: string[] = [];
  private readonly values: unknown[] = [];

  add(owner: object, names: string[] = Object.keys(owner)): void {
    for (const name of names) {
      this.owners.push(owner as Fields);
      this.names.push(name);
      this.values.push((owner as Fields)[name]);
    }
  }

  get holds(): boolean {
    const {owners, names, values} = this;
    for (let i = 0; i < owners.length; i++) {
      if (!Object.is(owners[i][names[i]], values[i])) return false;
    }
    return true;
  }
}

/** How to look into one class of models. */
export interface Surveyor<Model> {
  weightsOf(model: Model): Tensor[];
  /** Adds all that leads to the weights, or sets the work. False if a replay could not follow it. */
  survey(model: Model, snapshot: Snapshot): boolean;
}

export interface GraphModel {
  initializer?: object;
  executor: {
    graph: {nodes: Record<string, {op: string; category: string}>};
    weightMap: Record<string, Tensor[]>;
  };
}

/** The others are control flow, hash tables, strings, results of no fixed shape, and custom ops. */
const PURE_CATEGORIES = new Set(
  `arithmetic basic_math convolution creation evaluation graph image logical matrices normalization
  reduction slice_join spectral transformation`.split(/\s+/),
);

export const graphSurveyor: Surveyor<GraphModel> = {
  weightsOf: ({executor}) => Object.values(executor.weightMap).flat(),

  survey(model, snapshot) {
    const {executor} = model;
    snapshot.add(model, ['executor']);
    snapshot.add(executor, ['graph', 'weightMap']);
    snapshot.add(executor.weightMap);
    for (const list of Object.values(executor.weightMap)) snapshot.add(list);
    return (
      !model.initializer &&
      Object.values(executor.graph.nodes).every(
        ({op, category}) => PURE_CATEGORIES.has(category) && op !== 'Print',
      )
    );
  },
};

export interface LayersModel {
  weights: Array<{val: Tensor}>;
}

/** tfjs's layers and activations whose result, outside training, follows from their fields. */
const PURE_CLASSES = RegExp(
  `^(${`Model Functional Sequential InputLayer Dense Activation Embedding Flatten Reshape Permute
  RepeatVector Masking (Spatial|Gaussian|Alpha)?Dropout(1D)? GaussianNoise Add Multiply Average
  Maximum Minimum Concatenate Dot (Separable|Depthwise)?Conv[123]D(Transpose)? ZeroPadding2D
  Cropping2D UpSampling2D (Global)?(Max|Average)Pooling[123]D (Batch|Layer)Normalization
  (Leaky|P|Thresholded)?ReLU ELU Softmax (RNN|SimpleRNN|GRU|LSTM|ConvLSTM2D)(Cell)? StackedRNNCells
  TimeDistributed Bidirectional Rescaling Resizing CenterCrop s?elu relu6? gelu(_new)? linear
  sigmoid hardSigmoid softplus softsign tanh softmax logSoftmax mish swish`.replace(
    /\s+/g,
    '|',
  )})$`,
);
/** The parts that only training uses. */
const OF_TRAINING = /initializer|regularizer|constraint|optimizer/i;

const isSerializable = (value: unknown): value is serialization.Serializable =>
  typeof (value as Partial<serialization.Serializable> | null)?.getClassName === 'function';

function isTfjsOwn(part: serialization.Serializable): boolean {
  const prototype = Object.getPrototypeOf(part) as Fields;
  const name = part.getClassName();
  const registered: unknown = serialization.SerializationMap.getMap().classNameMap[name]?.[0];
  const isOverridden = ([key, value]: [string, unknown]): boolean =>
    typeof value === 'function' && (key in prototype || key === '_callHook');
  return (
    PURE_CLASSES.test(name) &&
    registered === part.constructor &&
    // An app's subclass that is registered in the place of its base.
    Object.getPrototypeOf(registered).className !== name &&
    !Object.entries(part).some(isOverridden)
  );
}

export const layersSurveyor: Surveyor<LayersModel> = {
  weightsOf: ({weights}) => weights.map(({val}) => val),

  survey(model, snapshot) {
    for (const weight of model.weights) snapshot.add(weight, ['val']);
    // A set is walked to its end, however it grows.
    const parts = new Set([model as unknown as serialization.Serializable]);
    let isPure = true;
    for (const part of parts) {
      isPure &&= isTfjsOwn(part) && !(part as {stateful?: boolean}).stateful;
      snapshot.add(part, [...Object.keys(part), 'call', 'apply']);
      for (const [key, value] of Object.entries(part)) {
        if (OF_TRAINING.test(key)) continue;
        for (const inner of [value].flat().filter(isSerializable)) parts.add(inner);
      }
    }
    return isPure;
  },
};
