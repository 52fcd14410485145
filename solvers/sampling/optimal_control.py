"""u* at single points, for samplers that are shown the grid's answer."""

import numpy as np

from solvers.jit import Array, helper, inline, kernel
from solvers.paths.near_walls import slope_near_walls
from solvers.paths.policy import FeedbackPolicy, blend_slices
from solvers.paths.tables import CostTables, Dynamics, TimeStep, spreads_in, step_from

READINGS = 400
"""ψ is read afresh at about this many times along a path."""
CLOSEST = 0.4
"""Nearer to an obstacle than this, in cells, the push away from it grows no more, since their steps do not shorten."""


def controls_along(
    world: Dynamics, cost_tables: CostTables, policy: FeedbackPolicy, times: Array, paths: Array
) -> Array:
    """u* at each point of `paths` (time, 2, path), and 0 where that is NaN."""
    controls, points = np.zeros(paths.shape), np.ascontiguousarray(paths, np.float64)
    _controls_along(world, cost_tables, policy, times, points, policy.room_for_slices(), controls)
    return controls


@helper
def read_slices(policy: FeedbackPolicy, time: float, slices: Array) -> None:
    """Fill both `slices` with log ψ at a time."""
    blend_slices(policy, time, slices[0])
    blend_slices(policy, time, slices[1])


@inline
def optimal_control(
    world: Dynamics, cost_tables: CostTables, policy: FeedbackPolicy, slices: Array, step: TimeStep, x: float, y: float
) -> tuple[float, float]:
    """u*/σ = 2Tσ·∇log ψ at a point, in reduced units."""
    closest = CLOSEST * policy.mesh.width / policy.mesh.nx
    along_x, along_y, _ = slope_near_walls(world, cost_tables, policy, step, slices, 0.0, closest, x, y)
    spread_x, spread_y = spreads_in(step.spreads, world, x, y)
    return (
        2 * world.noise * spread_x * along_x if spread_x else 0.0,
        2 * world.noise * spread_y * along_y if spread_y else 0.0,
    )


@kernel
def _controls_along(
    world: Dynamics,
    cost_tables: CostTables,
    policy: FeedbackPolicy,
    times: Array,
    paths: Array,
    slices: Array,
    out: Array,
) -> None:
    for tick in range(len(paths)):
        if tick % (1 + len(paths) // READINGS) == 0:
            read_slices(policy, times[tick], slices)
        step = step_from(world, cost_tables, times[tick], 0.0, tick)
        for p in range(paths.shape[2]):
            x, y = paths[tick, 0, p], paths[tick, 1, p]
            if x >= 0:
                out[tick, 0, p], out[tick, 1, p] = optimal_control(world, cost_tables, policy, slices, step, x, y)
