"""What moves a particle and what it pays, as tables that kernels read."""

from typing import Any, NamedTuple

import numpy as np

from solvers.boundaries import REFLECTING, Boundaries
from solvers.jit import Array, Real, fill, helper, inline
from solvers.mesh import bilinear, cell_holding, nearest_image, per_unit
from solvers.walls import Gap, Walls, epoch_at, gap_at, is_free, span_holding

Pair = tuple[float, float]


class Dynamics(NamedTuple):
    """dXᵢ = bᵢ dt + σᵢ·(vᵢ dt + √(2T) dWᵢ) in a box, so that the control is uᵢ = σᵢvᵢ and its effort |v|²/4T.

    drift, spreads: (epoch, 2, ny, nx) of b and σ, with one cell if uniform. epochs, spread_epochs: their ends.
    sideways: the kicks along y as a share of those along x. It is 0 on a line.
    """

    width: float
    height: float
    noise: float
    drift: Array
    epochs: Array
    seed: int
    sideways: float
    spreads: Array = np.ones((1, 2, 1, 1), np.float32)
    spread_epochs: Array = np.array([0.0, 1.0])
    boundaries: Boundaries = (REFLECTING, REFLECTING)
    noisy: tuple[bool, bool] = (True, True)

    def drifting(self, drift: Array) -> Dynamics:
        """With another drift, whose layers divide time evenly."""
        return self._replace(drift=drift, epochs=np.linspace(0, 1, len(drift) + 1))


class Clearance(NamedTuple):
    """rooms: (epoch, ny, nx) how long a step may be before it could meet a wall, the goal, or a jump in the drift or
    the cost. It is 0 within a cell or two of a wall or the goal. to_edges: the same for the cost alone.
    hard_edges: whether the cost has such a jump.
    """

    epochs: Array
    rooms: Array
    to_edges: Array
    hard_edges: bool


class CostTables(NamedTuple):
    """The costs, which in units of λ are

        running:  (running[epoch, y, x] − least_running)·running_scale
        terminal: (terminal[y, x] + weight·|x − target|² − least_terminal)·terminal_scale

    A `stepwise` terminal cost is read cell by cell, and any other between the centres.
    """

    walls: Walls
    goal: Walls
    running: Array
    epochs: Array
    least_running: float
    running_scale: float
    terminal: Array
    stepwise: bool
    target: Pair
    weight: float
    least_terminal: float
    terminal_scale: float
    clearance: Clearance


class TimeStep(NamedTuple):
    """A span of time in which no field changes, with the layer of each table for it. `key` selects its noise."""

    begin: float
    length: float
    key: int
    wall_epoch: int
    drift: Array
    spreads: Array
    running: Array
    rooms: Array
    to_edges: Array


@inline
def step_from(world: Dynamics, cost_tables: CostTables, begin: float, length: float, key: int) -> TimeStep:
    """A step of time, with the layers of the tables that hold its middle."""
    middle, clearance = begin + length / 2, cost_tables.clearance
    drift, running = (
        world.drift[span_holding(world.epochs, middle)],
        cost_tables.running[span_holding(cost_tables.epochs, middle)],
    )
    layer = span_holding(clearance.epochs, middle)
    rooms, to_edges = clearance.rooms[layer], clearance.to_edges[min(layer, len(clearance.to_edges) - 1)]
    spreads = world.spreads[span_holding(world.spread_epochs, middle)]
    return TimeStep(begin, length, key, epoch_at(cost_tables.walls, middle), drift, spreads, running, rooms, to_edges)


@inline
def spreads_in(table: Array, world: Dynamics, x: float, y: float) -> Pair:
    """σ along each axis at a point, from one layer (2, ny, nx) of its table."""
    return np.float64(nearest(table[0], world, x, y)), np.float64(nearest(table[1], world, x, y))


@inline
def spreads_at(world: Dynamics, time: float, x: float, y: float) -> Pair:
    """σ along each axis, at a point and a time."""
    return spreads_in(world.spreads[span_holding(world.spread_epochs, time)], world, x, y)


@inline
def noises_of(world: Dynamics, spreads: Pair) -> Pair:
    """Tᵢ along each axis."""
    return world.noise * spreads[0] ** 2, world.noise * spreads[1] ** 2


@inline
def channels(world: Dynamics) -> Pair:
    """How much of a draw of noise each axis takes, which is none if it never has any."""
    return 1.0 * world.noisy[0], world.sideways * world.noisy[1]


@inline
def layer(table: Array, time: float) -> int:
    """Of a table whose layers divide time evenly."""
    return min(int(time * len(table)), len(table) - 1)


@inline
def nearest(plane: Array, world: Dynamics, x: float, y: float) -> Any:
    """The entry of a `plane` (ny, nx) whose cell holds a point in reduced coordinates."""
    ny, nx = plane.shape
    return plane[cell_holding(y, per_unit(ny, world.height), ny), cell_holding(x, per_unit(nx, world.width), nx)]


@helper
def gather_nearest(
    plane: Array, world: Dynamics, xs: Array, ys: Array, cells: Array, out: Array, located: bool = False
) -> None:
    """`nearest` for many points. `cells` is room to work in, unless they are `located` there already."""
    ny, nx = plane.shape
    flat = plane.reshape(-1)
    if len(flat) == 1:
        fill(out, len(xs), flat[0])
        return
    per_x, per_y = per_unit(nx, world.width), per_unit(ny, world.height)
    for p in range(0 if located else len(xs)):
        cells[p] = np.uint32(cell_holding(ys[p], per_y, ny) * np.uint32(nx)) + cell_holding(xs[p], per_x, nx)
    for p in range(len(xs)):
        out[p] = flat[cells[p]]


@helper
def list_equal(values: Array, count: int, wanted: Real, out: Array) -> int:
    """List in `out` which of the first `count` values equal the wanted one, and give their number."""
    found = 0
    for p in range(count):
        found += values[p] == wanted
    listed = 0
    for p in range(count if found else 0):
        out[listed] = p
        listed += values[p] == wanted
    return found


@inline
def drift_in(field: Array, world: Dynamics, x: float, y: float) -> Pair:
    """The reduced drift at a point, from one layer (2, ny, nx) of its table."""
    if field.size == 2:
        return np.float64(field[0, 0, 0]), np.float64(field[1, 0, 0])
    return bilinear(field[0], world, x, y), bilinear(field[1], world, x, y) if world.height > 0 else 0.0


@inline
def mean_drift(world: Dynamics, time: float, dt: float, x: float, y: float) -> Pair:
    """At one place, over a span that may hold several epochs."""
    along_x = along_y = 0.0
    for epoch in range(span_holding(world.epochs, time), span_holding(world.epochs, time + dt) + 1):
        share, (flow_x, flow_y) = _share(world.epochs, epoch, time, dt), drift_in(world.drift[epoch], world, x, y)
        along_x, along_y = along_x + share * flow_x, along_y + share * flow_y
    return along_x, along_y


@inline
def _share(epochs: Array, epoch: int, time: float, dt: float) -> float:
    """Of a span of time, in an epoch. The last epoch goes on past the horizon."""
    end = time + dt if epoch == len(epochs) - 2 else min(time + dt, epochs[epoch + 1])
    return (end - max(time, epochs[epoch])) / dt


@inline
def rate_in(costs: Array, cost_tables: CostTables, world: Dynamics, x: float, y: float) -> float:
    """The running cost above its least value at a point, in λ for the whole horizon."""
    return float((nearest(costs, world, x, y) - cost_tables.least_running) * cost_tables.running_scale)


@inline
def mean_rate(cost_tables: CostTables, world: Dynamics, time: float, dt: float, x: float, y: float) -> float:
    """As `rate_in`, averaged over a span that may hold several epochs."""
    rate = 0.0
    for epoch in range(span_holding(cost_tables.epochs, time), span_holding(cost_tables.epochs, time + dt) + 1):
        rate += _share(cost_tables.epochs, epoch, time, dt) * rate_in(
            cost_tables.running[epoch], cost_tables, world, x, y
        )
    return rate


@inline
def terminal_at(cost_tables: CostTables, world: Dynamics, x: float, y: float) -> float:
    """Φ above its least value at a point, in units of λ."""
    target_x, target_y = nearest_image(world, x, y, cost_tables.target[0], cost_tables.target[1])
    pull = cost_tables.weight * ((x - target_x) ** 2 + (y - target_y) ** 2)
    cost = (
        np.float64(nearest(cost_tables.terminal, world, x, y))
        if cost_tables.stepwise
        else bilinear(cost_tables.terminal, world, x, y)
    )
    return (cost + pull - cost_tables.least_terminal) * cost_tables.terminal_scale


@inline
def clearance_at(cost_tables: CostTables, world: Dynamics, time: float, x: float, y: float) -> float:
    """The reduced distance from a point to the nearest wall, goal or jump."""
    return np.float64(
        nearest(cost_tables.clearance.rooms[span_holding(cost_tables.clearance.epochs, time)], world, x, y)
    )


@inline
def _stays_within(free: Gap, start: float, end: float, dt: float, variance: float) -> float:
    """The chance that a Brownian bridge keeps to a free stretch, whose ends may move."""
    low, high = free.low + free.low_speed * dt, free.high + free.high_speed * dt
    if not (free.low < start < free.high and low < end < high):
        return 0.0
    chance = 1.0
    for odds in ((start - free.low) * (end - low), (free.high - start) * (high - end)):
        if odds < 6 * variance:
            chance *= 1 - np.exp(-2 * odds / variance)
    return chance


@helper
def survival(
    walls: Walls,
    epoch: int,
    time: float,
    dt: float,
    start: Pair,
    end: Pair,
    noises: Pair,
) -> float:
    """The chance that a Brownian path between two points touches no wall, during a span within one epoch.

    Moving along x and then along y gives the exact chance beside a straight wall at any angle. The middle of the
    straight line must be free too, so that a path as drawn cuts no corner.
    """
    (x, y), (to_x, to_y) = start, end
    chance = _stays_within(gap_at(walls, epoch, time, 0, x, y), x, to_x, dt, 2 * noises[0] * dt)
    if chance == 0 or walls.raster.height == 0:
        return chance
    column = gap_at(walls, epoch, time + dt, 1, y, to_x)
    chance *= _stays_within(Gap(column.low, column.high, 0.0, 0.0), y, to_y, dt, 2 * noises[1] * dt)
    middle_x = (x + to_x) / 2
    row = gap_at(walls, epoch, time + dt / 2, 0, middle_x, (y + to_y) / 2)
    return chance if chance > 0 and row.low < row.high and is_free(walls, epoch, time + dt, to_x, to_y) else 0.0


@inline
def survival_through(walls: Walls, time: float, dt: float, start: Pair, end: Pair, noises: Pair) -> float:
    """As `survival`, over a span that may hold several epochs. Each sees its part of the straight line."""
    chance, (x, y), (to_x, to_y) = 1.0, start, end
    for epoch in range(epoch_at(walls, time), epoch_at(walls, time + dt * (1 - 1e-12)) + 1):
        first = max(walls.times[epoch] - time, 0.0) / dt
        last = first + _share(walls.times, epoch, time, dt)
        near, far = (x + first * (to_x - x), y + first * (to_y - y)), (x + last * (to_x - x), y + last * (to_y - y))
        # Shared out like this, a face that stands in several epochs counts just as if it stood in one.
        share = max(last - first, 1e-12)
        shared = noises[0] / share, noises[1] / share
        part = survival(walls, epoch, time + first * dt, (last - first) * dt, near, far, shared)
        chance *= part**share if last - first < 1 else part
    return chance
