"""What paths pay that are known only at the ticks."""

import numpy as np

from solvers.elementary import greater, lesser
from solvers.jit import Array, kernel
from solvers.mesh import nearest_image
from solvers.paths import noise
from solvers.paths.block_layout import BLOCK
from solvers.paths.tables import (
    CostTables,
    Dynamics,
    gather_nearest,
    mean_rate,
    noises_of,
    spreads_at,
    survival_through,
    terminal_at,
)
from solvers.paths.time_steps import TICKS, TIMES
from solvers.walls import span_holding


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


def tick_costs(world: Dynamics, cost_tables: CostTables, paths: Array, ended: Array) -> Array:
    """A quick estimate of the running cost of the first of some `paths` (time, 2, particle), each until it `ended`."""
    costs, rates, cells = np.zeros(len(ended), np.float32), np.empty(BLOCK, np.float32), np.empty(BLOCK, np.uint32)
    _price_ticks(world, cost_tables, paths, ended.astype(np.float32), cells, rates, costs)
    return costs * np.float64(cost_tables.running_scale)


@kernel
def _price_ticks(
    world: Dynamics, cost_tables: CostTables, paths: Array, ended: Array, cells: Array, rates: Array, costs: Array
) -> None:
    """By the midpoint rule, on four ticks at a time."""
    least = np.float32(cost_tables.least_running)
    for tick in range(2, TICKS, 4):
        begin, length = np.float32(TIMES[tick - 2]), np.float32(TIMES[tick + 2] - TIMES[tick - 2])
        table = cost_tables.running[span_holding(cost_tables.epochs, TIMES[tick])]
        for first in range(0, len(costs), BLOCK):
            sums, ends = costs[first : first + BLOCK], ended[first:]
            xs, ys = paths[tick, 0, first : first + len(sums)], paths[tick, 1, first:]
            gather_nearest(table, world, xs, ys, cells, rates)
            for p in range(len(sums)):
                sums[p] += (rates[p] - least) * greater(lesser(ends[p] - begin, length), np.float32(0))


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
                noises = noises_of(world, spreads_at(world, time, *start))
                end = nearest_image(world, start[0], start[1], end[0], end[1])
                chance = survival_through(cost_tables.walls, time, dt, start, end, noises)
                if chance < 1 and noise.uniform(world.seed, particles[p], tick, noise.CHANCE) > chance:
                    costs[p], last_tick[p] = np.inf, tick
