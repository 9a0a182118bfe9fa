// What the tests share: a project outside the checkout with the packed package in it, a server, and Chromium.

import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { preview } from "vite";

export const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));

/** SwiftShader draws, so no GPU is needed. */
const WEBGPU_FLAGS = [
  "--enable-unsafe-webgpu",
  "--enable-unsafe-swiftshader",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-webgpu-adapter=swiftshader",
  "--use-angle=swiftshader",
];

/** A new folder with the package installed, and with the effects of the page that needs no package. */
export function createProject() {
  const folder = mkdtempSync(join(tmpdir(), "fxport-web-"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  const { version } = JSON.parse(readFileSync(join(CHECKOUT, "web/package.json"), "utf8"));
  const path = (/** @type {string} */ name) => join(folder, name);
  /** @type {(command: string, ...rest: string[]) => string} */
  const run = (command, ...rest) =>
    execFileSync(command, rest, { cwd: folder, encoding: "utf8", stdio: "pipe" });
  const project = {
    folder,
    path,
    /** @param {Record<string, string | Uint8Array>} files */
    write(files) {
      for (const [name, content] of Object.entries(files)) {
        mkdirSync(dirname(path(name)), { recursive: true });
        writeFileSync(path(name), content);
      }
    },
    run,
    fxport: run.bind(null, process.env.FXPORT ?? join(CHECKOUT, "target/debug/fxport")),
  };
  cpSync(join(CHECKOUT, "tests/web/effects"), folder, { recursive: true });
  project.write({ "package.json": '{ "type": "module" }' });
  project.run("npm", "install", "--offline", "--no-audit", join(CHECKOUT, `web/fxport-${version}.tgz`));
  return project;
}

/** @param {string} language of the manual's one example in it */
export function manualExample(language) {
  return readFileSync(join(CHECKOUT, "docs/web.md"), "utf8").split(`\`\`\`${language}\n`)[1].split("```")[0];
}

/**
 * Serves a folder, and starts a browser for it. Like many servers, this one answers for a missing file with index.html.
 * @param {string} folder
 */
export async function openBrowser(folder) {
  const options = { host: "127.0.0.1", port: 0 };
  const server = await preview({ configFile: false, build: { outDir: folder }, preview: options });
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
    args: WEBGPU_FLAGS,
  });
  const baseURL = server.resolvedUrls?.local[0];
  return {
    baseURL,
    async newPage() {
      const page = await browser.newPage({
        baseURL,
        viewport: { width: 1500, height: 900 },
        reducedMotion: "reduce",
      });
      page.setDefaultTimeout(120_000);
      return page;
    },
    close: () => Promise.all([browser.close(), server.close()]),
  };
}
