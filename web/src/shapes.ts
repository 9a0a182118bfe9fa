// The built-in meshes. Each is made of patches: grids over (u, v) whose normal is tangent × binormal.

import type { MeshData } from "./mesh.js";

type Vector = [number, number, number];
type Patch = (u: number, v: number) => [position: Vector, tangent: Vector, binormal: Vector];

export type Cells = readonly [number, number];

export const RIGHT: Vector = [1, 0, 0];
export const DOWN: Vector = [0, -1, 0];
export const NEARER: Vector = [0, 0, -1];
const [LEFT, FARTHER]: Vector[] = [
  [-1, 0, 0],
  [0, 0, 1],
];

export function plane(centre: Vector, across: Vector, down: Vector): Patch {
  return (u, v) => {
    const position = centre.map((own, axis) => own + across[axis] * (2 * u - 1) + down[axis] * (2 * v - 1));
    return [position as Vector, across, down];
  };
}

/** The seam is at the back. */
export function sphere(u: number, v: number): ReturnType<Patch> {
  const [sin, cos] = [Math.sin((u % 1) * 2 * Math.PI), Math.cos((u % 1) * 2 * Math.PI)];
  const [radius, height] = [Math.sin(v * Math.PI), Math.cos(v * Math.PI)];
  return [
    [-sin * radius, height, cos * radius],
    [-cos, 0, -sin],
    [-sin * height, -radius, cos * height],
  ];
}

export function cube(): Patch[] {
  const sides = [RIGHT, FARTHER, LEFT, NEARER].map((across) => [across, DOWN]);
  const faces = [...sides, [RIGHT, NEARER], [RIGHT, FARTHER]];
  return faces.map(([across, down]) => plane(cross(across, down), across, down));
}

export function triangles(patches: Patch[], [across, down]: Cells): MeshData {
  const vertices: { position: Vector; tangent: Vector; binormal: Vector; uv: number[] }[] = [];
  const indices = [];
  for (const patch of patches) {
    for (let row = 0; row <= down; row++) {
      for (let column = 0; column <= across; column++) {
        const [corner, below] = [vertices.length, vertices.length + across + 1];
        if (row < down && column < across)
          indices.push(corner, corner + 1, below, below, corner + 1, below + 1);
        const [position, tangent, binormal] = patch(column / across, row / down);
        vertices.push({ position, tangent, binormal, uv: [column / across, row / down] });
      }
    }
  }
  const attributes = {
    POSITION: vertices.map(({ position }) => position),
    NORMAL: vertices.map(({ tangent, binormal }) => [...cross(tangent, binormal), 0]),
    TANGENT: vertices.map(({ tangent }) => tangent),
    BINORMAL: vertices.map(({ binormal }) => binormal),
    TEXCOORD0: vertices.map(({ uv }) => uv),
    TEXCOORD1: vertices.map(({ uv }) => uv),
    COLOR: vertices.map(() => [1, 1, 1, 1]),
    BLENDWEIGHT: vertices.map(() => [1, 0, 0, 0]),
  };
  return { attributes, indices };
}

function cross([a, b, c]: Vector, [x, y, z]: Vector): Vector {
  return [b * z - c * y, c * x - a * z, a * y - b * x];
}
