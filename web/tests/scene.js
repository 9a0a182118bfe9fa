// Draws one of `fxport render`'s scenes in a page, and compares the two pictures.

import { readFileSync } from "node:fs";
import { PNG } from "pngjs";

// Two rasterisers round differently, and may disagree about a pixel on an edge.
const CHANNEL_TOLERANCE = 4;
export const PIXEL_TOLERANCE = 0.02;

/** A page for tests to import the package in. */
export const BLANK_PAGE = `<!doctype html><link rel="icon" href="data:,">
  <script type="importmap">{ "imports": { "fxport": "/node_modules/fxport/dist/index.js" } }</script>`;

/**
 * The share of pixels that differ from those of a PNG file.
 * @param {string} file
 * @param {ArrayLike<number>} drawn
 */
export function difference(file, drawn) {
  const { data } = PNG.sync.read(readFileSync(file));
  const isClose = (/** @type {number} */ at) => Math.abs(data[at] - drawn[at]) <= CHANNEL_TOLERANCE;
  let differing = 0;
  for (let at = 0; at < data.length; at += 4) if (![at, at + 1, at + 2, at + 3].every(isClose)) differing++;
  return differing / (data.length / 4);
}

/**
 * Runs in the page. It knows the scenes of one draw whose textures are files.
 * @param {{ source: string, scene: string, technique: number, options?: import("fxport").CompileOptions }} request
 */
export async function drawScene({ source, scene: scenePath, technique, options }) {
  const { Effect, Mesh, Renderer, Texture } = await import("fxport");
  const beside = (/** @type {string} */ name) => new URL(name, new URL(scenePath, location.href));
  const json = async (/** @type {string} */ name) => (await fetch(beside(name))).json();
  const { size, clear, mesh: meshName, states, parameters = {}, textures = {} } = await json("");

  const effect = await Effect.load(source, options);
  effect.technique = technique;
  for (const [path, numbers] of Object.entries(parameters)) {
    effect.set(path, Object.assign(effect.get(path), [numbers].flat()));
  }
  /** @type {Record<number, import("fxport").Texture>} */
  const registers = {};
  for (const [key, file] of Object.entries(textures)) {
    const [texture, register] = [await Texture.load(beside(file)), /^register\(s(\d+)\)$/.exec(key)];
    if (register) registers[Number(register[1])] = texture;
    else effect.setTexture(key, texture);
  }
  const loadMesh = async () => {
    if (meshName === "screen") return undefined;
    if (meshName in Mesh) return Mesh[/** @type {"quad"} */ (meshName)]();
    if (!meshName.endsWith(".json")) return Mesh.load(beside(meshName));
    const data = await json(meshName);
    const topologies = /** @type {Record<string, string>} */ ({ points: "point-list", lines: "line-list" });
    return new Mesh({ ...data, topology: topologies[data.topology] ?? data.topology });
  };

  const [renderer, target] = [await Renderer.create(), Texture.target(size)];
  await renderer.draw(effect, { mesh: await loadMesh(), registers, states, clear, targets: [target] });
  const picture = [...(await renderer.read(target))];
  renderer.device.destroy();
  return picture;
}
