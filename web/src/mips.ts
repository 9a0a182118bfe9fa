// Makes the mip levels of a picture that the browser decoded. WebGPU has no call for that.

/** Each texel is the mean of those that it covers, as in D3DX, so an odd side loses no column. */
const HALVE = `
  @group(0) @binding(0) var larger: texture_2d<f32>;

  @vertex fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2(corner & 1, corner >> 1)) * 4 - 1, 0, 1);
  }

  @fragment fn halve(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let size = textureDimensions(larger);
    let smaller = max(size / 2, vec2(1));
    let first = vec2u(position.xy) * size / smaller;
    let end = (vec2u(position.xy) + 1) * size / smaller;
    var sum = vec4f();
    for (var y = first.y; y < end.y; y++) {
      for (var x = first.x; x < end.x; x++) {
        sum += textureLoad(larger, vec2(x, y), 0);
      }
    }
    return sum / f32((end.x - first.x) * (end.y - first.y));
  }`;

const pipelines = new WeakMap<GPUDevice, GPURenderPipeline>();

/** Fills the further levels of an `rgba8unorm` texture from its first. */
export function fillMips(device: GPUDevice, texture: GPUTexture): void {
  if (texture.mipLevelCount === 1) return;
  const pipeline = pipelines.get(device) ?? createPipeline(device);
  pipelines.set(device, pipeline);
  const encoder = device.createCommandEncoder();
  const view = (baseMipLevel: number) => texture.createView({ baseMipLevel, mipLevelCount: 1 });
  for (let level = 1; level < texture.mipLevelCount; level++) {
    const entries = [{ binding: 0, resource: view(level - 1) }];
    const pass = encoder.beginRenderPass({
      colorAttachments: [{ view: view(level), loadOp: "clear", storeOp: "store" }],
    });
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
    pass.draw(3);
    pass.end();
  }
  device.queue.submit([encoder.finish()]);
}

function createPipeline(device: GPUDevice): GPURenderPipeline {
  const module = device.createShaderModule({ label: "fxport mip levels", code: HALVE });
  const fragment = { module, targets: [{ format: "rgba8unorm" as const }] };
  return device.createRenderPipeline({ layout: "auto", vertex: { module }, fragment });
}
