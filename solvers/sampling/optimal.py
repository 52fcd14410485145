"""u* at single points, for samplers that are shown the grid's answer."""

import numpy as np

from solvers.jit import Array, helper, inline, kernel
from solvers.paths.guide import Guide, blend_slices
from solvers.paths.obstacles import slope_with_care
from solvers.paths.world import Dynamics, Ground, Step, step_from

READINGS = 400
"""ψ is read afresh at about this many times along a path."""
CLOSEST = 0.4
"""Nearer to an obstacle than this, in cells, the push away from it grows no more, since their steps do not shorten."""


def controls_along(world: Dynamics, ground: Ground, guide: Guide, times: Array, paths: Array) -> Array:
    """u* at each point of `paths` (time, 2, path), and 0 where that is NaN."""
    controls, points = np.zeros(paths.shape), np.ascontiguousarray(paths, np.float64)
    _controls_along(world, ground, guide, times, points, guide.room_for_slices(), controls)
    return controls


@helper
def read_slices(guide: Guide, time: float, slices: Array) -> None:
    blend_slices(guide, time, slices[0])
    blend_slices(guide, time, slices[1])


@inline
def optimal_control(
    world: Dynamics, ground: Ground, guide: Guide, slices: Array, step: Step, x: float, y: float
) -> tuple[float, float]:
    closest = CLOSEST * guide.mesh.width / guide.mesh.nx
    along_x, along_y, _ = slope_with_care(world, ground, guide, step, slices, 0.0, closest, x, y)
    return 2 * world.noise * along_x, 2 * world.noise * along_y


@kernel
def _controls_along(
    world: Dynamics, ground: Ground, guide: Guide, times: Array, paths: Array, slices: Array, out: Array
) -> None:
    for tick in range(len(paths)):
        if tick % (1 + len(paths) // READINGS) == 0:
            read_slices(guide, times[tick], slices)
        step = step_from(world, ground, times[tick], 0.0, tick)
        for p in range(paths.shape[2]):
            x, y = paths[tick, 0, p], paths[tick, 1, p]
            if x >= 0:
                out[tick, 0, p], out[tick, 1, p] = optimal_control(world, ground, guide, slices, step, x, y)
