// Loads the scene files that `fxport render` takes: a mesh, parameter values and textures.

/**
 * @typedef {{ attributes: Record<string, number[][]>, indices: number[] }} Mesh
 * @typedef {{ texture: GPUTexture, dimension: GPUTextureViewDimension, srgbFormat: GPUTextureFormat }} Texture
 * @typedef {object} Scene
 * @property {number[]} size
 * @property {number[]} clear
 * @property {Mesh} mesh
 * @property {Map<string, number[]>} parameters
 * @property {Map<string, Texture>} textures
 */

/** @param {URL} address */
export async function fetchOk(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`cannot load ${address}: ${response.status}`);
  return response;
}

/**
 * @param {GPUDevice} device
 * @param {URL} address
 * @returns {Promise<Scene>}
 */
export async function loadScene(device, address) {
  const { size, clear, mesh, parameters = {}, textures = {} } = await (await fetchOk(address)).json();
  const load = (/** @type {string} */ file) => fetchOk(new URL(file, address));
  const scene = {
    size,
    clear,
    mesh: await (await load(mesh)).json(),
    parameters: new Map(Object.entries(parameters).map(([name, value]) => [name, [value].flat()])),
    textures: new Map(),
  };
  for (const [name, file] of Object.entries(textures)) {
    const blob = await (await load(file)).blob();
    scene.textures.set(name, /\.dds$/i.test(file) ? fromDds(device, await blob.arrayBuffer()) : await fromImage(device, blob));
  }
  return scene;
}

/**
 * @param {GPUDevice} device
 * @param {Blob} blob
 * @returns {Promise<Texture>}
 */
async function fromImage(device, blob) {
  const source = await createImageBitmap(blob, { premultiplyAlpha: "none", colorSpaceConversion: "none" });
  const size = [source.width, source.height];
  const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST | GPUTextureUsage.RENDER_ATTACHMENT;
  const srgbFormat = "rgba8unorm-srgb";
  const texture = device.createTexture({ size, format: "rgba8unorm", viewFormats: [srgbFormat], usage });
  device.queue.copyExternalImageToTexture({ source }, { texture }, size);
  return { texture, dimension: "2d", srgbFormat };
}

/**
 * Reads a 2D, cube or volume texture of 32-bit colours, with its mipmaps.
 * @param {GPUDevice} device
 * @param {ArrayBuffer} file
 * @returns {Texture}
 */
function fromDds(device, file) {
  const header = new Uint32Array(file, 0, 32);
  const { 3: height, 4: width, 6: depth, 7: levels, 22: bits, 23: redMask, 28: kind } = header;
  if (bits !== 32) throw new Error("this page reads only DDS files of 32-bit colours");
  const [isCube, isVolume] = [(kind & 0x200) !== 0, (kind & 0x200000) !== 0];
  const [faces, slices] = [isCube ? 6 : 1, isVolume ? depth : 1];
  const srgbFormat = redMask === 0xff ? "rgba8unorm-srgb" : "bgra8unorm-srgb";
  const texture = device.createTexture({
    size: [width, height, faces * slices],
    dimension: isVolume ? "3d" : "2d",
    mipLevelCount: Math.max(levels, 1),
    format: redMask === 0xff ? "rgba8unorm" : "bgra8unorm",
    viewFormats: [srgbFormat],
    usage: GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST,
  });
  let offset = header.byteLength;
  for (let face = 0; face < faces; face++) {
    for (let mipLevel = 0; mipLevel < texture.mipLevelCount; mipLevel++) {
      const size = [width, height, slices].map((side) => Math.max(side >> mipLevel, 1));
      const layout = { offset, bytesPerRow: 4 * size[0], rowsPerImage: size[1] };
      device.queue.writeTexture({ texture, mipLevel, origin: [0, 0, face] }, file, layout, size);
      offset += 4 * size[0] * size[1] * size[2];
    }
  }
  return { texture, dimension: isCube ? "cube" : isVolume ? "3d" : "2d", srgbFormat };
}
