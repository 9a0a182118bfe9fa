// The compiler entry, in Node.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { compile, CompileError, targets } from "fxport/compiler";
import { CHECKOUT, createProject, manualExample } from "./harness.js";

const project = createProject();
const FILL =
  "float4 Fill() : COLOR { return COLOUR; } technique T { pass { PixelShader = compile ps_2_0 Fill(); } }";

test("the manual's example writes what the command does", () => {
  project.write({
    "convert.js": manualExample("js"),
    "ripple.fx": readFileSync(project.path("ripple/ripple.fx")),
  });
  project.run("node", "convert.js");
  project.fxport("convert", "ripple.fx", "--target", "wgsl,spirv", "-o", "converted");
  const names = readdirSync(project.path("converted/ripple"));
  assert.equal(names.length, 3);
  for (const name of names) {
    assert.deepEqual(
      readFileSync(project.path(name)),
      readFileSync(project.path(`converted/ripple/${name}`)),
      name,
    );
  }
  assert.match(readFileSync(project.path("ripple.wgsl"), "utf8"), /a border that WebGPU lacks/);
});

test("the packed types serve a strict project", () => {
  project.write({
    "typed.ts": `import { Effect } from "fxport";
      const effect: Effect = await Effect.load("a.fx");
      // @ts-expect-error
      effect.set("Tint", "red");`,
  });
  project.run(
    `${CHECKOUT}web/node_modules/.bin/tsc`,
    "--noEmit",
    "--strict",
    "--module",
    "nodenext",
    "typed.ts",
  );
});

test("every listed target can be written", async () => {
  const effect = await compile(FILL, { defines: { COLOUR: 1 } });
  assert.ok((await targets()).includes("spirv"));
  for (const target of await targets()) {
    assert.ok(
      Object.keys(effect.translate({ targets: [target] })).some((name) => name !== "manifest.json"),
      target,
    );
  }
  assert.throws(() => effect.translate({ targets: ["metal"] }), /unknown target `metal`/);
});

test("includes in memory are found in any letter case, and in include folders", async () => {
  const files = { "Common/a.fxh": '#include "b.fxh"', "lib/B.fxh": "float4 COLOUR = 0.25;" };
  const options = { path: "fx/main.fx", files, includeFolders: ["lib"] };
  const effect = await compile(`#include "..\\common\\A.FXH"\n${FILL}`, options);
  assert.deepEqual(effect.reflect().parameters[0].default, [0.25, 0.25, 0.25, 0.25]);
  assert.equal(effect.dependencies.length, 3);
});

test("an error has its place in the include", async () => {
  const failure = compile('#include "a.fxh"', { files: { "a.fxh": "\nfloat x = missing;" } });
  const error = await failure.catch((error) => error);
  assert.ok(error instanceof CompileError);
  const { file, line, column } = error.diagnostics[0].labels[0];
  assert.deepEqual([file, line, column], ["a.fxh", 2, 11]);
  assert.match(error.message, /float x = missing;/);
});

test("a missing include is an error at its line, and a failing reader is the reader's own error", async () => {
  await assert.rejects(compile('#include "gone.fxh"', { read: readFile }), {
    name: "CompileError",
    message: /gone\.fxh/,
  });
  await assert.rejects(
    compile('#include "a.fxh"', { read: () => Promise.reject(new Error("offline")) }),
    /offline/,
  );
});

test("an encoding applies to bytes and not to text", async () => {
  const [before, after] = ['string Name = "', '"; technique T {}'];
  const bytes = Buffer.concat([Buffer.from(before), Buffer.from([0x89, 0x65]), Buffer.from(after)]);
  for (const content of [bytes, `${before}影${after}`]) {
    assert.equal((await compile(content, { encoding: "shift_jis" })).reflect().parameters[0].default, "影");
  }
});

test("damaged and endless input is rejected, and the compiler goes on working", async () => {
  const binary = new Uint8Array([1, 9, 255, 254, 255, 255, 255, 255, 255, 255, 255, 255]);
  const nested = `float x = ${"(".repeat(50_000)}1${"+1)".repeat(50_000)};`;
  const files = { "effect.fx": '#include "effect.fx"' };
  for (const content of [binary, nested, files["effect.fx"]])
    await assert.rejects(compile(content, { files }), CompileError);
  assert.equal((await compile(FILL, { defines: { COLOUR: 1 } })).reflect().techniques[0].name, "T");
});
