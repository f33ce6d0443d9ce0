import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import {MissingTool, outputOf, which} from '../setup/shell.js';

/** Makes a page keep, in `shaders`, the text of each of Texel's fragment shaders. */
export const COLLECT_SHADERS = `{
  globalThis.shaders = new Set();
  const {shaderSource} = WebGL2RenderingContext.prototype;
  WebGL2RenderingContext.prototype.shaderSource = function (shader, source) {
    if (source.includes('uniform ivec4 u[')) shaders.add(source);
    shaderSource.call(this, shader, source);
  };
}`;

/**
 * Checks that each shader passes the reference compiler, and is highp throughout.
 * @param {string[]} shaders
 * @returns {string[]} the faults
 */
export function faultsIn(shaders) {
  if (!which('glslangValidator')) {
    throw new MissingTool("This needs glslangValidator: Debian's glslang-tools.");
  }
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'texel-shaders-'));
  const files = shaders.map((_, i) => path.join(folder, `${i}.frag`));
  shaders.forEach((source, i) => fs.writeFileSync(files[i], source));
  const faults =
    files.length > 0
      ? outputOf('glslangValidator', files)
          .split('\n')
          .filter((line) => /ERROR|WARNING/.test(line))
      : [];
  shaders.forEach((source, i) => {
    const isHighp =
      source.includes('precision highp float;\nprecision highp int;') &&
      !/mediump|lowp|uniform [iu]?sampler/.test(source);
    if (!isHighp) faults.push(`${files[i]} is not highp throughout`);
  });
  if (faults.length === 0) fs.rmSync(folder, {recursive: true});
  return faults;
}
