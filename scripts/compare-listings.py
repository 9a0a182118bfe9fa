#!/usr/bin/env python3
"""Checks that gallery effects draw what the conformance kit's listings draw, within 2/255.

The kit holds the listings to Direct3D 9's pictures.
"""

import argparse
import gzip
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

GALLERY = Path(__file__).resolve().parent.parent / "effects"
TOLERANCE = 2
# The gallery's bloom sets these itself, where its listings leave them to the host.
STATES = {"MinFilter": "Linear", "MagFilter": "Linear", "AddressU": "Clamp", "AddressV": "Clamp"}

# By listing: the gallery's effect, its pass, and its names for the listing's inputs.
COUNTERPARTS: dict[str, tuple[str, int, dict[str, list[str]]]] = {
    "hud-distortion.fx": ("hud-distortion", 0, {
        "force": ["Force"], "random1": ["Random1"], "random2": ["Random2"], "timer": ["Timer"],
        "desaturation_float": ["Desaturation"], "initialization": ["Skew"],
    }),
    "twinkle.fx": ("twinkle", 0, {"modifer": ["Flicker"]}),
    "bloom-threshold.fx": ("bloom", 0, {"register(s0)": ["SceneMap"]}),
    "bloom-combine.fx": ("bloom", 1, {"register(s0)": ["SceneMap"], "bloomMap": ["BrightMap"], "offsets": ["Taps"]}),
    "motion-blur.fx": ("motion-blur", 0, {"direction_move": ["Angle", "Speed"]}),
    "electricity.fx": ("electricity", 0, {
        "wvp": ["WorldViewProjection"], "time_0_X": ["Time"], "Noise_Tex": ["NoiseVolume"],
    }),
}


def listing_scene(case: dict[str, Any], kit: Path) -> dict[str, Any]:
    def locate(path: str) -> str:
        return str(kit / path if path.startswith("assets/") else kit / "suites/listings" / path)

    scene: dict[str, Any] = case["scene"]
    return scene | {
        "effect": locate(case["effect"]),
        "mesh": locate(scene["mesh"]),
        "textures": {key: locate(path) for key, path in scene["textures"].items()},
        "states": STATES,
    }


def gallery_scene(case: dict[str, Any], scene: dict[str, Any]) -> dict[str, Any]:
    """The listing's scene, for its counterpart."""
    effect, pass_index, names = COUNTERPARTS[case["effect"]]
    defaults = {own["name"]: own.get("default") for own in case["reflection"]["parameters"]}
    parameters: dict[str, object] = {}
    for name, numbers in (defaults | scene["parameters"]).items():
        if numbers and name in names:
            parameters.update(zip(names[name], numbers if len(names[name]) > 1 else [numbers], strict=True))
    return scene | {
        "effect": str(GALLERY / effect / f"{effect}.fx"),
        "draws": [{"pass": pass_index}],
        "parameters": parameters,
        "textures": {names.get(key, [key])[0]: path for key, path in scene["textures"].items()},
    }


def draw(scene: dict[str, Any], fxport: str) -> NDArray[np.int64]:
    with tempfile.TemporaryDirectory() as scratch:
        file, picture = Path(scratch, "scene.json"), Path(scratch, "picture.png")
        file.write_text(json.dumps(scene))
        subprocess.run([fxport, "render", file, "--quiet", "-o", picture], check=True)
        return np.array(Image.open(picture), dtype=np.int64)


def largest_difference(case: dict[str, Any], kit: Path, fxport: str) -> int:
    scene = listing_scene(case, kit)
    return int(np.abs(draw(scene, fxport) - draw(gallery_scene(case, scene), fxport)).max())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kit", type=Path)
    parser.add_argument("fxport")
    args = parser.parse_args()
    with gzip.open(args.kit / "suites/listings/cases.jsonl.gz", "rt") as lines:
        cases = [case for case in map(json.loads, lines) if case["effect"] in COUNTERPARTS]
    differences = [(case["effect"], largest_difference(case, args.kit.resolve(), args.fxport)) for case in cases]
    for name, difference in differences:
        print(f"{name}: off by at most {difference}/255")
    sys.exit(max(difference for _, difference in differences) > TOLERANCE)


if __name__ == "__main__":
    main()
