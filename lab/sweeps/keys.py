"""The keys of a scene that are worth sweeping, from the settings model, and values to try for each."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple, get_args, get_origin

import numpy as np
from pydantic import BaseModel

from lab.errors import InputError
from lab.scene.edits import build
from lab.scene.formula import Formula
from lab.scene.keys import in_file_order, is_ignored, keys_of, read_key, table_in
from lab.scene.model import Scene

COUNT = 6
_NOT_OFFERED = ("format", "experiment", "parameters", "view", "try", "tour", "paint", "world.x", "world.y", "grid.size")


class Span(NamedTuple):
    low: float
    high: float
    logarithmic: bool = False
    whole: bool = False

    def values(self) -> list[float]:
        """About COUNT round numbers."""
        low, high = self.low, self.high
        if self.logarithmic:
            values = round_values(low, high)
            if abs(len(values) - COUNT) > 1:
                values = [float(f"{each:.2g}") for each in np.geomspace(low, high, COUNT)]
        else:
            places = 1 - math.floor(math.log10((high - low) / COUNT or 1) + 0.5)
            values = [round(float(each), places) + 0.0 for each in np.linspace(low, high, COUNT)]
        return list(dict.fromkeys(round(each) if self.whole else each for each in values))


def round_values(low: float, high: float) -> list[float]:
    """Those of …, 0.5, 1, 2, 5, 10, … that lie between two positive numbers."""
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    candidates = (float(f"{digit}e{power}") for power in powers for digit in (1, 2, 5))
    return [round_value for round_value in candidates if low * 0.999 <= round_value <= high * 1.001]


def offered_keys(scene: Scene) -> dict[str, Any]:
    """Each with its type. Parameters come first."""
    own = {f"parameters.{name}": float for name in scene.named_parameters}
    return own | dict(_leaves(type(scene), scene, ""))


def usual_key(scene: Scene) -> str:
    """The key that a sweep of this scene offers first."""
    numeric = [key for key, kind in offered_keys(scene).items() if kind is float]
    return "cost.lambda" if scene.temperature else next(iter(numeric), "seed")


def usual_values(scene: Scene, key: str, span: Span | None = None) -> list[Any]:
    """Those that the scene would refuse are dropped, unless that is all of them."""
    kind, now = offered_keys(scene).get(key), read_key(scene, key)
    values: Sequence[Any]
    if span:
        values = span.values()
    elif get_origin(kind) is Literal:
        values = get_args(kind)
    elif kind is bool:
        values = [False, True]
    elif kind is Formula:
        values = [None] if now is None else [None, str(now)]
    else:
        values = _span_of(scene, key, now, kind is int).values()
    return [value for value in values if _accepted(scene, key, value)] or list(values)


def _span_of(scene: Scene, key: str, now: Any, whole: bool) -> Span:
    if key.startswith("parameters."):
        return Span(*now.range or sorted((0, 2 * now.value or 1)))
    if key.endswith((".at.0", ".at.1")):
        low, high = scene.axes[int(key[-1])].bounds
        return Span(low + (high - low) / 8, high - (high - low) / 8)
    if key == "cost.lambda":
        return Span(now / 10, now * 10, True)
    if key == "world.cells":
        return Span(32, 256, True, True)
    if key == "seed" or not now:
        return Span(0, COUNT - 1 if whole else 1, whole=whole)
    return Span(now / 3, now * 3, True, whole) if now > 0 else Span(2 * now, 0, whole=whole)


def _leaves(model: type[BaseModel], table: BaseModel | None, prefix: str) -> Iterator[tuple[str, Any]]:
    """Of a table that is left out, only the keys that can stand alone."""
    required = {name for name, field in model.model_fields.items() if field.is_required()}
    for alias in keys_of(model) if prefix else in_file_order(keys_of(model)):
        name = keys_of(model)[alias]
        key, annotation, now = prefix + alias, model.model_fields[name].annotation, getattr(table, name, None)
        if key in _NOT_OFFERED or is_ignored(model.model_fields[name]) or (table is None and required - {name}):
            continue
        for each, item in _items(key, now):
            if inner := table_in(annotation):
                yield from _leaves(inner, item, f"{each}.")
            elif kind := _kind_in(annotation, isinstance(now, tuple)):
                yield each, kind


def _items(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    if not isinstance(value, tuple):
        yield key, value
    for place, item in enumerate(value if isinstance(value, tuple) else ()):
        yield from _items(f"{key}.{place}", item)


def _kind_in(annotation: Any, listed: bool) -> Any:
    """The number, switch, choice or formula that a key holds; within a list only if it is `listed`."""
    if annotation in (float, int, bool, Formula) or get_origin(annotation) is Literal:
        return annotation
    if get_origin(annotation) is tuple and not listed:
        return None
    return next(filter(None, (_kind_in(each, listed) for each in get_args(annotation))), None)


def _accepted(scene: Scene, key: str, value: Any) -> bool:
    try:
        build(scene, {key: value})
    except InputError:
        return False
    return True
