// Loads each WebAssembly module once, when it is first needed.

import startCompiler from "../wasm/compiler.js";

/** Bundlers copy a file that is named by `new URL("…", import.meta.url)`. */
export const loadCompiler = once(async () => {
  await startCompiler({ module_or_path: await open(new URL("../wasm/compiler_bg.wasm", import.meta.url)) });
});

/** Node cannot fetch a file. It is asked for its module in a way that bundlers do not follow. */
export async function open(url: URL): Promise<Response | Uint8Array<ArrayBuffer>> {
  return url.protocol === "file:" && globalThis.process
    ? process.getBuiltinModule("node:fs/promises").readFile(url)
    : fetch(url);
}

/** Keeps the result of `load`. After a failure, the next call tries again. */
export function once<T>(load: () => Promise<T>): () => Promise<T> {
  let loading: Promise<T> | undefined;
  return () =>
    (loading ??= load().catch((error) => {
      loading = undefined;
      throw error;
    }));
}
