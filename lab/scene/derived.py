"""The tables that some experiments work out from others, so that every scene has a world, a cost and a start."""

import math
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ValidationError

from lab.scene.discrete import Grid
from lab.scene.extras import Option

Tables = dict[str, Any]
SHEET = {"x": (0.0, 1.6), "y": (0.0, 1.0), "noise": 1.0}


def market(tables: Tables) -> Tables:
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


def no_start(tables: Tables) -> Tables:
    world = tables.get("world")
    ends = [world.get(axis) if isinstance(world, Mapping) else getattr(world, axis, None) for axis in "xy"]
    corner = [each[0] for each in ends if isinstance(each, list | tuple) and each]
    return {"cost": {"lambda": 1}, "start": {"at": corner}}


def radii(tables: Tables) -> Tables:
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
    return with_world(tables, x=axis)


def with_world(tables: Tables, **keys: Any) -> Tables:
    world = tables["world"]
    if isinstance(world, BaseModel):
        return {"world": world.model_copy(update=keys)}
    return {"world": {**world, **keys}} if isinstance(world, Mapping) else {}


def cells(tables: Tables) -> Tables:
    """A plane in which each cell's centre is a whole number."""
    try:
        grid = Grid.model_validate(tables.get("grid", {}))
    except ValidationError:
        grid = Grid()  # the fault is reported under its own key
    x, y = ((-0.5, side - 0.5) for side in grid.shape)
    start = tables.get("start", {})
    completed = {"start": {"at": grid.start} | start} if isinstance(start, dict) else {}
    return with_world(tables, x=x, y=y, noise=1.0) | completed


def sheet(tables: Tables) -> Tables:
    """The world of a diagram, which keeps only its horizon."""
    return with_world(tables, **SHEET) | {"start": {"at": [0, 0]}}
