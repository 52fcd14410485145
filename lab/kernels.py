"""Getting the compiled kernels ready. Compiling on a thread would stall the window, so other processes do it."""

import gc
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from lab import warm_up
from lab.scene.fields import Field
from lab.scene.model import Scene
from solvers import cache
from solvers.jit import Checkpoint
from solvers.raster.warm_up import load_raster_kernels

FIRST = "first"
_Share = tuple[Callable[..., None], tuple[str, ...]]
_done: set[str] = set()


def group_of(scene: Scene) -> str:
    if scene.kind.kernels == "vehicle":
        return scene.vehicle.kind
    return "further" if scene.kind.kernels == FIRST and not Field.of(scene, "cost.goal").is_zero else scene.kind.kernels


def need_compiling(group: str = FIRST) -> bool:
    return group not in _done and (bool(cache.FAULT) or not (cache.FOLDER / group).exists())


def prepare(checkpoint: Checkpoint) -> None:
    """Compile the kernels of `steer` if this is the first launch, and load them."""
    shares = warm_up.load_grid_kernels, warm_up.load_path_kernels, load_raster_kernels
    _compile(FIRST, [(share, ()) for share in shares], checkpoint)
    warm_up.load_all_kernels()
    load_raster_kernels()
    if not gc.get_freeze_count():
        gc.freeze()  # or each full collection would walk all of Numba and Qt, and cost several frames


def prepare_for(scene: Scene, checkpoint: Checkpoint) -> None:
    """The rest are compiled when a scene first needs them, so that the first launch does not wait for those."""
    if (group := group_of(scene)) != FIRST:
        _compile(group, [(warm_up.load_further_kernels, (group,))], checkpoint)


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
                checkpoint()
                time.sleep(0.05)
        finally:
            for child in children:
                child.kill()
                child.wait()
        with suppress(OSError):
            (cache.FOLDER / group).touch()
    _done.add(group)
