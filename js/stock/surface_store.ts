// The surfaces of one backend's tensors. A custom program's output stays where it was drawn, and
// the engine gets a copy only when an op or a read needs one.
import type {DataType, TensorInfo, TypedArray} from '@tensorflow/tfjs-core';

import type {Entry} from '../backend/entry.js';
import type {GpuBackend} from '../backend/gpu_backend.js';
import {checked} from '../module/bindings.js';
import {
  surfaceFromTensor,
  surfaceFromValues,
  tensorFromSurface,
  valuesFromSurface,
} from './surface.js';
import type {Surface} from './surface.js';
import {layoutOf} from './layout.js';
import type {Layout} from './layout.js';

type DataId = TensorInfo['dataId'];

interface Copies {
  /** One for each layout in which a program has wanted the tensor. */
  surfaces: Surface[];
  /** The `Entry.version` that they show. */
  version: number;
}

export class SurfaceStore {
  private readonly copies = new Map<DataId, Copies>();
  /** The outputs that the engine has no copy of. */
  private readonly drawn = new Map<DataId, {entry: Entry; surface: Surface}>();
  /** Textures that the app fills with pictures. Programs see these in the tensor's place. */
  readonly pictures = new Map<DataId, Surface>();

  constructor(private readonly backend: GpuBackend) {}

  get bytes(): number {
    const copies = [...this.copies.values()].flatMap(({surfaces}) => surfaces);
    return [...copies, ...this.pictures.values()].reduce((sum, {bytes}) => sum + bytes, 0);
  }

  /** Makes a tensor of a program's output. */
  add(surface: Surface, dtype: DataType): TensorInfo {
    const {shape} = surface.layout;
    const dataId = this.backend.write(undefined as never, shape, dtype);
    const entry = this.backend.entryOf(dataId);
    this.drawn.set(dataId, {entry, surface});
    this.copies.set(dataId, {surfaces: [surface], version: entry.version});
    return {dataId, shape, dtype};
  }

  /**
   * Stock lays an array or an output out by the shape that it was made with, and a reshape leaves
   * that texture as it is. An op's result is unpacked anew, in the shape that it has now.
   */
  layoutOf({dataId, shape}: TensorInfo, isPacked: boolean, limit: number): Layout {
    const entry = this.drawn.get(dataId)?.entry ?? this.backend.entryOf(dataId);
    const isFromOp = entry.handle !== 0 && entry.version === 0;
    return {...layoutOf(isPacked || isFromOp ? shape : entry.shape, isPacked, limit), shape};
  }

  /** The tensor as a program's input. It is copied only if it lies in no such texture yet. */
  inputOf(dataId: DataId, layout: Layout): Surface {
    const asItLies = this.pictures.get(dataId) ?? this.drawn.get(dataId)?.surface;
    if (asItLies?.serves(layout)) return asItLies;
    if (this.pictures.has(dataId)) {
      throw new Error(
        asItLies?.isLost
          ? 'Texel: the uploaded picture was lost with the WebGL context'
          : 'A custom program cannot read a texture of pixels as packed',
      );
    }
    const {backend} = this;
    const entry = backend.entryOf(dataId);
    const values = layout.isPacked ? undefined : (entry.elements as TypedArray | undefined);
    // This takes in any edit of the tensor's array.
    backend.handleOf(dataId);
    const {version} = entry;
    if (this.copies.get(dataId)?.version !== version) this.forget(dataId);
    const surfaces = this.copies.get(dataId)?.surfaces.filter(({isLost}) => !isLost) ?? [];
    let surface = surfaces.find((known) => known.serves(layout));
    if (!surface) {
      surface = values
        ? surfaceFromValues(backend, values, layout)
        : surfaceFromTensor(backend, dataId, layout);
      surfaces.push(surface);
    }
    this.copies.set(dataId, {surfaces, version});
    return surface;
  }

  /** Gives the engine its copy, if the tensor is an output that it lacks. */
  share(dataId: DataId): void {
    const output = this.drawn.get(dataId);
    if (!output) return;
    const {backend} = this;
    const {entry, surface} = output;
    this.requireIntact(surface);
    const copy = tensorFromSurface(backend, surface, entry.dtype);
    try {
      entry.noteAdoption(checked(backend.session.share(backend.handleOf(copy.dataId))));
      this.copies.set(dataId, {surfaces: [surface], version: entry.version});
      this.drawn.delete(dataId);
    } finally {
      backend.disposeData(copy.dataId);
    }
  }

  /** Brings an unpacked output that the engine lacks to the host, with no copy on the GPU. */
  download(dataId: DataId): void {
    const output = this.drawn.get(dataId);
    if (!output || output.surface.layout.isPacked) return;
    const {entry, surface} = output;
    this.requireIntact(surface);
    entry.lend(valuesFromSurface(surface, entry.dtype));
    this.drawn.delete(dataId);
  }

  shareAll(): void {
    for (const [dataId, {surface}] of this.drawn) if (!surface.isLost) this.share(dataId);
  }

  forget(dataId: DataId): void {
    // Every tensor passes here, and most apps have no custom program.
    if (this.copies.size + this.drawn.size + this.pictures.size === 0) return;
    for (const surface of this.copies.get(dataId)?.surfaces ?? []) surface.dispose();
    this.pictures.get(dataId)?.dispose();
    for (const map of [this.copies, this.drawn, this.pictures]) map.delete(dataId);
  }

  forgetAll(): void {
    for (const dataId of [...this.copies.keys(), ...this.pictures.keys()]) this.forget(dataId);
  }

  private requireIntact(surface: Surface): void {
    // This is what notices a lost context.
    this.backend.prepare();
    if (surface.isLost) {
      throw new Error("Texel: a custom program's output was lost with the WebGL context");
    }
  }
}
