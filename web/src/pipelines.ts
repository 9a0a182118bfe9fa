// Makes the pipeline that a draw's states call for, and finds it again by their fingerprint.

import * as wasm from "../wasm/compiler.js";
import { Cache } from "./cache.js";
import { compiling, GpuError } from "./errors.js";
import type { Mesh } from "./mesh.js";
import type { Dimension, Texture } from "./texture.js";

const MAX_PIPELINES = 2048;
const MAX_TEXTURE_GROUPS = 256;

/** What the WebAssembly says of a linked program and of the states around it. */
interface ProgramDescription {
  label: string;
  code: string;
  /** Each one's position is its location. */
  attributes: string[];
  uniformSize: number;
  samplers: SamplerDescription[];
  blend: GPUBlendState | null;
  writeMasks: number[];
  cullMode: GPUCullMode;
  fillMode: "Solid" | "Wireframe" | "Point";
  depthStencil: Omit<GPUDepthStencilState, "format">;
}

interface SamplerDescription {
  name: string;
  isVertex: boolean;
  dimension: Dimension;
  isSrgb: boolean;
  filters: boolean;
  descriptor: GPUSamplerDescriptor;
}

/** The formats of a render pass's attachments. */
export interface Formats {
  colors: GPUTextureFormat[];
  depth: GPUTextureFormat;
}

export interface Pipeline {
  id: number;
  program: wasm.Program;
  raw: GPURenderPipeline;
  textureLayout: GPUBindGroupLayout;
  /** By their textures' ids. They keep those alive, and so must go when the effect does. */
  textureGroups: Cache<string, GPUBindGroup>;
  samplers: (SamplerDescription & { raw: GPUSampler })[];
}

export class Pipelines {
  readonly uniformLayout: GPUBindGroupLayout;
  /** How many pipelines were ever made, which is also the newest one's id. */
  count = 0;
  #pipelines = new Cache<string, Pipeline>(MAX_PIPELINES, ({ program }) => program.free());

  constructor(
    private readonly device: GPUDevice,
    private readonly halfPixel: boolean,
  ) {
    const visibility = GPUShaderStage.VERTEX | GPUShaderStage.FRAGMENT;
    const entries = [{ binding: 0, visibility, buffer: { hasDynamicOffset: true } }];
    this.uniformLayout = device.createBindGroupLayout({ entries });
  }

  get(states: wasm.States, mesh: Mesh, formats: Formats): Pipeline {
    const key = `${states.fingerprint()} ${formats.colors} ${formats.depth} ${mesh.layoutKey}`;
    return this.#pipelines.get(key, () => {
      this.#pipelines.deleteIf(({ program }) => !program.isAlive());
      return this.#create(states, mesh, formats);
    });
  }

  /** A device says only once what is wrong with a pipeline, so one that may be at fault is not kept. */
  forget(afterId: number, lastId: number): void {
    this.#pipelines.deleteIf(({ id }) => id > afterId && id <= lastId);
  }

  #create(states: wasm.States, mesh: Mesh, formats: Formats): Pipeline {
    const program = compiling(() => new wasm.Program(states, this.#drawOf(mesh, formats)));
    const description: ProgramDescription = JSON.parse(program.takeDescription());
    const { label, code, samplers, writeMasks, blend } = description;
    const textures = samplers.map((_, position) => program.texture(states, position) as Texture | undefined);
    const sampleTypes = samplers.map((sampler, position) => this.#sampleType(sampler, textures[position]));
    const entries = samplers.flatMap((sampler, position) =>
      layoutEntries(sampler, position, sampleTypes[position]),
    );
    const textureLayout = this.device.createBindGroupLayout({ label, entries });
    const module = this.device.createShaderModule({ label, code });
    const target = (format: GPUTextureFormat, index: number) => {
      const writeMask = writeMasks[index];
      return { format, writeMask, blend: blend && writeMask ? blend : undefined };
    };
    const raw = this.device.createRenderPipeline({
      label,
      layout: this.device.createPipelineLayout({ bindGroupLayouts: [this.uniformLayout, textureLayout] }),
      vertex: { module, buffers: [vertexLayout(mesh, description.attributes)] },
      fragment: { module, targets: formats.colors.map(target) },
      primitive: primitive(mesh, description),
      depthStencil: depthStencil(mesh, formats.depth, description.depthStencil),
    });
    const withRaw = (sampler: SamplerDescription, position: number) => {
      // A shadow map's lookup is lit where its depth is at most the map's.
      const compare = sampleTypes[position] === "depth" ? "less-equal" : undefined;
      return { ...sampler, raw: this.device.createSampler({ ...sampler.descriptor, compare }) };
    };
    const textureGroups = new Cache<string, GPUBindGroup>(MAX_TEXTURE_GROUPS);
    return { id: ++this.count, program, raw, textureLayout, textureGroups, samplers: samplers.map(withRaw) };
  }

  #drawOf(mesh: Mesh, { colors }: Formats): wasm.Draw {
    const { Triangles, Thin, Squares } = wasm.Primitives;
    const primitives = hasTriangles(mesh) ? Triangles : mesh.topology === "point-list" ? Squares : Thin;
    const plain = colors.reduce(
      (bits, format, index) => bits | (Number(format.endsWith("a8unorm")) << index),
      0,
    );
    const draw = new wasm.Draw(primitives, (1 << colors.length) - 1, plain, this.halfPixel);
    for (const { semantic, components } of mesh.elements) draw.addElement(semantic, components);
    return draw;
  }

  #sampleType({ name, filters }: SamplerDescription, texture?: Texture): GPUTextureSampleType {
    if (texture?.format.startsWith("depth")) return "depth";
    if (!texture?.format.endsWith("32float") || this.device.features.has("float32-filterable"))
      return "float";
    if (!filters) return "unfilterable-float";
    throw new GpuError(
      `sampler \`${name}\` filters 32-bit floats, which needs the feature float32-filterable`,
    );
  }
}

function layoutEntries(sampler: SamplerDescription, position: number, sampleType: GPUTextureSampleType) {
  const visibility = sampler.isVertex ? GPUShaderStage.VERTEX : GPUShaderStage.FRAGMENT;
  const type = sampleType === "depth" ? "comparison" : sampleType === "float" ? "filtering" : "non-filtering";
  return [
    { binding: 2 * position, visibility, texture: { sampleType, viewDimension: sampler.dimension } },
    { binding: 2 * position + 1, visibility, sampler: { type } },
  ] satisfies GPUBindGroupLayoutEntry[];
}

function hasTriangles(mesh: Mesh): boolean {
  return mesh.topology.startsWith("triangle");
}

function vertexLayout(mesh: Mesh, inputs: string[]): GPUVertexBufferLayout {
  const attributes = mesh.elements.map(({ semantic, components, offset }) => ({
    shaderLocation: inputs.indexOf(wasm.spellSemantic(semantic)),
    format: (components === 1 ? "float32" : `float32x${components}`) as GPUVertexFormat,
    offset,
  }));
  return {
    arrayStride: mesh.stride,
    stepMode: mesh.topology === "point-list" ? "instance" : "vertex",
    attributes: attributes.filter(({ shaderLocation }) => shaderLocation >= 0),
  };
}

/** WebGPU's points are one pixel, so each point is an instance of a square. */
function primitive(mesh: Mesh, { cullMode, fillMode }: ProgramDescription): GPUPrimitiveState {
  if (hasTriangles(mesh) && fillMode !== "Solid")
    throw new GpuError(`WebGPU has no \`FillMode = ${fillMode}\``);
  const topology = mesh.topology === "point-list" ? "triangle-strip" : mesh.topology;
  return {
    topology,
    stripIndexFormat: topology.endsWith("strip") ? "uint32" : undefined,
    frontFace: "cw",
    cullMode: hasTriangles(mesh) ? cullMode : "none",
  };
}

/** As in Direct3D 9, stencil states do nothing without a stencil buffer, and only triangles have a back or a slope. */
function depthStencil(mesh: Mesh, format: GPUTextureFormat, state: ProgramDescription["depthStencil"]) {
  const { depthCompare, depthWriteEnabled, depthBiasSlopeScale, ...stencil } = state;
  return {
    format,
    depthCompare,
    depthWriteEnabled,
    depthBiasSlopeScale: hasTriangles(mesh) ? depthBiasSlopeScale : 0,
    ...(format.includes("stencil") && {
      ...stencil,
      stencilBack: hasTriangles(mesh) ? stencil.stencilBack : stencil.stencilFront,
    }),
  };
}
