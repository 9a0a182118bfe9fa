// The files that are open, all in memory.

import { type Content, pathKey } from "fxport";

const PICTURE = /\.(dds|png|jpe?g|tga|bmp|dib|gif|webp|hdr|pfm|ppm|sph|spa)$/i;
const MODEL = /\.(x|obj|glb|3ds|pmx|pmd)$/i;
const BINARY = /\.(fxb|fxo|xnb|cso)$/i;
const EFFECT = /\.(fx|cgfx|fxb|fxo|xnb|cso)$/i;
const SOURCE = /\.(fx|cgfx|hlsl|txt)$/i;

export class Project {
  readonly files = new Map<string, Content>();
  /** The effect that is compiled. */
  main = "";

  constructor(files: Map<string, Content>) {
    this.add(files);
    this.main = this.effects[0] ?? "";
  }

  /** Includes are often named `.fx` too, so that ending counts only if no include is awaited. */
  static holdsEffect(files: Map<string, Content>, trustsEndings: boolean): boolean {
    return [...files].some(
      ([path, content]) => isEffect(path, content) || (trustsEndings && EFFECT.test(path)),
    );
  }

  add(files: Map<string, Content>): void {
    for (const [path, content] of files) this.files.set(this.#exactly(path) ?? path, content);
  }

  /** Those with a technique of their own come first. */
  get effects(): string[] {
    const certain = [...this.files].filter((file) => isEffect(...file)).map(([path]) => path);
    return [...new Set([...certain.sort(), ...this.#matching(EFFECT)])];
  }

  get pictures(): string[] {
    return this.#matching(PICTURE);
  }

  get models(): string[] {
    return this.#matching(MODEL);
  }

  isBinary(path: string): boolean {
    return BINARY.test(path);
  }

  /** Files that were dropped one by one have lost their folders, so the name alone will do. */
  locate(path: string): string | undefined {
    const name = (path: string) => pathKey(path).split("/").at(-1);
    return this.#exactly(path) ?? [...this.files.keys()].find((own) => name(own) === name(path));
  }

  read(path: string): Content | undefined {
    return this.files.get(this.locate(path) ?? "");
  }

  text(path: string): string {
    return textOf(this.files.get(path) ?? "");
  }

  #exactly(path: string): string | undefined {
    return [...this.files.keys()].find((own) => pathKey(own) === pathKey(path));
  }

  #matching(pattern: RegExp): string[] {
    return [...this.files.keys()].filter((path) => pattern.test(path)).sort();
  }
}

function isEffect(path: string, content: Content): boolean {
  return BINARY.test(path) || (SOURCE.test(path) && /\btechnique\b[\w\s]{0,200}[<{]/i.test(textOf(content)));
}

/** Old effects are seldom UTF-8. Japanese text seldom passes for it, and Western text seldom for Shift JIS. */
function textOf(content: Content): string {
  if (typeof content === "string") return content;
  const marked = { "255,254": "utf-16le", "254,255": "utf-16be" }[content.subarray(0, 2).join()];
  for (const encoding of marked ? [marked] : ["utf-8", "shift_jis"]) {
    try {
      return new TextDecoder(encoding, { fatal: true }).decode(content);
    } catch {}
  }
  return new TextDecoder("windows-1252").decode(content);
}
