// Draws a converted effect with plain WebGPU. All that it knows of the effect comes from the manifest.

/** @import { Draw, Manifest, Pass, Program, Technique } from "./manifest.js" */
/** @import { Scene } from "./scene.js" */

export const FORMAT = "rgba8unorm";
/** The target must have this among its `viewFormats`. */
export const SRGB_FORMAT = "rgba8unorm-srgb";
const DEPTH_FORMAT = "depth24plus-stencil8";

/**
 * Clears `target`, and draws the scene's mesh once for each pass.
 * @param {GPUDevice} device
 * @param {Manifest} manifest
 * @param {Technique} technique
 * @param {(file: string) => Promise<string>} read gives a file beside the manifest
 * @param {Scene} scene
 * @param {GPUTexture} target
 */
export async function drawTechnique(device, manifest, technique, read, scene, target) {
  if (manifest.version !== 1) throw new Error(`cannot read a manifest of version ${manifest.version}`);
  const depth = device.createTexture({ size: scene.size, format: DEPTH_FORMAT, usage: GPUTextureUsage.RENDER_ATTACHMENT });
  const encoder = device.createCommandEncoder();
  /**
   * @param {GPULoadOp} loadOp
   * @param {GPUTextureFormat} format
   */
  const begin = (loadOp, format) =>
    encoder.beginRenderPass({
      colorAttachments: [{ view: target.createView({ format }), clearValue: scene.clear, loadOp, storeOp: "store" }],
      depthStencilAttachment: {
        view: depth.createView(),
        depthClearValue: 1,
        depthLoadOp: loadOp,
        depthStoreOp: "store",
        stencilLoadOp: loadOp,
        stencilStoreOp: "store",
      },
    });
  begin("clear", FORMAT).end();
  for (const draw of technique.passes.map((effectPass) => choose(effectPass, scene))) {
    const program = manifest.programs[draw.program];
    const module = device.createShaderModule({ code: await read(program.vertex.files.wgsl) });
    const pipeline = createPipeline(device, module, program, draw);
    const buffer = upload(device, uniformValues(manifest, program, draw, scene), GPUBufferUsage.UNIFORM);
    const groups = [[{ binding: program.uniforms.binding, resource: { buffer } }], textureEntries(device, program, draw, scene)];
    const pass = begin("load", targetFormat(draw));
    pass.setPipeline(pipeline);
    groups.forEach((entries, group) => {
      pass.setBindGroup(group, device.createBindGroup({ layout: pipeline.getBindGroupLayout(group), entries }));
    });
    pass.setVertexBuffer(0, upload(device, vertexValues(program, scene), GPUBufferUsage.VERTEX));
    pass.setBlendConstant(draw.blendConstant);
    pass.setStencilReference(draw.stencilReference);
    if (program.points) pass.draw(4, scene.mesh.indices.length);
    else pass.draw(scene.mesh.indices.length);
    pass.end();
  }
  device.queue.submit([encoder.finish()]);
}

/**
 * The draw that the scene's parameters pick from a pass's shader arrays, in its form for sRGB views.
 * @param {Pass} pass
 * @param {Scene} scene
 */
function choose(pass, scene) {
  const holds = (/** @type {Record<string, number>} */ setting) =>
    Object.entries(setting).every(([name, value]) => scene.parameters.get(name)?.[0] === value);
  const { draw } = pass.alternatives.find(({ when }) => when.some(holds)) ?? pass;
  return draw.withSrgbViews ?? draw;
}

/** @param {Draw} draw */
function targetFormat(draw) {
  return draw.targets[0]?.srgb ? SRGB_FORMAT : FORMAT;
}

/**
 * A pipeline for one colour target, and for vertices that hold each attribute as four floats.
 * @param {GPUDevice} device
 * @param {GPUShaderModule} module
 * @param {Program} program
 * @param {Draw} draw
 */
export function createPipeline(device, module, program, draw) {
  const { VERTEX, FRAGMENT } = GPUShaderStage;
  /** @type {GPUBindGroupLayoutEntry[][]} */
  const groups = [
    [{ binding: program.uniforms.binding, visibility: VERTEX | FRAGMENT, buffer: {} }],
    program.textures.flatMap(({ textureBinding, samplerBinding, viewDimension, stage }) => {
      const visibility = stage === "vertex" ? VERTEX : FRAGMENT;
      return [
        { binding: textureBinding, visibility, texture: { viewDimension } },
        { binding: samplerBinding, visibility, sampler: {} },
      ];
    }),
  ];
  /** @type {GPUVertexBufferLayout} */
  const vertices = {
    arrayStride: 16 * program.attributes.length,
    stepMode: program.points ? "instance" : "vertex",
    attributes: program.attributes.map(({ shaderLocation }, index) => ({ shaderLocation, format: "float32x4", offset: 16 * index })),
  };
  return device.createRenderPipeline({
    layout: device.createPipelineLayout({ bindGroupLayouts: groups.map((entries) => device.createBindGroupLayout({ entries })) }),
    vertex: { module, entryPoint: program.vertex.entryPoint, buffers: [vertices] },
    primitive: program.points ? { topology: "triangle-strip" } : draw.primitive,
    depthStencil: { ...draw.depthStencil, format: DEPTH_FORMAT },
    multisample: { mask: draw.sampleMask },
    fragment: { module, entryPoint: program.fragment.entryPoint, targets: [{ writeMask: 0, ...draw.targets[0], format: targetFormat(draw) }] },
  });
}

/**
 * @param {Manifest} manifest
 * @param {Program} program
 * @param {Draw} draw
 * @param {Scene} scene
 */
function uniformValues(manifest, { uniforms }, draw, scene) {
  const floats = new Float32Array(uniforms.size / 4);
  for (const [name, offset] of Object.entries(uniforms.states)) {
    floats.set(name === "Viewport" ? [0, 0, ...scene.size] : draw.states[name], offset / 4);
  }
  for (const { name, fields } of manifest.parameters.filter(({ name }) => Object.hasOwn(uniforms.parameters, name))) {
    const whole = [...(scene.parameters.get(name) ?? [])];
    for (const field of fields) {
      const { rows, columns } = field;
      const start = (uniforms.parameters[name] + field.offset) / 4;
      // Later lists override the leading numbers of earlier ones.
      for (const numbers of [field.default, whole.splice(0, rows * columns), scene.parameters.get(field.name)]) {
        numbers?.slice(0, rows * columns).forEach((number, at) => {
          floats[start + 4 * Math.floor(at / columns) + (at % columns)] = number;
        });
      }
    }
  }
  for (const { offset, numbers } of draw.overrides ?? []) floats.set(numbers, offset / 4);
  return floats;
}

/**
 * Components that an attribute lacks read (0, 0, 0, 1), and an attribute that the mesh lacks is zero.
 * @param {Program} program
 * @param {Scene} scene
 */
function vertexValues(program, { mesh }) {
  const vertex = (/** @type {number} */ index) =>
    program.attributes.flatMap(({ semantic }) => Object.assign([0, 0, 0, 1], mesh.attributes[semantic]?.[index] ?? [0, 0, 0, 0]));
  return new Float32Array(mesh.indices.flatMap(vertex));
}

/**
 * @param {GPUDevice} device
 * @param {Program} program
 * @param {Draw} draw
 * @param {Scene} scene
 * @returns {GPUBindGroupEntry[]}
 */
function textureEntries(device, program, draw, scene) {
  return program.textures.flatMap(({ textureBinding, samplerBinding, viewDimension, stage }, index) => {
    const { texture, sampler, register, descriptor, srgb } = draw.textures[index];
    const names = [stage === "fragment" ? `register(s${register})` : null, sampler, texture];
    const found = names.map((name) => scene.textures.get(name ?? "")).find((bound) => bound?.dimension === viewDimension);
    const bound = found?.texture ?? blackTexture(device, viewDimension);
    const format = found && srgb ? found.srgbFormat : bound.format;
    return [
      { binding: textureBinding, resource: bound.createView({ dimension: viewDimension, format }) },
      { binding: samplerBinding, resource: device.createSampler(descriptor) },
    ];
  });
}

/**
 * Direct3D 9 reads opaque black where no texture is bound.
 * @param {GPUDevice} device
 * @param {GPUTextureViewDimension} kind
 */
function blackTexture(device, kind) {
  const size = [1, 1, kind === "cube" ? 6 : 1];
  const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST;
  const texture = device.createTexture({ size, dimension: kind === "3d" ? "3d" : "2d", format: FORMAT, usage });
  device.queue.writeTexture({ texture }, new Uint32Array(6).fill(0xff000000), { bytesPerRow: 4, rowsPerImage: 1 }, size);
  return texture;
}

/**
 * @param {GPUDevice} device
 * @param {Float32Array<ArrayBuffer>} floats
 * @param {number} usage
 */
function upload(device, floats, usage) {
  const buffer = device.createBuffer({ size: Math.max(floats.byteLength, 16), usage: usage | GPUBufferUsage.COPY_DST });
  device.queue.writeBuffer(buffer, 0, floats);
  return buffer;
}
