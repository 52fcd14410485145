"""The faults that lie between the tables of a scene, each of which is sound alone."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from lab.errors import suggestion
from lab.scene.formula import naming_fault
from lab.scene.types import LARGEST

if TYPE_CHECKING:
    from lab.scene.model import Scene

MOST_CELLS = {1: 65_536, 2: 2048}


def faults_of(scene: "Scene") -> list[str]:
    return [*_of_place(scene), *_of_formulas(scene), *_of_paint(scene)]


def _of_place(scene: "Scene") -> Iterator[str]:
    world = scene.world
    lists: dict[str, Any] = {"start.at": scene.start.at, "target.at": scene.target and scene.target.at}
    for key, items in (lists | {"world.drift": world.drift}).items():
        if items is not None and len(items) != world.dimensions:
            axes = "two axes, so give [x, y]" if world.y else "one axis, so give [x], or add world.y"
            yield f"{key}: the world has {axes}"
    for name, ends, at in zip("xy", (world.x, world.y), scene.start.at, strict=False):
        if ends and not ends[0] <= at <= ends[1]:
            yield f"start.at: {name} = {at:g} is outside world.{name}; move it between {ends[0]:g} and {ends[1]:g}"
    if scene.picture and not world.y:
        yield "world.y: a scene with a picture needs two axes"
    if scene.cost.lambda_ < 1 / LARGEST:
        yield f"cost.lambda: should be at least {1 / LARGEST:g}; give the costs in smaller units"
    if world.cells and world.cells > MOST_CELLS[world.dimensions]:
        yield f"world.cells: the limit is {MOST_CELLS[world.dimensions]:,} in this many dimensions"
    width, height = world.x[1] - world.x[0], world.y[1] - world.y[0] if world.y else None
    if height and not 1e-3 <= width / height <= 1e3:
        yield "world.y: one side of the world is over 1,000 times the other; leave out y for a line"
    elif not 1e-12 <= world.noise * world.horizon / max(width, height or 0) ** 2 <= 1e6:
        yield "world.noise: noise × horizon should be between 1e-12 and 1e6 times the world's longer side squared"


def _of_formulas(scene: "Scene") -> Iterator[str]:
    for name in scene.parameters:
        if fault := naming_fault(name):
            yield f"parameters.{name}: {fault}"
    known = ["x", "y", "t"] if scene.world.y else ["x", "t"]
    for key, formula in scene.formulas.items():
        for name in sorted(formula.variables.difference(known)):
            others = suggestion(name, [*known, *scene.parameters])
            mend = "add world.y for a second axis" if name == "y" else f"{others} (or add it to [parameters])"
            yield f"{key}: there is no variable {name}; {mend}"


def _of_paint(scene: "Scene") -> Iterator[str]:
    planar = scene.world.y is not None
    for number, stroke in enumerate(scene.paint):
        if planar and stroke.path.points.shape[1] != 2:
            yield f'paint[{number}].path: each point needs two coordinates, as in "0 0.5, 0.1 0.6"'
        if isinstance(stroke.value, tuple) != (planar and "world.drift" in stroke.on and not stroke.erase):
            yield f"paint[{number}].value: give a pair for a drift in the plane, and one number otherwise"
        if stroke.during and not planar:
            yield f'paint[{number}].during: on a line the path gives the times, as in "t x, t x"'
