"""A rectangle of equal cells."""

from typing import Any, NamedTuple

import numpy as np

from solvers.boundaries import PERIODIC, REFLECTING, STICKY, Boundaries
from solvers.jit import Array, Index, Real, inline

FEWEST_ACROSS = 8


class Mesh(NamedTuple):
    """`nx` by `ny` cells over [0, width] × [0, height]. A line has one row and no height."""

    nx: int
    ny: int
    width: float
    height: float
    boundaries: Boundaries = (REFLECTING, REFLECTING)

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

    @property
    def periods(self) -> tuple[float, float]:
        """Of each axis; 0 if it has none."""
        return self.width * (self.boundaries[0] == PERIODIC), self.height * (self.boundaries[1] == PERIODIC)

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


@inline
def bilinear(plane: Array, box: Any, x: float, y: float) -> float:
    """A `plane` (ny, nx) between its centres, at a point of a `box` that has a width and a height."""
    ny, nx = plane.shape
    i0, i1, across = between_centres(x, per_unit(nx, box.width), nx)
    j0, j1, up = between_centres(y, per_unit(ny, box.height), ny)
    lower = plane[j0, i0] + across * (plane[j0, i1] - plane[j0, i0])
    upper = plane[j1, i0] + across * (plane[j1, i1] - plane[j1, i0])
    return np.float64(lower + up * (upper - lower))


@inline
def confined(position: float, side: float, boundary: int) -> float:
    """A position brought back into [0, side]."""
    if boundary == STICKY or side == 0:
        return min(max(position, 0.0), side)
    if boundary == PERIODIC:
        return float(position - side * np.floor(position / side))
    return float(abs(position - 2 * side * np.floor(position * (0.5 / side) + 0.5)))


@inline
def inside(box: Any, x: float, y: float) -> tuple[float, float]:
    """A point brought back into a `box` that has a width, a height and boundaries."""
    return confined(x, box.width, box.boundaries[0]), confined(y, box.height, box.boundaries[1])


@inline
def nearest_image(box: Any, x: float, y: float, to_x: float, to_y: float) -> tuple[float, float]:
    """The second point, moved by whole periods to lie nearest to the first."""
    if box.boundaries[0] == PERIODIC:
        to_x -= box.width * np.rint((to_x - x) / box.width)
    if box.boundaries[1] == PERIODIC:
        to_y -= box.height * np.rint((to_y - y) / box.height)
    return to_x, to_y


def wrapped(offsets: Array, period: float) -> Array:
    """Differences along an axis, taken the short way round if it has a period."""
    return offsets - period * np.rint(offsets / period) if period else offsets


def mean_position(places: Array, weights: Array, period: float) -> Array:
    """Over the last axis, with weights that sum to 1. With a period, it is the circular mean."""
    if not period:
        return np.einsum("...p,...p->...", places, weights)
    turns = np.einsum("...p,...p->...", np.exp(places * (2j * np.pi / period)), weights)
    return np.angle(turns) * (period / (2 * np.pi)) % period
