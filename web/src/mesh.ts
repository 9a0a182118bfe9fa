// Vertices that are named by semantic, so that one mesh serves every effect.

import { loadContent } from "./content.js";
import { messageOf } from "./errors.js";
import { addressOf, download, fileName } from "./files.js";
import { type Cells, cube, DOWN, NEARER, plane, RIGHT, sphere, triangles } from "./shapes.js";

/** One to four numbers for each vertex: in an array each, or all in one. Missing ones read as (0, 0, 0, 1). */
export type Attribute = readonly ArrayLike<number>[] | { components: number; data: ArrayLike<number> };

export interface MeshData {
  /** By semantic: `POSITION`, `TEXCOORD1`. */
  attributes: Record<string, Attribute>;
  /** Without them, the vertices are drawn in order. */
  indices?: ArrayLike<number>;
  /** `triangle-list` at first. Front faces are clockwise. */
  topology?: GPUPrimitiveTopology;
}

/** @internal Where a semantic lies in a vertex. */
export interface Element {
  semantic: string;
  components: number;
  offset: number;
}

/** Geometry in Direct3D's space: left-handed, with y up. */
export class Mesh {
  readonly topology: GPUPrimitiveTopology;
  /** @internal */
  readonly elements: Element[] = [];
  /** @internal */
  readonly stride: number = 0;
  /** @internal Equal for meshes that can share a pipeline. */
  readonly layoutKey: string;
  /** @internal How many vertices a draw takes. */
  readonly count: number;
  #vertices: Float32Array;
  #indices?: Uint32Array;
  #uploaded?: { device: GPUDevice; vertices: GPUBuffer; indices?: GPUBuffer };

  constructor({ attributes, indices, topology = "triangle-list" }: MeshData) {
    const columns = Object.entries(attributes).map(([semantic, attribute]) => packed(semantic, attribute));
    if (columns.length === 0) throw new Error("a mesh needs at least one attribute");
    const [{ count, semantic: first }] = columns;
    for (const { semantic, components, count: own } of columns) {
      if (own !== count)
        throw new Error(`\`${first}\` has ${count} vertices, and \`${semantic}\` has ${own}`);
      this.elements.push({ semantic, components, offset: this.stride });
      this.stride += 4 * components;
    }
    const listed = indices && Array.from(indices);
    const stray = listed?.find((index) => !(Number.isInteger(index) && index >= 0 && index < count));
    if (stray !== undefined) throw new RangeError(`index ${stray} is not among the ${count} vertices`);

    // Points with a size are drawn as instances, which cannot be indexed.
    const order = topology === "point-list" ? listed : undefined;
    const floats = this.stride / 4;
    this.#vertices = new Float32Array((order?.length ?? count) * floats);
    for (const [position, { components, data }] of columns.entries()) {
      const start = this.elements[position].offset / 4;
      for (let vertex = 0; vertex < this.#vertices.length / floats; vertex++) {
        for (let axis = 0; axis < components; axis++) {
          this.#vertices[vertex * floats + start + axis] =
            data[(order?.[vertex] ?? vertex) * components + axis];
        }
      }
    }
    this.#indices = listed && !order ? new Uint32Array(listed) : undefined;
    this.count = listed?.length ?? count;
    this.topology = topology;
    this.layoutKey = JSON.stringify([topology, this.elements]);
  }

  /** −1 to 1 in x and y, facing −z. */
  static quad(cells: Cells = [1, 1]): Mesh {
    return new Mesh(triangles([plane([0, 0, 0], RIGHT, DOWN)], cells));
  }

  /** −1 to 1 in x and z, facing up. */
  static grid(cells: Cells = [64, 64]): Mesh {
    return new Mesh(triangles([plane([0, 0, 0], RIGHT, NEARER)], cells));
  }

  /** Of radius 1. */
  static sphere(cells: Cells = [48, 24]): Mesh {
    return new Mesh(triangles([sphere], cells));
  }

  /** −1 to 1. Each face has the whole texture. */
  static cube(cells: Cells = [1, 1]): Mesh {
    return new Mesh(triangles(cube(), cells));
  }

  /** @internal A quad that is moved by this much, so that texels meet pixels. */
  static screen(x: number, y: number): Mesh {
    return new Mesh(triangles([plane([x, y, 0], RIGHT, DOWN)], [1, 1]));
  }

  /** Downloads a model's file, and decodes its triangles. */
  static async load(url: string | URL): Promise<Mesh> {
    const address = addressOf(url);
    return new Mesh(await Mesh.decode(await download(address), fileName(address)));
  }

  /** Decodes the triangles of a `.x`, `.obj`, `.glb`, `.3ds`, `.pmx` or `.pmd` file, for `new Mesh`. */
  static async decode(file: Uint8Array, name: string): Promise<MeshData> {
    const { Model } = await loadContent();
    try {
      const model = new Model(name, file);
      const { semantics, numbers, indices } = model;
      model.free();
      const length = numbers.length / semantics.length;
      const column = (index: number) => numbers.subarray(index * length, (index + 1) * length);
      const entries = semantics.map((semantic, index) => [semantic, { components: 4, data: column(index) }]);
      return { attributes: Object.fromEntries(entries), indices };
    } catch (cause) {
      throw new Error(`cannot load ${name}: ${messageOf(cause)}`, { cause });
    }
  }

  /** Frees its GPU memory now. A later draw uploads it again. */
  destroy(): void {
    this.#uploaded?.vertices.destroy();
    this.#uploaded?.indices?.destroy();
    this.#uploaded = undefined;
  }

  /** @internal */
  draw(device: GPUDevice, pass: GPURenderPassEncoder): void {
    if (this.count === 0) return;
    if (this.#uploaded?.device !== device) {
      const indices = this.#indices && upload(device, this.#indices, GPUBufferUsage.INDEX);
      this.#uploaded = { device, vertices: upload(device, this.#vertices, GPUBufferUsage.VERTEX), indices };
    }
    const { vertices, indices } = this.#uploaded;
    pass.setVertexBuffer(0, vertices);
    if (indices) {
      pass.setIndexBuffer(indices, "uint32");
      pass.drawIndexed(this.count);
    } else if (this.topology === "point-list") {
      pass.draw(4, this.count);
    } else {
      pass.draw(this.count);
    }
  }
}

function packed(semantic: string, attribute: Attribute) {
  const { components, data } = "data" in attribute ? attribute : padded(attribute);
  if (![1, 2, 3, 4].includes(components) || data.length % components !== 0) {
    throw new Error(`\`${semantic}\` must have 1, 2, 3 or 4 numbers for each vertex`);
  }
  return { semantic, components, data, count: data.length / components };
}

/** Makes every vertex as long as the longest. */
function padded(vertices: readonly ArrayLike<number>[]) {
  const components = vertices.reduce((most, { length }) => Math.max(most, length), 1);
  const pad = (vertex: ArrayLike<number>) =>
    Array.from({ length: components }, (_, axis) => vertex[axis] ?? Number(axis === 3));
  return { components, data: vertices.flatMap(pad) };
}

function upload(device: GPUDevice, data: Float32Array | Uint32Array, usage: number): GPUBuffer {
  const size = data.byteLength;
  const buffer = device.createBuffer({ label: "fxport mesh", size, usage: usage | GPUBufferUsage.COPY_DST });
  device.queue.writeBuffer(buffer, 0, data);
  return buffer;
}
