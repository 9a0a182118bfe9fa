// node validate.js FOLDER…
//
// Gives every .wgsl file under the folders to Tint, the compiler in Chrome. Checks every manifest.json against
// the schema, and has Dawn create each pipeline that it describes. Needs no GPU.

import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import { create, globals } from "webgpu";
import { createPipeline } from "../../examples/web/draw.js";

Object.assign(globalThis, globals);
const gpu = create(["backend=null"]);
const adapter = await gpu.requestAdapter();
if (!adapter) throw new Error("Dawn has no null back end");
const device = await adapter.requestDevice();

const readJson = (/** @type {string | URL} */ path) => JSON.parse(readFileSync(path, "utf8"));
const ajv = new Ajv2020();
const fitsSchema = ajv.compile(readJson(new URL("../../docs/manifest.schema.json", import.meta.url)));

/** @type {Map<string, GPUShaderModule>} */
const modules = new Map();
let failures = 0;

/**
 * Reports the validation error of `work`, if it has one.
 * @param {string} subject
 * @param {() => unknown} work
 */
async function accepted(subject, work) {
  device.pushErrorScope("validation");
  work();
  const error = await device.popErrorScope();
  if (error) fail(subject, error.message);
  return !error;
}

/**
 * @param {string} subject
 * @param {string} message
 */
function fail(subject, message) {
  failures++;
  console.error(`${subject}: ${message.trim()}\n`);
}

/** @param {string} path */
async function checkShader(path) {
  const compile = () => modules.set(path, device.createShaderModule({ code: readFileSync(path, "utf8") }));
  if (!(await accepted(path, compile))) modules.delete(path);
}

/** @param {string} path */
async function checkManifest(path) {
  /** @type {import("../../examples/web/manifest.js").Manifest} */
  const manifest = readJson(path);
  const { programs, techniques } = manifest;
  if (!fitsSchema(manifest)) return fail(path, ajv.errorsText(fitsSchema.errors));
  const choices = techniques.flatMap(({ passes }) => passes).flatMap((pass) => [pass, ...pass.alternatives]);
  for (const draw of choices.flatMap(({ draw }) => [draw, draw.withSrgbViews ?? []].flat())) {
    const program = programs[draw.program];
    const file = join(dirname(path), program.vertex.files.wgsl);
    const module = modules.get(file);
    if (module) await accepted(`the pipeline of ${file}`, () => createPipeline(device, module, program, draw));
  }
}

const paths = process.argv
  .slice(2)
  .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: "utf8" }).map((path) => join(folder, path)))
  .sort();
const shaders = paths.filter((path) => path.endsWith(".wgsl"));
const manifests = paths.filter((path) => basename(path) === "manifest.json");
if (shaders.length === 0) fail("usage", "node validate.js FOLDER…, with .wgsl files in them");
for (const path of shaders) await checkShader(path);
for (const path of manifests) await checkManifest(path);
console.log(`${shaders.length} shaders, ${manifests.length} manifests, ${failures} failures`);
// Dawn keeps the process alive.
process.exit(failures > 0 ? 1 : 0);
