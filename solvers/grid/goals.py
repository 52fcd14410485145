"""A goal ends a path on arrival. Its cells hold their values, and each link into them ends at its face."""

from typing import NamedTuple

import numpy as np

from solvers.grid.chain import Chain
from solvers.grid.cut_cells import CutCells
from solvers.jit import Array

CELL_RADIUS = 0.1985
"""One cell of a square lattice absorbs as a disc of this many cells does (Peaceman)."""
_WAYS = [(axis, way) for axis in range(2) for way in range(2)]


class Goal(NamedTuple):
    """cells: (ny, nx). distance: (2 axes, 2 ways, ny, nx) the length of each link into it, in cells, or else 0."""

    cells: Array
    distance: Array

    @classmethod
    def on(cls, region: CutCells, walls: CutCells) -> Goal:
        """The goal that fills a `region`, less what lies in `walls`."""
        cells = region.dead & ~walls.dead
        thin = np.zeros_like(cells)
        for axis, way in _WAYS:  # a goal that holds no centre takes the nearest
            face = region.distance[axis, way]
            thin |= (face <= 0.5) & (face < walls.distance[axis, way]) & ~_next(cells, axis, way)
        cells |= thin & ~walls.dead
        distance = np.zeros(region.distance.shape)
        for axis, way in _WAYS:
            distance[axis, way] = np.minimum(region.distance[axis, way], 1) * (_next(cells, axis, way) & ~cells)
        return cls(cells, distance)

    def isolated(self) -> Array:
        """(cell, 2) the row and column of each of its cells that has none of the others two cells away."""
        padded, (ny, nx) = np.pad(self.cells, 2), self.cells.shape
        ring = [padded[j : j + ny, i : i + nx] for j in range(5) for i in range(5) if {j, i} & {0, 4}]
        return np.argwhere(self.cells & ~np.any(ring, axis=0))

    def with_point(self, row: int, column: int, radius: float) -> Goal:
        """With one cell in place of those around it, linked so as to absorb as a disc of this `radius`, in cells."""
        cells, distance = self.cells.copy(), self.distance.copy()
        cells[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2] = False
        distance[..., max(row - 2, 0) : row + 3, max(column - 2, 0) : column + 3] = 0
        point = np.zeros_like(cells)
        cells[row, column] = point[row, column] = True
        for axis, way in _WAYS:
            distance[axis, way][_next(point, axis, way)] = 1 + 2 / np.pi * np.log(CELL_RADIUS / radius)
        return Goal(cells, distance)

    def absorbing(self, chain: Chain) -> Chain:
        """The chain in which nothing leaves the goal, or dies there. Its `shared_rate` must not be positive."""
        rates = chain.rates
        rates[:, :2] /= np.where(self.distance > 0, self.distance, 1)[: len(rates)]
        rates[:, :2, self.cells], rates[:, 2:, self.cells] = 0, -chain.shared_rate
        return chain

    def at_faces(self, values: Array) -> Array:
        """Smooth values at the centres, with those on the goal's rim carried on from within to its face."""
        shift, faces = np.zeros(values.shape), np.zeros(values.shape)
        for axis, way in _WAYS:
            link = _next(self.distance[axis, way], axis, 1 - way)
            rim = (link > 0) & _next(self.cells, axis, way)
            shift += rim * (1 - link) * (values - _next(values, axis, way))
            faces += rim
        return values + shift / np.maximum(faces, 1)


def _next(values: Array, axis: int, way: int) -> Array:
    """What each cell's neighbour holds, down (0) or up (1) an axis; zero past the edge."""
    out = np.zeros_like(values)
    source, target = (values.T, out.T) if axis else (values, out)
    if way:
        target[:, :-1] = source[:, 1:]
    else:
        target[:, 1:] = source[:, :-1]
    return out
