"""How walls cut the links between the cell centres of a grid."""

from typing import NamedTuple

import numpy as np

from solvers.jit import Array, kernel
from solvers.mesh import Mesh
from solvers.walls import Walls, faces_of_line

CLOSEST = 1e-3
TENT_PIECES = 4


class CutCells(NamedTuple):
    """distance: (2 axes, 2 ways, ny, nx) from each centre to a wall, in cells; ∞ if it reaches the next centre.
    dead: (ny, nx) whether the centre is in a wall.
    """

    distance: Array
    dead: Array


def cut_cells_on(mesh: Mesh, walls: Walls, epoch: int) -> CutCells:
    """For one epoch, the cells of a mesh that lie in walls, and how far each link runs before it meets one."""
    distance = np.full((2, 2, *mesh.shape), np.inf, np.float32)
    dead = np.zeros(mesh.shape, np.bool_)
    if walls.present:
        _cut_links(mesh, walls, epoch, distance, dead)
        if mesh.planar:
            _catch_specks(mesh, walls, epoch, distance, dead)
        _cut_at_dead_cells(distance, dead)
    return CutCells(distance, dead)


def free_shares(mesh: Mesh, walls: Walls, epoch: int) -> Array:
    """(ny, nx) how much is clear of the walls, under a tent around each centre. So a narrow gap keeps its place."""
    raster, runs, fine = walls.raster, walls.first[epoch, 0], mesh.divided(TENT_PIECES, TENT_PIECES)
    free = np.ones((raster.ny, fine.nx))
    for line in np.flatnonzero(np.diff(runs[: raster.ny + 1])):
        free[line] -= _covered(walls.faces[runs[line] : runs[line + 1]], fine.nx, mesh.width)
    free = _under_tents(free.T).T
    if mesh.planar:
        # Lines along y place the faces that those along x run beside.
        pixels = np.arange(raster.ny + 1) * (mesh.height / raster.ny)
        sums, edges = np.pad(free.cumsum(axis=0), ((1, 0), (0, 0))), np.linspace(0, mesh.height, fine.ny + 1)
        rows = np.diff([np.interp(edges, pixels, column) for column in sums.T]).T * (fine.ny / raster.ny)
        runs = walls.first[epoch, 1]
        for column, line in enumerate((mesh.xs * (raster.nx / mesh.width)).astype(int)):
            faces = walls.faces[runs[line] : runs[line + 1]]
            snapped = np.round(faces / pixels[1]) * pixels[1]
            shift = _covered(faces, fine.ny, mesh.height) - _covered(snapped, fine.ny, mesh.height)
            rows[:, column] -= shift * rows[:, column].max()
        free = _under_tents(rows)
    return np.where(free > 1e-9, np.minimum(free, 1), 0.0)


def _covered(faces: Array, cells: int, side: float) -> Array:
    """The share of each of some even cells that lies between a face and the next."""
    if not len(faces):
        return np.zeros(cells)
    lengths = np.concatenate([[0], np.cumsum(np.diff(faces) * (1 - np.arange(len(faces) - 1) % 2))])
    return np.diff(np.interp(np.linspace(0, side, cells + 1), faces, lengths)) * (cells / side)


def _under_tents(pieces: Array) -> Array:
    """Along the first axis, from the pieces of cells to the cells. The edges reflect."""
    padded, count = np.pad(pieces, ((TENT_PIECES // 2,) * 2, (0, 0)), mode="symmetric"), len(pieces)
    weights = 1 - np.abs((np.arange(2 * TENT_PIECES) + 0.5) / TENT_PIECES - 1)
    return np.sum([weight * padded[k : k + count : TENT_PIECES] for k, weight in enumerate(weights)], 0) / TENT_PIECES


@kernel
def _cut_links(mesh: Mesh, walls: Walls, epoch: int, distance: Array, dead: Array) -> None:
    duration = walls.times[epoch + 1] - walls.times[epoch]
    for axis in range(2 if mesh.height > 0 else 1):
        cells, length = (mesh.ny, mesh.height) if axis else (mesh.nx, mesh.width)
        lines, breadth = (mesh.nx, mesh.width) if axis else (mesh.ny, mesh.height)
        for line in range(lines):
            begin, end = faces_of_line(walls, epoch, axis, (line + 0.5) * breadth / lines)
            for face in range(begin, end, 2):
                # A wall is at least as thick as its travel in an epoch, or it could step over a cell.
                travel = abs(walls.speeds[face] + walls.speeds[face + 1]) / 2 * duration
                growth = max(travel - (walls.faces[face + 1] - walls.faces[face]), 0.0) / 2
                enter = (walls.faces[face] - growth) * cells / length - 0.5
                leave = (walls.faces[face + 1] + growth) * cells / length - 0.5
                before, after = int(np.ceil(enter)) - 1, int(np.floor(leave)) + 1
                for cell in range(max(before, 0), min(after + 1, cells)):
                    j, i = (cell, line) if axis else (line, cell)
                    if cell == before:
                        distance[axis, 1, j, i] = min(distance[axis, 1, j, i], max(enter - cell, CLOSEST))
                    elif cell == after:
                        distance[axis, 0, j, i] = min(distance[axis, 0, j, i], max(cell - leave, CLOSEST))
                    else:
                        dead[j, i] = True


@kernel
def _catch_specks(mesh: Mesh, walls: Walls, epoch: int, distance: Array, dead: Array) -> None:
    """A wall so small that no link meets it takes the nearest centre instead."""
    for line in range(walls.raster.ny):
        y = (line + 0.5) * mesh.ny / walls.raster.ny - 0.5
        for face in range(walls.first[epoch, 0, line], walls.first[epoch, 0, line + 1], 2):
            if walls.faces[face] >= mesh.width or walls.faces[face + 1] <= 0:
                continue
            x = (max(walls.faces[face], 0.0) + min(walls.faces[face + 1], mesh.width)) / 2 * mesh.nx / mesh.width - 0.5
            j, i = min(int(y + 0.5), mesh.ny - 1), min(int(x + 0.5), mesh.nx - 1)
            seen = False
            for row in range(max(j - 1, 0), min(j + 2, mesh.ny)):
                for column in range(max(i - 1, 0), min(i + 2, mesh.nx)):
                    seen |= dead[row, column] or min(distance[0, 1, row, column], distance[1, 1, row, column]) <= 1
            dead[j, i] |= not seen


@kernel
def _cut_at_dead_cells(distance: Array, dead: Array) -> None:
    ny, nx = dead.shape
    for j in range(ny):
        for i in range(nx):
            if dead[j, i]:
                for axis, way, row, column in ((0, 1, j, i - 1), (0, 0, j, i + 1), (1, 1, j - 1, i), (1, 0, j + 1, i)):
                    if 0 <= row < ny and 0 <= column < nx:
                        distance[axis, way, row, column] = min(distance[axis, way, row, column], 1)
