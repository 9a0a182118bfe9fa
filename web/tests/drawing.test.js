// The renderer, in Chromium.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { after, test } from "node:test";
import { PNG } from "pngjs";
import { createProject, manualExample, openBrowser } from "./harness.js";
import { BLANK_PAGE, difference, drawScene, PIXEL_TOLERANCE } from "./scene.js";

const project = createProject();
/** @type {(body: string, states?: string) => string} */
const pixelEffect = (body, states = "") =>
  `${body} technique T { pass { PixelShader = compile ps_2_0 Shade(); ${states} } }`;
/** Two texels, red and half-transparent blue. */
const TGA = Uint8Array.of(
  0,
  0,
  2,
  0,
  0,
  0,
  0,
  0,
  0,
  0,
  0,
  0,
  2,
  0,
  1,
  0,
  32,
  40,
  0,
  0,
  255,
  255,
  255,
  0,
  0,
  128,
);
project.write({
  "index.html": BLANK_PAGE,
  "two.tga": TGA,
  "fill.fx": pixelEffect("float4 Colour; float4 Shade() : COLOR { return Colour; }"),
  "copy.fx": pixelEffect(
    "sampler Source : register(s0); float4 Shade(float2 uv : TEXCOORD) : COLOR { return tex2D(Source, uv); }",
  ),
});
const browser = await openBrowser(project.folder);
const page = await browser.newPage();
await page.goto("/");
after(browser.close);

/** @type {(source: string, scene: string, technique?: number) => Promise<void>} */
async function assertDrawsAsTheCommand(source, scene, technique = 0) {
  project.fxport("render", source, "--scene", scene, "--technique", `${technique}`, "-o", "expected.png");
  const drawn = await page.evaluate(drawScene, { source, scene, technique });
  const share = difference(project.path("expected.png"), drawn);
  assert.ok(share <= PIXEL_TOLERANCE, `${(100 * share).toFixed(1)}% of pixels differ`);
  assert.ok(new Set(drawn).size > 2, "the picture is blank");
}

for (const name of readdirSync(project.folder).filter((name) =>
  existsSync(project.path(`${name}/scene.json`)),
)) {
  test(`${name} draws as the command does`, async () => {
    const { techniques } = JSON.parse(project.fxport("reflect", `${name}/${name}.fx`));
    for (const index of techniques.keys())
      await assertDrawsAsTheCommand(`${name}/${name}.fx`, `${name}/scene.json`, index);
  });
}

const FRAMES = `void Place(inout float4 position : POSITION, float3 normal : NORMAL, float3 tangent : TANGENT, float2 uv : TEXCOORD,
    out float4 colour : COLOR) {
  position = float4(0.6 * position.xy + 0.3 * position.z, 0.5 + 0.2 * position.z, 1);
  colour = float4(0.5 + 0.3 * normal + 0.2 * tangent, dot(uv, float2(0.7, 0.3)));
}
technique T { pass { VertexShader = compile vs_2_0 Place(); } }`;
const CORNERS = {
  POSITION: [
    [-0.5, -0.5],
    [0.5, 0.4],
    [0.5, -0.6],
  ],
  COLOR: [
    [1, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
  ],
};
const TILED =
  "sampler S : register(s0); float4 Shade(float2 uv : TEXCOORD) : COLOR { return tex2D(S, uv * SCALE); }";
const SMOOTH = { "MinFilter[0]": "Linear", "MagFilter[0]": "Linear", "MipFilter[0]": "Linear" };
const tiles = { "register(s0)": "tiles.png" };
project.write({
  "points.json": JSON.stringify({ attributes: CORNERS, topology: "points" }),
  "strip.json": JSON.stringify({ attributes: CORNERS, indices: [0, 1, 2], topology: "triangle-strip" }),
  "sail.obj": "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n",
});

/** @type {Record<string, [source: string, scene: object]>} */
const CASES = {
  "a sphere": [FRAMES, { mesh: "sphere" }],
  "a cube": [FRAMES, { mesh: "cube" }],
  "a grid": [FRAMES, { mesh: "grid", states: { CullMode: "None" } }],
  "a model": [FRAMES, { mesh: "sail.obj", states: { CullMode: "None" } }],
  "points with a size": ["technique T { pass { PointSize = 16; } }", { mesh: "points.json" }],
  "a strip with a blend factor": [
    "technique T { pass { AlphaBlendEnable = true; SrcBlend = BlendFactor; BlendFactor = 0x80FF8040; } }",
    { mesh: "strip.json" },
  ],
  "a stencil mask": [
    `technique T {
      pass { StencilEnable = true; StencilRef = 3; StencilPass = Replace; ColorWriteEnable = 0; }
      pass { StencilRef = 2; StencilFunc = Less; ColorWriteEnable = 15; } }`,
    { mesh: "strip.json" },
  ],
  "the screen, with a TGA file": [
    "technique T { pass {} }",
    { textures: { "register(s0)": "two.tga" }, states: SMOOTH },
  ],
  "mip levels": [
    pixelEffect(TILED.replace("SCALE", "3")),
    { textures: tiles, states: SMOOTH, size: [12, 12] },
  ],
  "sRGB reading": [
    pixelEffect(TILED.replace("SCALE", "1")),
    { textures: tiles, states: { ...SMOOTH, "SrgbTexture[0]": true } },
  ],
  "sRGB writing": [pixelEffect(TILED.replace("SCALE", "1"), "SrgbWriteEnable = true;"), { textures: tiles }],
  "a cube sampler without a texture": [
    pixelEffect(
      "samplerCUBE S; float4 Shade(float3 uv : TEXCOORD) : COLOR { return texCUBE(S, uv).abgr * uv.xyxy + 0.2; }",
    ),
    {},
  ],
};
for (const [name, [source, scene]] of Object.entries(CASES)) {
  test(`${name} draws as the command does`, async () => {
    const whole = { size: [64, 64], clear: [0.2, 0.4, 0.6, 1], mesh: "screen", ...scene };
    project.write({ [`${name}.fx`]: source, [`${name}.json`]: JSON.stringify(whole) });
    await assertDrawsAsTheCommand(`${name}.fx`, `${name}.json`);
  });
}

test("the manual's page draws on its canvas, and downloads no decoder", async () => {
  project.write({
    "manual.html": manualExample("html"),
    "ripple.fx": readFileSync(project.path("ripple/ripple.fx")),
  });
  const manual = await browser.newPage();
  /** @type {string[]} */
  const requests = [];
  manual.on("request", (request) => requests.push(request.url()));
  await manual.goto("/manual.html", { waitUntil: "networkidle" });
  // The border is orange.
  const isBorder = (/** @type {Buffer} */ data) => data.includes(Uint8Array.of(255, 128, 0, 255));
  for (let tries = 0; !isBorder(PNG.sync.read(await manual.locator("canvas").screenshot()).data); tries++) {
    assert.ok(tries < 100, "the canvas stays blank");
  }
  assert.deepEqual(
    requests.filter((url) => url.endsWith("content_bg.wasm")),
    [],
  );
  await manual.close();
});

test("loading fetches includes and named textures, and warns of a missing one", async () => {
  project.write({
    "deep folder/影.fx": pixelEffect('#include "..\\shared\\maps.fxh"\n'),
    "shared/maps.fxh": `texture Near < string resourcename = "near.tga"; >; texture Gone < string ResourceName = "gone.png"; >;
      float4 Shade() : COLOR { return 1; }`,
    "shared/near.tga": TGA,
  });
  const found = await page.evaluate(async () => {
    const { Effect } = await import("fxport");
    const effect = await Effect.load("deep folder/影.fx");
    return [
      effect.getTexture("Near")?.size,
      effect.getTexture("Gone"),
      effect.warnings.map(({ message }) => message),
    ];
  });
  assert.deepEqual(found, [[2, 1, 1], null, ["cannot load `gone.png`: there is no such file"]]);
});

test("each draw of a render pass keeps the values that it was given, and a target can be read by the next pass", async () => {
  const picture = await page.evaluate(async () => {
    const { Effect, Renderer, Texture } = await import("fxport");
    const [renderer, fill, copy] = [
      await Renderer.create(),
      await Effect.load("fill.fx"),
      await Effect.load("copy.fx"),
    ];
    const [first, second] = [Texture.target([2, 1], "rgba16float"), Texture.target([2, 1], "rgba32float")];
    await renderer.render({ targets: [first] }, (recorder) => {
      for (const x of [0, 1]) {
        fill.set("Colour", [x, 2, -3, 4]);
        recorder.draw(fill, { viewport: [x, 0, 1, 1] });
      }
    });
    await renderer.draw(copy, { targets: [second], registers: { 0: first } });
    return [...new Float32Array((await renderer.read(second)).buffer)];
  });
  assert.deepEqual(picture, [0, 2, -3, 4, 1, 2, -3, 4]);
});

test("a depth target reads as a shadow map, and a new depth buffer hides nothing", async () => {
  const source = pixelEffect(`sampler Map : register(s0);
    float4 Shade(float2 uv : TEXCOORD) : COLOR { return tex2Dproj(Map, float4(uv, uv.x, 1)); }`);
  const picture = await page.evaluate(async (source) => {
    const { Effect, Mesh, Renderer, Texture } = await import("fxport");
    const [renderer, depth, target] = [
      await Renderer.create(),
      Texture.target([2, 1], "depth32float"),
      Texture.target([2, 1]),
    ];
    const attributes = {
      POSITION: [
        [-2, -2, 0.5],
        [-2, 9, 0.5],
        [9, -2, 0.5],
      ],
    };
    const wall = { mesh: new Mesh({ attributes }), clear: [0, 0, 0, 0] };
    await renderer.draw(await Effect.load("fill.fx"), { ...wall, targets: [], depth });
    await renderer.draw(await Effect.compile(source), { targets: [target], registers: { 0: depth } });
    const shadowed = await renderer.read(target);
    const fill = await Effect.load("fill.fx");
    fill.set("Colour", [1, 1, 1, 1]);
    await renderer.draw(fill, { mesh: wall.mesh, targets: [target] });
    return [shadowed[0], shadowed[4], (await renderer.read(target))[4]];
  }, source);
  assert.deepEqual(picture, [255, 0, 255]);
});

test("standard semantics and matrices are set by their top left corners", async () => {
  const values = await page.evaluate(async () => {
    const { Effect } = await import("fxport");
    const effect = await Effect.compile(
      "float4x4 A : WORLDVIEW; float4x3 B[2]; float4x4 matWorld; technique T {}",
    );
    const moved = (/** @type {number} */ x) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, 0, 0, 1];
    const driven = effect.guessParameters([1, 1]);
    effect.setStandard({ world: moved(2), view: moved(3) });
    effect.setMatrix("B", [moved(4), moved(5)]);
    return [driven, effect.get("A")[12], effect.get("matWorld")[12], effect.get("B[1]")[9]];
  });
  assert.deepEqual(values, [["A", "matWorld"], 5, 2, 5]);
});

test("every failure reaches the caller, and the renderer goes on working", async () => {
  const [failures, picture] = await page.evaluate(async () => {
    const { Effect, Mesh, Renderer, Texture } = await import("fxport");
    const [renderer, fill, copy] = [
      await Renderer.create(),
      await Effect.load("fill.fx"),
      await Effect.load("copy.fx"),
    ];
    const targets = [Texture.target([1, 1])];
    const refusedPipeline = () => renderer.draw(fill, { targets: [Texture.target([1, 1], "rgba8uint")] });
    const attempts = [
      refusedPipeline,
      refusedPipeline,
      () => renderer.draw(fill, { targets: [Texture.target([1 << 20, 1])] }),
      () => renderer.draw(fill, { targets, states: { FillMode: "Wireframe" } }),
      () => renderer.draw(fill, { targets, states: { CulMode: "None" } }),
      () => renderer.draw(fill, { targets, pass: 3 }),
      () => renderer.draw(copy, { targets, registers: { 0: targets[0] } }),
      () => fill.set("Color", 1),
      () => fill.set("Colour", [1, 2]),
      () => new Mesh({ attributes: { POSITION: [[0, 0]] }, indices: [0, 0, 1] }),
      () => Texture.load("fill.fx"),
      () => Effect.load("gone.fx"),
    ];
    const failures = [];
    for (const attempt of attempts)
      failures.push(await (async () => attempt())().then(() => "no failure", String));
    fill.set("Colour", [1, 0, 0, 1]);
    await renderer.draw(fill, { targets });
    const picture = [...(await renderer.read(targets[0]))];
    renderer.device.destroy();
    await renderer.device.lost;
    return [[...failures, await renderer.draw(fill, { targets }).then(() => "no failure", String)], picture];
  });
  const expected = [
    /^GpuError: .*RGBA8Uint/s,
    /^GpuError: .*RGBA8Uint/s,
    /^GpuError: a texture's longest side is 1048576/,
    /^GpuError: WebGPU has no `FillMode = Wireframe`/,
    /CulMode.*CullMode/,
    /has no pass 3/,
    /sampler `Source` reads a texture that is also a target/,
    /no parameter `Color`.*Colour/,
    /`Colour` is of type `float4`/,
    /index 1 is not among the 1 vertices/,
    /cannot load fill.fx: it is not an image/,
    /cannot load .*gone.fx: the server answered with a web page/,
    /^GpuError: the GPU device was lost/,
  ];
  expected.forEach((pattern, index) => assert.match(`${failures[index]}`, pattern));
  assert.deepEqual(picture, [255, 0, 0, 255]);
});
