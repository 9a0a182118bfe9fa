// Draws the effect that the address names: index.html?manifest=out/manifest.json&scene=scene.json&technique=0

import { drawTechnique, FORMAT, SRGB_FORMAT } from "./draw.js";
import { fetchOk, loadScene } from "./scene.js";

/** @returns {Promise<string>} what was drawn */
async function main() {
  const query = new URLSearchParams(location.search);
  const address = (/** @type {string} */ key) => new URL(query.get(key) ?? `${key}.json`, location.href);
  const adapter = await navigator.gpu?.requestAdapter();
  if (!adapter) throw new Error("this browser has no WebGPU adapter");
  const device = await adapter.requestDevice();
  device.pushErrorScope("validation");

  /** @type {import("./manifest.js").Manifest} */
  const manifest = await (await fetchOk(address("manifest"))).json();
  const wanted = query.get("technique") ?? "0";
  const technique = manifest.techniques.find(({ name }) => name === wanted) ?? manifest.techniques[Number(wanted)];
  if (!technique) throw new Error(`the effect has no technique ${wanted}`);
  const scene = await loadScene(device, address("scene"));
  const read = async (/** @type {string} */ file) => (await fetchOk(new URL(file, address("manifest")))).text();

  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
  const target = device.createTexture({ size: scene.size, format: FORMAT, viewFormats: [SRGB_FORMAT], usage });
  await drawTechnique(device, manifest, technique, read, scene, target);
  const error = await device.popErrorScope();
  if (error) throw new Error(error.message);
  const picture = await readBack(device, target);
  device.destroy();
  show(picture);
  return `Drew ${technique.name}`;
}

/**
 * A page that only shows its picture would draw straight into a `webgpu` canvas. This one keeps the exact
 * pixels, alpha included, so that they can be compared.
 * @param {GPUDevice} device
 * @param {GPUTexture} texture
 */
async function readBack(device, texture) {
  const { width, height } = texture;
  const bytesPerRow = Math.ceil((width * 4) / 256) * 256;
  const buffer = device.createBuffer({ size: bytesPerRow * height, usage: GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ });
  const encoder = device.createCommandEncoder();
  encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow }, [width, height]);
  device.queue.submit([encoder.finish()]);
  await buffer.mapAsync(GPUMapMode.READ);
  const padded = new Uint8Array(buffer.getMappedRange());
  const picture = new ImageData(width, height);
  for (let y = 0; y < height; y++) picture.data.set(padded.subarray(y * bytesPerRow).subarray(0, width * 4), y * width * 4);
  return picture;
}

/** @param {ImageData} picture */
function show(picture) {
  const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
  Object.assign(canvas, { width: picture.width, height: picture.height, picture });
  canvas.getContext("2d")?.putImageData(picture, 0, 0);
}

const status = /** @type {HTMLElement} */ (document.querySelector("[role=status]"));
try {
  status.textContent = await main();
  status.dataset.outcome = "drawn";
} catch (error) {
  status.textContent = String(error);
  status.dataset.outcome = "failed";
}
