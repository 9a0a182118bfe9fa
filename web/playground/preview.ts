// The panel beside the picture: the technique, the mesh, the textures and the parameters of the last good effect.

import type { Effect, Texture } from "fxport";
import { likelyShape, meshNamed, SHAPES, textureNamed, textureSlots } from "./assets.ts";
import { type Choices, parameterRows, row } from "./controls.ts";
import { create, find, messageOf, offer } from "./dom.ts";
import { likelyPattern, PATTERNS } from "./patterns.ts";
import type { Project } from "./project.ts";
import { type Camera, Stage, USUAL_CAMERA } from "./stage.ts";

/** In a texture's menu: what its `ResourceName` annotation names. */
const OWN_FILE = "its own file";

/** How to show an effect. What is left out is guessed. */
export interface Setup {
  technique?: string;
  mesh?: string;
  camera?: Partial<Camera>;
  /** In place of the defaults. */
  values?: Record<string, number[]>;
  textures?: Record<string, string>;
}

export class Preview {
  #stage = new Stage();
  #setup: Setup = {};
  #choices: Choices = new Map();
  #newest?: Effect;

  /** Forgets the last effect, and all that the user chose for it. */
  reset(setup: Setup): void {
    this.#setup = structuredClone(setup);
    this.#choices = new Map();
    this.#newest = undefined;
    this.#stage.camera = { ...USUAL_CAMERA, ...setup.camera };
    for (const part of ["#controls", "#technique", "#mesh"]) find(part).replaceChildren();
  }

  /** The last good effect stays. If there is none, this says why. */
  reject(): void {
    if (!this.#newest) this.#stage.fail("the effect does not compile.");
  }

  /** `loaded` stays as it is. The picture is drawn with a clone. */
  async show(loaded: Effect, project: Project): Promise<void> {
    const effect = (this.#newest = loaded.clone());
    const choose = (select: HTMLSelectElement, keep: (choice: string) => void) => {
      select.onchange = () => {
        keep(select.value);
        void this.show(loaded, project);
      };
      return select;
    };
    try {
      const setup = this.#setup;
      const techniques = choose(find("#technique"), (choice) => (setup.technique = choice));
      const all = effect.compiled.reflect().techniques;
      const names = all.map(({ name }, index) => name || `technique ${index}`);
      const firstDrawn = names[all.findIndex(({ passes }) => passes.length > 0)];
      offer(techniques, names, names.includes(setup.technique!) ? setup.technique : firstDrawn);
      effect.technique = techniques.selectedIndex;
      const meshes = choose(find("#mesh"), (choice) => (setup.mesh = choice));
      offer(meshes, [...Object.keys(SHAPES), ...project.models], setup.mesh ?? likelyShape(effect));

      const menus = [...textureSlots(effect)].map(([path, sampler]) => {
        const menu = create("select", { ariaLabel: path });
        const own = hasParameter(effect, path) && effect.getTexture(path) ? [OWN_FILE] : [];
        const choices = [...own, ...project.pictures, ...Object.keys(PATTERNS)];
        const wanted = [setup.textures?.[path], own[0], likelyPattern(sampler)];
        offer(
          menu,
          choices,
          wanted.find((choice) => choices.includes(choice!)),
        );
        return {
          path,
          sampler,
          menu: choose(menu, (choice) => (setup.textures = { ...setup.textures, [path]: choice })),
        };
      });
      const driven = effect.guessParameters(this.#stage.size);
      for (const [name, value] of Object.entries(setup.values ?? {})) {
        if (hasParameter(effect, name) && effect.get(name).length === value.length) effect.set(name, value);
      }
      const sliders = parameterRows(effect, driven, this.#choices, () => this.#stage.redraw());
      find("#controls").replaceChildren(...menus.map(({ path, menu }) => row(path, path, menu)), ...sliders);

      const registers: Record<number, Texture> = {};
      for (const { path, sampler, menu } of menus.filter(({ menu }) => menu.value !== OWN_FILE)) {
        const texture = await textureNamed(menu.value, project);
        if (hasParameter(effect, path)) effect.setTexture(path, texture);
        else registers[sampler.register] = texture;
      }
      const mesh = await meshNamed(meshes.value, project);
      if (effect === this.#newest) this.#stage.show(effect, { mesh, registers });
    } catch (error) {
      if (effect === this.#newest) this.#stage.fail(messageOf(error));
    }
  }
}

/** A sampler that is `static`, or is in assembly, can be reached only by its register. */
function hasParameter(effect: Effect, path: string): boolean {
  return effect.compiled.reflect().parameters.some(({ name }) => name === path.split(/[[.]/)[0]);
}
