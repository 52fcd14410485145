"""Seconds from opening each preset about sampling until rejection has 500 survivors, and until all its work is done."""

import json
import time

import presets
from lab import experiments
from lab.files.preset_file import read_preset
from lab.runtime import kernels
from solvers.jit import keep_going

WANTED = 500


def measure() -> dict[str, float]:
    kernels.prepare(keep_going)
    figures: dict[str, float] = {}
    for name in ("detour", "slot", "maze", "double-well", "double-slit"):
        began = time.perf_counter()
        for update in experiments.run(read_preset(presets.path_of(name)), keep_going):
            if update.result.kept and update.result.kept.count >= WANTED:
                figures.setdefault(f"{name}_{WANTED}_kept", time.perf_counter() - began)
        figures[f"{name}_finished"] = time.perf_counter() - began
    return figures


if __name__ == "__main__":
    print(json.dumps(measure()))
