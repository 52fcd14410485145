"""When and where paths first touch a region. Between ticks each is a Brownian bridge, so a brief touch counts."""

from typing import NamedTuple

import numpy as np

from solvers.jit import Array, inline, kernel
from solvers.paths import noise
from solvers.paths.clearance import find_clearance
from solvers.paths.clock import TICKS, TIMES
from solvers.paths.world import Dynamics, nearest, survival
from solvers.walls import Walls, gap, is_free

INSIDE = 4
"""A path stops this many of the region's pixels past its face, where any table reads the region's own cost."""
_HALFWAY = np.concatenate([(TIMES[:-1] + TIMES[1:]) / 2, [np.inf, 0.0]])


class Arrivals(NamedTuple):
    """ticks: (particle,) the one in which each path arrives; TICKS if it never does, and −1 if it starts there.
    paths: (time, 2, particle), each standing still once it has arrived.
    """

    ticks: Array
    paths: Array

    @property
    def times(self) -> Array:
        """The middle of each one's tick; ∞ for a path that never arrives."""
        return _HALFWAY[self.ticks]


def room_around(region: Walls) -> Array:
    return find_clearance(region, np.zeros((1, 1, 1), np.float32), 0.0)[0][0]


def stop_at(world: Dynamics, region: Walls, room: Array, particles: Array, paths: Array, draw: int = 0) -> Arrivals:
    """The region stands still, and `room` is the distance from it. Two regions need different `draw`s."""
    ticks = np.full(len(particles), TICKS, np.int32)
    if not region.present:
        return Arrivals(ticks, paths)
    stopped = paths.copy()
    _stop(world, region, room, particles, noise.ARRIVAL + draw, ticks, stopped)
    return Arrivals(ticks, stopped)


@inline
def _nearest_face(region: Walls, x: float, y: float) -> tuple[float, float, float]:
    """How far the region is along either axis, and the point just inside it there."""
    (left, right), (below, above) = gap(region, 0, 0, x, y), gap(region, 0, 1, y, x)
    inside = INSIDE * region.raster.width / region.raster.nx
    across = left - inside if x - left < right - x else right + inside
    up = below - inside if y - below < above - y else above + inside
    return (abs(across - x), across, y) if abs(across - x) <= abs(up - y) else (abs(up - y), x, up)


@inline
def meeting_place(region: Walls, x: float, y: float, to_x: float, to_y: float, reach: float) -> tuple[float, float]:
    nearest_face = _nearest_face(region, x, y)
    if is_free(region, 0, to_x, to_y):
        other = _nearest_face(region, to_x, to_y)
        nearest_face = other if other[0] < nearest_face[0] else nearest_face
    return nearest_face[1:] if nearest_face[0] < reach else (to_x, to_y)


@kernel
def _stop(world: Dynamics, region: Walls, room: Array, particles: Array, draw: int, ticks: Array, paths: Array) -> None:
    for p in range(len(ticks)):
        ticks[p] = TICKS if is_free(region, 0, 1.0 * paths[0, 0, p], 1.0 * paths[0, 1, p]) else -1
    for tick in range(TICKS):
        variance = 2 * world.noise * (TIMES[tick + 1] - TIMES[tick])
        xs, ys, to_xs, to_ys, reach = (
            paths[tick, 0],
            paths[tick, 1],
            paths[tick + 1, 0],
            paths[tick + 1, 1],
            3 * np.sqrt(variance),
        )
        for p in range(len(ticks)):
            x, y, to_x, to_y = 1.0 * xs[p], 1.0 * ys[p], 1.0 * to_xs[p], 1.0 * to_ys[p]
            if ticks[p] < TICKS:
                to_xs[p], to_ys[p] = x, y
            elif to_x >= 0 and nearest(room, world, x, y) < reach + abs(to_x - x) + abs(to_y - y):
                chance = survival(region, 0, x, y, to_x, to_y, variance)
                if chance < 1 and noise.uniform(world.seed, particles[p], tick, draw) >= chance:
                    ticks[p] = tick
                    to_xs[p], to_ys[p] = meeting_place(region, x, y, to_x, to_y, reach + abs(to_x - x) + abs(to_y - y))
