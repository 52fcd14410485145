"""Validation across tables, such as a start outside the world. Each function yields a line for each fault."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import get_args

from lab.errors import suggestion
from lab.scene.formula import naming_fault
from lab.scene.keys import field_at
from lab.scene.model import Scene
from lab.scene.paint import TIMELESS, FieldName
from lab.scene.stroke_index import one_of_each_kind


def point_faults(scene: Scene, lists: Mapping[str, Sequence[object] | None], inside: Collection[str]) -> Iterator[str]:
    """`lists` need one item for each axis. Those whose keys are `inside` are points that must lie in the world."""
    axes = scene.axes
    for key, items in lists.items():
        if items is not None and len(items) != len(axes):
            mend = "two axes, so give [x, y]" if len(axes) == 2 else "one axis, so give [x], or add world.y"
            yield f"{key}: the world has {mend}"
    for key in inside:
        for name, (_, low, high, *_), at in zip("xy", axes, lists[key] or (), strict=False):
            if isinstance(at, int | float) and not low <= at <= high:
                yield f"{key}: {name} = {at:g} is outside world.{name}; move it between {low:g} and {high:g}"


def box_faults(scene: Scene) -> Iterator[str]:
    """Proportions that the solvers cannot hold."""
    sides = [axis.length for axis in scene.axes]
    if max(sides) > 1e3 * min(sides):
        yield "world.y: one side of the world is over 1,000 times the other; leave out y for a line"
    elif scene.horizon and not 1e-12 <= scene.noise * scene.horizon / max(sides) ** 2 <= 1e6:
        yield "world.noise: noise × horizon should be between 1e-12 and 1e6 times the world's longer side squared"


def formula_faults(scene: Scene) -> Iterator[str]:
    """Parameters with unusable names, and variables that the scene does not have."""
    for name in scene.named_parameters:
        if fault := naming_fault(name):
            yield f"parameters.{name}: {fault}"
    for name, axis in zip(scene.axis_names, "xy", strict=False):
        if name != axis and (fault := naming_fault(name)):
            yield f"world.names: {fault}"
        elif name in scene.named_parameters or scene.axis_names.count(name) > 1:
            yield f"world.names: {name} is used twice; choose another name"
    known = [*(axis.name for axis in scene.axes), *"xy"[: len(scene.axis_names)], "t"]
    for key, formula in scene.formulas.items():
        for name in sorted(formula.variables.difference(known)):
            mend = f"{suggestion(name, [*known, *scene.named_parameters])} (or add it to [parameters])"
            if name == "y" and "x" in known:
                mend = "add world.y for a second axis"
            yield f"{key}: there is no variable {name}; {mend}"
        if (
            "t" in formula.variables
            and not key.startswith("mechanism.")
            and (scene.is_steady or key in ("cost.goal", "world.ice"))
        ):
            reason = _why_steady(scene) if scene.is_steady else "such a region stands still"
            yield f"{key}: it cannot depend on t, since {reason}"


def paint_faults(scene: Scene, paintable: Collection[str] | None = None) -> Iterator[str]:
    """Strokes that do not suit the scene. The `paintable` fields are by default those that it has keys for."""
    planar = len(scene.axes) == 2
    fields = {name for name in get_args(FieldName) if field_at(type(scene), name)} if paintable is None else paintable
    if not field_at(type(scene), "world.periodic"):
        fields = {*fields} - {"world.noise"}
    for number, stroke in one_of_each_kind(scene.strokes):
        pairs = stroke.path.points.shape[1] == 2
        if unused := set(stroke.on).difference(fields):
            yield f"paint[{number}].on: the {scene.experiment} experiment has no use for {min(unused)}"
            continue
        if planar and not pairs:
            yield f'paint[{number}].path: each point needs two coordinates, as in "0 0.5, 0.1 0.6"'
        if isinstance(stroke.value, tuple) != (planar and "world.drift" in stroke.on and not stroke.erase):
            yield f"paint[{number}].value: give a pair for a drift in the plane, and one number otherwise"
        if stroke.shape == "curve" and planar:
            yield f"paint[{number}].shape: a curve needs a world on a line"
        if stroke.during and not planar:
            yield f'paint[{number}].during: on a line the path gives the times, as in "t x, t x"'
        timed = not planar and pairs and not set(stroke.on) <= set(TIMELESS)
        if scene.is_steady and (stroke.during or timed):
            mend = "; give its points x alone" * timed
            yield f"paint[{number}]: it cannot come and go, since {_why_steady(scene)}{mend}"


def _why_steady(scene: Scene) -> str:
    return f"the {scene.experiment} experiment is steady" if scene.horizon else "there is no world.horizon"
