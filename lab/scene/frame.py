"""Between the user's units and the solvers', in which the longer side and the horizon are both 1."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lab.scene.model import World

PAINT_ASPECT = 1.5
"""On a line, paint lies in the plane of time and x, where the horizon counts as this many widths of the world."""


@dataclass(frozen=True)
class Frame:
    origin: tuple[float, float]
    length: float
    width: float
    height: float
    horizon: float

    @classmethod
    def of(cls, world: World) -> "Frame":
        (left, right), (bottom, top) = world.x, world.y or (0.0, 0.0)
        length = max(right - left, top - bottom)
        horizon = world.horizon or length**2 / world.noise  # with none, any unit of time will do
        return cls((left, bottom), length, (right - left) / length, (top - bottom) / length, horizon)

    @property
    def planar(self) -> bool:
        return self.height > 0

    @property
    def dimensions(self) -> int:
        return 1 + self.planar

    @property
    def sides(self) -> tuple[float, ...]:
        return (self.width, self.height)[: self.dimensions]

    def lasting(self, horizon: float) -> "Frame":
        return replace(self, horizon=horizon)

    def reduce(self, point: tuple[float, ...]) -> tuple[float, float]:
        x, y = (*point, self.origin[1])[:2]
        return (x - self.origin[0]) / self.length, (y - self.origin[1]) / self.length

    def restore(self, axis: int, reduced: Any) -> Any:
        return self.origin[axis] + self.length * np.asarray(reduced, np.float64)
