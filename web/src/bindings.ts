// The two bind groups of a draw: its uniforms, and its textures with their samplers.

import { Cache } from "./cache.js";
import type { Pipeline } from "./pipelines.js";
import type { Command } from "./recorder.js";
import { type Dimension, Texture } from "./texture.js";

/** No device needs uniforms to be aligned further. */
const ALIGNMENT = 256;

/** Direct3D 9 reads (0, 0, 0, 1) from a sampler without a texture. */
const blanks = new Cache<Dimension, Texture>(3);

export class Bindings {
  #buffer?: GPUBuffer;
  /** By the size of the uniforms. They go with the buffer. */
  #uniformGroups = new Map<number, GPUBindGroup>();

  constructor(
    private readonly device: GPUDevice,
    private readonly uniformLayout: GPUBindGroupLayout,
  ) {}

  /** Uploads all the commands' uniforms in one write, and gives the offset of each. */
  upload(commands: Command[]): number[] {
    let end = 0;
    const offsets = commands.map(({ uniforms }) => {
      const offset = end;
      end += bindingSize(uniforms);
      return offset;
    });
    const bytes = new Uint8Array(end);
    commands.forEach(({ uniforms }, index) => bytes.set(uniforms, offsets[index]));
    if (!this.#buffer || this.#buffer.size < end) {
      const usage = GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST;
      this.#buffer = this.device.createBuffer({ label: "fxport uniforms", size: 2 * end, usage });
      this.#uniformGroups.clear();
    }
    this.device.queue.writeBuffer(this.#buffer, 0, bytes);
    return offsets;
  }

  bind(pass: GPURenderPassEncoder, { pipeline, uniforms, textures }: Command, offset: number): void {
    const size = bindingSize(uniforms);
    if (!this.#uniformGroups.has(size)) {
      const entries = [{ binding: 0, resource: { buffer: this.#buffer!, size } }];
      this.#uniformGroups.set(size, this.device.createBindGroup({ layout: this.uniformLayout, entries }));
    }
    pass.setBindGroup(0, this.#uniformGroups.get(size)!, [offset]);
    const key = textures.map((texture) => texture?.id).join();
    pass.setBindGroup(
      1,
      pipeline.textureGroups.get(key, () => this.#textureGroup(pipeline, textures)),
    );
  }

  /** Lets go of what these commands were bound to, since some of it may be invalid. */
  forget(commands: Command[]): void {
    this.#buffer = undefined;
    for (const { pipeline } of commands) pipeline.textureGroups.deleteIf(() => true);
  }

  #textureGroup({ samplers, textureLayout }: Pipeline, textures: Command["textures"]): GPUBindGroup {
    const entries = samplers.flatMap(({ dimension, isSrgb, raw }, position) => {
      const texture = textures[position] ?? blanks.get(dimension, () => blank(dimension));
      return [
        { binding: 2 * position, resource: texture.view(this.device, isSrgb) },
        { binding: 2 * position + 1, resource: raw },
      ];
    });
    return this.device.createBindGroup({ label: "fxport textures", layout: textureLayout, entries });
  }
}

/** A binding cannot be empty. */
function bindingSize(uniforms: Uint8Array): number {
  return Math.max(Math.ceil(uniforms.length / ALIGNMENT), 1) * ALIGNMENT;
}

function blank(dimension: Dimension): Texture {
  const data = Uint8Array.from({ length: dimension === "cube" ? 24 : 4 }, (_, at) =>
    at % 4 === 3 ? 255 : 0,
  );
  return Texture.fromTexels({ size: [1, 1], dimension, data });
}
