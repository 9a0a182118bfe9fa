// Draws effects with WebGPU, to a canvas or to textures.
//
// Invariant: all of a render pass is recorded before any of it is encoded, so one that fails leaves its targets alone.

import { Bindings } from "./bindings.js";
import { Cache } from "./cache.js";
import type { Effect } from "./effect.js";
import { catchingGpuErrors, GpuError } from "./errors.js";
import { Pipelines } from "./pipelines.js";
import { type Attachments, type Command, type DrawOptions, record, type Recorder } from "./recorder.js";
import { srgbOf, texelBytes, Texture } from "./texture.js";

export interface RendererOptions {
  /** Without one, every draw needs `targets`. */
  canvas?: HTMLCanvasElement | OffscreenCanvas;
  /** The host's own device. Without one, the renderer opens one. */
  device?: GPUDevice;
  /** Whether pixel centres lie on whole coordinates, as in Direct3D 9. This is on at first. */
  halfPixel?: boolean;
}

export interface RenderOptions {
  /** Up to four colour targets of one size, in place of the canvas. */
  targets?: Texture[];
  /** A depth target, which needs a `clear` at first. Without one, draws share one depth and stencil buffer for each size of target. */
  depth?: Texture;
  /** Red, green, blue and alpha to fill the targets with first. Depth is then cleared to 1, and stencil to 0. */
  clear?: readonly number[];
}

/** What Direct3D 9 cards could do with 32-bit floats. */
const WANTED_FEATURES: GPUFeatureName[] = ["float32-filterable", "float32-blendable"];
const MAX_DEPTH_BUFFERS = 8;

/** The counterpart of a Direct3D 9 device. Its caches are bounded. */
export class Renderer {
  readonly device: GPUDevice;
  #context?: GPUCanvasContext;
  #halfPixel: boolean;
  #pipelines: Pipelines;
  #bindings: Bindings;
  #depthBuffers = new Cache<string, Texture>(MAX_DEPTH_BUFFERS);
  /** Our own depth buffers, and the canvas's frames, that were drawn to. */
  #used = new WeakSet<GPUTexture>();
  #loss?: GPUDeviceLostInfo;

  private constructor(device: GPUDevice, { canvas, halfPixel = true }: RendererOptions) {
    this.device = device;
    this.#halfPixel = halfPixel;
    this.#pipelines = new Pipelines(device, halfPixel);
    this.#bindings = new Bindings(device, this.#pipelines.uniformLayout);
    void device.lost.then((loss) => (this.#loss = loss));
    if (canvas) {
      const context = canvas.getContext("webgpu") as GPUCanvasContext | null;
      if (!context) throw new GpuError("the canvas already has a context of another kind");
      const format = navigator.gpu.getPreferredCanvasFormat();
      context.configure({ device, format, viewFormats: [srgbOf(format)] });
      this.#context = context;
    }
  }

  /** Without WebGPU, this fails with a `GpuError` that says why. */
  static async create(options: RendererOptions = {}): Promise<Renderer> {
    return new Renderer(options.device ?? (await openDevice()), options);
  }

  /** A render pass of one draw. */
  draw(effect: Effect, options: DrawOptions & RenderOptions = {}): Promise<void> {
    return this.render(options, (recorder) => recorder.draw(effect, options));
  }

  /**
   * A render pass with all the draws that `callback` makes before it returns. It is submitted at once.
   * The promise settles when the device has checked the work, and fails with a `GpuError` if it refused it.
   */
  async render(options: RenderOptions, callback: (recorder: Recorder) => void): Promise<void> {
    const attachments = this.#attachments(options);
    const commands: Command[] = [];
    let isOpen = true;
    const draw: Recorder["draw"] = (effect, options = {}) => {
      if (!isOpen) throw new Error("a recorder takes draws only until its callback returns");
      commands.push(...record(this.#pipelines, attachments, effect, options));
    };
    const older = this.#pipelines.count;
    const checked = catchingGpuErrors(this.device, () => {
      callback({ draw });
      this.#submit(commands, options, attachments);
    });
    const newest = this.#pipelines.count;
    isOpen = false;
    await checked.catch((error) => {
      this.#pipelines.forget(older, newest);
      this.#bindings.forget(commands);
      throw error;
    });
    if (this.#loss)
      throw new GpuError(`the GPU device was lost: ${this.#loss.message}`, { cause: this.#loss });
  }

  /** The bytes of a 2D colour texture, row by row from the top. */
  async read(texture: Texture): Promise<Uint8Array> {
    const [width, height] = texture.size;
    const rowBytes = width * texelBytes(texture.format);
    const bytesPerRow = Math.ceil(rowBytes / 256) * 256;
    const buffer = await catchingGpuErrors(this.device, () => {
      const usage = GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ;
      const buffer = this.device.createBuffer({ size: bytesPerRow * height, usage });
      const encoder = this.device.createCommandEncoder();
      encoder.copyTextureToBuffer({ texture: texture.on(this.device) }, { buffer, bytesPerRow }, [
        width,
        height,
      ]);
      this.device.queue.submit([encoder.finish()]);
      return buffer;
    });
    await buffer.mapAsync(GPUMapMode.READ).catch((cause) => {
      throw new GpuError(`cannot read the texture: ${cause.message}`, { cause });
    });
    const [padded, bytes] = [new Uint8Array(buffer.getMappedRange()), new Uint8Array(rowBytes * height)];
    for (let row = 0; row < height; row++) {
      bytes.set(padded.subarray(row * bytesPerRow, row * bytesPerRow + rowBytes), row * rowBytes);
    }
    buffer.destroy();
    return bytes;
  }

  #attachments(options: RenderOptions): Attachments {
    const size = this.#sizeOf(options);
    const depth =
      options.depth ?? this.#depthBuffers.get(`${size}`, () => Texture.target(size, "depth24plus-stencil8"));
    const colors = options.targets ?? [
      { format: navigator.gpu.getPreferredCanvasFormat(), hasSrgbView: true },
    ];
    return {
      size,
      colors: colors.map(({ format }) => format),
      srgbColors: colors.map(({ format, hasSrgbView }) => (hasSrgbView ? srgbOf(format) : format)),
      depth: depth.format,
      textures: [...(options.targets ?? []), depth],
      halfPixel: this.#halfPixel,
    };
  }

  #sizeOf({ targets, depth }: RenderOptions): [number, number] {
    if (!targets) {
      if (!this.#context) throw new Error("a renderer without a canvas needs `targets`");
      return [this.#context.canvas.width, this.#context.canvas.height];
    }
    const first = targets[0] ?? depth;
    if (!first || targets.length > 4)
      throw new Error("a render pass takes a `depth` or one to four `targets`");
    return [first.size[0], first.size[1]];
  }

  #submit(commands: Command[], options: RenderOptions, attachments: Attachments): void {
    const { targets, clear } = options;
    const colors = targets?.map((target) => target.on(this.device)) ?? [this.#context!.getCurrentTexture()];
    const depth = attachments.textures.at(-1)!.on(this.device);
    // WebGPU starts depth at 0, which would hide everything.
    const watched = options.depth ? [] : targets ? [depth] : [depth, ...colors];
    const clearsDepth = Boolean(clear) || watched.some((texture) => !this.#used.has(texture));
    for (const texture of watched) this.#used.add(texture);

    const encoder = this.device.createCommandEncoder();
    const offsets = this.#bindings.upload(commands);
    let formats = attachments.colors;
    let pass = encoder.beginRenderPass(passDescriptor(colors, formats, depth, clear, clearsDepth));
    for (const [index, command] of commands.entries()) {
      // Only an sRGB view blends in linear light, and a render pass cannot change its views.
      if (command.colors !== formats) {
        pass.end();
        pass = encoder.beginRenderPass(passDescriptor(colors, (formats = command.colors), depth));
      }
      pass.setPipeline(command.pipeline.raw);
      pass.setViewport(...command.viewport, 0, 1);
      pass.setBlendConstant(command.blendConstant);
      pass.setStencilReference(command.stencilReference);
      this.#bindings.bind(pass, command, offsets[index]);
      command.mesh.draw(this.device, pass);
    }
    pass.end();
    this.device.queue.submit([encoder.finish()]);
  }
}

function passDescriptor(
  colors: GPUTexture[],
  formats: GPUTextureFormat[],
  depth: GPUTexture,
  clear?: readonly number[],
  clearsDepth = false,
): GPURenderPassDescriptor {
  const depthLoadOp = clearsDepth ? "clear" : "load";
  return {
    colorAttachments: colors.map((texture, index) => ({
      view: texture.createView({ format: formats[index], mipLevelCount: 1 }),
      loadOp: clear ? "clear" : "load",
      clearValue: clear && [...clear],
      storeOp: "store",
    })),
    depthStencilAttachment: {
      view: depth.createView({ mipLevelCount: 1 }),
      depthLoadOp,
      depthClearValue: 1,
      depthStoreOp: "store",
      ...(depth.format.includes("stencil") && { stencilLoadOp: depthLoadOp, stencilStoreOp: "store" }),
    },
  };
}

async function openDevice(): Promise<GPUDevice> {
  if (globalThis.isSecureContext === false) {
    throw new GpuError("WebGPU needs a page that is served over HTTPS or from localhost");
  }
  if (!globalThis.navigator?.gpu) throw new GpuError("this browser has no WebGPU");
  const adapter = await navigator.gpu.requestAdapter();
  if (!adapter) throw new GpuError("this browser has WebGPU turned off, or no GPU that it can use");
  const requiredFeatures = WANTED_FEATURES.filter((feature) => adapter.features.has(feature));
  return adapter.requestDevice({ requiredFeatures }).catch((cause) => {
    throw new GpuError(`cannot open the GPU: ${cause.message}`, { cause });
  });
}
