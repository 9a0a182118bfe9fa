// The decoders that a browser lacks. A page that needs none of them never downloads their module.

import start, { Model, Picture } from "../wasm/content.js";
import { once, open } from "./modules.js";

export const loadContent = once(async () => {
  await start({ module_or_path: await open(new URL("../wasm/content_bg.wasm", import.meta.url)) });
  return { Model, Picture };
});
