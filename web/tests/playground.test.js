// The built playground, used as a person would.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { strFromU8, unzipSync } from "fflate";
import { PNG } from "pngjs";
import { CHECKOUT, openBrowser } from "./harness.js";

/** @typedef {import("playwright-core").Page} Page */

const browser = await openBrowser(`${CHECKOUT}web/playground/dist`);
after(browser.close);

const TINTED = `#include "Shared\\Gain.fxh"
texture Picture < string ResourceName = "art/green.ppm"; >;
sampler Texels = sampler_state { Texture = <Picture>; };
// Red comes from the slider.
float4 Shade(float2 uv : TEXCOORD) : COLOR { return tex2D(Texels, uv) + float4(Gain, 0, 0, 0); }
technique Tinted { pass { PixelShader = compile ps_2_0 Shade(); } }`;
const GAIN = 'float Gain < string UIName = "<b>Gain</b>"; float UIMin = 0; float UIMax = 1; > = 0.2;\n';
const FILES = { "tinted.fx": TINTED, "gain.fxh": GAIN, "green.ppm": "P3 1 1 255 0 255 0\n" };

/** @param {(page: Page) => Promise<unknown>} [prepare] */
async function open(prepare) {
  const page = await browser.newPage();
  await prepare?.(page);
  await page.goto("/");
  await page.locator("#download:enabled").waitFor();
  return page;
}

/** @type {(page: Page, files: Record<string, string>) => Promise<void>} */
async function drop(page, files) {
  const dataTransfer = await page.evaluateHandle((files) => {
    const transfer = new DataTransfer();
    for (const [name, content] of Object.entries(files)) transfer.items.add(new File([content], name));
    return transfer;
  }, files);
  await page.dispatchEvent("#editor .cm-content", "drop", { dataTransfer });
}

/**
 * Looks at the canvas until its pixels pass the test, and gives them.
 * @type {(page: Page, passes: (pixels: Uint32Array) => boolean) => Promise<Uint32Array>}
 */
async function waitForPicture(page, passes) {
  for (let tries = 0; tries < 100; tries++) {
    const pixels = new Uint32Array(
      new Uint8Array(PNG.sync.read(await page.locator("canvas").screenshot()).data).buffer,
    );
    if (passes(pixels)) return pixels;
  }
  assert.fail(`the picture is not as expected. ${await page.locator("#no-picture").innerText()}`);
}

/** @type {(page: Page, color: number[]) => Promise<unknown>} */
function waitForColor(page, color) {
  const [wanted] = new Uint32Array(Uint8Array.of(...color, 255).buffer);
  return waitForPicture(
    page,
    (pixels) => pixels.filter((own) => own === wanted).length > 0.9 * pixels.length,
  );
}

/** @param {Page} page */
async function download(page) {
  const [saved] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
  return unzipSync(readFileSync(await saved.path()));
}

test("each effect of the gallery draws a picture of its own", async () => {
  const page = await open();
  const entries = await page.locator("#gallery option:not([hidden])").allTextContents();
  assert.ok(entries.length > 5);
  let last = "";
  for (const entry of entries) {
    await page.selectOption("#gallery", entry);
    await page.locator("#download:enabled").waitFor();
    last = `${await waitForPicture(page, (pixels) => new Set(pixels).size > 1 && `${pixels}` !== last)}`;
    assert.ok(await page.locator("#no-picture").isHidden(), entry);
    assert.deepEqual(await page.locator("#problems .error").allTextContents(), [], entry);
  }
  await page.close();
});

test("dropped files draw, follow a slider and an edit, and stay in the page", async () => {
  /** @type {string[]} */
  const requests = [];
  const page = await open(async (page) =>
    page.on("request", (own) => requests.push(`${own.method()} ${own.url()}`)),
  );
  await drop(page, FILES);
  await waitForColor(page, [51, 255, 0]);
  await page.getByRole("slider", { name: "<b>Gain</b>" }).fill("0.8");
  await waitForColor(page, [204, 255, 0]);

  await page
    .locator("#editor .cm-content")
    .fill(TINTED.replace("Gain, 0, 0", "0, 0, Gain").replace("Red", "Blue"));
  await waitForColor(page, [0, 255, 204]);
  await page.locator("#port").getByText("Blue comes from the slider").waitFor();
  const port = await download(page);
  assert.deepEqual(Object.keys(port), ["tinted.wgsl", "tinted.json"]);
  assert.match(strFromU8(port["tinted.wgsl"]), /Blue comes from the slider/);
  assert.deepEqual(
    requests.filter((own) => !own.startsWith(`GET ${browser.baseURL}`) || /tinted|gain|green/i.test(own)),
    [],
  );
  await page.close();
});

test("an error is shown at its line in the include, and the last picture stays", async () => {
  const page = await open();
  await drop(page, { "tinted.fx": TINTED });
  await page
    .locator("#problems")
    .getByText(/tinted\.fx:1:.*Gain\.fxh/)
    .waitFor();
  await page.getByText("There is no picture: the effect does not compile").waitFor();
  await drop(page, { "gain.fxh": GAIN, "green.ppm": FILES["green.ppm"] });
  await waitForColor(page, [51, 255, 0]);

  await drop(page, { "gain.fxh": `${GAIN}/* 😀 */ float Bad = missing;` });
  await page.locator("#problems").getByText("Gain.fxh:2:21: error").click();
  assert.equal(await page.locator("#editor .cm-lintRange-error").innerText(), "missing");
  assert.ok(await page.locator("#download").isDisabled());
  await waitForColor(page, [51, 255, 0]);
  await page.close();
});

test("without WebGPU it says why there is no picture, and still converts", async () => {
  const page = await open((page) =>
    page.addInitScript(() => Reflect.deleteProperty(Navigator.prototype, "gpu")),
  );
  const files = Object.entries(FILES).map(([name, text]) => ({
    name,
    mimeType: "text/plain",
    buffer: Buffer.from(text),
  }));
  await page.setInputFiles("#picker", files);
  await page.locator("#port").getByText("Red comes from the slider").waitFor();
  assert.match(await page.locator("#no-picture").innerText(), /this browser has no WebGPU/);
  await page.selectOption("#target", "spirv");
  assert.deepEqual(Object.keys(await download(page)), ["Tinted-pass0.spv", "manifest.json"]);
  await page.close();
});
