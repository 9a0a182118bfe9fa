#!/usr/bin/env python3
"""Compares fxport with fxc and Direct3D 9 on generated programs. See docs/testing.md."""

import argparse
import importlib
import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any


class Oracle:
    """Has the conformance kit's reference answer the programs in a folder."""

    def __init__(self, reference: Any, failure: type[Exception], folder: Path) -> None:
        self.reference = reference
        self.failure = failure
        self.folder = folder

    def answer(self, name: str) -> bool:
        """Writes NAME.fxb and NAME.theirs, and says whether fxc accepted the program."""
        stem = self.folder / name
        binary = stem.with_suffix(".fxb")
        binary.unlink(missing_ok=True)
        outcome: dict[str, object]
        try:
            verdict = self.reference.compile(stem.with_suffix(".fx"), [])
            if verdict["accepted"]:
                shutil.copy(self.reference.binary, binary)
                outcome = {"Ok": self.draw()}
            else:
                outcome = {"Err": verdict["messages"]}
        except self.failure as error:
            outcome = {"Err": str(error)}
        stem.with_suffix(".theirs").write_text(json.dumps(outcome))
        return binary.exists()

    def draw(self) -> object:
        scene = json.loads((self.folder / "scene.json").read_text())
        self.reference.load()
        return self.reference.draw(0, scene, self.folder)[1, 1:].tolist()


def lines(process: subprocess.Popen[str]) -> Iterable[str]:
    assert process.stdout
    return (line.strip() for line in process.stdout)


def compare(oracle: Oracle, tool: Path, first: int, count: int) -> bool:
    """Our side checks each program while the reference answers the next."""
    verdicts = oracle.folder / f"verdicts-{first}.txt"
    write = [str(tool), "write", str(oracle.folder), str(first), str(count)]
    check = [str(tool), "check", str(oracle.folder)]
    with (
        verdicts.open("w") as log,
        subprocess.Popen(write, stdout=subprocess.PIPE, text=True) as writer,
        subprocess.Popen(check, stdin=subprocess.PIPE, stdout=log, text=True) as checker,
    ):
        accepted = 0
        for seed in lines(writer):
            accepted += oracle.answer(seed)
            print(seed, file=checker.stdin, flush=True)
    tally = Counter(line.split(" ", 1)[1] for line in verdicts.read_text().splitlines())
    print(f"{count} programs, {accepted} accepted by fxc, {tally.pop('[]', 0)} without a difference")
    for ways, times in tally.most_common():
        print(f"{times} differ from the evaluator in {ways}; their seeds are in {verdicts}")
    return not tally and writer.returncode == 0 and checker.returncode == 0


def shrink(oracle: Oracle, tool: Path, seed: int) -> bool:
    oracle.answer(str(seed))
    command = [str(tool), "shrink", str(oracle.folder), str(seed)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as shrinker:
        for name in lines(shrinker):
            oracle.answer(name)
            print(file=shrinker.stdin, flush=True)
    return shrinker.returncode == 0


def main() -> None:
    built = Path(__file__).parent.parent / "target/debug/examples/differential"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kit", type=Path, help="the conformance kit")
    parser.add_argument("folder", type=Path, help="where programs and answers go")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=1000, help="how many programs")
    parser.add_argument(
        "--shrink", type=int, nargs="+", metavar="SEED", help="shrink programs of an earlier run"
    )
    parser.add_argument("--tool", type=Path, default=built, help="the `differential` example")
    parser.add_argument(
        "--llvmpipe", action="store_true", help="draw the reference on the kit's slower rasteriser"
    )
    arguments = parser.parse_args()

    # Each shader runs on four pixels, so optimising or compiling it would take most of the time.
    os.environ.setdefault("GALLIVM_PERF", "nopt")
    sys.path.insert(0, str(arguments.kit / "reference"))
    d3d9 = importlib.import_module("d3d9")
    with d3d9.Reference() as reference:
        if not arguments.llvmpipe:
            reference.environment |= {"GALLIUM_DRIVER": "softpipe", "DRAW_USE_LLVM": "0"}
        oracle = Oracle(reference, d3d9.ReferenceError, arguments.folder)
        if arguments.shrink:
            results = [shrink(oracle, arguments.tool, seed) for seed in arguments.shrink]
        else:
            results = [compare(oracle, arguments.tool, arguments.first, arguments.count)]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
