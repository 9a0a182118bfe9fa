// node compare.js FXPORT FOLDER…
//
// Each FOLDER holds a folder for each effect, with NAME.fx and scene.json. Every technique is drawn twice, by
// `fxport render` and by the web page from the converted files, and the two pictures must agree.

import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { PNG } from "pngjs";
import { openBrowser } from "./browser.js";

// Two rasterisers round differently, and may disagree about a pixel on an edge.
const CHANNEL_TOLERANCE = 4;
const PIXEL_TOLERANCE = 0.02;

/**
 * The share of pixels that differ.
 * @param {ArrayLike<number>} one
 * @param {ArrayLike<number>} other
 */
function difference(one, other) {
  let differing = 0;
  for (let at = 0; at < one.length; at += 4) {
    if (![0, 1, 2, 3].every((channel) => Math.abs(one[at + channel] - other[at + channel]) <= CHANNEL_TOLERANCE)) differing++;
  }
  return differing / (one.length / 4);
}

const [fxport, ...folders] = process.argv.slice(2);
const effects = folders
  .flatMap((folder) => readdirSync(folder).map((name) => ({ folder, name, source: join(folder, name, `${name}.fx`) })))
  .filter(({ source }) => existsSync(source) && existsSync(join(dirname(source), "scene.json")));
if (effects.length === 0) throw new Error("usage: node compare.js FXPORT FOLDER…, with NAME/NAME.fx and NAME/scene.json in them");

const browser = await openBrowser();
const scratch = mkdtempSync(join(tmpdir(), "fxport-web-"));
try {
  for (const [position, { folder, name, source }] of effects.entries()) {
    const [converted, picture] = [join(scratch, `${position}`), join(scratch, "rendered.png")];
    execFileSync(fxport, ["convert", source, "--target", "wgsl", "-o", converted]);
    const manifest = readdirSync(converted, { recursive: true, encoding: "utf8" }).find((path) => path.endsWith("manifest.json"));
    const path = join(converted, manifest ?? "manifest.json");
    /** @type {import("../../examples/web/manifest.js").Manifest} */
    const { techniques } = JSON.parse(readFileSync(path, "utf8"));
    for (const [index, technique] of techniques.entries()) {
      execFileSync(fxport, ["render", source, "--technique", `${index}`, "--scene", join(folder, name, "scene.json"), "-o", picture]);
      const drawn = await browser.draw(dirname(path), folder, `${name}/scene.json`, index);
      const share = difference(PNG.sync.read(readFileSync(picture)).data, drawn);
      console.log(`${share > PIXEL_TOLERANCE ? "FAIL" : "ok  "} ${name} ${technique.name}: ${(100 * share).toFixed(1)}% of pixels differ`);
      if (share > PIXEL_TOLERANCE) process.exitCode = 1;
    }
  }
} finally {
  await browser.close();
  rmSync(scratch, { recursive: true });
}
