"""What each experiment reads of a preset. A key that it would ignore is refused, and has no place in the editor."""

import functools
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from lab.scene.discrete import Grid
from lab.scene.extras import Option
from lab.scene.planning import Mppi

ExperimentName = Literal[
    "steer", "duality", "exit", "option", "hopf-cole", "superpose", "condition", "bridge", "guidance",
    "cures", "mppi", "vehicle", "radial", "grid", "walk", "lottery", "free-energy", "wind", "t-maze", "game",
]  # fmt: skip
COMMON = ("format", "title", "about", "experiment", "seed", "sampling.crowd", "view", "try", "tour")
_SPACE = ("world.x", "world.y", "world.horizon", "world.drift")
_WORLD = (*_SPACE, "world.noise", "world.potential", "world.cells")
_PAINTED = ("parameters", "paint", "picture", *_WORLD, "start", "cost.lambda", "cost.walls")
_COSTS = (*_PAINTED, "cost.running", "cost.terminal", "target.at", "target.weight")
_STEERED = (*_COSTS, "cost.goal", "target.radius")
_PLANNER = tuple(f"mppi.{key}" for key in Mppi.model_fields if key not in ("ending", "learn"))
_ENDS = (*_PAINTED, "cost.running", "end.at", "end.spread", "end.region")

Tables = dict[str, Any]


@dataclass(frozen=True)
class Kind:
    """`layers` and `panels` are on show unless a preset says otherwise. If it is not `priced`, λ may be left out.

    `derive` makes the tables that follow from others. They are never saved, and cannot be set. Nor are the keys of
    [world] that are `fitted` to the rest. One that is `finite` counts time in steps, and one not `timed` has none.
    It `tolerates` some keys that it does not read, so that a scene of `steer` runs as it is.
    """

    keys: tuple[str, ...]
    layers: tuple[str, ...]
    panels: tuple[str, ...]
    priced: bool = False
    derived: tuple[str, ...] = ()
    derive: Callable[[Tables], Tables] = lambda _: {}
    defaults: Tables = field(default_factory=dict)
    tolerates: tuple[str, ...] = ()
    fitted: tuple[str, ...] = ()
    finite: bool = False
    timed: bool = True

    def reads(self, key: str) -> bool:
        """Whether it reads a key, or any within it."""
        return _among(key, self.keys)


@functools.lru_cache(maxsize=4096)
def _among(key: str, keys: tuple[str, ...]) -> bool:
    return any(f"{key}.".startswith(f"{own}.") or own.startswith(f"{key}.") for own in (*COMMON, *keys))


def _market(tables: Tables) -> Tables:
    """The option as a scene on a line of prices, so that it is drawn and painted like any other."""
    try:
        option = Option.model_validate(tables.get("option", {}))
    except ValidationError:
        option = Option()  # the fault is reported under its own key
    reach = math.exp(min(3 * option.volatility * math.sqrt(option.maturity), 1.2))
    highest = max(option.strike * reach, 1.1 * option.spot, 1.1 * min(option.barrier or 0, 10 * option.spot))
    step = 10 ** math.floor(math.log10(highest))
    top = math.ceil(highest / step) * step
    payoffs = {"call": f"max(x - {option.strike:.17g}, 0)", "put": f"max({option.strike:.17g} - x, 0)", "drawn": None}
    walls = option.barrier and f"x {'>=' if option.barrier > option.spot else '<='} {option.barrier}"
    return {
        "world": {"x": [0, top], "noise": top**2 / option.maturity, "horizon": option.maturity},
        "cost": {"lambda": 1, "terminal": payoffs[option.kind], "walls": walls},
        "start": {"at": [option.spot]},
    }


def _no_start(tables: Tables) -> Tables:
    world = tables.get("world")
    ends = [world.get(axis) if isinstance(world, Mapping) else getattr(world, axis, None) for axis in "xy"]
    corner = [each[0] for each in ends if isinstance(each, list | tuple) and each]
    return {"cost": {"lambda": 1}, "start": {"at": corner}}


def _radii(tables: Tables) -> Tables:
    """An axis of r that holds all but the rarest paths."""
    world, start = (each if isinstance(each, Mapping) else vars(each) for each in (tables["world"], tables["start"]))
    try:
        spread = math.sqrt(2 * world["noise"] * world["horizon"])
        at = max(start["at"]) if isinstance(start["at"], list | tuple) else start["at"]
        top = math.hypot(at, spread * math.sqrt(world.get("dimensions") or world["hidden_dimensions"])) + 7 * spread
        step = 10 ** math.floor(math.log10(top)) / 2
        axis = (0.0, math.ceil(top / step) * step)
    except (LookupError, TypeError, ValueError, OverflowError):
        axis = (0.0, 1.0)  # the fault is reported under its own key
    return _fitted(tables, x=axis)


def _fitted(tables: Tables, **keys: Any) -> Tables:
    world = tables["world"]
    if isinstance(world, BaseModel):
        return {"world": world.model_copy(update=keys)}
    return {"world": {**world, **keys}} if isinstance(world, Mapping) else {}


def _cells(tables: Tables) -> Tables:
    """A plane in which each cell's centre is a whole number."""
    try:
        grid = Grid.model_validate(tables.get("grid", {}))
    except ValidationError:
        grid = Grid()  # the fault is reported under its own key
    x, y = ((-0.5, side - 0.5) for side in grid.shape)
    start = tables.get("start", {})
    completed = {"start": {"at": grid.start} | start} if isinstance(start, dict) else {}
    return _fitted(tables, x=x, y=y, noise=1.0) | completed


def _diagram(*keys: str, layers: tuple[str, ...] = (), panels: tuple[str, ...], steps: int | None) -> Kind:
    """An experiment whose canvas is a diagram. It lasts some `steps`, or with None has no time."""
    sheet = {"x": (0.0, 1.6), "y": (0.0, 1.0), "noise": 1.0}
    free = "world.horizon" in keys

    def derive(tables: Tables) -> Tables:
        world = _fitted(tables, **sheet) if free else {"world": {**sheet, "horizon": steps or 1}}
        return world | {"start": {"at": [0, 0]}}

    return Kind(
        (*keys, "cost.lambda"),
        layers,
        panels,
        priced=True,
        derived=("start",) if free else ("start", "world"),
        derive=derive,
        defaults={"cost": {"lambda": 1}, "sampling": {"crowd": 200}} | ({"world": {"horizon": steps}} if free else {}),
        fitted=tuple(sheet),
        finite=True,
        timed=steps is not None,
    )


KINDS: dict[str, Kind] = {
    "steer": Kind(
        (*_STEERED, "risk", "sampling"),
        ("cost", "passive", "steered"),
        ("same-law", "rollouts", "ledger"),
        priced=True,
    ),
    "duality": Kind(_COSTS, ("cost", "profiles"), ("overlap", "ledger")),
    "exit": Kind((*_PAINTED, "cost.goal", "target"), ("cost", "contours", "passive", "kept"), ("exits", "ledger")),
    "option": Kind(
        ("option", "paint"),
        ("cost", "contours", "passive"),
        ("price", "ledger"),
        False,
        ("world", "cost", "start"),
        _market,
    ),
    "hopf-cole": Kind(
        (*_COSTS, "channel"), ("cost", "contours", "direct", "steered", "linear"), ("terms", "ledger"), True
    ),
    "superpose": Kind((*_COSTS, "mix"), ("cost", "contours", "steered", "averaged"), ("section", "ledger"), True),
    "condition": Kind(
        (*_ENDS, "sampling.kept", "sampling.trials"), ("cost", "steered", "kept"), ("same-law", "variance")
    ),
    "bridge": Kind((*_ENDS, "end.iterations"), ("cost", "steered"), ("iterations", "coupling")),
    "guidance": Kind(
        ("world.x", "world.y", "world.noise", "world.horizon", "guidance", "component"),
        ("passive", "steered"),
        ("same-law", "ledger"),
        derived=("cost", "start"),
        derive=_no_start,
    ),
    "cures": Kind(
        (*_STEERED, "cures"),
        ("cost", "plain", "iterated"),
        ("race", "weights", "ledger"),
        priced=True,
        tolerates=("sampling",),
    ),
    "mppi": Kind(
        (*_STEERED, "mppi", "shove"),
        ("cost", "exact", "rollouts", "plan", "arrows", "steered"),
        ("ess", "episodes", "ledger"),
        priced=True,
        tolerates=("sampling",),
    ),
    "vehicle": Kind(
        (
            *("parameters", "paint", "picture", *_SPACE, "world.ice", "start", "target.at", "target.radius"),
            *("cost.lambda", "cost.running", "cost.walls", "cost.goal", *_PLANNER, "vehicle", "shove"),
        ),
        ("wind", "cost", "rollouts", "plan", "steered"),
        ("ess", "episodes", "ledger"),
        defaults={"world": {"noise": 1}},
        tolerates=("sampling", "world.noise", "world.cells", "target.weight"),
    ),
    "radial": Kind(
        (
            *("parameters", "paint", "world.dimensions", "world.noise", "world.horizon", "start.at"),
            *("cost.lambda", "cost.running", "cost.terminal", "cost.walls"),
        ),
        ("cost", "contours", "passive", "steered"),
        ("projection", "dimensions", "ledger"),
        priced=True,
        derive=_radii,
        defaults={"world": {"dimensions": 100}, "start": {"at": 0}},
        fitted=("x",),
    ),
    "grid": Kind(
        (
            *("parameters", "paint", "picture", "grid", "world.horizon", "world.ice", "start.at"),
            *("cost.lambda", "cost.running", "cost.walls", "cost.goal", "cost.pit"),
        ),
        ("cost", "arrows", "exact", "steered", "rewards"),
        ("returns", "cell", "dice", "ledger"),
        priced=True,
        derive=_cells,
        defaults={"world": {}, "sampling": {"crowd": 600}},
        fitted=("x", "y", "noise"),
        finite=True,
    ),
    "walk": Kind(
        tuple(key for key in (*_COSTS, "start.at") if key != "start"),
        ("cost", "steered"),
        ("iterations", "ledger"),
        priced=True,
        tolerates=("sampling",),
    ),
    "lottery": _diagram("lottery", layers=("steered",), panels=("price", "ledger"), steps=2),
    "free-energy": _diagram("evidence", panels=("section", "ledger"), steps=None),
    "wind": _diagram(
        "wind", "world.horizon", layers=("exact", "steered"), panels=("belief", "section", "ledger"), steps=24
    ),
    "t-maze": _diagram("cue", panels=("belief", "section", "ledger"), steps=2),
    "game": _diagram("game", panels=("price", "ledger"), steps=None),
}
