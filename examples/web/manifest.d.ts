// The parts of manifest.json that this page reads. docs/manifest.schema.json describes the whole.

export interface Manifest {
  version: number;
  parameters: Parameter[];
  programs: Program[];
  techniques: Technique[];
}

export interface Parameter {
  name: string;
  fields: { name: string; offset: number; rows: number; columns: number; default?: number[] }[];
}

export interface Program {
  vertex: { entryPoint: string; files: { wgsl: string } };
  fragment: { entryPoint: string };
  attributes: { semantic: string; shaderLocation: number }[];
  points?: boolean;
  uniforms: { binding: number; size: number; parameters: Record<string, number>; states: Record<string, number> };
  textures: {
    textureBinding: number;
    samplerBinding: number;
    viewDimension: GPUTextureViewDimension;
    stage: "vertex" | "fragment";
  }[];
}

export interface Technique {
  name: string;
  passes: Pass[];
}

export interface Pass {
  draw: Draw;
  alternatives: { when: Record<string, number>[]; draw: Draw }[];
}

export interface Draw {
  program: number;
  primitive: GPUPrimitiveState;
  depthStencil: Omit<GPUDepthStencilState, "format">;
  sampleMask: number;
  targets: ((Omit<GPUColorTargetState, "format"> & { srgb?: boolean }) | null)[];
  blendConstant: number[];
  stencilReference: number;
  states: Record<string, number[]>;
  textures: {
    texture: string | null;
    sampler: string | null;
    register: number;
    descriptor: GPUSamplerDescriptor;
    srgb?: boolean;
  }[];
  overrides?: { offset: number; numbers: number[] }[];
  withSrgbViews?: Draw;
}
