"""One step of Heun's method with a given push. Its law under any control is known exactly, so paths can be weighed."""

from solvers.jit import inline
from solvers.mesh import inside, nearest_image
from solvers.paths.arrival import missing
from solvers.paths.tables import (
    CostTables,
    Dynamics,
    Pair,
    clearance_at,
    mean_drift,
    mean_rate,
    noises_of,
    spreads_at,
    survival_through,
)


@inline
def heun_step(
    world: Dynamics, cost_tables: CostTables, time: float, dt: float, place: Pair, push: Pair
) -> tuple[float, float, float, float, float]:
    """Where it ends, its running cost in units of λ, and the chances that it touched no wall and missed the goal.
    `push` is v·dt + noise."""
    x, y = place
    (drift_x, drift_y), spreads = mean_drift(world, time, dt, x, y), spreads_at(world, time, x, y)
    to_x, to_y = x + drift_x * dt + spreads[0] * push[0], y + drift_y * dt + spreads[1] * push[1]
    later_x, later_y = mean_drift(world, time, dt, *inside(world, to_x, to_y))
    to_x, to_y = inside(world, to_x + (later_x - drift_x) * dt / 2, to_y + (later_y - drift_y) * dt / 2)
    cost = (
        (mean_rate(cost_tables, world, time, dt, x, y) + mean_rate(cost_tables, world, time, dt, to_x, to_y)) * dt / 2
    )
    end, noises = nearest_image(world, x, y, to_x, to_y), noises_of(world, spreads)
    chance, walls = 1.0, cost_tables.walls
    if len(walls.faces):
        room = clearance_at(cost_tables, world, time, x, y) - abs(end[0] - x) - abs(end[1] - y)
        changing = len(walls.times) > 2
        if changing or room < 0 or room * room < 18 * max(noises[0], noises[1]) * dt:
            chance = survival_through(walls, time, dt, place, end, noises)
    return to_x, to_y, cost, chance, missing(cost_tables, time, dt, place, end, noises)
