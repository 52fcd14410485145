"""Getting the compiled kernels ready. Compiling on a thread would stall the window, so other processes do it."""

import gc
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

_COMPILED = CACHE_FOLDER / "compiled"
_SHARES = (warm_up.load_grid_kernels, warm_up.load_path_kernels, load_raster_kernels)


def need_compiling(scene: Scene | None = None) -> bool:
    return not (CACHE_FOLDER / (group_of(scene) if scene else "compiled")).exists()


def group_of(scene: Scene) -> str:
    """The kernels that a scene needs beyond the first ones."""
    if scene.kind.finite or scene.experiment == "walk":
        return "finite"
    if scene.experiment in ("cures", "mppi", "vehicle"):
        return scene.vehicle.kind if scene.experiment == "vehicle" else scene.experiment
    return "further" if scene.experiment != "steer" or not Field.of(scene, "cost.goal").is_zero else "compiled"


def prepare(checkpoint: Callable[[], None]) -> None:
    """Compile the kernels of `steer` if this is the first launch, and load them."""
    if need_compiling():
        _compile([(share, ()) for share in _SHARES], checkpoint)
    warm_up.load_all_kernels()
    load_raster_kernels()
    if not gc.get_freeze_count():
        gc.freeze()  # or each full collection would walk all of Numba and Qt, and cost several frames
    with suppress(OSError):
        _COMPILED.touch()


def prepare_for(scene: Scene, checkpoint: Callable[[], None]) -> None:
    """The rest are compiled when a scene first needs them, so that the first launch does not wait for those."""
    if need_compiling(scene):
        group = group_of(scene)
        _compile([(warm_up.load_further_kernels, (group,))], checkpoint)
        with suppress(OSError):
            (CACHE_FOLDER / group).touch()


def _compile(shares: Sequence[tuple[Callable[..., None], tuple[str, ...]]], checkpoint: Callable[[], None]) -> None:
    root = Path(__file__).parent.parent
    commands = [
        [sys.executable, "-c", f"import gc, {call.__module__} as m; gc.disable(); m.{call.__name__}{given}"]
        for call, given in shares
    ]
    children = [subprocess.Popen(command, cwd=root, stderr=subprocess.DEVNULL) for command in commands]
    try:
        while any(child.poll() is None for child in children):
            checkpoint()
            time.sleep(0.05)
    finally:
        for child in children:
            child.kill()
            child.wait()
