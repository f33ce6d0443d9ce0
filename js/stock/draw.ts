// Drawing a fragment shader into a 2D texture, outside the engine.
import type {Context} from '../gl/context.js';
import {withFramebuffer} from '../backend/textures.js';

export interface Uniform {
  name: string;
  type: string;
  values: number[];
}

export interface Surface {
  texture: WebGLTexture;
  height: number;
  width: number;
}

export interface Draw {
  source: string;
  /** The part of `source` that a compile error quotes. */
  userCode?: string;
  samplers: Array<[name: string, texture: WebGLTexture]>;
  uniforms: Uniform[];
}

const VERTEX_SHADER = `#version 300 es
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }`;

/** Shapes are part of a custom program, as on stock, so their number is bounded here. */
const MAX_PROGRAMS = 128;

const SETTERS = new Map<string, `uniform${1 | 2 | 3 | 4}${'f' | 'i'}v`>([
  ['float', 'uniform1fv'],
  ['vec2', 'uniform2fv'],
  ['vec3', 'uniform3fv'],
  ['vec4', 'uniform4fv'],
  ['int', 'uniform1iv'],
  ['ivec2', 'uniform2iv'],
  ['ivec3', 'uniform3iv'],
  ['ivec4', 'uniform4iv'],
]);

const caches = new WeakMap<Context, {generation: number; programs: Map<string, WebGLProgram>}>();

function link(gl: WebGL2RenderingContext, source: string, userCode: string): WebGLProgram {
  const program = gl.createProgram();
  const shaders = [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].map((type, i) => {
    const shader = gl.createShader(type) as WebGLShader;
    gl.shaderSource(shader, [VERTEX_SHADER, source][i]);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
    return shader;
  });
  gl.linkProgram(program);
  const isLinked = gl.getProgramParameter(program, gl.LINK_STATUS) === true;
  const log = isLinked ? '' : `${gl.getShaderInfoLog(shaders[1])}${gl.getProgramInfoLog(program)}`;
  for (const shader of shaders) gl.deleteShader(shader);
  if (isLinked) return program;
  gl.deleteProgram(program);
  const number = Number(/\b0[:(](\d+)/.exec(log)?.[1]);
  const line = userCode.split('\n')[number - 1];
  throw new Error(
    `Failed to compile the custom program.${line ? `\nLine ${number} of userCode: ${line.trim()}` : ''}\n${log}`,
  );
}

function programFor(context: Context, source: string, userCode: string): WebGLProgram {
  const {gl, generation} = context;
  let cache = caches.get(context);
  if (cache?.generation !== generation) {
    caches.set(context, (cache = {generation, programs: new Map()}));
  }
  const {programs} = cache;
  const program = programs.get(source) ?? link(gl, source, userCode);
  programs.delete(source);
  programs.set(source, program);
  if (programs.size > MAX_PROGRAMS) {
    const [[oldest, unused]] = programs;
    gl.deleteProgram(unused);
    programs.delete(oldest);
  }
  return program;
}

function setUniform(gl: WebGL2RenderingContext, program: WebGLProgram, uniform: Uniform): void {
  const {name, type, values} = uniform;
  const setter = SETTERS.get(type);
  if (!setter) {
    throw new Error(`The custom uniform ${name} has type ${type}, which is not supported`);
  }
  gl[setter](gl.getUniformLocation(program, name), values);
}

export function draw(context: Context, target: Surface, job: Draw): void {
  const {gl} = context;
  const program = programFor(context, job.source, job.userCode ?? '');
  withFramebuffer(context, target.texture, () => {
    gl.useProgram(program);
    job.samplers.forEach(([name, texture], unit) => {
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.bindTexture(gl.TEXTURE_2D, texture);
      setUniform(gl, program, {name, type: 'int', values: [unit]});
    });
    for (const uniform of job.uniforms) setUniform(gl, program, uniform);
    gl.viewport(0, 0, target.width, target.height);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  });
}
