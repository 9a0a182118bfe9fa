// Textures as effects see them. One belongs to no device until a renderer first uses it.

import { loadContent } from "./content.js";
import { GpuError, messageOf } from "./errors.js";
import { addressOf, download } from "./files.js";
import { fillMips } from "./mips.js";

/** Direct3D 9's three kinds of texture. `tex1D` reads a 2D one. */
export type Dimension = "2d" | "cube" | "3d";

export interface TextureOptions {
  /** Whether missing mip levels are added, as D3DX does. This is on at first. */
  mips?: boolean;
}

export interface Texels {
  /** Width, height and, for a volume, depth. */
  size: readonly number[];
  /** Row by row from the top; by face, and then by level. */
  data: ArrayBufferView;
  /** `rgba8unorm` at first. */
  format?: GPUTextureFormat;
  /** `2d` at first. A cube map's faces are +x, −x, +y, −y, +z and −z. */
  dimension?: Dimension;
  /** How many mip levels `data` holds; 1 at first. */
  levels?: number;
}

type Shape = Required<Omit<Texels, "data">>;
type Fill = (device: GPUDevice, texture: GPUTexture) => void;

/** A texture that effects can read, or draw to. */
export class Texture {
  static #count = 0;
  /** @internal */
  readonly id = ++Texture.#count;
  readonly dimension: Dimension;
  readonly format: GPUTextureFormat;
  /** The width, height and depth of one face. */
  readonly size: readonly [number, number, number];
  /** @internal */
  readonly hasSrgbView: boolean;
  #create: (device: GPUDevice) => GPUTexture;
  #created = new WeakMap<GPUDevice, GPUTexture>();
  #latest?: GPUTexture;

  private constructor(shape: Shape, source: GPUTexture | { isTarget: boolean; fill?: Fill }) {
    const [width, height, depth = 1] = shape.size;
    this.size = [width, height, shape.dimension === "3d" ? depth : 1];
    if (!this.size.every((side) => Number.isInteger(side) && side > 0)) {
      throw new RangeError(`a texture cannot be ${shape.size.join(" × ")}`);
    }
    this.dimension = shape.dimension;
    this.format = shape.format;
    this.hasSrgbView = "isTarget" in source && /^(rgba|bgra)8unorm$/.test(shape.format);
    this.#create = (device) => {
      if (!("isTarget" in source)) return source;
      const texture = this.#allocate(device, shape.levels, source.isTarget);
      source.fill?.(device, texture);
      return texture;
    };
  }

  /** Downloads and decodes a picture. */
  static async load(url: string | URL, options: TextureOptions = {}): Promise<Texture> {
    return Texture.decode(await download(addressOf(url)), options).catch((cause) => {
      throw new Error(`cannot load ${url}: ${messageOf(cause)}`, { cause });
    });
  }

  /** Decodes any picture that the browser reads, or DDS, TGA, DIB, PPM, PFM or Radiance HDR. */
  static async decode(file: Uint8Array, { mips = true }: TextureOptions = {}): Promise<Texture> {
    const blob = new Blob([file as Uint8Array<ArrayBuffer>]);
    const decodedByBrowser = await Texture.fromImage(blob, { mips }).catch(() => undefined);
    if (decodedByBrowser) return decodedByBrowser;
    const picture = new (await loadContent()).Picture(file, mips);
    const { size, data, format, dimension, levels } = picture;
    picture.free();
    return Texture.fromTexels({ size: [...size], data, format, dimension, levels } as Texels);
  }

  /** Copies an image, a canvas or a video's current frame. */
  static async fromImage(image: ImageBitmapSource, { mips = true }: TextureOptions = {}): Promise<Texture> {
    // Direct3D 9 knew neither colour profiles nor premultiplied files.
    const source = await createImageBitmap(image, { premultiplyAlpha: "none", colorSpaceConversion: "none" });
    const size = [source.width, source.height];
    const levels = mips ? 32 - Math.clz32(Math.max(...size)) : 1;
    const fill: Fill = (device, texture) => {
      device.queue.copyExternalImageToTexture({ source }, { texture }, size);
      fillMips(device, texture);
    };
    return new Texture({ size, levels, format: "rgba8unorm", dimension: "2d" }, { isTarget: true, fill });
  }

  /** Takes uncompressed texels. They are read at the first draw, so leave them as they are. */
  static fromTexels({ size, data, format = "rgba8unorm", dimension = "2d", levels = 1 }: Texels): Texture {
    const fill: Fill = (device, texture) => {
      for (const { face, mipLevel, offset, extent } of parts) {
        const layout = { offset, bytesPerRow: extent[0] * texelBytes(format), rowsPerImage: extent[1] };
        device.queue.writeTexture({ texture, mipLevel, origin: [0, 0, face] }, data, layout, extent);
      }
    };
    const texture = new Texture({ size, format, dimension, levels }, { isTarget: false, fill });
    const parts: { face: number; mipLevel: number; offset: number; extent: number[] }[] = [];
    let offset = 0;
    for (let face = 0; face < texture.#faces; face++) {
      for (let mipLevel = 0; mipLevel < levels; mipLevel++) {
        const extent = texture.size.map((side) => Math.max(side >> mipLevel, 1));
        parts.push({ face, mipLevel, offset, extent });
        offset += extent[0] * extent[1] * extent[2] * texelBytes(format);
      }
    }
    if (offset !== data.byteLength) {
      throw new RangeError(`the texture takes ${offset} bytes, and \`data\` has ${data.byteLength}`);
    }
    return texture;
  }

  /** A texture to draw to. One of a depth format reads as a hardware shadow map. */
  static target(size: readonly [number, number], format: GPUTextureFormat = "rgba8unorm"): Texture {
    return new Texture({ size, format, dimension: "2d", levels: 1 }, { isTarget: true });
  }

  /** Wraps a texture of the renderer's device. Six square layers are a cube map. */
  static wrap(texture: GPUTexture): Texture {
    const { width, height, depthOrArrayLayers: depth, format, mipLevelCount: levels } = texture;
    const dimension = texture.dimension === "3d" ? "3d" : depth === 6 && width === height ? "cube" : "2d";
    return new Texture({ size: [width, height, depth], format, dimension, levels }, texture);
  }

  /** @internal */
  static checked(texture: Texture | null): Texture | undefined {
    if (texture === null || texture instanceof Texture) return texture ?? undefined;
    throw new TypeError(`expected a Texture or null, and found ${texture}`);
  }

  /** The WebGPU texture, which is made at the first call for a device. */
  on(device: GPUDevice): GPUTexture {
    if (!this.#created.has(device)) this.#created.set(device, (this.#latest = this.#create(device)));
    return this.#created.get(device)!;
  }

  /** Frees its GPU memory now. A draw with it is then an error. */
  destroy(): void {
    this.#latest?.destroy();
    this.#create = () => {
      throw new Error("the texture was destroyed");
    };
  }

  /** @internal */
  view(device: GPUDevice, isSrgb: boolean): GPUTextureView {
    return this.on(device).createView({
      format: isSrgb && this.hasSrgbView ? srgbOf(this.format) : undefined,
      dimension: this.dimension,
      aspect: this.format.startsWith("depth") ? "depth-only" : "all",
      arrayLayerCount: this.#faces,
    });
  }

  get #faces(): number {
    return this.dimension === "cube" ? 6 : 1;
  }

  #allocate(device: GPUDevice, mipLevelCount: number, isTarget: boolean): GPUTexture {
    const [width, height, depth] = this.size;
    const dimension = this.dimension === "3d" ? "3d" : "2d";
    const limit = device.limits[dimension === "3d" ? "maxTextureDimension3D" : "maxTextureDimension2D"];
    const side = Math.max(...this.size);
    if (side > limit) throw new GpuError(`a texture's longest side is ${side}, over the limit of ${limit}`);
    const { TEXTURE_BINDING, COPY_DST, COPY_SRC, RENDER_ATTACHMENT } = GPUTextureUsage;
    return device.createTexture({
      label: "fxport texture",
      size: [width, height, depth * this.#faces],
      dimension,
      mipLevelCount,
      format: this.format,
      viewFormats: this.hasSrgbView ? [srgbOf(this.format)] : [],
      usage: TEXTURE_BINDING | COPY_DST | COPY_SRC | (isTarget ? RENDER_ATTACHMENT : 0),
    });
  }
}

/** @internal */
export function srgbOf(format: GPUTextureFormat): GPUTextureFormat {
  return `${format}-srgb` as GPUTextureFormat;
}

/** @internal */
export function texelBytes(format: GPUTextureFormat): number {
  const [, channels, bits] = /^([rgba]+)(8|16|32)/.exec(format) ?? [];
  if (!channels) throw new Error(`\`${format}\` is not a colour format with whole bytes for each channel`);
  return (channels.length * Number(bits)) / 8;
}
