// Drawing a fragment shader into a 2D texture, outside the engine.
import type {Context} from '../gl/context.js';
import {withFramebuffer} from '../backend/textures.js';
import {checked} from '../module/bindings.js';

export interface Uniform {
  name: string;
  type: string;
  values: number[];
}

interface Target {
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

/** Those that the driver has been seen to draw with, from the one unused for longest. */
function programsOf(context: Context): Map<string, WebGLProgram> {
  const {generation} = context;
  let cache = caches.get(context);
  if (cache?.generation !== generation) {
    caches.set(context, (cache = {generation, programs: new Map()}));
  }
  return cache.programs;
}

function setUniform(gl: WebGL2RenderingContext, program: WebGLProgram, uniform: Uniform): void {
  const {name, type, values} = uniform;
  const setter = SETTERS.get(type);
  if (!setter) {
    throw new Error(`The custom uniform ${name} has type ${type}, which is not supported`);
  }
  gl[setter](gl.getUniformLocation(program, name), values);
}

function drawWith(context: Context, program: WebGLProgram, target: Target, job: Draw): void {
  const {gl} = context;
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

/** GL keeps one flag for each of its six kinds of error. */
function takeErrors(gl: WebGL2RenderingContext): boolean {
  let taken = 0;
  while (taken < 6 && gl.getError() !== gl.NO_ERROR) taken++;
  return taken > 0;
}

/** A refused draw leaves zeros. Asking stalls the GPU, so only a program's first draw does. */
function linkAndDraw(context: Context, target: Target, job: Draw): WebGLProgram {
  const {gl} = context;
  const program = link(gl, job.source, job.userCode ?? '');
  try {
    // The engine has to hear of its own errors first. Any that it leaves are the app's.
    checked(context.gpu.drain());
    takeErrors(gl);
    drawWith(context, program, target, job);
    if (!takeErrors(gl)) return program;
    context.requireAlive();
    throw new Error(
      "Texel: the driver refused a custom program's draw; the browser's console may say why",
    );
  } catch (error) {
    gl.deleteProgram(program);
    throw error;
  }
}

export function draw(context: Context, target: Target, job: Draw): void {
  const programs = programsOf(context);
  let program = programs.get(job.source);
  if (program) drawWith(context, program, target, job);
  else program = context.use(() => linkAndDraw(context, target, job));
  programs.delete(job.source);
  programs.set(job.source, program);
  if (programs.size > MAX_PROGRAMS) {
    const [[oldest, unused]] = programs;
    context.gl.deleteProgram(unused);
    programs.delete(oldest);
  }
}
