"""Scenes from pictures, arrays of costs and robot maps."""

from pathlib import Path
from typing import NamedTuple

from lab.errors import InputError
from lab.experiments.grid.settings import GridScene
from lab.importing.diffusion_scene import stage
from lab.importing.grid_scene import stage_grid
from lab.importing.readers import Reading, read_array, read_picture
from lab.importing.ros import read_map
from lab.planning.settings import PlannerScene
from lab.scene.edits import Changes, build
from lab.scene.model import Scene
from solvers.jit import Checkpoint, keep_going

READERS = {
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".pgm", ".bmp", ".tif", ".tiff", ".gif"), read_picture),
    ".npy": read_array,
    **dict.fromkeys((".yaml", ".yml"), read_map),
}
AFTERWARDS = ("experiment", "mppi", "vehicle", "cures")
"""A scene is staged for `steer`, and only then handed to another experiment."""


class Imported(NamedTuple):
    """`notes` say what was assumed or left out."""

    scene: Scene
    notes: list[str]


def keeps_its_experiment(scene: Scene) -> bool:
    """Whether a file that is imported over this scene should be staged for the same experiment, and not for `steer`."""
    return isinstance(scene, PlannerScene | GridScene)


def import_file(path: Path, changes: Changes | None = None, checkpoint: Checkpoint = keep_going) -> Imported:
    """`changes` are made first, so that whatever is chosen suits them. Every fault that is raised names the file."""
    try:
        if path.suffix.lower() not in READERS:
            raise InputError(f"cannot import that kind of file; give one that ends in {', '.join(READERS)}")
        reading: Reading = READERS[path.suffix.lower()](path)
        title = path.stem[:200].encode(errors="replace").decode()
        if changes and changes.get("experiment") == GridScene.model_fields["experiment"].default:
            grid, notes = stage_grid(reading, title, changes)
            return Imported(grid, [*reading.notes, *notes])
        later = {key: value for key, value in (changes or {}).items() if key.partition(".")[0] in AFTERWARDS}
        first = {key: value for key, value in (changes or {}).items() if key not in later}
        scene, notes = stage(reading, title, first, checkpoint)
        return Imported(build(scene, later), [*reading.notes, *notes])
    except OSError as error:
        fault = f"cannot read it: {error.strerror or error}"
    except InputError as error:
        fault = str(error)
    raise InputError("\n".join(f"{path}: {line}" for line in fault.splitlines()))
