"""How far each place is from the nearest wall or hard edge of cost. Particles take small steps only near those."""

import numpy as np

from solvers.jit import Array, kernel
from solvers.mesh import Mesh
from solvers.paths.clock import LONGEST_TICK
from solvers.walls import Walls, epoch_at

LAYERS = 128
FORESIGHT = 2 * LONGEST_TICK
"""A layer also holds whatever will stand there this soon after it."""
OPEN = np.full((1, 1, 1), np.inf, np.float32)


def find_clearance(walls: Walls, running: Array, scale: float) -> tuple[Array, bool]:
    """The clearance table and whether any edge is hard, for a running cost of `running`·`scale`."""
    least = float(running.min())
    may_be_hard = (float(running.max()) - least) * scale * LONGEST_TICK > 1
    if not (walls.present or may_be_hard):
        return OPEN, False
    varies = len(walls.times) > 2 or (may_be_hard and len(running) > 1)
    cells = (96 if varies else 256) if walls.raster.planar else 1024
    mesh = Mesh.covering(walls.raster.width, walls.raster.height, cells)
    table = np.full((LAYERS if varies else 1, *mesh.shape), np.inf, np.float32)
    if may_be_hard:
        _mark_hard_edges(running, least, scale * LONGEST_TICK, np.empty((2, running.shape[2]), np.float32), table)
    hard_edges = bool(table.min() == 0)
    if not (walls.present or hard_edges):
        return OPEN, False
    _mark_walls(walls, table)
    _spread(table)
    # Steps along axes and diagonals overstate a distance by up to 8%, and a cell has a width.
    return (table * np.float32(0.92) - np.float32(1.2)) * np.float32(min(mesh.spacings)), hard_edges


def distance_to(walls: Walls, mesh: Mesh, fenced: bool) -> Array:
    """(layers, ny, nx), negative in a cell that a wall touches. If it is `fenced`, the edges are walls too."""
    table = np.full((LAYERS if len(walls.times) > 2 else 1, *mesh.shape), np.inf, np.float32)
    if fenced:
        table[:, [0, -1]] = table[:, :, [0, -1]] = 0
    _mark_walls(walls, table)
    _spread(table)
    return np.minimum((table * np.float32(0.96) - np.float32(0.5)) * np.float32(min(mesh.spacings)), np.float32(2))


@kernel
def _mark_hard_edges(running: Array, least: float, scale: float, extremes: Array, table: Array) -> None:
    layers, ny, nx = table.shape
    times, rows, columns = running.shape
    lows, highs = extremes[0], extremes[1]
    for layer in range(layers):
        last = min(int(((layer + 1) / layers + FORESIGHT) * times) + 1, times)
        for j in range(ny):
            lows[:], highs[:] = np.inf, -np.inf
            for time in range(layer * times // layers, last):
                for row in range(j * rows // ny, min((j + 1) * rows // ny + 1, rows)):
                    line = running[time, row]
                    for i in range(columns):
                        lows[i], highs[i] = min(lows[i], line[i]), max(highs[i], line[i])
            for i in range(nx):
                low, high = np.inf, -np.inf
                for column in range(i * columns // nx, min((i + 1) * columns // nx + 1, columns)):
                    low, high = min(low, lows[column]), max(high, highs[column])
                if high > low and (np.sqrt(max(high - least, 0.0)) - np.sqrt(max(low - least, 0.0))) ** 2 * scale > 1:
                    table[layer, j, i] = 0


@kernel
def _mark_walls(walls: Walls, table: Array) -> None:
    layers, ny, nx = table.shape
    for layer in range(layers):
        for epoch in range(epoch_at(walls, layer / layers), epoch_at(walls, (layer + 1) / layers + FORESIGHT) + 1):
            for line in range(walls.raster.ny):
                for face in range(walls.first[epoch, 0, line], walls.first[epoch, 0, line + 1], 2):
                    enter = int(max(walls.faces[face], 0.0) / walls.raster.width * nx)
                    leave = int(walls.faces[face + 1] / walls.raster.width * nx)
                    table[layer, line * ny // walls.raster.ny, min(enter, nx - 1) : leave + 1] = 0


@kernel
def _spread(table: Array) -> None:
    """Turn zeros and infinities into distances in cells, by one pass up the rows and one down."""
    layers, ny, nx = table.shape
    one, diagonal = np.float32(1), np.float32(np.sqrt(2))
    for layer in range(layers):
        for visit in range(2 * ny - 1):
            j = visit if visit < ny else 2 * ny - 2 - visit
            row = table[layer, j]
            if visit:
                done = table[layer, j - 1 if visit < ny else j + 1]
                for i in range(nx):
                    slanted = min(done[max(i - 1, 0)], done[min(i + 1, nx - 1)]) + diagonal
                    row[i] = min(row[i], done[i] + one, slanted)
            left, right = row[0], row[nx - 1]
            for i in range(nx):
                left, right = min(left + one, row[i]), min(right + one, row[nx - 1 - i])
                row[i] = min(row[i], left)
                row[nx - 1 - i] = min(row[nx - 1 - i], right)
