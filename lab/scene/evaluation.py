"""A formula that parses may still have no value somewhere. A coarse look catches that before the scene is accepted."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from lab.errors import InputError
from lab.scene.formula import Formula
from lab.scene.model import Scene
from lab.scene.paint import TIMELESS
from lab.scene.types import LARGEST


def check_values(scene: Scene) -> None:
    """Raises InputError, naming the key and a point, if a formula has no finite value somewhere."""
    for key, formula in scene.formulas.items():
        _probe(key, formula, tuple(axis.bounds for axis in scene.axes), scene.end_time)


def evaluate(key: str, formula: Formula, variables: Mapping[str, Any]) -> Any:
    """The formula's values, or an InputError that names a point where it has none."""
    variables = {**variables, "r": variables["x"]}  # what `radial` calls its axis
    values = np.asarray(formula(variables))
    if values.dtype != np.bool_ and not -LARGEST <= values.min() <= values.max() <= LARGEST:
        faulty = ~(np.abs(values) <= LARGEST)
        if np.isnan(values[faulty][0]):
            fault, mend = "has no value", "look for a root or log of a negative number, or 0/0"
        else:
            fault, mend = f"is beyond ±{LARGEST:g}", "bound it with min(…), or use cost.walls for an infinite cost"
        raise InputError(f"{key}: the formula {fault}{_first_place(faulty, formula, variables)}; {mend}")
    if key.startswith("world.noise") and values.min() < 0:
        raise InputError(
            f"{key}: the noise is negative{_first_place(values < 0, formula, variables)}; bound it with max(…, 0)"
        )
    return values


def _first_place(faulty: Any, formula: Formula, variables: Mapping[str, Any]) -> str:
    used = sorted(formula.variables & variables.keys(), key="rxyt".index)
    faulty, *places = np.broadcast_arrays(faulty, *(variables[name] for name in used))
    first = np.unravel_index(np.argmax(faulty), faulty.shape)
    return " at " * bool(used) + ", ".join(f"{name} = {at[first]:.4g}" for name, at in zip(used, places, strict=True))


@functools.lru_cache(maxsize=64)
def _probe(key: str, formula: Formula, bounds: tuple[tuple[float, float], ...], end_time: float) -> None:
    # With the outermost samples of the finest grid, since a root or a log most often fails at an edge.
    shares = np.concatenate([[1 / 4096], (np.arange(64) + 0.5) / 64, [1 - 1 / 4096]])
    (left, right), (bottom, top) = (*bounds, (0, 0))[:2]
    x, y = left + (right - left) * shares, bottom + (top - bottom) * shares[:, None]
    t = end_time * (np.array([TIMELESS[key]]) if key in TIMELESS else shares[5::8])[:, None, None]
    evaluate(key, formula, {"x": x, "y": y, "t": t})
