"""What passive paths pay. They do not depend on the cost, so they are made once and priced again after each edit."""

from dataclasses import dataclass

import numpy as np

from solvers.jit import Array, inline, kernel
from solvers.paths import noise
from solvers.paths.clock import TICKS, TIMES
from solvers.paths.world import (
    Dynamics,
    Ground,
    clearance_at,
    fold,
    gather_nearest,
    layer,
    list_equal,
    rate_at,
    survival,
    terminal_at,
)
from solvers.walls import epoch_at

DEPTH_AT_HARD_EDGES = 5
DEPTH_AT_WALLS = 1


@dataclass(frozen=True)
class Prices:
    """costs: (particle,) the state cost above its least value, in units of λ; ∞ for a path that met a wall.
    last_tick: (particle,) the last time at which each path is still alive, as an index of the clock.
    """

    costs: Array
    last_tick: Array


def terminal_costs(world: Dynamics, ground: Ground, ends: Array) -> Array:
    costs = np.empty(ends.shape[1])
    _price_ends(world, ground, ends, costs)
    return costs


def price(
    world: Dynamics, ground: Ground, particles: Array, paths: Array, ceiling: float, arrivals: Array | None = None
) -> Prices:
    """Price `paths` (time, 2, particle). Between ticks, near an obstacle, each is a Brownian bridge.

    A path that has paid more than `ceiling` no longer has its cost refined there, though walls still end it. One
    that has a tick among the `arrivals` pays until half way through that.
    """
    costs = terminal_costs(world, ground, paths[-1])
    last_tick = np.full(len(particles), TICKS, np.int32)
    if ground.running.size > 1 or ground.walls.present:
        readings, cells = np.zeros((4, len(costs)), np.float32), np.empty(len(costs) + 1, np.uint32)
        pending = np.empty((DEPTH_AT_HARD_EDGES + 2, 3))
        until = (last_tick if arrivals is None else arrivals).astype(np.float32) + np.float32(0.5)
        _price(world, ground, particles, paths, ceiling, until, costs, last_tick, readings, cells, pending)
    return Prices(costs, last_tick)


@kernel
def _price_ends(world: Dynamics, ground: Ground, ends: Array, costs: Array) -> None:
    for p in range(len(costs)):
        costs[p] = terminal_at(ground, world, ends[0, p], ends[1, p])


@inline
def _price_bridge(
    world: Dynamics, ground: Ground, particle: int, tick: int, x: float, y: float, depth: int, pending: Array
) -> float:
    """The cost of the tick whose whole step is at the bottom of `pending`; ∞ if it touches a wall."""
    walls, length = ground.walls, TIMES[tick + 1] - TIMES[tick]
    top, time, cost, chance = 0, TIMES[tick], 0.0, 1.0
    while top >= 0 and chance > 0:
        node, step_x, step_y = int(pending[top, 0]), pending[top, 1], pending[top, 2]
        dt = noise.share_of(node) * length
        spread = np.sqrt(2 * world.noise * dt)
        from_x, from_y = fold(x, world.width), fold(y, world.height)
        to_x, to_y = fold(x + step_x, world.width), fold(y + step_y, world.height)
        room = clearance_at(ground, world, time, from_x, from_y) + clearance_at(ground, world, time, to_x, to_y)
        near = room < np.sqrt(step_x**2 + step_y**2) + 3 * spread
        first, last = epoch_at(walls, time), epoch_at(walls, time + dt * (1 - 1e-9))
        if near and node < 1 << (DEPTH_AT_HARD_EDGES if last > first else depth):
            noise.halve(world.seed, particle, tick, spread, world.sideways, pending, top)
            top += 1
            continue
        for epoch in range(first, last + 1 if near and len(walls.faces) else 0):
            overlap = min(time + dt, walls.times[epoch + 1]) - max(time, walls.times[epoch])
            chance *= survival(walls, epoch, from_x, from_y, to_x, to_y, 2 * world.noise * overlap)
        cost += (rate_at(ground, world, time, from_x, from_y) + rate_at(ground, world, time + dt, to_x, to_y)) * dt / 2
        x, y, time, top = x + step_x, y + step_y, time + dt, top - 1
    return cost if chance == 1 or noise.uniform(world.seed, particle, tick, noise.CHANCE) < chance else np.inf


@kernel
def _price(
    world: Dynamics,
    ground: Ground,
    particles: Array,
    paths: Array,
    ceiling: float,
    until: Array,
    costs: Array,
    last_tick: Array,
    readings: Array,
    cells: Array,
    pending: Array,
) -> None:
    count = len(costs)
    for tick in range(TICKS):
        dt, xs, ys, to_xs, to_ys = (
            TIMES[tick + 1] - TIMES[tick],
            paths[tick, 0],
            paths[tick, 1],
            paths[tick + 1, 0],
            paths[tick + 1, 1],
        )
        rates, to_rates, room, to_room = readings[tick & 1], readings[1 - (tick & 1)], readings[2], readings[3]
        if tick == 0:
            gather_nearest(ground.running[0], world, xs, ys, cells, rates)
        gather_nearest(ground.running[layer(ground.running, TIMES[tick + 1])], world, to_xs, to_ys, cells, to_rates)
        if ground.clearance.size > 1:
            clearances, reach = (
                ground.clearance[layer(ground.clearance, TIMES[tick])],
                3 * np.sqrt(2 * world.noise * dt),
            )
            gather_nearest(clearances, world, xs, ys, cells, room)
            gather_nearest(clearances, world, to_xs, to_ys, cells, to_room)
            for p in range(count):
                stride = np.sqrt((to_xs[p] - xs[p]) ** 2 + (to_ys[p] - ys[p]) ** 2)
                room[p] = (
                    (room[p] + to_room[p] < stride + reach)
                    & (tick + 1 < until[p])
                    & (costs[p] < (np.inf if len(ground.walls.faces) else ceiling))
                )
            for p in cells[: list_equal(room, count, np.float32(1), cells)]:
                pending[0, 0], pending[0, 1], pending[0, 2] = 1, to_xs[p] - xs[p], to_ys[p] - ys[p]
                depth = DEPTH_AT_HARD_EDGES if ground.hard_edges and costs[p] < ceiling else DEPTH_AT_WALLS
                x, y = np.float64(xs[p]), np.float64(ys[p])
                costs[p] += _price_bridge(world, ground, particles[p], tick, x, y, depth, pending)
                last_tick[p] = TICKS if costs[p] < np.inf else tick
        for p in range(count):
            cost = ((rates[p] + to_rates[p]) / 2 - ground.least_running) * (ground.running_scale * dt)
            costs[p] += 0.0 if room[p] else cost * min(max(until[p] - tick, 0.0), 1.0)
