"""Walls as the places where fine lines along each axis enter and leave them. Grids and particles share these."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from solvers.jit import Array, inline
from solvers.mesh import Mesh, cell_holding, per_unit

BISECTIONS = 6

Inside = Callable[[Array, Array], Array]
"""Whether each of the points (x, y) is in a wall."""


class Walls(NamedTuple):
    """The walls of each epoch, a span of time in which they stand still.

    times: (epochs + 1,) the ends of the epochs.
    first: (epochs, 2, lines + 1) for each axis, where each line's run of `faces` begins.
    faces: rising along each line, and by turns entering and leaving a wall.
    """

    raster: Mesh
    times: Array
    first: Array
    faces: Array

    @property
    def present(self) -> bool:
        return len(self.faces) > 0


def trace(raster: Mesh, times: Array, epochs: Iterable[tuple[Array, Inside | None]]) -> Walls:
    """Find the faces in each epoch's mask. Where the exact shape is given too, they are placed within their pixel."""
    first = np.zeros((len(times) - 1, 2, max(raster.shape) + 1), np.int32)
    faces: list[Array] = [np.empty(0)]
    found = 0
    for epoch, (mask, inside) in enumerate(epochs):
        for axis, pixel in enumerate(raster.spacings):
            line, place = _changes(mask, axis)
            position = place * pixel
            if inside and len(line):
                position = _bisect(inside, axis, position, (raster.ys, raster.xs)[axis][line], pixel)
            position[place == 0], position[place == mask.shape[1 - axis]] = -1.0, 2.0  # the wall runs on past the edge
            first[epoch, axis] = found + np.searchsorted(line, np.arange(first.shape[2]))
            faces.append(position)
            found += len(position)
    return Walls(raster, times, first, np.concatenate(faces))


def no_walls(width: float, height: float) -> Walls:
    return trace(Mesh.covering(width, height, 8), np.array([0.0, 1.0]), [])


def _changes(mask: Array, axis: int) -> tuple[Array, Array]:
    """The line and the pixel boundary of each change along an axis, in order."""
    changed = np.diff(mask, axis=1 - axis, prepend=False, append=False)
    row, column = np.divmod(np.flatnonzero(changed), changed.shape[1])
    if axis == 0:
        return row, column
    order = np.argsort(column.astype(np.uint16), kind="stable")
    return column[order], row[order]


def _bisect(inside: Inside, axis: int, along: Array, across: Array, pixel: float) -> Array:
    def probe(position: Array) -> Array:
        return inside(across, position) if axis else inside(position, across)

    before = probe(along - pixel / 2)
    movable = before != probe(along + pixel / 2)
    position = along.copy()
    for halving in range(BISECTIONS):
        position += np.where(probe(position) == before, 1, -1) * (pixel / 4 / 2**halving)
    return np.where(movable, position, along)


@inline
def epoch_at(walls: Walls, time: float) -> int:
    low, high = 0, len(walls.times) - 1
    while high - low > 1:
        middle = (low + high) // 2
        if walls.times[middle] <= time:
            low = middle
        else:
            high = middle
    return low


@inline
def faces_of_line(walls: Walls, epoch: int, axis: int, across: float) -> tuple[int, int]:
    lines, length = (walls.raster.nx, walls.raster.width) if axis else (walls.raster.ny, walls.raster.height)
    line = np.int64(cell_holding(across, per_unit(lines, length), lines))
    return walls.first[epoch, axis, line], walls.first[epoch, axis, line + 1]


@inline
def gap(walls: Walls, epoch: int, axis: int, along: float, across: float) -> tuple[float, float]:
    """The free stretch along an axis that holds a point. In a wall it has no length."""
    begin, end = faces_of_line(walls, epoch, axis, across)
    ahead = begin
    while ahead < end and walls.faces[ahead] <= along:
        ahead += 1
    if (ahead - begin) & 1:
        return float(along), float(along)
    return walls.faces[ahead - 1] if ahead > begin else -np.inf, walls.faces[ahead] if ahead < end else np.inf


@inline
def is_free(walls: Walls, epoch: int, x: float, y: float) -> bool:
    """Whether a point is clear of the walls, by a pixel's margin, so that it is clear of their exact shape too."""
    margin = walls.raster.width / walls.raster.nx
    left, right = gap(walls, epoch, 0, x, y)
    below, above = gap(walls, epoch, 1, y, x)
    return left + margin < x < right - margin and below + margin < y < above - margin
