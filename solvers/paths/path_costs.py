"""What paths pay that are known only at the ticks."""

import numpy as np

from solvers.jit import Array, kernel
from solvers.paths import noise
from solvers.paths.tables import CostTables, Dynamics, mean_rate, survival_through, terminal_at
from solvers.paths.time_steps import TICKS, TIMES


def terminal_costs(world: Dynamics, cost_tables: CostTables, ends: Array) -> Array:
    """Φ above its least value, in units of λ."""
    costs = np.empty(ends.shape[1])
    _price_ends(world, cost_tables, ends, costs)
    return costs


def running_costs(
    world: Dynamics, cost_tables: CostTables, particles: Array, paths: Array, stride: int = 1
) -> tuple[Array, Array]:
    """Of `paths` (time, 2, particle) that are read at every `stride` ticks, by the trapezoid rule; ∞ for one that meets
    a wall. With the last tick at which each is still clear of the walls."""
    costs, last_tick = np.zeros(len(particles)), np.full(len(particles), TICKS)
    _price_ways(world, cost_tables, particles, paths, stride, costs, last_tick)
    return costs, last_tick


@kernel
def _price_ends(world: Dynamics, cost_tables: CostTables, ends: Array, costs: Array) -> None:
    for p in range(len(costs)):
        costs[p] = terminal_at(cost_tables, world, ends[0, p], ends[1, p])


@kernel
def _price_ways(
    world: Dynamics,
    cost_tables: CostTables,
    particles: Array,
    paths: Array,
    stride: int,
    costs: Array,
    last_tick: Array,
) -> None:
    for tick in range(0, TICKS, stride):
        time, dt, here, there = TIMES[tick], TIMES[tick + stride] - TIMES[tick], paths[tick], paths[tick + stride]
        for p in range(len(costs)):
            start, end = (1.0 * here[0, p], 1.0 * here[1, p]), (1.0 * there[0, p], 1.0 * there[1, p])
            costs[p] += (
                (mean_rate(cost_tables, world, time, dt, *start) + mean_rate(cost_tables, world, time, dt, *end))
                * dt
                / 2
            )
            if len(cost_tables.walls.faces) and last_tick[p] == TICKS:
                chance = survival_through(cost_tables.walls, time, dt, start, end, world.noise)
                if chance < 1 and noise.uniform(world.seed, particles[p], tick, noise.CHANCE) > chance:
                    costs[p], last_tick[p] = np.inf, tick
