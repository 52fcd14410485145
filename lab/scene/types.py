"""The kinds of value that a preset holds."""

from typing import Annotated, Any

import numpy as np
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    Strict,
)

from lab.errors import InputError
from lab.scene.formula import Formula
from lab.scene.raster import Raster
from lab.scene.text import parse_setting

LARGEST = 1e30
MOST_POINTS = 100_000
IGNORED = "ignored"
"""Annotates a key that an experiment accepts and saves, but neither reads nor offers in the editor."""


class Table(BaseModel):
    """A table of a preset: immutable, with no unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Path(str):
    """Points written as "x y, x y, …", parsed into `points` (n, coordinates)."""

    points: Any

    def __init__(self, text: str) -> None:
        rows = [point.split() for point in text.replace("−", "-").split(",") if point.strip()]
        if len(rows) > MOST_POINTS:
            raise ValueError(f"the path has {len(rows):,} points, and the limit is {MOST_POINTS:,}")
        try:
            self.points = np.array(rows, np.float64)
        except ValueError:
            self.points = np.empty(0)
        if self.points.ndim != 2 or self.points.shape[1] > 2 or not (np.abs(self.points) <= LARGEST).all():
            raise ValueError('write the points as numbers, with a comma between points: "0 0.5, 0.1 0.6"')


def to_formula(value: Any) -> Formula:
    """Raises ValueError if a value is none."""
    if isinstance(value, Formula):
        return value
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError('should be a formula in quotes, such as "x^2"')
    return Formula(str(value))


def _evaluated(value: Any) -> Any:
    """A formula with no variables, such as "-pi", stands for its value."""
    if not isinstance(value, str):
        return value
    if (formula := Formula(value)).variables:
        raise ValueError(f'should be a number, or a constant such as "2*pi", but it uses {min(formula.variables)}')
    return float(formula({}))


def _to_path(value: Any) -> Path:
    return value if isinstance(value, Path) else Path(value if isinstance(value, str) else "")


def _to_raster(value: Any) -> Raster:
    return value if isinstance(value, Raster) else Raster(value if isinstance(value, str) else "")


def _readable(setting: str) -> str:
    try:
        parse_setting(setting)
    except InputError as error:
        raise ValueError(str(error)) from None
    return setting


def _not_huge(number: float) -> float:
    if abs(number) > LARGEST:
        raise ValueError(f"should be within ±{LARGEST:g}, not {number:g}")
    return number


def _listed(value: Any) -> Any:
    """One item may stand for a list of one."""
    return value if isinstance(value, list | tuple) else [value]


def _rising(ends: tuple[float, float]) -> tuple[float, float]:
    if not ends[0] < ends[1]:
        raise ValueError(f"should be [low, high], but {ends[0]:g} is not below {ends[1]:g}")
    if ends[1] - ends[0] < max(1e-9 * abs(ends[0]), 1 / LARGEST):
        raise ValueError("the two ends are too close to tell apart; move the origin or change the units")
    return ends


ONE_OR_MORE = BeforeValidator(_listed)
# A bound given here as a Field would override any that a key sets for itself.
Number = Annotated[float, Strict(), AfterValidator(_not_huge)]
Positive = Annotated[float, Strict(), Field(gt=0), AfterValidator(_not_huge)]
Count = Annotated[int, BeforeValidator(lambda v: int(v) if isinstance(v, float) and v.is_integer() else v), Strict()]
Switch = Annotated[bool, Strict()]
Constant = Annotated[Number, BeforeValidator(_evaluated)]
Interval = Annotated[tuple[Number, Number], AfterValidator(_rising)]
Range = Annotated[tuple[Constant, Constant], AfterValidator(_rising)]
Point = Annotated[tuple[Number, ...], ONE_OR_MORE]
FormulaText = Annotated[Formula, PlainValidator(to_formula), PlainSerializer(str)]
NotNegative = Annotated[float, Strict(), Field(ge=0), AfterValidator(_not_huge)]
Settings = Annotated[tuple[Annotated[str, AfterValidator(_readable)], ...], ONE_OR_MORE]
RasterText = Annotated[Raster, PlainValidator(_to_raster), PlainSerializer(str)]
PathText = Annotated[Path, PlainValidator(_to_path), PlainSerializer(str)]
