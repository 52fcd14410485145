"""The state space as axes, and the change between the user's units and the solvers' reduced units."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from solvers.boundaries import PERIODIC, REFLECTING, Boundaries

_GREEK = {"alpha": "α", "beta": "β", "theta": "θ", "rho": "ρ", "phi": "φ", "xi": "ξ", "omega": "ω"}
PAINT_ASPECT = 1.5
"""On a line, paint lies in the plane of time and x, where the horizon counts as this many widths of the world."""


class Axis(NamedTuple):
    """One coordinate of the state, in the user's units. A step along it has variance 2·noise·dt at most."""

    name: str
    low: float
    high: float
    noise: float = 0.0
    boundary: int = REFLECTING
    unit: str = ""

    @property
    def symbol(self) -> str:
        """Its name, or the Greek letter that this spells."""
        return _GREEK.get(self.name, self.name)

    @property
    def label(self) -> str:
        return f"{self.symbol} ({self.unit})" if self.unit else self.symbol

    @property
    def bounds(self) -> tuple[float, float]:
        return self.low, self.high

    @property
    def length(self) -> float:
        return self.high - self.low


@dataclass(frozen=True)
class Frame:
    """In reduced units the longer side and the horizon are both 1, and the lower corner is at 0.

    origin, length, horizon: the lower corner, the longer side and the horizon, in the user's units.
    width, height: the sides, in reduced units. A line has no height.
    """

    origin: tuple[float, float]
    length: float
    width: float
    height: float
    horizon: float
    boundaries: Boundaries = (REFLECTING, REFLECTING)
    names: tuple[str, str] = ("x", "y")
    is_phase_plane: bool = False
    """Whether an axis has no noise. The two then measure different things, and need not share a scale."""

    @classmethod
    def of(cls, axes: Sequence[Axis], horizon: float | None) -> Frame:
        """The frame of some axes. With no horizon, the unit of time is that in which noise crosses the world."""
        x, y = (*axes, Axis("y", 0.0, 0.0))[:2]
        length = max(x.length, y.length)
        horizon = horizon or length**2 / (max(x.noise, y.noise) or 1.0)
        sides, is_phase_plane = (
            (x.length / length, y.length / length),
            len(axes) == 2 and bool(x.noise) != bool(y.noise),
        )
        return cls((x.low, y.low), length, *sides, horizon, (x.boundary, y.boundary), (x.name, y.name), is_phase_plane)

    @property
    def periods(self) -> tuple[float, float]:
        """Of each axis, in reduced units; 0 if it has none."""
        return self.width * (self.boundaries[0] == PERIODIC), self.height * (self.boundaries[1] == PERIODIC)

    @property
    def planar(self) -> bool:
        return self.height > 0

    @property
    def dimensions(self) -> int:
        return 1 + self.planar

    @property
    def sides(self) -> tuple[float, ...]:
        return (self.width, self.height)[: self.dimensions]

    def lasting(self, horizon: float) -> Frame:
        """The same frame with another horizon, in the user's units."""
        return replace(self, horizon=horizon)

    def reduce(self, point: tuple[float, ...]) -> tuple[float, float]:
        """A point of the user's as reduced x and y. On a line, y is 0."""
        x, y = (*point, self.origin[1])[:2]
        return (x - self.origin[0]) / self.length, (y - self.origin[1]) / self.length

    def restore(self, axis: int, reduced: Any) -> Any:
        """Reduced coordinates along one axis, in the user's units."""
        return self.origin[axis] + self.length * np.asarray(reduced, np.float64)
