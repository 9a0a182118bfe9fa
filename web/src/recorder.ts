// Applies each draw's passes, and notes what the GPU must do for them.
//
// Invariant: a command holds its own copy of all that can change, so parameters may be set between draws.

import * as wasm from "../wasm/compiler.js";
import { Cache } from "./cache.js";
import { type Effect, flatten, type Numbers } from "./effect.js";
import { compiling } from "./errors.js";
import { Mesh } from "./mesh.js";
import type { Formats, Pipeline, Pipelines } from "./pipelines.js";
import { Texture } from "./texture.js";

export interface DrawOptions {
  /** Without one, the draw covers the viewport, with `ZEnable` off. */
  mesh?: Mesh;
  /** One pass, by name or index, in place of all of the technique's. */
  pass?: string | number;
  /** The states to start from: Direct3D 9's with `Lighting` off, or those of XNA's `SpriteBatch`. */
  preset?: "direct3d9" | "sprite-batch";
  /** Further states, as an effect names them: `{ CullMode: "None", ZEnable: false, "MinFilter[0]": "Linear" }`. */
  states?: Record<string, Numbers | string>;
  /** Textures by sampler register: 0 to 15, or 257 to 260 for the vertex shader's. */
  registers?: Record<number, Texture | null>;
  /** x, y, width and height in pixels; the whole target at first. */
  viewport?: readonly [number, number, number, number];
}

/** Takes the draws of one render pass. */
export interface Recorder {
  /** Draws the current technique with the current values. States carry over from pass to pass, and no further. */
  draw(effect: Effect, options?: DrawOptions): void;
}

/** @internal */
export interface Command {
  pipeline: Pipeline;
  /** The formats in which it sees the targets. */
  colors: GPUTextureFormat[];
  mesh: Mesh;
  uniforms: Uint8Array;
  /** For each of the pipeline's samplers. */
  textures: (Texture | undefined)[];
  viewport: readonly [number, number, number, number];
  blendConstant: number[];
  stencilReference: number;
}

/** @internal What a render pass draws to. */
export interface Attachments extends Formats {
  /** The formats for `SRGBWriteEnable`. A target without an sRGB view keeps its own, and the shader encodes. */
  srgbColors: GPUTextureFormat[];
  size: readonly [number, number];
  /** All but a canvas, with the depth buffer last. */
  textures: Texture[];
  halfPixel: boolean;
}

const screens = new Cache<string, Mesh>(32);

/** @internal Gives a command for each pass. */
export function record(pipelines: Pipelines, target: Attachments, effect: Effect, options: DrawOptions) {
  const { viewport = [0, 0, ...target.size] } = options;
  if (viewport.length !== 4) throw new RangeError("a viewport is x, y, width and height");
  const [x, y] = target.halfPixel ? [-1 / viewport[2], 1 / viewport[3]] : [0, 0];
  const mesh = options.mesh ?? screens.get(`${x} ${y}`, () => Mesh.screen(x, y));
  const states = options.preset === "sprite-batch" ? wasm.States.spriteBatch() : wasm.States.direct3d9();
  try {
    prepare(states, options);
    return passes(effect, options.pass).map((pass): Command => {
      compiling(() => states.apply(effect.raw, pass));
      const colors = states.writesSrgb() ? target.srgbColors : target.colors;
      const pipeline = pipelines.get(states, mesh, { colors, depth: target.depth });
      const textures = pipeline.samplers.map(({ name }, position) => {
        const texture = pipeline.program.texture(states, position) as Texture | undefined;
        if (!texture || !target.textures.includes(texture)) return texture;
        throw new Error(`sampler \`${name}\` reads a texture that is also a target of the render pass`);
      });
      const uniforms = pipeline.program.uniforms(states, new Float32Array(viewport));
      const [blendConstant, stencilReference] = [[...states.blendConstant()], states.stencilReference()];
      return {
        pipeline,
        colors,
        mesh,
        uniforms,
        textures,
        viewport: [...viewport],
        blendConstant,
        stencilReference,
      };
    });
  } finally {
    states.free();
  }
}

function prepare(states: wasm.States, { mesh, states: values, registers = {} }: DrawOptions): void {
  for (const [key, value] of Object.entries({
    Lighting: false,
    ...(!mesh && { ZEnable: false }),
    ...values,
  })) {
    if (typeof value === "string") states.setNamed(key, value);
    else states.set(key, flatten(value));
  }
  for (const [register, texture] of Object.entries(registers)) {
    if (!/^\d{1,3}$/.test(register)) throw new Error(`\`${register}\` is not the number of a register`);
    states.setTexture(Number(register), Texture.checked(texture));
  }
}

function passes(effect: Effect, pass: DrawOptions["pass"]): number[] {
  if (pass === undefined) return Array.from({ length: effect.raw.passCount() }, (_, index) => index);
  const index = typeof pass === "string" ? effect.raw.passIndex(pass) : pass;
  if (index === undefined) throw new Error(`the technique has no pass \`${pass}\``);
  return [index];
}
