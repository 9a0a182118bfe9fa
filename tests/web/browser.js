// Opens examples/web in headless Chromium, and gets the pictures that it draws.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const PAGE = fileURLToPath(new URL("../../examples/web", import.meta.url));
const MEDIA_TYPES = new Map([
  [".html", "text/html"],
  [".js", "text/javascript"],
]);

/** `$CHROMIUM` names the browser, if it is not Debian's. */
export async function openBrowser() {
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
    args: ["--enable-unsafe-webgpu", "--enable-unsafe-swiftshader"],
  });
  const page = await browser.newPage();
  /** The folder behind the first part of each path. */
  const folders = new Map([["page", PAGE]]);
  const server = createServer(async (request, response) => {
    const [, first, ...rest] = new URL(request.url ?? "", "http://127.0.0.1").pathname.split("/");
    const folder = folders.get(first);
    const content = folder && (await readFile(join(folder, ...rest)).catch(() => null));
    const type = MEDIA_TYPES.get(extname(rest.join("/"))) ?? "application/octet-stream";
    response.writeHead(content ? 200 : 404, { "content-type": type }).end(content);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());

  return {
    /**
     * @param {string} converted the folder with the manifest
     * @param {string} scenes a folder with the scene and all that it names
     * @param {string} scene its path within that folder
     * @param {number} technique
     * @returns {Promise<number[]>} RGBA bytes
     */
    async draw(converted, scenes, scene, technique) {
      folders.set("converted", converted).set("scenes", scenes);
      const query = new URLSearchParams({ manifest: "/converted/manifest.json", scene: `/scenes/${scene}`, technique: `${technique}` });
      await page.goto(`http://127.0.0.1:${port}/page/index.html?${query}`);
      const status = page.locator("[data-outcome]");
      if ((await status.getAttribute("data-outcome")) !== "drawn") throw new Error(await status.innerText());
      return page.evaluate("[...document.querySelector('canvas').picture.data]");
    },
    async close() {
      await browser.close();
      server.close();
    },
  };
}
