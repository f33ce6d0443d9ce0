// What a recording takes for granted of the JavaScript around it, and whether that still holds.
import {Optimizer, Tensor, Variable, engine} from '@tensorflow/tfjs-core';

import {intercept} from '../intercept.js';

const RANDOM =
  'draws random numbers, as dropout does, and a replay would repeat them. Pass them in as a tensor';
const PAINTING = 'uses a 2D canvas, and a replay would not. Do that outside the function';
const OTHER_COPY =
  'uses an optimiser of another copy of tfjs-core, whose settings a replay cannot follow. Load only one';
const PAINTER_METHODS = [
  'clearRect',
  'drawImage',
  'fill',
  'fillRect',
  'fillText',
  'getImageData',
  'putImageData',
  'stroke',
  'strokeRect',
  'strokeText',
];

/** Its rates and the like. The count of steps is the one field that a step changes. */
const settingsOf = (optimizer: Optimizer): string =>
  Object.entries(optimizer)
    .filter(([name, value]) => name !== 'iterations_' && typeof value !== 'object')
    .join();

/**
 * Calls `hear` when an optimiser of another copy of tfjs-core takes gradients. Only the engine is
 * shared with that copy, and it is never shown the optimiser, so the stack is the only sign of one.
 */
function listenForOtherOptimizers(hear: () => void): Array<() => void> {
  let ownCalls = 0;
  return [
    intercept(Optimizer.prototype, 'computeGradients', (proceed) => {
      ownCalls++;
      try {
        return proceed();
      } finally {
        ownCalls--;
      }
    }),
    intercept(engine(), 'gradients', (proceed) => {
      if (ownCalls === 0 && new Error().stack?.includes('computeGradients')) hear();
      return proceed();
    }),
  ];
}

export class Assumptions {
  /** What the function did that no replay can do, and the cure. */
  obstacle: string | undefined;
  /** An entry for each step taken. */
  private readonly steps: Array<{optimizer: Optimizer; settings: string}> = [];
  private readonly closedOver = new Set<Tensor>();

  /** Runs the function that is being recorded. */
  observe<T>(work: () => T): T {
    const painters = [
      globalThis.CanvasRenderingContext2D,
      globalThis.OffscreenCanvasRenderingContext2D,
    ].filter(Boolean);
    const listen = <Self>(owner: Self, name: string, hear: (self: Self, args: unknown[]) => void) =>
      intercept(owner, name, (proceed, args, self) => (hear(self, args), proceed()));
    const stops = [
      // Every unseeded random op of tfjs takes its seed from here.
      listen(Math, 'random', () => (this.obstacle = RANDOM)),
      ...painters.flatMap(({prototype}) =>
        PAINTER_METHODS.map((name) => listen(prototype, name, () => (this.obstacle = PAINTING))),
      ),
      listen(Optimizer.prototype, 'incrementIterations', (optimizer) =>
        this.steps.push({optimizer, settings: settingsOf(optimizer)}),
      ),
      ...listenForOtherOptimizers(() => (this.obstacle = OTHER_COPY)),
      listen(engine(), 'runKernel', (_, [, inputs]) => {
        for (const input of Object.values(inputs as object)) {
          if (input instanceof Tensor && !(input instanceof Variable)) this.closedOver.add(input);
        }
      }),
    ];
    try {
      return work();
    } finally {
      for (const stop of stops) stop();
    }
  }

  /** From now on, only the tensors that are still alive are watched. */
  forgetDisposed(): void {
    for (const tensor of this.closedOver) if (tensor.isDisposed) this.closedOver.delete(tensor);
  }

  /** Whether a tensor that the function used has been disposed, as when it is replaced. */
  get hasLostTensor(): boolean {
    for (const tensor of this.closedOver) if (tensor.isDisposed) return true;
    return false;
  }

  /** Whether an optimiser's settings have changed. */
  get isRetuned(): boolean {
    return this.steps.some(({optimizer, settings}) => settingsOf(optimizer) !== settings);
  }

  /** Counts a replay's steps, as the optimisers would have. */
  countSteps(): void {
    for (const {optimizer} of this.steps) {
      (optimizer as unknown as {incrementIterations(): void}).incrementIterations();
    }
  }
}
