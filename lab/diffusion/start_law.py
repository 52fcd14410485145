"""The law of the start, as points to integrate over and as particles. Edges fold or wrap it, and walls cut it."""

import functools

import numpy as np

from lab.diffusion.problem import Problem, StartLaw
from lab.fields.field import Field
from lab.fields.regions import region_of
from solvers.grid.interpolate import free_points
from solvers.jit import Array
from solvers.paths import noise
from solvers.walls import Walls

REACH = 6.0
COARSEST_PATCH = 1 / 64
MOST_ATTEMPTS = 1000


def quadrature(origin: StartLaw, walls: Walls, spacing: float) -> tuple[Array, Array]:
    """Points (2, n) no farther apart than `spacing`, and weights that sum to 1. There are none inside a wall."""
    if origin.is_point:
        points, weights = np.array(origin.at, np.float64)[:, None], np.ones(1)
    elif origin.is_region:
        points, weights = _patches(origin.region, min(spacing, COARSEST_PATCH))
    else:
        given = zip(origin.at, _sides(walls), origin.region.frame.periods, strict=True)
        axes = [_nodes(at, origin.spread, side, spacing, bool(period)) for at, side, period in given]
        points = np.array(np.meshgrid(axes[0][0], axes[1][0])).reshape(2, -1)
        weights = np.outer(axes[1][1], axes[0][1]).ravel()
    free = free_points(walls, 0.0, points)
    if weights[free].sum() < 0.01 * weights.sum():
        free[:] = False
    return np.ascontiguousarray(points[:, free]), weights[free] / weights[free].sum()


def anchor(problem: Problem) -> tuple[float, float]:
    """One point that stands for the start: of a region, the free one nearest to its middle."""
    if problem.origin.is_region:
        points, weights = quadrature(problem.origin, problem.walls, 1.0)
        if len(weights):
            x, y = points[:, np.hypot(*(points - (points @ weights)[:, None])).argmin()]
            return float(x), float(y)
    return problem.origin.at


def draw_starts(origin: StartLaw, walls: Walls, seed: int, particles: Array) -> Array:
    """(2, particle). A draw that lands in a wall is made again."""
    starts = np.repeat(np.array(origin.at)[:, None], len(particles), axis=1)
    waiting = np.arange(0 if origin.is_point else len(particles))
    draw = _draw_evenly if origin.is_region else _draw_normally
    for attempt in range(MOST_ATTEMPTS):
        if not len(waiting):
            break
        drawn = draw(origin, seed, particles[waiting], noise.START + attempt * noise.ATTEMPT)
        free = free_points(walls, 0.0, drawn)
        starts[:, waiting[free]] = drawn[:, free]
        waiting = waiting[~free]
    return starts


def _draw_normally(origin: StartLaw, seed: int, particles: Array, stream: int) -> Array:
    drawn, frame = np.empty((2, len(particles))), origin.region.frame
    noise.fill_normals(seed, particles, 0, stream, drawn[0], drawn[1])
    for axis, side in enumerate((frame.width, frame.height)):
        places = origin.at[axis] + origin.spread * drawn[axis]
        drawn[axis] = places % side if frame.periods[axis] else _fold(places, side)
    return drawn


def _draw_evenly(origin: StartLaw, seed: int, particles: Array, stream: int) -> Array:
    centres, sides, areas = region_of(origin.region)
    return draw_within(centres, sides, np.cumsum(areas) / areas.sum(), seed, particles, stream)


def draw_within(centres: Array, sides: Array, shares: Array, seed: int, particles: Array, stream: int) -> Array:
    """(2, particle), each anywhere in one of some boxes (2, box). `shares` are the boxes' chances, summed."""
    draws = np.empty((3, len(particles)))
    for part, row in enumerate(draws):
        noise.fill_uniform(seed, particles, stream + part, row)
    chosen = shares.searchsorted(draws[0])
    return centres.take(chosen, axis=1, mode="clip") + (draws[1:] - 0.5) * sides.take(chosen, axis=1, mode="clip")


@functools.lru_cache(maxsize=8)
def _patches(region: Field, spacing: float) -> tuple[Array, Array]:
    """The centroid and the area of the region's part in each square of half this spacing, or less if it is small."""
    centres, _, areas = region_of(region)
    side = min(spacing / 2, float(areas.sum()) ** (1 / region.frame.dimensions) / 16)
    column, row = (centres / max(side, 1e-9)).astype(np.int64)
    patch = np.unique(row * (column.max() + 1) + column, return_inverse=True)[1]
    weights = np.bincount(patch, areas)
    return np.array([np.bincount(patch, along * areas) / weights for along in centres]), weights / weights.sum()


def _sides(walls: Walls) -> tuple[float, float]:
    return walls.raster.width, walls.raster.height


def _fold(positions: Array, side: float) -> Array:
    return side - np.abs(np.mod(positions, 2 * side) - side) if side else np.zeros_like(positions)


def _nodes(at: float, spread: float, side: float, spacing: float, periodic: bool) -> tuple[Array, Array]:
    if not (spread and side):
        return np.array([at]), np.ones(1)
    spread = min(spread, 3 * side)  # any wider is uniform to many places
    reach = min(REACH * spread, side / 2) if periodic else REACH * spread
    low, high = (at - reach, at + reach) if periodic else (max(at - reach, 0), min(at + reach, side))
    count = max(48, int((high - low) / spacing))
    nodes = low + (np.arange(count) + 0.5) * (high - low) / count
    images = np.add.outer(2 * side * np.arange(-10, 11), [at, at + side if periodic else -at]).ravel()
    return nodes % side, np.exp(-0.5 * ((nodes[:, None] - images) / spread) ** 2).sum(axis=1)
