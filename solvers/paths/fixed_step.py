"""One step of Heun's method with a given push. Its law under any control is known exactly, so paths can be weighed."""

from solvers.jit import inline
from solvers.paths.tables import CostTables, Dynamics, clearance_at, fold, mean_drift, mean_rate, survival_through

Pair = tuple[float, float]


@inline
def heun_step(
    world: Dynamics, cost_tables: CostTables, time: float, dt: float, place: Pair, push: Pair
) -> tuple[float, float, float, float]:
    """Where it ends, its running cost in units of λ, and the chance that it touched no wall. `push` is u·dt + noise."""
    x, y = place
    drift_x, drift_y = mean_drift(world, time, dt, x, y)
    to_x, to_y = x + drift_x * dt + push[0], y + drift_y * dt + push[1]
    later_x, later_y = mean_drift(world, time, dt, fold(to_x, world.width), fold(to_y, world.height))
    to_x = fold(to_x + (later_x - drift_x) * dt / 2, world.width)
    to_y = fold(to_y + (later_y - drift_y) * dt / 2, world.height)
    cost = (
        (mean_rate(cost_tables, world, time, dt, x, y) + mean_rate(cost_tables, world, time, dt, to_x, to_y)) * dt / 2
    )
    chance, walls = 1.0, cost_tables.walls
    if len(walls.faces):
        room = clearance_at(cost_tables, world, time, x, y) - abs(to_x - x) - abs(to_y - y)
        changing = len(walls.times) > 2
        if changing or room < 0 or room * room < 18 * world.noise * dt:
            chance = survival_through(walls, time, dt, (x, y), (to_x, to_y), world.noise)
    return to_x, to_y, cost, chance
