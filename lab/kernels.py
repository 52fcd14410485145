"""Getting the compiled kernels ready. Compiling on a thread would stall the window, so other processes do it."""

import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from lab.experiments.steer import warm_up
from solvers.jit import CACHE_FOLDER
from solvers.raster.warm_up import load_raster_kernels

_COMPILED = CACHE_FOLDER / "compiled"
_SHARES = (warm_up.load_grid_kernels, warm_up.load_path_kernels, load_raster_kernels)


def need_compiling() -> bool:
    return not _COMPILED.exists()


def prepare(checkpoint: Callable[[], None]) -> None:
    """Compile the kernels if this is the first launch, and load them."""
    if need_compiling():
        _compile(checkpoint)
    warm_up.load_all_kernels()
    load_raster_kernels()
    with suppress(OSError):
        _COMPILED.touch()


def _compile(checkpoint: Callable[[], None]) -> None:
    root = Path(__file__).parent.parent
    commands = [[sys.executable, "-c", f"import {share.__module__} as m; m.{share.__name__}()"] for share in _SHARES]
    children = [subprocess.Popen(command, cwd=root, stderr=subprocess.DEVNULL) for command in commands]
    try:
        while any(child.poll() is None for child in children):
            checkpoint()
            time.sleep(0.05)
    finally:
        for child in children:
            child.kill()
            child.wait()
