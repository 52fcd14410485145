"""A rectangle of equal cells."""

from typing import NamedTuple

import numpy as np

from solvers.jit import Array, Index, Real, inline

FEWEST_ACROSS = 8


class Mesh(NamedTuple):
    """`nx` by `ny` cells over [0, width] × [0, height]. A line has one row and no height."""

    nx: int
    ny: int
    width: float
    height: float

    @classmethod
    def covering(cls, width: float, height: float, cells: int) -> Mesh:
        """Nearly square cells, `cells` of them along the longer side."""
        nx, ny = (max(FEWEST_ACROSS, round(cells * side / max(width, height))) for side in (width, height))
        return cls(nx, ny if height else 1, width, height)

    @property
    def planar(self) -> bool:
        return self.height > 0

    @property
    def shape(self) -> tuple[int, int]:
        return self.ny, self.nx

    @property
    def size(self) -> int:
        return self.nx * self.ny

    @property
    def spacings(self) -> tuple[float, ...]:
        """The width of a cell along each axis that the world has."""
        return (self.width / self.nx, self.height / self.ny)[: 1 + self.planar]

    @property
    def xs(self) -> Array:
        return (np.arange(self.nx) + 0.5) * (self.width / self.nx)

    @property
    def ys(self) -> Array:
        return (np.arange(self.ny) + 0.5) * (self.height / self.ny)

    def divided(self, along_x: int, along_y: int) -> Mesh:
        """The same rectangle with each cell cut into pieces."""
        return self._replace(nx=self.nx * along_x, ny=self.ny * along_y if self.planar else 1)


@inline
def between_centres(position: float, cells_per_unit: Real, cells: int) -> tuple[Index, Index, Real]:
    """The two cells whose centres flank a position, and the share of the second. At an edge they are the same cell."""
    shifted = np.float32(position) * np.float32(cells_per_unit) + np.float32(0.5)
    upper = np.int32(shifted)
    last = np.int32(cells - 1)
    lower = min(max(np.int32(upper - 1), np.int32(0)), last)
    return np.uint32(lower), np.uint32(min(max(upper, np.int32(0)), last)), shifted - np.float32(upper)


@inline
def cell_holding(position: float, cells_per_unit: Real, cells: int) -> Index:
    """The cell that holds a position along one axis, or the nearest one."""
    cell = np.int32(np.float32(position) * np.float32(cells_per_unit))
    return np.uint32(min(max(cell, np.int32(0)), np.int32(cells - 1)))


@inline
def per_unit(cells: int, length: float) -> Real:
    """Cells in a unit of length; 0 along an axis with no length."""
    return np.float32(cells / length if length > 0 else 0.0)
