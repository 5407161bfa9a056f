// GLSL ES 3.00 on WebGL2.

import { Unsupported, opaque, resize } from "./program.js";

/** @import { Canvas, Compiled, Gpu, Program, Size } from "./program.js" */

const FULL_SCREEN_TRIANGLE = `#version 300 es
void main() {
  gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0);
}`;

/**
 * @param {Canvas} canvas
 * @returns {Gpu}
 */
export function openWebGl(canvas) {
  const options = { alpha: false, antialias: false, depth: false };
  const gl = /** @type {WebGL2RenderingContext | null} */ (canvas.getContext("webgl2", options));
  if (!gl) throw new Unsupported("This browser has no WebGL2.");
  const unmasked = gl.getExtension("WEBGL_debug_renderer_info");
  const released = new AbortController();
  return {
    renderer: gl.getParameter(unmasked?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER),
    compile: (source) => compile(gl, source),
    // The event's default is left alone: it is never to restore the context.
    lost: new Promise((resolve) => {
      canvas.addEventListener("webglcontextlost", () => resolve(), { signal: released.signal });
    }),
    release() {
      released.abort();
      gl.getExtension("WEBGL_lose_context")?.loseContext();
    },
  };
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {string} source
 * @returns {Promise<Compiled>}
 */
async function compile(gl, source) {
  const program = gl.createProgram();
  attach(gl, program, gl.VERTEX_SHADER, FULL_SCREEN_TRIANGLE);
  const fragment = attach(gl, program, gl.FRAGMENT_SHADER, source);
  gl.linkProgram(program);
  await finished(gl);
  const parallel = gl.getExtension("KHR_parallel_shader_compile");
  await until(gl, () => !parallel || gl.getProgramParameter(program, parallel.COMPLETION_STATUS_KHR));

  const compiled = gl.getShaderParameter(fragment, gl.COMPILE_STATUS);
  const logs = [gl.getShaderInfoLog(fragment), compiled ? gl.getProgramInfoLog(program) : ""];
  const log = logs.join("").replaceAll("\0", ""); // some drivers count their C string's terminator
  const linked = gl.getProgramParameter(program, gl.LINK_STATUS);
  assertAlive(gl);
  const errorLines = [...log.matchAll(/^ERROR: \d+:(\d+):/gm)].map((match) => Number(match[1]));
  return { program: linked ? use(gl, program) : null, log, errorLines };
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {WebGLProgram} program
 * @param {GLenum} stage
 * @param {string} source
 */
function attach(gl, program, stage, source) {
  const shader = /** @type {WebGLShader} */ (gl.createShader(stage));
  gl.shaderSource(shader, source);
  gl.compileShader(shader);
  gl.attachShader(program, shader);
  return shader;
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {WebGLProgram} program
 * @returns {Program}
 */
function use(gl, program) {
  gl.useProgram(program);
  const time = gl.getUniformLocation(program, "u_time");
  const resolution = gl.getUniformLocation(program, "u_resolution");

  /**
   * @param {number} t
   * @param {Size} size
   */
  function submit(t, size) {
    resize(gl.canvas, size);
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.uniform1f(time, t);
    gl.uniform2f(resolution, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.clear(gl.COLOR_BUFFER_BIT); // or `discard` would leave the last frame showing
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  }

  return {
    draw(t, size) {
      submit(t, size);
      return finished(gl);
    },
    capture(t, size) {
      submit(t, size);
      return readPixels(gl);
    },
  };
}

/**
 * The copy is queued at once, since a canvas on a page is wiped as soon as it has been shown.
 * @param {WebGL2RenderingContext} gl
 */
async function readPixels(gl) {
  const { drawingBufferWidth: width, drawingBufferHeight: height } = gl;
  const bottomUp = new Uint8Array(width * height * 4);
  const copy = gl.createBuffer();
  gl.bindBuffer(gl.PIXEL_PACK_BUFFER, copy);
  gl.bufferData(gl.PIXEL_PACK_BUFFER, bottomUp.length, gl.STREAM_READ);
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, 0);
  await finished(gl);
  gl.bindBuffer(gl.PIXEL_PACK_BUFFER, copy);
  gl.getBufferSubData(gl.PIXEL_PACK_BUFFER, 0, bottomUp);
  gl.deleteBuffer(copy);
  assertAlive(gl);
  const image = new ImageData(width, height);
  const rowBytes = width * 4;
  for (let row = 0; row < height; row++) {
    image.data.set(bottomUp.subarray(row * rowBytes, (row + 1) * rowBytes), (height - 1 - row) * rowBytes);
  }
  return opaque(image);
}

/**
 * Asking a busy GPU for a result blocks until it comes, and in Chrome a blocked worker can freeze its page.
 * @param {WebGL2RenderingContext} gl
 */
async function finished(gl) {
  const fence = /** @type {WebGLSync} */ (gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0));
  gl.flush();
  await until(gl, () => gl.getSyncParameter(fence, gl.SYNC_STATUS) === gl.SIGNALED);
  gl.deleteSync(fence);
}

/**
 * WebGL has no promises, only states to poll.
 * @param {WebGL2RenderingContext} gl
 * @param {() => boolean} ready
 */
async function until(gl, ready) {
  for (assertAlive(gl); !ready(); assertAlive(gl)) await new Promise((resolve) => setTimeout(resolve, 2));
}

/**
 * A lost context answers every question with null or zeros, which would pass for a broken or blank shader.
 * @param {WebGL2RenderingContext} gl
 */
function assertAlive(gl) {
  if (gl.isContextLost()) throw new Error("The WebGL context was lost.");
}
