// The types of manifest.json, generated from fxport's Rust types. Do not edit.

/** How to draw with a converted effect. Later releases may add keys without raising the version. */
export interface Manifest {
  version: 1;
  parameters: Parameter[];
  programs: Program[];
  techniques: Technique[];
}

/** A parameter whose numbers some program reads. */
export interface Parameter {
  name: string;
  /** As HLSL spells it. */
  type: string;
  semantic?: string;
  fields: Field[];
}

/** A scalar, vector or matrix, or an array of them. Its numbers fill the first `columns` floats of each of `rows` 16-byte rows. */
export interface Field {
  /** The path to it, such as `Lights[0].Colour`. */
  name: string;
  /** Bytes from the start of the parameter. */
  offset: number;
  rows: number;
  columns: number;
  /** Absent if all zero, as large arrays mostly are. */
  default?: number[];
}

/** A vertex and a fragment shader that belong together. */
export interface Program {
  vertex: Entry;
  fragment: Entry;
  attributes: Attribute[];
  /** Draw each vertex as an instance of a four-vertex triangle strip, without culling. */
  points?: boolean;
  uniforms: Uniforms;
  textures: TextureBinding[];
}

/** One stage's entry point. */
export interface Entry {
  /** In GLSL it is `main`. */
  entryPoint: string;
  /** A file beside the manifest for each target. */
  files: Record<string, string>;
}

/** A vertex input. Any float format will do. */
export interface Attribute {
  semantic: string;
  shaderLocation: number;
}

/** The one uniform buffer, all of 32-bit floats. With size 0 there is none. */
export interface Uniforms {
  group: number;
  /** Present if the fragment stage finds the buffer in a group of its own. */
  fragmentGroup?: number;
  binding: number;
  size: number;
  /** Byte offsets by name. */
  parameters: Record<string, number>;
  /** Byte offsets by name. */
  states: Record<string, number>;
}

/** A filterable float texture and its filtering sampler. */
export interface TextureBinding {
  group: number;
  textureBinding: number;
  samplerBinding: number;
  viewDimension: "2d" | "3d" | "cube";
  stage: "vertex" | "fragment";
}

/** A technique, whose passes draw in order. */
export interface Technique {
  name: string;
  passes: Pass[];
}

/** A pass of a technique. */
export interface Pass {
  name: string;
  /** The parameters that its states are computed from. `draw` holds for their defaults. */
  dependsOn: string[];
  draw: Draw;
  /** The other shaders that the pass can pick from arrays. */
  alternatives: Alternative[];
}

/** A program, and every state in force when the pass draws. */
export interface Draw {
  /** A position in `programs`. */
  program: number;
  primitive: Primitive;
  /** WebGPU draws only `solid`; for the others, draw lines or points. */
  fillMode: "solid" | "wireframe" | "point";
  depthStencil: DepthStencil;
  sampleMask: number;
  /** Null where the shader writes nothing. */
  targets: (ColorTarget | null)[];
  /** Red, green, blue and alpha. */
  blendConstant: number[];
  stencilReference: number;
  /** The floats for each of the program's `uniforms.states`. The host replaces `Viewport` with its own x, y, width and height. */
  states: Record<string, number[]>;
  /** What to bind to each of the program's `textures`. */
  textures: Texture[];
  overrides?: Override[];
  /** The same draw with shaders that leave sRGB conversion to the views marked `srgb`. */
  withSrgbViews?: Draw;
}

/** Part of a `GPUPrimitiveState`. */
export interface Primitive {
  frontFace: "cw";
  cullMode: CullMode;
}

/** `GPUCullMode`. */
export type CullMode = "none" | "front" | "back";

/** A `GPUDepthStencilState` without its format. */
export interface DepthStencil {
  depthCompare: CompareFunction;
  depthWriteEnabled: boolean;
  /** Always 0, since the vertex stage adds `DepthBias`. */
  depthBias: number;
  depthBiasSlopeScale: number;
  stencilFront?: StencilFace;
  stencilBack?: StencilFace;
  stencilReadMask?: number;
  stencilWriteMask?: number;
}

/** `GPUCompareFunction`. */
export type CompareFunction = "never" | "less" | "equal" | "less-equal" | "greater" | "not-equal" | "greater-equal" | "always";

/** `GPUStencilFaceState`. */
export interface StencilFace {
  compare: CompareFunction;
  failOp: StencilOperation;
  depthFailOp: StencilOperation;
  passOp: StencilOperation;
}

/** `GPUStencilOperation`. */
export type StencilOperation = "keep" | "zero" | "replace" | "invert" | "increment-clamp" | "decrement-clamp" | "increment-wrap" | "decrement-wrap";

/** A `GPUColorTargetState` without its format. */
export interface ColorTarget {
  writeMask: number;
  blend?: BlendState;
  /** Draw to an sRGB view, if the format has one. */
  srgb?: boolean;
}

/** `GPUBlendState`. */
export interface BlendState {
  color: BlendComponent;
  alpha: BlendComponent;
}

/** `GPUBlendComponent`. */
export interface BlendComponent {
  srcFactor: BlendFactor;
  dstFactor: BlendFactor;
  operation: BlendOperation;
}

/** `GPUBlendFactor`. */
export type BlendFactor = "zero" | "one" | "src" | "one-minus-src" | "src-alpha" | "one-minus-src-alpha" | "dst" | "one-minus-dst" | "dst-alpha" | "one-minus-dst-alpha" | "src-alpha-saturated" | "constant" | "one-minus-constant";

/** `GPUBlendOperation`. */
export type BlendOperation = "add" | "subtract" | "reverse-subtract" | "min" | "max";

/** The texture and the sampler for one binding. */
export interface Texture {
  /** The texture parameter. */
  texture: string | null;
  /** The sampler parameter. */
  sampler: string | null;
  /** The sampler register within its stage. */
  register: number;
  descriptor: SamplerDescriptor;
  /** Bind an sRGB view, if the format has one. */
  srgb?: boolean;
}

/** A `GPUSamplerDescriptor`. */
export interface SamplerDescriptor {
  addressModeU: AddressMode;
  addressModeV: AddressMode;
  addressModeW: AddressMode;
  magFilter: FilterMode;
  minFilter: FilterMode;
  mipmapFilter: FilterMode;
  lodMinClamp: number;
  lodMaxClamp: number;
  maxAnisotropy: number;
}

/** `GPUAddressMode`. */
export type AddressMode = "clamp-to-edge" | "repeat" | "mirror-repeat";

/** `GPUFilterMode`. */
export type FilterMode = "nearest" | "linear";

/** Floats to write into the uniform buffer last, over those of parameters. */
export interface Override {
  /** In bytes. */
  offset: number;
  numbers: number[];
}

/** Another shader that a pass can pick from an array. */
export interface Alternative {
  /** The settings of parameters known to pick it. */
  when: Record<string, number>[];
  draw: Draw;
}
