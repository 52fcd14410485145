"""The one rollout kernel. A block of rollouts moves together, a row to each quantity, so that its loops vectorise."""

from typing import NamedTuple

import numpy as np
from numpy import float32 as single

from solvers.boundaries import PERIODIC
from solvers.elementary import either, greater, lesser
from solvers.jit import Array, fill, helper, inline
from solvers.mesh import bilinear
from solvers.mppi.system import State, System, clip
from solvers.paths import noise
from solvers.paths.block_layout import PITCH
from solvers.paths.tables import CostTables, Dynamics, channels, gather_nearest, layer, nearest, terminal_at
from solvers.walls import span_holding

X, Y, COS, SIN, VX, VY, SPIN, U, V, PERTURBATION_U, PERTURBATION_V, FLOW_X, FLOW_Y, ICE = (
    row * PITCH for row in range(14)
)
RATE, ROOM, FORMER_ROOM, AT_GOAL, STRIDE, GOING, LASTED, COST, EFFORT = (row * PITCH for row in range(14, 23))
ROWS = 23
MARGIN_COST = 12.0
"""What a step costs, in units of λ, when it has used up the whole margin beside a wall."""


class Ending(NamedTuple):
    """What a rollout pays at the end of a short look-ahead: Φ if there is no table (layers, ny, nx), and else

        linear·d + square·d² / (the time left + grace),  where d is read from the table.

    On a circuit, d leaps by about one `lap` at the finish.
    """

    table: Array
    linear: float = 1.0
    square: float = 0.0
    grace: float = 1.0
    lap: float = 0.0


class Model(NamedTuple):
    """The world as the planner knows it. Tables are (layers, ny, nx).

    room: the distance to a wall. A body of `radius` must keep clear, and pays for coming within `margin` of that.
    running_cost: paid for each step. If it is `infinite_horizon`, the look-ahead runs on past the end of the clock.
    """

    world: Dynamics
    cost_tables: CostTables
    room: Array
    goal: Array
    ice: Array
    ending: Ending
    radius: float
    margin: float
    running_cost: float
    infinite_horizon: bool


class Sampler(NamedTuple):
    """Each control is perturbed by noise of this `spread`, which keeps a share `memory` of its last value."""

    spread: float
    memory: float
    limit: float
    dt: float


@inline
def state_in(block: Array, p: int) -> State:
    """The state of rollout `p` of a block."""
    x, y = 1.0 * block[X + p], 1.0 * block[Y + p]
    return (
        x,
        y,
        1.0 * block[COS + p],
        1.0 * block[SIN + p],
        1.0 * block[VX + p],
        1.0 * block[VY + p],
        1.0 * block[SPIN + p],
    )


@inline
def _store(state: State, going: bool, block: Array, p: int) -> None:
    block[X + p] = either(going, single(state[0]), block[X + p])
    block[Y + p] = either(going, single(state[1]), block[Y + p])
    block[COS + p], block[SIN + p], block[VX + p], block[VY + p], block[SPIN + p] = state[2:]


@helper
def roll_out(
    system: System,
    model: Model,
    sampler: Sampler,
    state: State,
    time: float,
    plan: Array,
    stream: tuple[int, int, int],
    count: int,
    perturbations: Array,
    traces: Array,
    block: Array,
    cells: Array,
) -> None:
    """Leave COST, EFFORT and LASTED in the block, for `count` rollouts around a `plan` (step, 2).

    stream: the first one's number, the tick and the episode.
    perturbations: (step, 2, BLOCK) gets what each did differently.
    traces: (point, 2, rollout) gets evenly spaced points of the first few.
    """
    world, cost_tables, steps = model.world, model.cost_tables, len(plan)
    xs, ys = block[X : X + count], block[Y : Y + count]
    for p in range(count):
        _store(state, True, block, p)
    for row in (PERTURBATION_U, PERTURBATION_V, COST, EFFORT):
        fill(block[row:], count, 0.0)
    here = nearest(model.room[layer(model.room, time)], world, state[0], state[1])
    fill(block[FORMER_ROOM:], count, here)
    fill(block[GOING:], count, 1.0)
    fill(block[LASTED:], count, steps)
    # One that already stands too close must be free to leave.
    closest, traced = min(model.radius, here - 1e-6), 0
    for step in range(steps + 1):
        while traced < len(traces) and (traced * steps + len(traces) - 2) // (len(traces) - 1) <= step:
            for p in range(min(traces.shape[2], count)):
                traces[traced, 0, p], traces[traced, 1, p] = xs[p], ys[p]
            traced += 1
        if step == steps:
            break
        now, later = time + step * sampler.dt, time + (step + 1) * sampler.dt
        _draw_controls(sampler, world, plan, step, stream, count, perturbations[step, 0], perturbations[step, 1], block)
        drift = world.drift[span_holding(world.epochs, now)]
        gather_nearest(drift[0], world, xs, ys, cells, block[FLOW_X:])
        gather_nearest(drift[1], world, xs, ys, cells, block[FLOW_Y:], True)
        if world.spreads.size > 2 or world.spreads[0, 0, 0, 0] != world.spreads[0, 1, 0, 0]:
            _follow_uneven_noise(world, now, sampler.dt, count, block, cells)
        gather_nearest(model.ice[0], world, xs, ys, cells, block[ICE:])
        _move(system, world, count, block)
        gather_nearest(cost_tables.running[span_holding(cost_tables.epochs, later)], world, xs, ys, cells, block[RATE:])
        gather_nearest(model.room[layer(model.room, later)], world, xs, ys, cells, block[ROOM:])
        gather_nearest(model.goal[0], world, xs, ys, cells, block[AT_GOAL:])
        _pay(model, sampler.dt, closest, step, count, block)
    _end(system, model, state, time + steps * sampler.dt, count, block)


@helper
def _draw_controls(
    sampler: Sampler,
    world: Dynamics,
    plan: Array,
    step: int,
    stream: tuple[int, int, int],
    count: int,
    perturbations_u: Array,
    perturbations_v: Array,
    block: Array,
) -> None:
    """EFFORT gathers Girsanov's term, planᵀ Σ⁻¹ ε, which is why a warm start does not change the answer."""
    first, tick, episode = stream
    memory = single(sampler.memory if step else 0.0)
    fresh = single(sampler.spread * np.sqrt(1 - memory * memory))
    u, v, limit = plan[step, 0], plan[step, 1], single(sampler.limit)
    along_x, along_y = single(channels(world)[0]), single(channels(world)[1])
    before, per_fresh = plan[max(step - 1, 0)], single(1 / fresh if fresh > 0 else 0.0)
    news_u, news_v = (u - memory * before[0]) * per_fresh, (v - memory * before[1]) * per_fresh
    for p in range(count):
        block[U + p], block[V + p] = noise.polar(world.seed, (episode << 24) + first + p, tick, noise.IMAGINED + step)
    for p in range(count):
        one, other = noise.box_muller(block[U + p], block[V + p])
        block[PERTURBATION_U + p] = memory * block[PERTURBATION_U + p] + fresh * one * along_x
        block[PERTURBATION_V + p] = memory * block[PERTURBATION_V + p] + fresh * other * along_y
        block[EFFORT + p] += (news_u * one + news_v * other) * block[GOING + p]
        block[EFFORT + p] += (news_u * news_u + news_v * news_v) * single(0.5) * block[GOING + p]
        block[U + p], block[V + p] = (
            clip(u + block[PERTURBATION_U + p], limit),
            clip(v + block[PERTURBATION_V + p], limit),
        )
    for p in range(count):
        perturbations_u[p] = block[U + p] - u
    for p in range(count):
        perturbations_v[p] = block[V + p] - v


@helper
def _follow_uneven_noise(world: Dynamics, time: float, dt: float, count: int, block: Array, cells: Array) -> None:
    """Scale the controls by σ, and read the drift again half a step on, since Euler's rule pumps up an oscillator."""
    xs, ys, spreads = block[X : X + count], block[Y:], world.spreads[span_holding(world.spread_epochs, time)]
    halfway_xs, halfway_ys = block[RATE : RATE + count], block[ROOM:]  # both rows are read afresh after the move
    gather_nearest(spreads[0], world, xs, ys, cells, halfway_xs)
    gather_nearest(spreads[1], world, xs, ys, cells, halfway_ys, True)
    for p in range(count):
        block[U + p] *= block[RATE + p]
        block[V + p] *= block[ROOM + p]
        block[RATE + p] = block[X + p] + (block[FLOW_X + p] + block[U + p]) * single(dt / 2)
        block[ROOM + p] = block[Y + p] + (block[FLOW_Y + p] + block[V + p]) * single(dt / 2)
    drift = world.drift[span_holding(world.epochs, time)]
    gather_nearest(drift[0], world, halfway_xs, halfway_ys, cells, block[FLOW_X:])
    gather_nearest(drift[1], world, halfway_xs, halfway_ys, cells, block[FLOW_Y:], True)


@helper
def _move(system: System, world: Dynamics, count: int, block: Array) -> None:
    """A stride that spans most of a periodic axis has gone the other way round."""
    period_x = world.width if world.boundaries[0] == PERIODIC else np.inf
    period_y = world.height if world.boundaries[1] == PERIODIC else np.inf
    for p in range(count):
        before, control = state_in(block, p), (1.0 * block[U + p], 1.0 * block[V + p])
        after = system.move(before, control, (1.0 * block[FLOW_X + p], 1.0 * block[FLOW_Y + p], 1.0 * block[ICE + p]))
        across, up = abs(after[0] - before[0]), abs(after[1] - before[1])
        block[STRIDE + p] = np.sqrt(single(lesser(across, period_x - across) ** 2 + lesser(up, period_y - up) ** 2))
        block[COST + p] += system.price(after, control) * block[GOING + p]
        _store(after, block[GOING + p] > 0, block, p)


@helper
def _pay(model: Model, dt: float, closest: float, step: int, count: int, block: Array) -> None:
    least, scale = single(model.cost_tables.least_running), single(model.cost_tables.running_scale * dt)
    wary, per_margin, running_cost = (
        single(model.radius + model.margin),
        single(1 / model.margin),
        single(model.running_cost),
    )
    cell = single(model.world.width / model.room.shape[2])
    for p in range(count):
        room, going = block[ROOM + p], block[GOING + p] > 0
        penetration = greater(wary - room, single(0)) * per_margin
        cost = (block[RATE + p] - least) * scale + single(MARGIN_COST) * penetration * penetration + running_cost
        block[COST + p] += cost if going else single(0)
        # A stride longer than the room at its two ends may have leapt a thin wall.
        hit = going & (
            (room < single(closest)) | (block[STRIDE + p] > room + block[FORMER_ROOM + p] + single(2) * cell)
        )
        block[LASTED + p] = either(hit, single(step), block[LASTED + p])
        block[GOING + p] = going & ~hit & (block[AT_GOAL + p] == 0)
        block[FORMER_ROOM + p] = room


@helper
def _end(system: System, model: Model, start: State, time: float, count: int, block: Array) -> None:
    world, ending = model.world, model.ending
    pays_terminal = not len(ending.table) or (time > 1 - 1e-9 and not model.infinite_horizon)
    for p in range(count):
        state = state_in(block, p)
        if pays_terminal or not block[GOING + p]:
            block[COST + p] += terminal_at(model.cost_tables, world, state[0], state[1])
            continue
        table, (lead_x, lead_y) = ending.table[layer(ending.table, time)], system.lead(state)
        # It must not look through a wall.
        share = min(max(block[ROOM + p] - model.radius, 0.0) / (np.sqrt(lead_x**2 + lead_y**2) + 1e-12), 1.0)
        x, y = state[0] + share * lead_x, state[1] + share * lead_y
        way = bilinear(table, world, x, y)
        if ending.lap:
            rough = nearest(table, world, x, y)
            way = way if abs(way - rough) < 0.01 * ending.lap else rough
            way -= ending.lap * np.rint((way - nearest(table, world, start[0], start[1])) / ending.lap)
        block[COST + p] += way * (ending.linear + ending.square * way / (max(1 - time, 0.0) + ending.grace))
