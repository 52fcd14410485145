"""Shortest ways round the walls, to tell whether a grid has closed a doorway."""

from typing import NamedTuple

import numpy as np

from solvers.grid.cut_cells import cut_cells_on
from solvers.grid.interpolate import deposit
from solvers.jit import Array, kernel
from solvers.mesh import Mesh
from solvers.walls import Walls

DETOUR_FACTOR = 1.05
DETOUR_CELLS = 6


def distances_from(mesh: Mesh, walls: Walls, epoch: int, start: Array) -> Array:
    """(ny, nx) the length of the shortest way from `start` along the grid's links; ∞ where there is none."""
    cut_cells = cut_cells_on(mesh, walls, epoch)
    sources = deposit(mesh, walls, np.where(cut_cells.dead, np.float32(-np.inf), 0), start[:, None].copy(), np.ones(1))
    hops = np.where(sources > 0, np.float32(0), np.float32(np.inf))
    queue = np.empty(mesh.size, np.int64)
    seeds = np.flatnonzero(sources)
    queue[: len(seeds)] = seeds
    _flood(cut_cells.distance.reshape(4, -1), cut_cells.dead.reshape(-1), mesh.nx, queue, len(seeds), hops.reshape(-1))
    return hops * np.float32(mesh.spacings[0])


class Losses(NamedTuple):
    """(ny, nx) the cells that a grid has put much farther from the start than a fine one does, or out of reach.
    `detoured` is the share of the cells within reach that are farther."""

    cells: Array
    detoured: float


def losses_on(mesh: Mesh, walls: Walls, epoch: int, start: Array, fine_distances: Array) -> Losses:
    """The cells that a mesh cuts off from the start, or sends much farther round than a fine one does."""
    coarse = distances_from(mesh, walls, epoch, start)
    fine_ny, fine_nx = fine_distances.shape
    rows, columns = (
        ((np.arange(n) + 0.5) * fine / n).astype(int) for n, fine in ((mesh.ny, fine_ny), (mesh.nx, fine_nx))
    )
    # The longest of the ways to the fine centres around each coarse one, in case a thin wall runs between them.
    around = [np.ix_(np.maximum(rows - j, 0), np.maximum(columns - i, 0)) for j in (0, 1) for i in (0, 1)]
    fine = np.max([fine_distances[cells] for cells in around], axis=0)
    lost = (coarse > DETOUR_FACTOR * fine + DETOUR_CELLS * mesh.spacings[0]) & ~cut_cells_on(mesh, walls, epoch).dead
    reached = np.isfinite(coarse)
    return Losses(lost, float((lost & reached).sum() / max(reached.sum(), 1)))


@kernel
def _flood(distance: Array, dead: Array, nx: int, queue: Array, queued: int, hops: Array) -> None:
    done = 0
    while done < queued:
        cell = queue[done]
        done += 1
        column = cell % nx
        for way, step, inside in (
            (0, -1, column > 0),
            (1, 1, column < nx - 1),
            (2, -nx, cell >= nx),
            (3, nx, cell + nx < len(hops)),
        ):
            if inside and hops[cell + step] == np.inf and distance[way, cell] > 1 and not dead[cell + step]:
                hops[cell + step] = hops[cell] + 1
                queue[queued] = cell + step
                queued += 1
