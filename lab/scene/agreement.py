"""The faults that lie between the tables of a scene, each of which is sound alone."""

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Any, get_args

from pydantic import BaseModel

from lab.errors import suggestion
from lab.scene.formula import naming_fault
from lab.scene.keys import read_key
from lab.scene.marks import TIMELESS, FieldName, Stroke
from lab.scene.paintwork import one_of_each_kind
from lab.scene.types import LARGEST

if TYPE_CHECKING:
    from lab.scene.model import Scene

MOST_CELLS = {1: 65_536, 2: 2048}
MOST_STEPS, MOST_CELL_STEPS, MOST_IN_WIND = 100_000, 2**30, 400


Strokes = Collection[tuple[int, Stroke]]


def faults_of(scene: "Scene") -> list[str]:
    strokes = one_of_each_kind(scene.paint)
    return [*_of_experiment(scene, strokes)] or [
        *_of_place(scene),
        *_of_formulas(scene),
        *_of_paint(scene, strokes),
        *_of_time(scene, strokes),
        *_of_steps(scene),
    ]


def _of_experiment(scene: "Scene", strokes: Strokes) -> Iterator[str]:
    kind, name, world = scene.kind, scene.experiment, scene.world
    for key in _keys_set(scene):
        if not kind.reads(key) and not {key, key.partition(".")[0]} & {
            *kind.derived,
            *kind.tolerates,
            *(f"world.{each}" for each in kind.fitted),
        }:
            yield f"{key}: the {name} experiment has no use for it; leave it out"
    paintable = {"cost.terminal"} if name == "option" else {field for field in get_args(FieldName) if kind.reads(field)}
    for number, stroke in strokes:
        if not paintable.issuperset(stroke.on):
            yield f"paint[{number}].on: the {name} experiment has no use for {min(set(stroke.on) - paintable)}"
    has_region = scene.end.region or any("end.region" in stroke.on for _, stroke in strokes)
    for key in kind.needs:
        if not (read_key(scene, key) or (key == "end.at" and has_region)):
            yield f"{key}: is missing; the {name} experiment needs it"
    if scene.component and all(each.label != scene.guidance.label for each in scene.component):
        yield f"guidance.label: no component has the label {scene.guidance.label}"
    if scene.channel.noise_y != 1 and not world.y:
        yield "channel.noise_y: the world has no y axis; add world.y"


def _keys_set(scene: "Scene") -> Iterator[str]:
    """The tables, and the keys within them, that are not at their defaults."""

    def changed(table: BaseModel) -> Iterator[tuple[str, Any]]:
        for name, field in type(table).model_fields.items():
            if (value := getattr(table, name)) is not field.default and value != field.default:
                yield field.alias or name, value

    for name, table in changed(scene):
        if isinstance(table, BaseModel) and scene.kind.reads(name):
            yield from (f"{name}.{key}" for key, _ in changed(table))
        else:
            yield name


def _of_time(scene: "Scene", strokes: Strokes) -> Iterator[str]:
    painted = any("cost.goal" in stroke.on and not stroke.erase for _, stroke in strokes)
    has_goal = scene.cost.goal or painted or (scene.target and scene.target.radius)
    if scene.world.horizon is None and not (has_goal or scene.kind.endless):
        yield f"world.horizon: is missing; add it{', or a cost.goal' * (scene.experiment == 'steer')}"
        return
    why = f"the {scene.experiment} experiment is steady" if scene.world.horizon else "there is no world.horizon"
    for key, formula in scene.formulas.items():
        if "t" in formula.variables and (scene.is_steady or key in ("cost.goal", "world.ice")):
            yield f"{key}: it cannot depend on t, since {why if scene.is_steady else 'such a region stands still'}"
    for number, stroke in strokes if scene.is_steady else ():
        in_time = not scene.world.y and stroke.path.points.shape[1] == 2 and not set(stroke.on) <= set(TIMELESS)
        if stroke.during or in_time:
            yield f"paint[{number}]: it cannot come and go, since {why}{'; give its points x alone' * in_time}"


def _of_steps(scene: "Scene") -> Iterator[str]:
    if not scene.kind.finite:
        return
    steps, (columns, rows) = scene.world.horizon or 1.0, scene.grid.shape
    most = MOST_IN_WIND if scene.experiment == "wind" else min(MOST_STEPS, MOST_CELL_STEPS // (columns * rows))
    if not (float(steps).is_integer() and steps <= most):
        yield f"world.horizon: it counts actions, so give a whole number, which in this world may be up to {most:,}"
    if not 1e-9 <= scene.cost.lambda_ <= 1e9:
        yield "cost.lambda: give a λ from 1e-9 to 1e9"
    if scene.grid.map and (len(scene.grid.map[0]) > columns or len(scene.grid.map) > rows):
        yield f"grid.size: the map needs at least [{len(scene.grid.map[0])}, {len(scene.grid.map)}]"


def _of_place(scene: "Scene") -> Iterator[str]:
    world = scene.world
    lists: dict[str, Any] = {"start.at": scene.start.at, "target.at": scene.target and scene.target.at}
    lists |= {"end.at": scene.end.at, "mix.at": scene.mix.at, "world.drift": world.drift}
    lists |= {f"shove[{number}].by": shove.by for number, shove in enumerate(scene.shove)}
    for key, items in lists.items():
        if items is not None and len(items) != world.dimensions:
            axes = "two axes, so give [x, y]" if world.y else "one axis, so give [x], or add world.y"
            yield f"{key}: the world has {axes}"
    inside = {"start.at": scene.start.at, "end.at": scene.end.at or ()}
    for key, point in (inside | {f"component[{k}].at": each.at for k, each in enumerate(scene.component)}).items():
        for name, ends, at in zip("xy", (world.x, world.y), point, strict=False):
            if ends and not ends[0] <= at <= ends[1]:
                yield f"{key}: {name} = {at:g} is outside world.{name}; move it between {ends[0]:g} and {ends[1]:g}"
    if scene.picture and not world.y:
        yield "world.y: a scene with a picture needs two axes"
    if scene.cost.lambda_ < 1 / LARGEST:
        yield f"cost.lambda: should be at least {1 / LARGEST:g}; give the costs in smaller units"
    if world.cells and world.cells > MOST_CELLS[world.dimensions]:
        yield f"world.cells: the limit is {MOST_CELLS[world.dimensions]:,} in this many dimensions"
    width, height = world.x[1] - world.x[0], world.y[1] - world.y[0] if world.y else None
    if scene.kind.finite:
        return
    if height and not 1e-3 <= width / height <= 1e3:
        yield "world.y: one side of the world is over 1,000 times the other; leave out y for a line"
    elif world.horizon and not 1e-12 <= world.noise * world.horizon / max(width, height or 0) ** 2 <= 1e6:
        yield "world.noise: noise × horizon should be between 1e-12 and 1e6 times the world's longer side squared"


def _of_formulas(scene: "Scene") -> Iterator[str]:
    for name in scene.parameters:
        if fault := naming_fault(name):
            yield f"parameters.{name}: {fault}"
    known = ["r", "t"] if scene.experiment == "radial" else ["x", "y", "t"] if scene.world.y else ["x", "t"]
    for key, formula in scene.formulas.items():
        for name in sorted(formula.variables.difference(known)):
            others = suggestion(name, [*known, *scene.parameters])
            mend = (
                "add world.y for a second axis"
                if name == "y" and "x" in known
                else f"{others} (or add it to [parameters])"
            )
            yield f"{key}: there is no variable {name}; {mend}"


def _of_paint(scene: "Scene", strokes: Strokes) -> Iterator[str]:
    planar = scene.world.y is not None
    for number, stroke in strokes:
        if planar and stroke.path.points.shape[1] != 2:
            yield f'paint[{number}].path: each point needs two coordinates, as in "0 0.5, 0.1 0.6"'
        if isinstance(stroke.value, tuple) != (planar and "world.drift" in stroke.on and not stroke.erase):
            yield f"paint[{number}].value: give a pair for a drift in the plane, and one number otherwise"
        if stroke.shape == "curve" and planar:
            yield f"paint[{number}].shape: a curve needs a world on a line"
        if stroke.during and not planar:
            yield f'paint[{number}].during: on a line the path gives the times, as in "t x, t x"'
