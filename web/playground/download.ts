// Saves the port, or another target's files, as a zip archive.

import { strToU8, zipSync } from "fflate";
import type { CompiledEffect } from "fxport";
import { create } from "./dom.ts";

/** An empty `target` stands for the port. */
export function download(effect: CompiledEffect, target: string): void {
  const stem = effect.dependencies[0].replace(/^.*\/|\.[^./]*$/g, "") || "effect";
  const files = target ? effect.translate({ targets: [target] }) : ported(effect);
  const href = URL.createObjectURL(new Blob([zipSync(files) as Uint8Array<ArrayBuffer>]));
  create("a", { href, download: `${stem}-${target || "port"}.zip` }).click();
  URL.revokeObjectURL(href);
}

function ported(effect: CompiledEffect): Record<string, Uint8Array> {
  const { name, wgsl, manifest } = effect.port();
  return { [name]: strToU8(wgsl), [name.replace(/\.wgsl$/, ".json")]: strToU8(manifest) };
}
