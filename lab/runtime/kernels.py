"""Getting the compiled kernels ready. Compiling on a thread would stall the window, so other processes do it."""

import gc
import json
import subprocess
import sys
import threading
import time
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from lab.diffusion import warm_up
from lab.experiments import experiment_of, solve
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
FIRST = "first"
_Share = tuple[Callable[..., None], tuple[str, ...]]
_done: set[str] = set()
loaded = threading.Event()
"""Set once the first kernels are loaded, so that the window may call them too."""


def need_compiling(group: str = FIRST) -> bool:
    """Whether a group of kernels is not yet in the cache."""
    return group not in _done and (bool(cache.FAULT) or not (cache.FOLDER / group).exists())


def prepare(checkpoint: Checkpoint) -> None:
    """Compile the kernels of a diffusion and of drawing if this is the first launch, and load them."""
    if loaded.is_set():
        return
    shares = warm_up.load_grid_kernels, warm_up.load_path_kernels, load_raster_kernels
    _compile(FIRST, [(share, ()) for share in shares], checkpoint)
    warm_up.load_all_kernels()
    load_raster_kernels()
    gc.freeze()  # or each full collection would walk all of Numba and Qt, and cost several frames
    loaded.set()


def prepare_for(scene: Scene, checkpoint: Checkpoint) -> None:
    """Compile the further kernels that a scene needs. The first launch does not wait for those."""
    if (changes := experiment_of(scene).warm_up(scene)) is not None:
        text = json.dumps({"experiment": scene.experiment, **changes})
        _compile(f"{scene.experiment}-{zlib.crc32(text.encode()):x}", [(run_tiny, (text,))], checkpoint)


def run_tiny(changes: str) -> None:
    """Solve the tiny scene after some changes, which are given as JSON."""
    solve(build(TINY, json.loads(changes)), {"crowds"})


def _compile(group: str, shares: Sequence[_Share], checkpoint: Checkpoint) -> None:
    """With no cache to pass the code through, each kernel is compiled here when it is first called."""
    if not cache.FAULT and need_compiling(group):
        commands = [
            [sys.executable, "-c", f"import gc, {call.__module__} as m; gc.disable(); m.{call.__name__}{given}"]
            for call, given in shares
        ]
        root = Path(__file__).parent.parent
        children = [subprocess.Popen(command, cwd=root, stderr=subprocess.DEVNULL) for command in commands]
        try:
            while any(child.poll() is None for child in children):
                checkpoint("compiling, once")
                time.sleep(0.05)
        finally:
            for child in children:
                child.kill()
                child.wait()
        with suppress(OSError):
            (cache.FOLDER / group).touch()
    _done.add(group)
