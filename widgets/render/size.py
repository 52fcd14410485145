"""How large a figure is: in pixels, or in millimetres with its type in points."""

import re
from dataclasses import dataclass

from lab.errors import InputError

FEWEST_PIXELS, MOST_PIXELS = 64, 8192
LEAST_MILLIMETRES, MOST_MILLIMETRES = 20, 1200
LEAST_POINTS, MOST_POINTS = 4, 72
DOTS_PER_MILLIMETRE = 600 / 25.4
MILLIMETRES_PER_POINT = 25.4 / 72
TYPE = 12
"""The size of ordinary type, in the painter's units."""


@dataclass(frozen=True)
class Size:
    """`points` is None for a size in pixels. With no `height`, a figure is as tall as suits what it shows."""

    width: float
    height: float | None
    points: float | None = None

    @classmethod
    def parse(cls, text: str, points: float | None = None) -> Size:
        number = r"(\d{1,9}(?:\.\d+)?)"
        match = re.fullmatch(rf"{number}(?:mm)?(?:[x×]{number})?(mm|px)?", text.lower().replace(" ", ""))
        if not match:
            raise InputError(f"--size: write it as in 1920x1080, 85x60mm or 85mm, not {text!r}")
        printed = "mm" in match[0]
        if points is not None and not printed:
            raise InputError("--points: it needs a size in millimetres, such as --size 85mm")
        type_size = 8.0 if points is None else points
        return cls(float(match[1]), float(match[2]) if match[2] else None, type_size if printed else None)

    @property
    def printed_unit(self) -> float:
        """The millimetres in one of the painter's units, for a size with `points`."""
        return (self.points or TYPE) / TYPE * MILLIMETRES_PER_POINT

    def __post_init__(self) -> None:
        printed = self.points is not None
        low, high = (LEAST_MILLIMETRES, MOST_MILLIMETRES) if printed else (FEWEST_PIXELS, MOST_PIXELS)
        if not all(low <= side <= high for side in (self.width, self.height) if side is not None):
            raise InputError(f"--size: each side should be from {low} to {high:,} {'mm' if printed else 'pixels'}")
        if self.points is not None and not LEAST_POINTS <= self.points <= MOST_POINTS:
            raise InputError(f"--points: give a size of type from {LEAST_POINTS} to {MOST_POINTS}")
