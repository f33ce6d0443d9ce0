// Copies on the host of what a lost context would take with it; see src/engine/backup.h.
import {engine} from '@tensorflow/tfjs-core';
import type {Variable} from '@tensorflow/tfjs-core';

import {checked} from '../module/bindings.js';
import type {Context} from '../gl/context.js';
import type {EngineBackend} from './engine_backend.js';
import {Message} from '../module/message.js';

export class Backup {
  /** Counts assignments. The variables are saved as they were at `savedVersion`. */
  private version = 0;
  private savedVersion = 0;
  private savedCount = 0;
  private savedAt = 0;

  constructor(
    private readonly backend: EngineBackend,
    private readonly context: Context,
  ) {}

  noteAssignment(): void {
    this.version++;
  }

  /**
   * Takes one round, in the background unless it `isUrgent`. Gives whether another is needed even
   * if nothing else happens. It rejects if the context is lost meanwhile.
   */
  async take(isUrgent = false): Promise<boolean> {
    const {backend, context, version} = this;
    const start = performance.now();
    backend.prepare();
    backend.prepareBackup();
    // The engine has not taken in those that no op has used, and they are safe as they are.
    const variables = this.variables().filter(({dataId}) => backend.entryOf(dataId).handle !== 0);
    const haveChanged = version !== this.savedVersion || variables.length !== this.savedCount;
    // What is lost is left out of a backup, so it first has to come back from the last one.
    if (haveChanged && this.restore()) return true;
    const length = haveChanged ? this.post(variables) : 0;
    if (!checked(backend.session.startBackup(length, isUrgent))) return true;
    const isCopying = backend.session.isCopying();
    try {
      if (isCopying && !isUrgent) await context.fence();
    } catch (error) {
      context.makeCurrent();
      backend.session.abandonBackup();
      throw error;
    }
    context.makeCurrent();
    checked(backend.session.finishBackup());
    if (haveChanged && version >= this.savedVersion) {
      [this.savedVersion, this.savedCount, this.savedAt] = [version, variables.length, start];
    }
    return isCopying;
  }

  /** If a variable has been lost, takes all back to the moment of the backup. Gives whether it did. */
  restore(): boolean {
    const {backend} = this;
    if (this.savedCount === 0 || engine().backend !== backend) return false;
    const variables = this.variables();
    const handles = checked(backend.session.restoreVariables(this.post(variables)));
    const changed = variables.filter(({id}) => id in handles);
    for (const variable of changed) {
      const info = backend.wrap(handles[variable.id], variable.shape, variable.dtype);
      const value = engine().makeTensorFromTensorInfo(info, backend);
      variable.assign(value);
      value.dispose();
    }
    if (changed.length === 0) return false;
    const seconds = ((performance.now() - this.savedAt) / 1000).toFixed(1);
    console.warn(
      `Texel: variables were lost with the WebGL context. ${changed.length} of them have gone ` +
        `back to their backup of ${seconds} s ago, so the training since then is undone.`,
    );
    return true;
  }

  private variables(): Variable[] {
    return Object.values(engine().registeredVariables).filter(
      ({dataId, dtype}) => dtype !== 'string' && this.backend.has(dataId),
    );
  }

  private post(variables: Variable[]): number {
    const message = new Message();
    for (const variable of variables) this.backend.addTensor(message, 'values', variable, 'Texel');
    message.addAttribute(
      'ids',
      variables.map(({id}) => id),
    );
    return message.post();
  }
}
