// `fxport`: the compiler, and a renderer on WebGPU.

export * from "./compiler.js";
export { Effect, type Numbers, type Standard } from "./effect.js";
export { GpuError } from "./errors.js";
export { type Attribute, Mesh, type MeshData } from "./mesh.js";
export type { DrawOptions, Recorder } from "./recorder.js";
export { Renderer, type RendererOptions, type RenderOptions } from "./renderer.js";
export { type Dimension, type Texels, Texture, type TextureOptions } from "./texture.js";
