"""u* at single points, for samplers that are shown the grid's answer."""

import numpy as np

from solvers.jit import Array, helper, inline, kernel
from solvers.paths.careful import STEEPEST
from solvers.paths.guide import Guide, blend_slices, sight_margin, slope, slope_near_obstacles
from solvers.paths.world import Dynamics, Ground, clearance_at

READINGS = 400
"""ψ is read afresh at about this many times along a path."""


def room_for(guide: Guide) -> Array:
    """Room for the slices that `read_slices` writes."""
    return np.empty((2, *guide.mesh.shape), np.float32)


def controls_along(world: Dynamics, ground: Ground, guide: Guide, times: Array, paths: Array) -> Array:
    """u* at each point of `paths` (time, 2, path), and 0 where that is NaN."""
    controls = np.zeros(paths.shape)
    _controls_along(world, ground, guide, times, np.ascontiguousarray(paths, np.float64), room_for(guide), controls)
    return controls


@helper
def read_slices(guide: Guide, time: float, slices: Array) -> None:
    blend_slices(guide, time, slices[0])
    blend_slices(guide, time, slices[1])


@helper
def _near_obstacles(
    world: Dynamics, ground: Ground, guide: Guide, slices: Array, time: float, x: float, y: float
) -> tuple[float, float]:
    return slope_near_obstacles(slices, 0.0, guide.mesh, ground, world, time, x, y, True)[:2]


@inline
def optimal_control(
    world: Dynamics, ground: Ground, guide: Guide, slices: Array, time: float, x: float, y: float
) -> tuple[float, float]:
    along_x, along_y = slope(slices, 0.0, guide.mesh, x, y)
    if clearance_at(ground, world, time, x, y) < sight_margin(guide.mesh) or not np.isfinite(along_x + along_y):
        along_x, along_y = _near_obstacles(world, ground, guide, slices, time, x, y)
    steepness = np.sqrt(along_x**2 + along_y**2) * guide.mesh.width / guide.mesh.nx
    gain = 2 * world.noise / max(steepness / STEEPEST, 1.0)
    return (gain * along_x, gain * along_y) if np.isfinite(steepness) else (0.0, 0.0)


@kernel
def _controls_along(
    world: Dynamics, ground: Ground, guide: Guide, times: Array, paths: Array, slices: Array, out: Array
) -> None:
    for tick in range(len(paths)):
        if tick % (1 + len(paths) // READINGS) == 0:
            read_slices(guide, times[tick], slices)
        for p in range(paths.shape[2]):
            x, y = paths[tick, 0, p], paths[tick, 1, p]
            if x >= 0:
                out[tick, 0, p], out[tick, 1, p] = optimal_control(world, ground, guide, slices, times[tick], x, y)
