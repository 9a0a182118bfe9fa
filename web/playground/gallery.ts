// The effects of the gallery that one draw can show.

import cubicFilter from "../../effects/cubic-filter/cubic-filter.fx?raw";
import electricity from "../../effects/electricity/electricity.fx?raw";
import hudDistortion from "../../effects/hud-distortion/hud-distortion.fx?raw";
import motionBlur from "../../effects/motion-blur/motion-blur.fx?raw";
import qualityFiltering from "../../effects/quality-filtering/quality-filtering.fx?raw";
import refraction from "../../effects/refraction/refraction.fx?raw";
import twinkle from "../../effects/twinkle/twinkle.fx?raw";
import type { Setup } from "./preview.ts";

export const GALLERY: Record<string, Setup & { source: string }> = {
  electricity: { source: electricity, mesh: "grid", camera: { pitch: 90, distance: 1.6, spin: 0 } },
  refraction: {
    source: refraction,
    technique: "Glass",
    camera: { distance: 3 },
    textures: { StainMap: "white" },
  },
  "cubic-filter": { source: cubicFilter, technique: "CubicSurface", values: { Size: [32, 32, 32] } },
  "hud-distortion": { source: hudDistortion, values: { Force: [1], Random1: [0.46], Random2: [0.62] } },
  "motion-blur": { source: motionBlur, values: { Angle: [-0.4], Speed: [5] } },
  "quality-filtering": {
    source: qualityFiltering,
    mesh: "grid",
    camera: { pitch: 14, distance: 0.9, spin: 3 },
    values: { Size: [32, 32], Repeats: [16, 16] },
    textures: { Picture: "checker" },
  },
  twinkle: { source: twinkle, values: { Flicker: [0.25] } },
};
