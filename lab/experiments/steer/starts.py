"""The law of the start, as points to integrate over and as particles. The edges fold it, and walls cut it away."""

import numpy as np

from lab.experiments.steer.problem import Origin
from solvers.grid.interpolate import free_points
from solvers.jit import Array
from solvers.paths import noise
from solvers.walls import Walls

REACH = 6.0
MOST_ATTEMPTS = 1000


def quadrature(origin: Origin, walls: Walls, spacing: float) -> tuple[Array, Array]:
    """Points (2, n) no farther apart than `spacing`, and weights that sum to 1. There are none inside a wall."""
    axes = [_nodes(at, origin.spread, side, spacing) for at, side in zip(origin.at, _sides(walls), strict=True)]
    points = np.array(np.meshgrid(axes[0][0], axes[1][0])).reshape(2, -1)
    weights = np.outer(axes[1][1], axes[0][1]).ravel()
    free = free_points(walls, 0.0, points)
    if weights[free].sum() < 0.01 * weights.sum():
        free[:] = False
    return np.ascontiguousarray(points[:, free]), weights[free] / weights[free].sum()


def draw_starts(origin: Origin, walls: Walls, seed: int, particles: Array) -> Array:
    """(2, particle). A draw that lands in a wall is made again."""
    starts = np.repeat(np.array(origin.at)[:, None], len(particles), axis=1)
    waiting = np.arange(len(particles) if origin.spread else 0)
    for attempt in range(MOST_ATTEMPTS):
        if not len(waiting):
            break
        drawn = np.empty((2, len(waiting)))
        noise.fill_normals(seed, particles[waiting], 0, noise.START + attempt * noise.ATTEMPT, drawn[0], drawn[1])
        for axis, side in enumerate(_sides(walls)):
            drawn[axis] = _fold(origin.at[axis] + origin.spread * drawn[axis], side)
        free = free_points(walls, 0.0, drawn)
        starts[:, waiting[free]] = drawn[:, free]
        waiting = waiting[~free]
    return starts


def _sides(walls: Walls) -> tuple[float, float]:
    return walls.raster.width, walls.raster.height


def _fold(positions: Array, side: float) -> Array:
    return side - np.abs(np.mod(positions, 2 * side) - side) if side else np.zeros_like(positions)


def _nodes(at: float, spread: float, side: float, spacing: float) -> tuple[Array, Array]:
    if not (spread and side):
        return np.array([at]), np.ones(1)
    spread = min(spread, 3 * side)  # any wider is uniform to many places
    low, high = max(at - REACH * spread, 0), min(at + REACH * spread, side)
    count = max(48, int((high - low) / spacing))
    nodes = low + (np.arange(count) + 0.5) * (high - low) / count
    images = np.add.outer(2 * side * np.arange(-10, 11), [at, -at]).ravel()
    return nodes, np.exp(-0.5 * ((nodes[:, None] - images) / spread) ** 2).sum(axis=1)
