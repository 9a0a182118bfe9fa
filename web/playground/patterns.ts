// Textures that stand in for those that an effect's host would have supplied.

import { type Sampler, Texture } from "fxport";

type Paint = (x: number, y: number, z: number) => number[];

/** By the names that the menus show. */
export const PATTERNS: Record<string, () => Texture | Promise<Texture>> = {
  picture: () => Texture.fromImage(landscape()),
  checker: () =>
    flat(32, (x, y) =>
      (Math.floor(4 * x) + Math.floor(4 * y)) % 2 ? [0.95, 0.95, 0.9, 1] : [0.05, 0.17, 0.5, 1],
    ),
  noise: () => flat(128, noise),
  "normal map": () => flat(128, bump),
  gradient: () => flat(64, (x) => [x, x, x, 1]),
  white: () => flat(1, () => [1, 1, 1, 1]),
  "noise volume": () =>
    Texture.fromTexels({ size: [32, 32, 32], dimension: "3d", data: texels(32, 32, noise) }),
  sky: () => Texture.fromTexels({ size: [64, 64], dimension: "cube", data: texels(64, 6, sky) }),
};

/** The pattern that suits a sampler's kind and name. */
export function likelyPattern({ name, texture, dimension }: Omit<Sampler, "register">): string {
  const words = `${name} ${texture}`.toLowerCase();
  if (dimension === "CUBE") return "sky";
  if (dimension === "3D") return "noise volume";
  if (/normal|bump|nrm/.test(words)) return "normal map";
  if (/noise|rand|perlin|cloud|distort|displace|height|dissolve|jitter/.test(words)) return "noise";
  if (/shadow|occlusion|lightmap|mask/.test(words)) return "white";
  return /ramp|toon|gradient|depth/.test(words) ? "gradient" : "picture";
}

function flat(side: number, paint: Paint): Promise<Texture> {
  return Texture.fromImage(new ImageData(texels(side, 1, paint), side));
}

/** `paint` takes each texel's centre, from 0 to 1. */
function texels(side: number, layers: number, paint: Paint) {
  const data = new Uint8ClampedArray(4 * side * side * layers);
  for (let at = 0; at < data.length / 4; at++) {
    const [x, y, z] = [at % side, Math.floor(at / side) % side, Math.floor(at / side / side)];
    const color = paint((x + 0.5) / side, (y + 0.5) / side, (z + 0.5) / layers);
    data.set(
      color.map((channel) => 255 * channel),
      4 * at,
    );
  }
  return data;
}

/** Waves of whole periods, so that it tiles. Each channel has its own. */
function noise(x: number, y: number, z: number): number[] {
  return [0, 1, 2, 3].map((channel) => {
    let sum = 0.5;
    for (let wave = 0; wave < 24; wave++) {
      const random = (axis: number) => Math.sin((channel * 96 + wave * 4 + axis + 1) ** 2);
      const reach = 2 + wave / 2;
      const periods =
        x * Math.round(reach * random(0)) +
        y * Math.round(reach * random(1)) +
        z * Math.round(reach * random(2));
      sum += (0.17 / reach) * Math.sin(2 * Math.PI * (periods + random(3)));
    }
    return sum;
  });
}

function bump(x: number, y: number): number[] {
  const slope = [
    -0.5 * Math.cos(8 * Math.PI * x) * Math.sin(8 * Math.PI * y),
    -0.5 * Math.sin(8 * Math.PI * x) * Math.cos(8 * Math.PI * y),
    1,
  ];
  return [...slope.map((own) => 0.5 + (0.5 * own) / Math.hypot(...slope)), 1];
}

function sky(u: number, v: number, layer: number): number[] {
  const [s, t] = [2 * u - 1, 2 * v - 1];
  const height = [-t, -t, 1, -1, -t, -t][Math.floor(6 * layer)] / Math.hypot(s, t, 1);
  const [horizon, pole] =
    height > 0
      ? [
          [0.95, 0.85, 0.75],
          [0.15, 0.35, 0.8],
        ]
      : [
          [0.45, 0.42, 0.35],
          [0.15, 0.17, 0.1],
        ];
  return [...horizon.map((own, channel) => own + (pole[channel] - own) * Math.sqrt(Math.abs(height))), 1];
}

/** Colour, sharp edges and a bright sun, for post-processing. */
function landscape(): OffscreenCanvas {
  const canvas = new OffscreenCanvas(576, 384);
  const context = canvas.getContext("2d", { willReadFrequently: true })!;
  const fill = (style: string | CanvasGradient, path: string) => {
    context.fillStyle = style;
    context.fill(new Path2D(path));
  };
  const dusk = context.createLinearGradient(0, 0, 0, 280);
  ["#16245c", "#b1508a", "#ffb65c"].forEach((color, index) => dusk.addColorStop(index / 2, color));
  fill(dusk, "M0 0H576V384H0Z");
  for (let star = 1; star < 60; star++)
    fill("#fff", `M${(star * star * 97) % 576} ${(star * 53) % 110}h2v2h-2Z`);
  fill("#fff6d6", "M350 180a44 44 0 1 0 88 0a44 44 0 1 0-88 0");
  fill("#5b3a78", "M0 230 70 160 130 215 205 130 310 245 370 205 450 250 520 180 576 225V384H0Z");
  fill("#1f6b63", "M0 290Q150 230 300 290T576 275V384H0Z");
  fill("#5fae4e", "M0 345Q200 370 340 325T576 330V384H0Z");
  fill("#f3ead8", "M110 290h70v50h-70Z");
  fill("#d0392e", "M100 290 145 255 190 290ZM136 312h18v28h-18Z");
  fill("#0e3b2e", "M440 345 468 250 496 345ZM490 352 512 278 534 352Z");
  return canvas;
}
