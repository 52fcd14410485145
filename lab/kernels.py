"""Getting the compiled kernels ready. Compiling on a thread would stall the window, so other processes do it."""

import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from lab.experiments.steer import warm_up
from lab.scene.fields import Field
from lab.scene.model import Scene
from solvers.jit import CACHE_FOLDER
from solvers.raster.warm_up import load_raster_kernels

_COMPILED, _FURTHER = CACHE_FOLDER / "compiled", CACHE_FOLDER / "further"
_SHARES = (warm_up.load_grid_kernels, warm_up.load_path_kernels, load_raster_kernels)


def need_compiling(scene: Scene | None = None) -> bool:
    further = scene is not None and (scene.experiment != "steer" or not Field.of(scene, "cost.goal").is_zero)
    return not (_FURTHER if further else _COMPILED).exists()


def prepare(checkpoint: Callable[[], None]) -> None:
    """Compile the kernels of `steer` if this is the first launch, and load them."""
    if need_compiling():
        _compile(_SHARES, checkpoint)
    warm_up.load_all_kernels()
    load_raster_kernels()
    with suppress(OSError):
        _COMPILED.touch()


def prepare_for(scene: Scene, checkpoint: Callable[[], None]) -> None:
    """The rest are compiled when a scene first needs them, so that the first launch does not wait for those."""
    if need_compiling(scene):
        _compile([warm_up.load_further_kernels], checkpoint)
        with suppress(OSError):
            _FURTHER.touch()


def _compile(shares: Sequence[Callable[[], None]], checkpoint: Callable[[], None]) -> None:
    root = Path(__file__).parent.parent
    commands = [[sys.executable, "-c", f"import {share.__module__} as m; m.{share.__name__}()"] for share in shares]
    children = [subprocess.Popen(command, cwd=root, stderr=subprocess.DEVNULL) for command in commands]
    try:
        while any(child.poll() is None for child in children):
            checkpoint()
            time.sleep(0.05)
    finally:
        for child in children:
            child.kill()
            child.wait()
