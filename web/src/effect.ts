// An effect with its parameter values: the counterpart of `ID3DXEffect`.

import * as wasm from "../wasm/compiler.js";
import { compile, type CompiledEffect, type CompileOptions } from "./compiler.js";
import { type Diagnostic, messageOf, placeless } from "./errors.js";
import { addressOf, type Content, download, fileName, readBeside } from "./files.js";
import { annotation } from "./reflection.js";
import { Texture } from "./texture.js";

/** A number, a boolean, or arrays of them. Matrices go row by row. */
export type Numbers = number | boolean | ArrayLike<number> | readonly Numbers[];

/** What parameters with standard semantics are made from. Each matrix is the identity at first. */
export interface Standard {
  world?: ArrayLike<number>;
  view?: ArrayLike<number>;
  projection?: ArrayLike<number>;
  /** In seconds. */
  time?: number;
  /** Since the last frame. */
  elapsedTime?: number;
  /** Width and height. */
  viewport?: readonly [number, number];
}

const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];

/** An effect, its parameter values and its current technique. A path is a name, or such as `Lights[2].Colour`. */
export class Effect {
  readonly compiled: CompiledEffect;
  /** The compiler's warnings, and one for each texture file that could not be loaded. */
  readonly warnings: Diagnostic[];
  /** @internal */
  readonly raw: wasm.Effect;

  private constructor(compiled: CompiledEffect, raw: wasm.Effect, warnings: Diagnostic[]) {
    this.compiled = compiled;
    this.raw = raw;
    this.warnings = [...warnings];
  }

  /** Downloads and compiles source or a binary, with its includes and its `ResourceName` textures. */
  static async load(url: string | URL, options: CompileOptions = {}): Promise<Effect> {
    const address = addressOf(url);
    const defaults = { path: fileName(address), read: readBeside(address) };
    return Effect.compile(await download(address), { ...defaults, ...options });
  }

  /** The same for an effect in memory. */
  static async compile(content: Content, options: CompileOptions = {}): Promise<Effect> {
    const compiled = await compile(content, options);
    const effect = new Effect(compiled, new wasm.Effect(compiled.raw), compiled.warnings);
    await effect.#loadTextures();
    return effect;
  }

  async #loadTextures(): Promise<void> {
    const load = async (file: string, mips: boolean) => {
      const bytes = await this.compiled.readResource(file);
      if (!bytes) throw new Error("there is no such file");
      return Texture.decode(bytes, { mips });
    };
    const loads = new Map<string, Promise<Texture>>();
    const warnings = this.compiled.reflect().parameters.map(async ({ name, type, annotations }) => {
      const file = annotation(annotations, "ResourceName");
      if (type.class !== "texture" || type.array || typeof file !== "string" || !file) return [];
      const mips = annotation(annotations, "MipLevels", "Levels")?.[0] !== 1;
      const key = `${mips} ${file}`;
      if (!loads.has(key)) loads.set(key, load(file, mips));
      try {
        this.setTexture(name, await loads.get(key)!);
        return [];
      } catch (error) {
        return [placeless("warning", `cannot load \`${file}\`: ${messageOf(error)}`)];
      }
    });
    this.warnings.push(...(await Promise.all(warnings)).flat());
  }

  /** An effect with values of its own, which shares its pipelines with this one. */
  clone(): Effect {
    return new Effect(this.compiled, this.raw.copy(), this.warnings);
  }

  /** A parameter's numbers, with booleans as 0 and 1. */
  get(path: string): number[] {
    return Array.from(this.raw.get(path));
  }

  /** Sets a whole parameter, or an array's leading elements. */
  set(path: string, value: Numbers): void {
    this.raw.set(path, flatten(value));
  }

  /** Sets a matrix, or an array of them, from 16 numbers each. A smaller matrix takes the top left corner. */
  setMatrix(path: string, value: Numbers): void {
    this.raw.setMatrix(path, Float32Array.from(flatten(value)));
  }

  /** The texture that is bound to a texture parameter or to a sampler. */
  getTexture(path: string): Texture | null {
    return (this.raw.texture(path) as Texture | undefined) ?? null;
  }

  /** Binds a texture to a texture parameter, or to a sampler, where it wins over the one that the sampler names. */
  setTexture(path: string, texture: Texture | null): void {
    this.raw.setTexture(path, Texture.checked(texture));
  }

  /** Sets every parameter whose semantic is `WorldViewProjection`, `CameraPosition`, `Time` or one of their kin. */
  setStandard(standard: Standard): void {
    const { world = IDENTITY, view = IDENTITY, projection = IDENTITY, time = 0, elapsedTime = 0 } = standard;
    const [width, height] = standard.viewport ?? [1, 1];
    const transforms = Float32Array.from(flatten([world, view, projection]));
    this.raw.setStandard(transforms, time, elapsedTime, width, height);
  }

  /**
   * For a viewer of unknown effects: gives each number that has no default a likely value, by its name.
   * From then on `setStandard` also goes by names, such as `matWVP`. It returns the paths that `setStandard` sets.
   */
  guessParameters(viewport: readonly [number, number]): string[] {
    const { parameters } = this.compiled.reflect();
    const standard = parameters.filter(({ semantic }) => semantic && wasm.isStandardSemantic(semantic));
    return [...new Set([...standard.map(({ name }) => name), ...this.raw.guess(...viewport)])];
  }

  /** The index of the current technique, which at first is 0. It can be set by name too. */
  get technique(): number {
    return this.raw.technique();
  }

  set technique(technique: number | string) {
    if (typeof technique === "string") this.raw.setTechnique(technique);
    else this.raw.setTechniqueIndex(technique);
  }

  /** Frees its values now, and not when it is collected. */
  free(): void {
    this.raw.free();
  }
}

/** @internal */
export function flatten(value: Numbers): Float64Array {
  const numbers: number[] = [];
  const add = (part: Numbers) => {
    if (typeof part === "number" || typeof part === "boolean") numbers.push(Number(part));
    else if (typeof part === "object" && part && "length" in part) Array.from<Numbers>(part).forEach(add);
    else throw new TypeError(`expected numbers or booleans, and found ${JSON.stringify(part)}`);
  };
  add(value);
  return new Float64Array(numbers);
}
