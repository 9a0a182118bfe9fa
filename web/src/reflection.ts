// What an effect declares: the JSON of `fxport reflect`.

/** Numbers are one flat list, with matrices row by row. A float that is not finite is its name. */
export type Value = (number | string)[] | string | null;

export type Annotations = Record<string, Value>;

export interface Reflection {
  version: number;
  /** Every global that is not `static`, in source order. */
  parameters: Parameter[];
  techniques: Technique[];
}

export interface Parameter {
  name: string;
  semantic: string | null;
  type: Type;
  registers: { stage: "vs" | "ps" | null; set: string; index: number }[];
  shared: boolean;
  row_major: boolean;
  default: Value;
  annotations: Annotations;
  samplers?: { name: string; states: State[] }[];
  shaders?: (Shader | null)[];
}

export interface Type {
  /** As HLSL spells it: `float4x3[26]`. */
  name: string;
  /** For an array, that of its elements. */
  class:
    | "scalar"
    | "vector"
    | "matrix"
    | "struct"
    | "string"
    | "texture"
    | "sampler"
    | "vertex_shader"
    | "pixel_shader"
    | "other";
  scalar?: string;
  rows: number;
  columns: number;
  /** The lengths, outermost first. */
  array?: number[];
  members?: { name: string; type: Type; semantic: string | null }[];
}

export interface Technique {
  name: string;
  annotations: Annotations;
  passes: Pass[];
}

export interface Pass {
  name: string;
  annotations: Annotations;
  states: State[];
  vertex_shader: Shader | null;
  pixel_shader: Shader | null;
  /** Every parameter that the shaders, their samplers and the states use. */
  parameters: string[];
}

export interface State {
  name: string;
  index?: number;
  value: Value;
  depends_on?: string[];
}

export interface Shader {
  entry: string;
  profile: string;
  arguments: Record<string, Value>;
  inputs: string[];
  outputs: string[];
  parameters: string[];
  samplers: Sampler[];
}

export interface Sampler {
  name: string;
  register: number;
  dimension: "1D" | "2D" | "3D" | "CUBE" | "RECT";
  texture: string | null;
}

/** The value of the first of these annotations that is there. Names match in any letter case. */
export function annotation(annotations: Annotations, ...names: string[]): Value | undefined {
  const keys = Object.keys(annotations);
  const key = names.flatMap((name) => keys.filter((own) => own.toLowerCase() === name.toLowerCase())).at(0);
  return key === undefined ? undefined : annotations[key];
}
