// The textures and meshes that the menus offer: built in, or from the project's files. Each is made once.

import { type Content, type Effect, Mesh, type MeshData, type Sampler, Texture } from "fxport";
import { PATTERNS } from "./patterns.ts";
import type { Project } from "./project.ts";

/** The screen needs no mesh. */
export const SHAPES: Record<string, () => Mesh | undefined> = {
  screen: () => undefined,
  sphere: () => Mesh.sphere(),
  cube: () => Mesh.cube(),
  grid: () => Mesh.grid(),
  quad: () => Mesh.quad(),
};

/** By a file's bytes, or by what makes a built-in one. */
const made = new WeakMap<object, unknown>();

function kept<T>(key: object, make: () => T): T {
  if (!made.has(key)) made.set(key, make());
  return made.get(key) as T;
}

export async function textureNamed(name: string, project: Project): Promise<Texture> {
  const file = bytesOf(project.files.get(name));
  if (!file) return kept(PATTERNS[name], PATTERNS[name]);
  return kept(file, () => Texture.decode(file)).catch((cause) => {
    throw new Error(`cannot load ${name}: ${cause.message}`, { cause });
  });
}

export async function meshNamed(name: string, project: Project): Promise<Mesh | undefined> {
  const file = bytesOf(project.files.get(name));
  if (!file) return kept(SHAPES[name], SHAPES[name]);
  return kept(file, async () => new Mesh(fitted(await Mesh.decode(file, name))));
}

function bytesOf(content?: Content): Uint8Array | undefined {
  return content instanceof Uint8Array ? content : undefined;
}

/** Moves and scales a model to the size of the built-in shapes. */
function fitted(mesh: MeshData): MeshData {
  const { data } = mesh.attributes.POSITION0 as { data: ArrayLike<number> };
  const [least, most] = [Array(4).fill(Infinity), Array(4).fill(-Infinity)];
  for (let at = 0; at < data.length; at++) {
    least[at % 4] = Math.min(least[at % 4], data[at]);
    most[at % 4] = Math.max(most[at % 4], data[at]);
  }
  const scale = 2 / (Math.max(...[0, 1, 2].map((axis) => most[axis] - least[axis])) || 1);
  const place = (own: number, at: number) =>
    at % 4 === 3 ? 1 : (own - (least[at % 4] + most[at % 4]) / 2) * scale;
  return {
    ...mesh,
    attributes: { ...mesh.attributes, POSITION0: { components: 4, data: Array.from(data, place) } },
  };
}

/** What the current technique reads, by the path that a texture is bound to. */
export function textureSlots(effect: Effect): Map<string, Sampler> {
  const passes = effect.compiled.reflect().techniques[effect.technique]?.passes ?? [];
  const samplers = passes.flatMap(({ vertex_shader, pixel_shader, states }) => {
    // Fixed function reads what the pass binds.
    const bound = states.flatMap(({ name, value, index = 0 }): Sampler[] =>
      name === "Texture" && typeof value === "string"
        ? [{ name: value, texture: value, register: index, dimension: "2D" }]
        : [],
    );
    return [...bound, ...(vertex_shader?.samplers ?? []), ...(pixel_shader?.samplers ?? [])];
  });
  return new Map(samplers.map((sampler) => [sampler.texture ?? sampler.name, sampler]));
}

/** A technique that reads no matrix is for the screen. */
export function likelyShape(effect: Effect): string {
  const { parameters, techniques } = effect.compiled.reflect();
  const matrices = parameters.filter(({ type }) => type.rows > 2).map(({ name }) => name);
  const used = (techniques[effect.technique]?.passes ?? []).flatMap(({ vertex_shader, states }) =>
    vertex_shader ? vertex_shader.parameters : states.flatMap(({ depends_on = [] }) => depends_on),
  );
  return used.some((name) => matrices.includes(name)) ? "sphere" : "screen";
}
