// WGSL on WebGPU.

import { Unsupported, opaque, paint, resize } from "./program.js";

/** @import { Canvas, Compiled, Gpu, Program } from "./program.js" */

// A module of its own, so that the line numbers in a log are those of the contestant's text.
const FULL_SCREEN_TRIANGLE = `
@vertex fn main(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
  return vec4f(select(-1.0, 3.0, index == 1), select(-1.0, 3.0, index == 2), 0.0, 1.0);
}`;
const FORMAT = "rgba8unorm";
const ROW_ALIGNMENT_BYTES = 256;

/**
 * @param {Canvas} canvas
 * @returns {Promise<Gpu>}
 */
export async function openWebGpu(canvas) {
  if (!isSecureContext) throw new Unsupported("Browsers offer WebGPU only over HTTPS or on localhost.");
  const adapter = await navigator.gpu?.requestAdapter();
  if (!adapter) throw new Unsupported("This browser has no WebGPU.");
  const { vendor, architecture, description, isFallbackAdapter } = adapter.info;
  const device = await adapter.requestDevice();
  let released = false;
  return {
    renderer: `WebGPU (${[vendor, architecture, description].filter(Boolean).join(", ")})`,
    compile: (source) =>
      compile(device, source, (pipeline) => use(device, canvas, pipeline, isFallbackAdapter)),
    lost: new Promise((resolve) => device.lost.then(() => released || resolve())),
    release() {
      released = true;
      device.destroy();
    },
  };
}

/**
 * @param {GPUDevice} device
 * @param {string} source
 * @param {(pipeline: GPURenderPipeline) => Program} toProgram
 * @returns {Promise<Compiled>}
 */
async function compile(device, source, toProgram) {
  device.pushErrorScope("validation");
  const module = device.createShaderModule({ code: source });
  const [error, { messages }] = await Promise.all([device.popErrorScope(), module.getCompilationInfo()]);
  const errorLines = messages.filter(({ type }) => type === "error").map(({ lineNum }) => lineNum);
  if (error) return { program: null, log: error.message, errorLines };

  const log = messages.map((m) => `:${m.lineNum}:${m.linePos} ${m.type}: ${m.message}\n`).join("");
  try {
    return { program: toProgram(await link(device, module)), log, errorLines };
  } catch (failure) {
    if (!(failure instanceof GPUPipelineError)) throw failure;
    return { program: null, log: log + failure.message, errorLines };
  }
}

/**
 * @param {GPUDevice} device
 * @param {GPUShaderModule} module
 */
function link(device, module) {
  // Spelled out, because an automatic layout drops a uniform that the shader does not read.
  const uniforms = device.createBindGroupLayout({
    entries: [0, 1].map((binding) => ({ binding, visibility: GPUShaderStage.FRAGMENT, buffer: {} })),
  });
  return device.createRenderPipelineAsync({
    layout: device.createPipelineLayout({ bindGroupLayouts: [uniforms] }),
    vertex: { module: device.createShaderModule({ code: FULL_SCREEN_TRIANGLE }) },
    fragment: { module, targets: [{ format: FORMAT }] },
  });
}

/**
 * @param {GPUDevice} device
 * @param {Canvas} canvas
 * @param {GPURenderPipeline} pipeline
 * @param {boolean} software
 * @returns {Program}
 */
function use(device, canvas, pipeline, software) {
  const usage = GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST;
  const time = device.createBuffer({ size: 4, usage });
  const resolution = device.createBuffer({ size: 8, usage });
  const uniforms = device.createBindGroup({
    layout: pipeline.getBindGroupLayout(0),
    entries: [time, resolution].map((buffer, binding) => ({ binding, resource: { buffer } })),
  });

  /**
   * @param {number} t
   * @param {GPUTexture} target
   */
  function submit(t, target) {
    device.queue.writeBuffer(time, 0, Float32Array.of(t));
    device.queue.writeBuffer(resolution, 0, Float32Array.of(target.width, target.height));
    const commands = device.createCommandEncoder();
    const pass = commands.beginRenderPass({
      colorAttachments: [{ view: target.createView(), loadOp: "clear", storeOp: "store" }],
    });
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, uniforms);
    pass.draw(3);
    pass.end();
    device.queue.submit([commands.finish()]);
  }

  /** @type {Program["capture"]} */
  function capture(t, size) {
    const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
    const target = device.createTexture({ size, format: FORMAT, usage });
    submit(t, target);
    return readPixels(device, target).finally(() => target.destroy());
  }

  // Chrome's software adapter loses its device when it draws straight to a canvas.
  if (software) return { capture, draw: async (t, size) => paint(canvas, await capture(t, size)) };

  const context = /** @type {GPUCanvasContext} */ (canvas.getContext("webgpu"));
  context.configure({ device, format: FORMAT, alphaMode: "opaque" });
  return {
    capture,
    async draw(t, size) {
      resize(canvas, size);
      submit(t, context.getCurrentTexture());
      await device.queue.onSubmittedWorkDone();
    },
  };
}

/**
 * @param {GPUDevice} device
 * @param {GPUTexture} texture
 */
async function readPixels(device, texture) {
  const { width, height } = texture;
  const bytesPerRow = Math.ceil((width * 4) / ROW_ALIGNMENT_BYTES) * ROW_ALIGNMENT_BYTES;
  const usage = GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ;
  const buffer = device.createBuffer({ size: bytesPerRow * height, usage });
  const commands = device.createCommandEncoder();
  commands.copyTextureToBuffer({ texture }, { buffer, bytesPerRow }, [width, height]);
  device.queue.submit([commands.finish()]);
  await buffer.mapAsync(GPUMapMode.READ);
  const padded = buffer.getMappedRange();
  const image = new ImageData(width, height);
  for (let row = 0; row < height; row++) {
    image.data.set(new Uint8Array(padded, row * bytesPerRow, width * 4), row * width * 4);
  }
  buffer.destroy();
  return opaque(image);
}
