"""A sweep solves one scene at several values of a key or two. The points differ in nothing else, so share a seed."""

import csv
import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from lab.errors import InputError, suggestion
from lab.experiments import report
from lab.results.readouts import NOTICE, Readout, flatten, names_in
from lab.scene.edits import build
from lab.scene.model import Scene
from lab.scene.text import parse_value, split_items, value_text
from solvers.jit import Checkpoint

MOST_POINTS = 400
LEFT_OUT = "none"
CROWD = "sampling.crowd"


class Varied(NamedTuple):
    """A key and the values that it takes. None leaves the key out."""

    key: str
    values: tuple[Any, ...]

    @classmethod
    def parse(cls, text: str) -> Varied:
        """KEY=V1,V2,… with values as for --set. A comma within brackets or quotes belongs to its value."""
        key, equals, listed = (part.strip() for part in text.partition("="))
        if not (key and equals):
            raise InputError(f"cannot read {text[:80]!r}; write KEY=V1,V2,…, such as cost.lambda=0.1,0.3,1")
        items, matched = split_items(listed.replace("−", "-"))
        if not matched:
            raise InputError(f"{key}: the brackets in {listed[:80]!r} do not match; close each one that opens")
        values = tuple(None if item == LEFT_OUT else parse_value(item) for item in items)
        if not values:
            raise InputError(f"{key}: give the values to try, with commas between")
        return cls(key, values)


def spelled(value: Any) -> str:
    """A key's value as a person would type it."""
    return LEFT_OUT if value is None else value if isinstance(value, str) else value_text(value)


class Point(NamedTuple):
    """It has a `fault` in place of `readouts` if it could not be solved."""

    values: tuple[Any, ...]
    readouts: dict[str, Readout]
    fault: str = ""


@dataclass(frozen=True)
class Sweep:
    """The first key runs through all its values for each value of the second."""

    scene: Scene
    varied: tuple[Varied, ...]
    crowd: int | None
    stops: tuple[tuple[tuple[Any, ...], Scene], ...]
    """The values and the scene of each point."""

    @classmethod
    def plan(cls, scene: Scene, varied: Sequence[Varied], crowd: int | None = None) -> Sweep:
        """Raises InputError unless every point makes a sound scene."""
        keys = [each.key for each in varied]
        if len(set(keys)) < len(keys):
            raise InputError(f"{keys[0]}: it is swept twice; choose another second key")
        if (count := math.prod(len(each.values) for each in varied)) > MOST_POINTS:
            raise InputError(f"{' × '.join(keys)}: {count:,} points, and the limit is {MOST_POINTS}; give fewer values")
        for key in keys:
            _check_parameter(scene, key)
        stops = []
        for backwards in itertools.product(*(each.values for each in reversed(varied))):
            values = backwards[::-1]
            try:
                stops.append((values, build(scene, dict(zip(keys, values, strict=True)))))
            except InputError as error:
                raise InputError(f"at {_where(keys, values)}: {error}") from None
        return cls(scene, tuple(varied), crowd, tuple(stops))

    @property
    def keys(self) -> list[str]:
        return [each.key for each in self.varied]

    def where(self, point: Point) -> str:
        """A point's keys and values, in words."""
        return _where(self.keys, point.values)

    def measure(self, place: int, checkpoint: Checkpoint) -> Point:
        """The readouts at one point of the sweep, or the fault that refused it."""
        values, scene = self.stops[place]
        crowd = scene.sampling.crowd if CROWD in self.keys else self.crowd
        try:
            return Point(values, flatten(report(scene, crowd, checkpoint).readouts))
        except InputError as error:
            return Point(values, {}, str(error))

    def measure_all(self, readout: str | None, advance: Callable[[float], Any]) -> list[Point]:
        """`advance` is told the share that is done. Raises InputError if no point is solved, or none has `readout`."""
        points: list[Point] = []
        count, alike = len(self.stops), "experiment" not in self.keys
        for place in range(count):
            points.append(self.measure(place, partial(advance, place / count)))
            if readout and (alike or len(points) == count):
                _check_readout(readout, points)
        if all(point.fault for point in points):
            raise InputError("\n".join(self.remarks(points)))
        return points

    def remarks(self, points: Sequence[Point]) -> list[str]:
        """Each fault and notice once, with the first point that has it."""
        places: dict[str, list[Point]] = {}
        for point in points:
            if words := point.fault or point.readouts.get(NOTICE):
                places.setdefault(str(words), []).append(point)
        return [
            f"at {self.where(first)}{f' and {len(rest)} more' if rest else ''}: {words}"
            for words, (first, *rest) in places.items()
        ]

    def write_csv(self, path: Path, points: Sequence[Point]) -> None:
        """Write a row for each point, with its keys and readouts."""
        names, faulty = names_in(point.readouts for point in points), any(point.fault for point in points)
        with path.open("w", newline="", encoding="utf-8") as file:
            table = csv.writer(file)
            table.writerow(map(_cell, [*self.keys, *names, *["fault"] * faulty]))
            for point in points:
                table.writerow(map(_cell, [*point.values, *map(point.readouts.get, names), *[point.fault] * faulty]))


def plottable(points: Sequence[Point]) -> list[str]:
    """The readouts that the points have. The first is the default."""
    return [name for name in names_in(point.readouts for point in points) if name != NOTICE]


def _check_readout(name: str, points: Sequence[Point]) -> None:
    """A name may lie within a list or table that has been null so far."""
    names = plottable(points)
    nulls = [each for each in names if all(point.readouts.get(each) is None for point in points)]
    if names and name not in names and not any(name.startswith(f"{each}.") for each in nulls):
        uncrowded = name.startswith("crowd_") and not any(each.startswith("crowd_") for each in names)
        mend = "a crowd's readouts need --crowd N" if uncrowded else suggestion(name, names)
        raise InputError(f"--readout: there is no {name}; {mend}")


def _check_parameter(scene: Scene, key: str) -> None:
    """Setting a misspelt parameter would add one that no formula reads."""
    table, name, *_ = *key.split("."), ""
    if table == "parameters" and name and name not in scene.named_parameters:
        mend = suggestion(name, scene.named_parameters) if scene.named_parameters else "add it, and use it in a formula"
        raise InputError(f"{key}: the scene has no such parameter; {mend}")


def _where(keys: Sequence[str], values: Sequence[Any]) -> str:
    return ", ".join(f"{key} = {spelled(value)[:60]}" for key, value in zip(keys, values, strict=True))


def _cell(value: Any) -> str:
    if isinstance(value, str):  # a spreadsheet would take these for the start of a formula
        return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
    return "" if value is None else value_text(value)
