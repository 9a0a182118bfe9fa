// The picture: a camera that can be dragged, a clock, and a frame whenever either has moved.

import { type DrawOptions, type Effect, Renderer } from "fxport";
import { mat4, utils } from "wgpu-matrix";
import { find, messageOf } from "./dom.ts";

/** Dark blue-grey, against which both black and white show. */
const BACKGROUND = [0.16, 0.18, 0.22, 1];
/** What sprite hosts set. */
const SCREEN_STATES = {
  "MinFilter[0]": "Linear",
  "MagFilter[0]": "Linear",
  "AddressU[0]": "Clamp",
  "AddressV[0]": "Clamp",
};

/** Angles are in degrees. */
export interface Camera {
  yaw: number;
  pitch: number;
  distance: number;
  /** How far the mesh turns in a second. */
  spin: number;
}

export const USUAL_CAMERA: Camera = { yaw: 0, pitch: 18, distance: 3.6, spin: 15 };

export class Stage {
  camera = { ...USUAL_CAMERA };
  #canvas = find<HTMLCanvasElement>("canvas");
  #animate = find<HTMLInputElement>("#animate");
  #shown?: { effect: Effect; options: DrawOptions };
  #isStale = false;
  /** Many animations show nothing at time 0. */
  #time = 1;
  #hasGpu = true;

  constructor() {
    this.#animate.checked = !matchMedia("(prefers-reduced-motion)").matches;
    this.#canvas.onpointerdown = ({ pointerId }) => this.#canvas.setPointerCapture(pointerId);
    this.#canvas.onpointermove = ({ buttons, movementX, movementY }) => {
      if (!buttons) return;
      this.camera.yaw -= movementX / 2;
      this.camera.pitch = Math.min(Math.max(this.camera.pitch + movementY / 2, -90), 90);
      this.redraw();
    };
    this.#canvas.onwheel = (event) => {
      event.preventDefault();
      this.camera.distance *= 1.1 ** Math.sign(event.deltaY);
      this.redraw();
    };
    Renderer.create({ canvas: this.#canvas }).then(
      (renderer) => this.#run(renderer),
      (error) => {
        this.fail(`${messageOf(error)}.\n\nEditing, converting and downloading still work.`);
        this.#hasGpu = false;
      },
    );
  }

  get size(): [number, number] {
    return [this.#canvas.width, this.#canvas.height];
  }

  show(effect: Effect, options: DrawOptions): void {
    this.#shown = { effect, options };
    this.redraw();
  }

  redraw(): void {
    this.#isStale = true;
  }

  /** Says why there is no picture, until another effect is shown. */
  fail(reason: string): void {
    this.#shown = undefined;
    if (this.#hasGpu)
      Object.assign(find("#no-picture"), { hidden: false, textContent: `There is no picture: ${reason}` });
  }

  async #run(renderer: Renderer): Promise<void> {
    for (let last = await nextFrame(); ;) {
      const now = await nextFrame();
      const elapsedTime = this.#animate.checked ? Math.min((now - last) / 1000, 0.1) : 0;
      const shown = this.#shown;
      last = now;
      if (!shown || !(this.#isStale || this.#animate.checked)) continue;
      this.#time += elapsedTime;
      this.#isStale = false;
      try {
        await this.#draw(renderer, shown.effect, shown.options, elapsedTime);
        if (shown === this.#shown) find("#no-picture").hidden = true;
      } catch (error) {
        if (shown === this.#shown) this.fail(messageOf(error));
      }
    }
  }

  async #draw(renderer: Renderer, effect: Effect, options: DrawOptions, elapsedTime: number): Promise<void> {
    const transforms = options.mesh && this.#transforms();
    effect.setStandard({ ...transforms, time: this.#time, elapsedTime, viewport: this.size });
    const states: DrawOptions["states"] = transforms
      ? {
          WorldTransform: transforms.world,
          ViewTransform: transforms.view,
          ProjectionTransform: transforms.projection,
        }
      : SCREEN_STATES;
    await renderer.draw(effect, { ...options, states, clear: BACKGROUND });
    // A slow GPU must not fall ever further behind.
    await renderer.device.queue.onSubmittedWorkDone();
  }

  /** Direct3D's camera looks along +z, and the library's along −z. */
  #transforms() {
    const { yaw, pitch, distance, spin } = this.camera;
    const tilted = mat4.rotateX(mat4.translation([0, 0, distance]), utils.degToRad(-pitch));
    const projection = mat4.perspective(Math.PI / 4, this.size[0] / this.size[1], 0.1, 100);
    return {
      world: mat4.rotationY(utils.degToRad(spin * this.#time)),
      view: mat4.rotateY(tilted, utils.degToRad(yaw)),
      projection: mat4.scale(projection, [1, 1, -1]),
    };
  }
}

function nextFrame(): Promise<number> {
  return new Promise(requestAnimationFrame);
}
