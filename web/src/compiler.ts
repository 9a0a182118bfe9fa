// `fxport/compiler`: the compiler alone, for Node, bundlers and pages. It needs no GPU.

import * as wasm from "../wasm/compiler.js";
import { compiling, type Diagnostic } from "./errors.js";
import { type Content, readFrom, type Reader, toBytes } from "./files.js";
import { loadCompiler } from "./modules.js";
import type { Reflection } from "./reflection.js";

export { CompileError, type Diagnostic, type Label } from "./errors.js";
export { type Content, pathKey, type Reader } from "./files.js";
export * from "./reflection.js";

export interface CompileOptions {
  /** Names the effect in messages. Includes are found from it. */
  path?: string;
  /** Includes and textures, by path. As on Windows, letter case and the kind of slash do not matter. */
  files?: Record<string, Content>;
  /** Is asked for any path that `files` lacks. */
  read?: Reader;
  /** Searched after the folders of the including files. */
  includeFolders?: string[];
  /** Macros, like fxc's `/D`. */
  defines?: Record<string, string | number>;
  /** Compiles one function as a bare shader, like fxc's `/E` and `/T`. */
  entry?: { name: string; profile: string };
  /** Makes `row_major` the default packing, like fxc's `/Zpr`. */
  rowMajor?: boolean;
  /** The encoding of bytes that have no byte-order mark, such as `shift_jis`. */
  encoding?: string;
}

export interface TranslateOptions {
  /** Some of `targets()`, or the Direct3D 9 bytecode of `fxb`, `xnb` or `cso`; WGSL at first. */
  targets?: string[];
  /** Whether geometry shifts to Direct3D 9's pixel centres. This is on at first. */
  halfPixel?: boolean;
  /** Whether short loops of constants are written out. */
  unroll?: boolean;
}

export interface PortOptions {
  /** Leaves out those of Direct3D 9's oddities that new code would not have. */
  modern?: boolean;
}

export interface Port {
  /** The file that the manifest expects the module in. */
  name: string;
  wgsl: string;
  /** JSON text. */
  manifest: string;
  /** The places where the port may draw otherwise than the effect. */
  warnings: Diagnostic[];
}

/** The names of the languages that `translate` writes. */
export async function targets(): Promise<string[]> {
  await loadCompiler();
  return wasm.targets();
}

/** Compiles source text or a compiled binary. A rejected effect is a `CompileError`. */
export async function compile(content: Content, options: CompileOptions = {}): Promise<CompiledEffect> {
  const {
    path = "effect.fx",
    includeFolders = [],
    defines = {},
    entry,
    rowMajor = false,
    encoding,
  } = options;
  const inMemory = readFrom(options.files ?? {});
  const read: Reader = (path) => inMemory(path) ?? options.read?.(path);
  // The mark keeps `encoding` from applying to what is text already.
  const encode = (content: Content) =>
    toBytes(encoding && typeof content === "string" ? content.replace(/^\uFEFF?/, "\uFEFF") : content);
  await loadCompiler();
  const [compilation, bytes] = [new wasm.Compilation(rowMajor, encoding), encode(content)];
  try {
    for (const [name, value] of Object.entries(defines)) compilation.define(name, String(value));
    for (const folder of includeFolders) compilation.includeFolder(folder);
    if (entry) compilation.entry(entry.name, entry.profile);
    for (;;) {
      const compiled = compiling(() => compilation.run(path, bytes));
      if (compiled) return new CompiledEffect(compiled, read, includeFolders);
      const wanted = compilation.wanted!;
      const found = await Promise.resolve(read(wanted)).catch(unlessMissing);
      compilation.add(wanted, found === undefined ? undefined : encode(found));
    }
  } finally {
    // After a full stack it is still borrowed, and cannot be freed.
    try {
      compilation.free();
    } catch {}
  }
}

/** Lets Node's `readFile` serve as a `Reader`. */
function unlessMissing(error: { code?: string }): undefined {
  if (!["ENOENT", "ENOTDIR", "EISDIR"].includes(error?.code ?? "")) throw error;
}

/** An effect that passed every check. */
export class CompiledEffect {
  /** What the compiler warned of. */
  readonly warnings: Diagnostic[];
  /** The paths that were read: the effect, then its includes. */
  readonly dependencies: string[];
  /** @internal */
  readonly raw: wasm.Compiled;
  #read: Reader;
  #includeFolders: string[];
  #reflection?: Reflection;

  /** @internal */
  constructor(raw: wasm.Compiled, read: Reader, includeFolders: string[]) {
    this.raw = raw;
    this.warnings = JSON.parse(raw.warnings());
    this.dependencies = raw.dependencies();
    this.#read = read;
    this.#includeFolders = includeFolders;
  }

  /** The parameters, techniques and passes. */
  reflect(): Reflection {
    return (this.#reflection ??= JSON.parse(compiling(() => this.raw.reflect())));
  }

  /** The files that `fxport convert` writes, by name: each pass's shaders, and `manifest.json`. */
  translate(options: TranslateOptions = {}): Record<string, Uint8Array> {
    const { targets = ["wgsl"], halfPixel = true, unroll = false } = options;
    const files: Record<string, Uint8Array> = {};
    for (const file of compiling(() => this.raw.translate(targets, halfPixel, unroll))) {
      files[file.name] = file.content;
      file.free();
    }
    return files;
  }

  /** The effect as one WGSL module to keep and edit, as `fxport port` writes it. */
  port({ modern = false }: PortOptions = {}): Port {
    return JSON.parse(compiling(() => this.raw.port(modern)));
  }

  /** Reads a file that the effect names: beside the effect, beside its includes, or in an include folder. */
  async readResource(name: string): Promise<Uint8Array | undefined> {
    const beside = this.dependencies.map((path) => path.slice(0, path.lastIndexOf("/") + 1));
    for (const folder of new Set([...beside, ...this.#includeFolders.map((folder) => `${folder}/`)])) {
      const path = folder + name.replaceAll("\\", "/");
      const found = await Promise.resolve(this.#read(path)).catch(unlessMissing);
      if (found !== undefined) return toBytes(found);
    }
  }

  /** Frees its memory now, and not when it is collected. Effects that were made from it live on. */
  free(): void {
    this.raw.free();
  }
}
