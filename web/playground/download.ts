// Saves a target's files, as a zip archive.

import { zipSync } from "fflate";
import type { CompiledEffect } from "fxport";
import { create } from "./dom.ts";

export function download(effect: CompiledEffect, target: string): void {
  const stem = effect.dependencies[0].replace(/^.*\/|\.[^./]*$/g, "") || "effect";
  const files = effect.translate({ targets: [target] });
  const href = URL.createObjectURL(new Blob([zipSync(files) as Uint8Array<ArrayBuffer>]));
  create("a", { href, download: `${stem}-${target}.zip` }).click();
  URL.revokeObjectURL(href);
}
