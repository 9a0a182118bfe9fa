// Colours for HLSL and WGSL, from CodeMirror's mode for languages like C.

import { StreamLanguage } from "@codemirror/language";
import { clike } from "@codemirror/legacy-modes/mode/clike";

const words = (text: string) => Object.fromEntries(text.split(/\s+/).map((word) => [word, true]));
const shared = {
  atoms: words("true false NULL"),
  blockKeywords: words("for while do if else loop struct switch"),
};

export const hlsl = StreamLanguage.define(
  clike({
    ...shared,
    name: "hlsl",
    keywords: words(`asm break compile const continue discard do else extern for if in inline inout out pass
      packoffset register return row_major column_major sampler_state shared static struct technique typedef uniform while`),
    types: ((word: string) =>
      /^((bool|int|half|float|double|fixed)([1-4](x[1-4])?)?|(sampler|texture)([123]D|CUBE)?|void|string|matrix|vector)$/.test(
        word,
      )) as never,
    hooks: { "#": (stream: { eatWhile(pattern: RegExp): void }) => (stream.eatWhile(/\w/), "meta") },
  }),
);

export const wgsl = StreamLanguage.define(
  clike({
    ...shared,
    name: "wgsl",
    keywords:
      words(`alias break case const continue continuing default diagnostic discard else fn for if let loop
      override return struct switch var while`),
    types: ((word: string) =>
      /^(bool|[fiu]32|vec[2-4][fiu]?|mat[2-4]x[2-4]f?|array|ptr|sampler\w*|texture_\w+)$/.test(
        word,
      )) as never,
    hooks: { "@": (stream: { eatWhile(pattern: RegExp): void }) => (stream.eatWhile(/\w/), "meta") },
  }),
);
