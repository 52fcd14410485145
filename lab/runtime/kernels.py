"""Getting the compiled kernels ready. Compiling on a thread would stall the window, so other processes do it."""

import gc
import json
import os
import subprocess
import sys
import threading
import time
import zlib
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import presets
from lab.diffusion import warm_up
from lab.diffusion.problem import Motion
from lab.experiments import experiment_of, solve
from lab.files.preset_file import read_preset
from lab.scene.discrete import DiscreteScene
from lab.scene.edits import build
from lab.scene.model import Scene
from solvers import cache
from solvers.jit import Checkpoint
from solvers.raster.warm_up import load_raster_kernels

TINY = {
    "world": {"x": [0, 1], "noise": 0.01, "horizon": 1, "cells": 32},
    "cost": {"lambda": 1},
    "start": {"at": [0.5]},
    "sampling": {"crowd": 4},
}
"""An experiment's `warm_up` changes this scene into one that calls its kernels."""
_ROOT = Path(__file__).parents[2]
_PARTS = {
    "paths": warm_up.load_path_kernels,
    "plain": warm_up.load_plain_kernels,
    "sweeps": warm_up.load_sweep_kernels,
    "drawing": load_raster_kernels,
    "formulas": warm_up.load_formula_kernels,
    "splitting": warm_up.load_splitting_kernels,
    "grid": warm_up.load_grid_kernels,
    "culling": warm_up.load_culling_kernels,
}
"""Any other part is named by the JSON of its changes to the tiny scene."""
_FIRST = [["paths"], ["plain", "drawing"]]
"""What the opening scene needs, in two shares that take about as long."""
_EVERYTHING = "everything"
_done: set[str] = set()
loaded = threading.Event()
"""Set once the first kernels are loaded, so that the window may call them too."""


def need_compiling(part: str = "paths") -> bool:
    """Whether a part of the kernels is not yet in the cache."""
    if part not in _done and not cache.FAULT and _mark_of(part).exists():
        _done.add(part)
    return part not in _done


def can_draw(scene: Scene) -> bool:
    """Whether the window can draw a scene without stopping to compile."""
    return loaded.is_set() and not (need_compiling("formulas") and warm_up.has_formulas(scene))


def prepare(checkpoint: Checkpoint) -> None:
    """Compile what the opening scene needs if this is the first launch, and load it."""
    if loaded.is_set():
        return
    _compile(_FIRST, checkpoint)
    for part in chain(*_FIRST):
        _PARTS[part]()
    gc.freeze()  # or each full collection would walk all of Numba and Qt, and cost several frames
    loaded.set()


def prepare_for(scene: Scene, checkpoint: Checkpoint) -> None:
    """Compile all that a scene in the window may come to need."""
    if _diffuses(scene) and not warm_up.is_plain(scene):
        _compile([["formulas", "culling"], ["grid"]], checkpoint)
    _compile([_own_parts(scene), ["splitting"] * (_diffuses(scene) and Motion.of(scene).is_split)], checkpoint)


def prepare_to_solve(scene: Scene, with_paths: bool, checkpoint: Checkpoint) -> None:
    """Compile on both cores what one solve is sure to need. The rest is compiled as it is called."""
    if _diffuses(scene):
        second = ["sweeps", "formulas"] if warm_up.has_formulas(scene) else ["sweeps"]
        _compile([["plain"], second, ["paths"] * with_paths], checkpoint)


def compile_the_rest(checkpoint: Checkpoint) -> None:
    """Every kernel, on one core that gives way to all else, so that no later scene waits."""
    _compile([[_EVERYTHING]], checkpoint)


def compile_here(parts: Sequence[str]) -> None:
    """What one of the other processes does."""
    gc.disable()
    for part in filter(need_compiling, parts):
        if part == _EVERYTHING:
            if hasattr(os, "nice"):
                os.nice(19)
            scenes = (read_preset(presets.path_of(name)) for name in presets.names())
            compile_here([*_PARTS, *chain(*map(_own_parts, scenes))])
        elif part in _PARTS:
            _PARTS[part]()
        else:
            solve(build(TINY, json.loads(part)), {"crowds"})
        gc.collect(0)
        _mark_of(part).touch()


def _diffuses(scene: Scene) -> bool:
    return bool(scene.axes) and not isinstance(scene, DiscreteScene)


def _own_parts(scene: Scene) -> list[str]:
    changes = experiment_of(scene).warm_up(scene)
    return [] if changes is None else [json.dumps({"experiment": scene.experiment, **changes})]


def _mark_of(part: str) -> Path:
    return cache.FOLDER / f"compiled-{zlib.crc32(part.encode()):x}"


def _compile(shares: Sequence[Sequence[str]], checkpoint: Checkpoint) -> None:
    """A process for each share. With no cache to pass the code through, each kernel is compiled when it is called."""
    program = f"import sys, {__name__} as kernels; kernels.compile_here(sys.argv[1:])"
    children = [
        (subprocess.Popen([sys.executable, "-c", program, *share], cwd=_ROOT, stderr=subprocess.DEVNULL), share)
        for share in shares
        if not cache.FAULT and any(map(need_compiling, share))
    ]
    try:
        while any(child.poll() is None and any(map(need_compiling, share)) for child, share in children):
            checkpoint("compiling, once")
            time.sleep(0.02)
    finally:
        for child, _ in children:
            child.kill()
            child.wait()
    _done.update(*shares)
