"""The true distance from a round body to the walls: at one point to judge a collision, and on a mesh to plan by."""

from typing import NamedTuple

import numpy as np

from solvers.jit import Array, helper, inline, kernel
from solvers.mesh import Mesh
from solvers.walls import Walls, epoch_at, gap

LAYERS = 128
FORESIGHT = 0.01
"""A layer of a chart also holds whatever will stand there this soon after it."""


class OccupiedCells(NamedTuple):
    """A map's walls. solid: (ny, nx) cells of `width` by `height` from the corner (`left`, `bottom`), each `grown` by
    a distance. They are kept as cells since tracing would round their faces to its own pixels."""

    solid: Array
    left: float = 0.0
    bottom: float = 0.0
    width: float = 1.0
    height: float = 1.0
    grown: float = 0.0


NO_CELLS = OccupiedCells(np.zeros((1, 1), np.bool_))


@inline
def _spanned(at: float, reach: float, size: float, count: int) -> tuple[int, int]:
    """The range of the cells along an axis that come within `reach` of a position."""
    return int(min(max((at - reach) / size, 0.0), count)), int(min(max((at + reach) / size + 1, 0.0), count))


@helper
def _to_cells(cells: OccupiedCells, x: float, y: float, most: float) -> float:
    x, y, reach = x - cells.left, y - cells.bottom, most + cells.grown
    first_row, last_row = _spanned(y, reach, cells.height, cells.solid.shape[0])
    first_column, last_column = _spanned(x, reach, cells.width, cells.solid.shape[1])
    square = reach * reach
    for j in range(first_row, last_row):
        up = max(abs(y - (j + 0.5) * cells.height) - cells.height / 2, 0.0)
        for i in range(first_column, last_column):
            if cells.solid[j, i]:
                across = max(abs(x - (i + 0.5) * cells.width) - cells.width / 2, 0.0)
                square = min(square, across * across + up * up)
    return float(np.sqrt(square)) - cells.grown


@helper
def _to_faces(walls: Walls, epoch: int, x: float, y: float, most: float) -> float:
    left, right = gap(walls, epoch, 0, x, y)
    below, above = gap(walls, epoch, 1, y, x)
    if left == right and below == above:
        return 0.0
    raster, square = walls.raster, most * most
    for axis in range(2):
        along, across = (y, x) if axis else (x, y)
        lines, pixel = (raster.nx, raster.width / raster.nx) if axis else (raster.ny, raster.height / raster.ny)
        first, last = _spanned(across, most, pixel, lines)
        for line in range(first, last):
            for face in range(walls.first[epoch, axis, line], walls.first[epoch, axis, line + 1]):
                square = min(square, (walls.faces[face] - along) ** 2 + ((line + 0.5) * pixel - across) ** 2)
    return float(np.sqrt(square))


@helper
def collides(
    walls: Walls, cells: OccupiedCells, time: float, radius: float, x: float, y: float, to_x: float, to_y: float
) -> bool:
    """Whether a disc touches a wall or the world's edge anywhere on a straight step, by conservative advancement."""
    raster, epoch = walls.raster, epoch_at(walls, time)
    if not (radius < to_x < raster.width - radius and radius < to_y < raster.height - radius):
        return True
    stride, pixel = np.sqrt((to_x - x) ** 2 + (to_y - y) ** 2), raster.width / raster.nx
    # Faces lie up to a pixel apart along each axis, and a smaller body could slip between them.
    padding = max(0.75 * pixel - radius, 0.0)
    least_advance, most, gone = max(radius / 16, pixel / 4), radius + stride + pixel, 0.0
    while True:
        share = min(gone / stride, 1.0) if stride else 1.0
        at_x, at_y = x + share * (to_x - x), y + share * (to_y - y)
        room = min(_to_faces(walls, epoch, at_x, at_y, most) - padding, _to_cells(cells, at_x, at_y, most))
        if room <= radius or share == 1:
            return bool(room <= radius)
        gone += max(room - radius, least_advance)


def distances_on(mesh: Mesh, walls: Walls) -> Array:
    """(layers, ny, nx) from each centre to the nearest wall or edge of the world; negative within a wall."""
    across, up = np.minimum(mesh.xs, mesh.width - mesh.xs), np.minimum(mesh.ys, mesh.height - mesh.ys)
    edges = np.minimum(across.astype(np.float32), up.astype(np.float32)[:, None])
    table = np.repeat(edges[None], LAYERS if len(walls.times) > 2 else 1, axis=0)
    if walls.present:
        _chart(walls, np.empty((*mesh.shape, 3), np.float32), table)
    return table


@inline
def _offer(nearest: Array, j: int, i: int, x: float, y: float, face_x: float, face_y: float) -> None:
    square = (face_x - x) ** 2 + (face_y - y) ** 2
    if square < nearest[j, i, 2]:
        nearest[j, i, 0], nearest[j, i, 1], nearest[j, i, 2] = face_x, face_y, square


@helper
def _seed(walls: Walls, epoch: int, nearest: Array, plane: Array) -> None:
    """Offer each face to the cells around it, and mark the centres that lie within a wall."""
    raster, (ny, nx) = walls.raster, plane.shape
    width, height = raster.width / nx, raster.height / ny
    for axis in range(2):
        lines, length = (raster.nx, raster.width) if axis else (raster.ny, raster.height)
        for line in range(lines):
            for face in range(walls.first[epoch, axis, line], walls.first[epoch, axis, line + 1]):
                along, across = walls.faces[face], (line + 0.5) * length / lines
                x, y = (across, along) if axis else (along, across)
                bottom, top = _spanned(y, 2 * height, height, ny)
                left, right = _spanned(x, 2 * width, width, nx)
                for j in range(bottom, top):
                    for i in range(left, right):
                        _offer(nearest, j, i, (i + 0.5) * width, (j + 0.5) * height, x, y)
    for j in range(ny):
        line = int((j + 0.5) * raster.ny / ny)
        for face in range(walls.first[epoch, 0, line], walls.first[epoch, 0, line + 1], 2):
            enter, leave = walls.faces[face] / width + 0.5, walls.faces[face + 1] / width + 0.5
            for i in range(max(int(enter), 0), min(int(leave), nx)):
                plane[j, i] = -width / 2


@kernel
def _chart(walls: Walls, nearest: Array, table: Array) -> None:
    """Danielsson's distance transform. nearest: (ny, nx, 3) room for each centre's nearest face and its square."""
    layers, ny, nx = table.shape
    width, height = walls.raster.width / nx, walls.raster.height / ny
    for layer in range(layers):
        for j in range(ny):
            for i in range(nx):
                nearest[j, i, 0], nearest[j, i, 1], nearest[j, i, 2] = np.inf, np.inf, np.inf
        for epoch in range(epoch_at(walls, layer / layers), epoch_at(walls, (layer + 1) / layers + FORESIGHT) + 1):
            _seed(walls, epoch, nearest, table[layer])
        for visit in range(2 * ny - 1):
            j = visit if visit < ny else 2 * ny - 2 - visit
            done, y = max(j - 1, 0) if visit < ny else j + 1, (j + 0.5) * height
            for i in range(nx):
                x, beside = (i + 0.5) * width, max(i - 1, 0)
                for column in (beside, i, min(i + 1, nx - 1)):
                    _offer(nearest, j, i, x, y, nearest[done, column, 0], nearest[done, column, 1])
                _offer(nearest, j, i, x, y, nearest[j, beside, 0], nearest[j, beside, 1])
            for i in range(nx - 2, -1, -1):
                _offer(nearest, j, i, (i + 0.5) * width, y, nearest[j, i + 1, 0], nearest[j, i + 1, 1])
        for j in range(ny):
            for i in range(nx):
                table[layer, j, i] = min(table[layer, j, i], np.sqrt(nearest[j, i, 2]))
