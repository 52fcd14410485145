"""A whole step of Heun's method, for a block of particles at once.

Arithmetic and table look-ups are kept in separate loops, since only the first vectorises.
"""

from typing import NamedTuple

import numpy as np
from numpy import float32 as single

from solvers.boundaries import PERIODIC, STICKY
from solvers.elementary import either, greater, lesser
from solvers.jit import Array, fill, helper, inline
from solvers.mesh import per_unit
from solvers.paths import block_layout as at
from solvers.paths.policy import FeedbackPolicy, locate, sight_margin, spline_rise, spline_value
from solvers.paths.tables import CostTables, Dynamics, TimeStep, gather_nearest

WILD = 1.0
"""A step is halved after all if its own change of velocity would move a particle by this many times its length."""
MEMORY = 0.6
"""The share of a particle's stiffness that it still expects after a step that showed less."""


class Precision(NamedTuple):
    """A step is halved while its noise exceeds `reach` times the room around it, or while it lasts more than the share
    `relaxation` of the time in which velocity changes; but not below the length `finest`. Both are judged before the
    step, since a rule that looked at its noise would bias the path. A landing chooses among at least so many `tries`.
    A passive path that has paid a `hopeless` number of λ weighs nothing, and pays no more heed to the room around it.
    """

    reach: float
    relaxation: float
    finest: float
    tries: int
    hopeless: float = np.inf

    def doubled(self) -> Precision:
        """With steps half as long."""
        return Precision(
            self.reach / np.sqrt(2).item(), self.relaxation / 2, self.finest / 2, 2 * self.tries, self.hopeless
        )


Folding = tuple[single, single, single, single, single]


@inline
def folding_of(side: float, boundary: int) -> Folding:
    """The numbers with which one formula, that vectorises, brings a position back by any boundary's rule."""
    if boundary == STICKY or side == 0:
        return single(0), single(side), single(0), single(0), single(0)
    period = single(side if boundary == PERIODIC else 2 * side)
    return single(-np.inf), single(np.inf), period, single(1) / period, single(0.5 * (boundary != PERIODIC))


@inline
def fold(position: single, folding: Folding) -> single:
    """A position brought back into the world."""
    least, most, period, per_period, offset = folding
    position = lesser(greater(position, least), most)
    return single(abs(position - period * np.floor(position * per_period + offset)))


@inline
def _between_centres(position: single, cells_per_unit: single, cells: int) -> tuple[np.int32, single]:
    """The lower of two neighbouring centres, and the place between them."""
    place = position * cells_per_unit - single(0.5)
    lower = greater(lesser(np.int32(place), np.int32(cells - 2)), np.int32(0))
    return lower, lesser(greater(place - single(lower), single(0)), single(1))


@inline
def _near(block: Array, which: int, p: int) -> single:
    return block[at.NEAR + which * at.PITCH + p]


@inline
def _place_between(world: Dynamics, nx: int, ny: int, stride: int, block: Array, cells: Array) -> None:
    per_x, per_y = per_unit(nx, world.width), per_unit(ny, world.height)
    for p in range(at.BLOCK):
        i, block[at.ACROSS + p] = _between_centres(block[at.TO_X + p], per_x, nx)
        j, block[at.UP + p] = _between_centres(block[at.TO_Y + p], per_y, ny)
        cells[p] = np.int32(np.int32(j * np.int32(stride)) + i)


@helper
def _gather_corners(lower: Array, stride: int, block: Array, cells: Array) -> None:
    upper = lower[stride:]
    lower_next, upper_next = lower[1:], upper[1:]
    for p in range(at.BLOCK):
        cell = cells[p]
        block[at.NEAR + p], block[at.NEAR + at.PITCH + p] = lower[cell], lower_next[cell]
        block[at.NEAR + 2 * at.PITCH + p], block[at.NEAR + 3 * at.PITCH + p] = upper[cell], upper_next[cell]


@helper
def _read_drift(drift: Array, world: Dynamics, block: Array, cells: Array) -> None:
    _, ny, nx = drift.shape
    _place_between(world, nx, ny, nx, block, cells)
    for axis in range(2 if world.height > 0 else 1):
        _gather_corners(drift[axis].reshape(-1), nx if ny > 1 else 0, block, cells)
        out = block[at.TO_DRIFT_Y if axis else at.TO_DRIFT_X :]
        for p in range(at.BLOCK):
            below = _near(block, 0, p) + block[at.ACROSS + p] * (_near(block, 1, p) - _near(block, 0, p))
            above = _near(block, 2, p) + block[at.ACROSS + p] * (_near(block, 3, p) - _near(block, 2, p))
            block[at.SPARE + p] = below + block[at.UP + p] * (above - below)
        for p in range(at.BLOCK):
            out[p] = block[at.SPARE + p]


@helper
def _read_control_bilinearly(logs: Array, world: Dynamics, policy: FeedbackPolicy, block: Array, cells: Array) -> None:
    """In the plane, from four centres and not nine."""
    nx, ny = policy.mesh.nx, policy.mesh.ny
    _place_between(world, nx, ny, nx + 2, block, cells)
    _gather_corners(logs.reshape(-1)[nx + 3 :], nx + 2, block, cells)
    gain = single(2 * world.noise)
    gain_x, gain_y = gain * per_unit(nx, world.width), gain * per_unit(ny, world.height)
    for p in range(at.BLOCK):
        along_x, along_y = _near(block, 1, p) - _near(block, 0, p), _near(block, 2, p) - _near(block, 0, p)
        twist = _near(block, 3, p) - _near(block, 2, p) - along_x
        block[at.TO_CONTROL_X + p] = gain_x * (along_x + block[at.UP + p] * twist)
        block[at.TO_CONTROL_Y + p] = gain_y * (along_y + block[at.ACROSS + p] * twist)


@helper
def _read_control(logs: Array, world: Dynamics, policy: FeedbackPolicy, block: Array, cells: Array) -> None:
    mesh = policy.mesh
    per_x, per_y, stride = per_unit(mesh.nx, mesh.width), per_unit(mesh.ny, mesh.height), mesh.nx + 2
    for p in range(at.BLOCK):
        i, block[at.ACROSS + p] = locate(block[at.TO_X + p], per_x, mesh.nx)
        j, block[at.UP + p] = locate(block[at.TO_Y + p], per_y, mesh.ny)
        cells[p] = np.int32(np.int32(j * np.int32(stride)) + i)
    for row in range(3 if mesh.height > 0 else 1):
        left, out = logs.reshape(-1)[row * stride :], block[at.NEAR + 3 * row * at.PITCH :]
        middle, right = left[1:], left[2:]
        for p in range(at.BLOCK):
            cell = cells[p]
            out[p], out[at.PITCH + p], out[2 * at.PITCH + p] = left[cell], middle[cell], right[cell]
    gain_x, gain_y = single(2 * world.noise) * per_x, single(2 * world.noise) * per_y
    for p in range(0 if mesh.height > 0 else at.BLOCK):
        rise = spline_rise(_near(block, 0, p), _near(block, 1, p), _near(block, 2, p), block[at.ACROSS + p])
        block[at.TO_CONTROL_X + p] = gain_x * rise
    for p in range(at.BLOCK if mesh.height > 0 else 0):
        across, up = block[at.ACROSS + p], block[at.UP + p]
        below = spline_rise(_near(block, 0, p), _near(block, 1, p), _near(block, 2, p), across)
        level = spline_rise(_near(block, 3, p), _near(block, 4, p), _near(block, 5, p), across)
        above = spline_rise(_near(block, 6, p), _near(block, 7, p), _near(block, 8, p), across)
        before = spline_rise(_near(block, 0, p), _near(block, 3, p), _near(block, 6, p), up)
        own = spline_rise(_near(block, 1, p), _near(block, 4, p), _near(block, 7, p), up)
        after = spline_rise(_near(block, 2, p), _near(block, 5, p), _near(block, 8, p), up)
        block[at.TO_CONTROL_X + p] = gain_x * spline_value(below, level, above, up)
        block[at.TO_CONTROL_Y + p] = gain_y * spline_value(before, own, after, across)


@helper
def _read(
    world: Dynamics,
    cost_tables: CostTables,
    policy: FeedbackPolicy,
    step: TimeStep,
    logs: Array,
    block: Array,
    cells: Array,
) -> None:
    """The fields at each TO_X and TO_Y."""
    if step.drift.size == 2:
        fill(block[at.TO_DRIFT_X :], at.BLOCK, step.drift[0, 0, 0])
        fill(block[at.TO_DRIFT_Y :], at.BLOCK, step.drift[1, 0, 0])
    else:
        _read_drift(step.drift, world, block, cells)
    if policy.draft and world.height > 0:
        _read_control_bilinearly(logs, world, policy, block, cells)
    elif len(policy.times):
        _read_control(logs, world, policy, block, cells)
    xs, ys = block[at.TO_X : at.TO_X + at.BLOCK], block[at.TO_Y :]
    for p in range(at.BLOCK if len(policy.times) else 0):
        block[at.TO_CONTROL_X + p] *= block[at.SPREAD_X + p]
        block[at.TO_CONTROL_Y + p] *= block[at.SPREAD_Y + p]
    gather_nearest(step.running, world, xs, ys, cells, block[at.TO_RATE :])
    gather_nearest(step.rooms, world, xs, ys, cells, block[at.TO_ROOM :])
    least, scale = single(cost_tables.least_running), single(cost_tables.running_scale)
    for p in range(at.BLOCK):
        block[at.TO_RATE + p] = (block[at.TO_RATE + p] - least) * scale


@helper
def read_spreads(world: Dynamics, step: TimeStep, block: Array, cells: Array) -> None:
    """Where each particle stands."""
    xs, ys = block[at.X : at.X + at.BLOCK], block[at.Y :]
    gather_nearest(step.spreads[0], world, xs, ys, cells, block[at.SPREAD_X :])
    gather_nearest(step.spreads[1], world, xs, ys, cells, block[at.SPREAD_Y :], True)


@inline
def _limits(world: Dynamics, policy: FeedbackPolicy) -> tuple[single, single]:
    """The least room, and the greatest square of the control, at which a plain reading of it is sound."""
    steepest = min(2 * world.noise * policy.steepest * policy.mesh.nx / policy.mesh.width, 1e18)
    return single(sight_margin(policy) if len(policy.times) else 0.0), single(steepest**2)


@helper
def read_afresh(
    world: Dynamics,
    cost_tables: CostTables,
    policy: FeedbackPolicy,
    step: TimeStep,
    logs: Array,
    block: Array,
    cells: Array,
) -> None:
    """Where each particle stands. `logs` is log ψ as the step begins."""
    for p in range(at.BLOCK):
        block[at.TO_X + p], block[at.TO_Y + p] = block[at.X + p], block[at.Y + p]
    _read(world, cost_tables, policy, step, logs, block, cells)
    for k in range(at.READINGS * at.PITCH):
        block[k] = block[at.TO_DRIFT_X + k]
    margin, steepest = _limits(world, policy)
    for p in range(at.BLOCK):
        square = block[at.CONTROL_X + p] ** 2 + block[at.CONTROL_Y + p] ** 2
        block[at.STALE + p] = single(not ((block[at.ROOM + p] > margin) & (square < steepest)))


@helper
def heun_block(
    world: Dynamics,
    cost_tables: CostTables,
    policy: FeedbackPolicy,
    precision: Precision,
    step: TimeStep,
    logs: Array,
    block: Array,
    cells: Array,
) -> None:
    """Move each WAITING particle for which one step is enough. `logs` is log ψ at the step's end."""
    dt = single(step.length)
    along_x, along_y = folding_of(world.width, world.boundaries[0]), folding_of(world.height, world.boundaries[1])
    for p in range(at.BLOCK):
        spread_x, spread_y = block[at.SPREAD_X + p], block[at.SPREAD_Y + p]
        step_x = (block[at.DRIFT_X + p] + spread_x * block[at.CONTROL_X + p]) * dt + spread_x * block[at.KICK_X + p]
        step_y = (block[at.DRIFT_Y + p] + spread_y * block[at.CONTROL_Y + p]) * dt + spread_y * block[at.KICK_Y + p]
        x, y = fold(block[at.X + p] + step_x, along_x), fold(block[at.Y + p] + step_y, along_y)
        # A control that is NaN must not become an index.
        block[at.TO_X + p], block[at.TO_Y + p] = x if x >= 0 else single(0), y if y >= 0 else single(0)
    _read(world, cost_tables, policy, step, logs, block, cells)

    spread, (margin, steepest) = single(np.sqrt(2 * world.noise * dt)), _limits(world, policy)
    stiffest = single(np.inf if policy.draft else precision.relaxation / dt)
    needed = single(spread / precision.reach if spread > precision.finest else spread)
    half, effort_rate = dt * single(0.5), single(dt / (8 * world.noise))
    hopeless = single(precision.hopeless)
    per_noise = single(0.5 / world.noise)
    for p in range(at.BLOCK):
        was_x, was_y = block[at.CONTROL_X + p], block[at.CONTROL_Y + p]
        control_x, control_y = block[at.TO_CONTROL_X + p], block[at.TO_CONTROL_Y + p]
        spread_x, spread_y = block[at.SPREAD_X + p], block[at.SPREAD_Y + p]
        speed_x, speed_y = block[at.DRIFT_X + p] + spread_x * was_x, block[at.DRIFT_Y + p] + spread_y * was_y
        bend_x = block[at.TO_DRIFT_X + p] + spread_x * control_x - speed_x
        bend_y = block[at.TO_DRIFT_Y + p] + spread_y * control_y - speed_y
        room, speed, square = (
            block[at.ROOM + p],
            speed_x * speed_x + speed_y * speed_y,
            control_x * control_x + control_y * control_y,
        )
        move_x, move_y = speed_x * dt + spread_x * block[at.KICK_X + p], speed_y * dt + spread_y * block[at.KICK_Y + p]
        moved = move_x * move_x + move_y * move_y
        stiffness = np.sqrt((bend_x * bend_x + bend_y * bend_y) / greater(moved, spread * spread))
        calm = (block[at.STIFFNESS + p] <= stiffest) & (stiffness * dt < single(WILD))
        easy = calm & (square < steepest)
        easy &= (block[at.TO_ROOM + p] > margin) & (room > needed * greater(spread_x, spread_y)) & (moved < room * room)
        easy &= (single(4) * speed * dt * dt < room * room) & (block[at.WAITING + p] > block[at.STALE + p])
        easy |= (block[at.SPENT + p] + block[at.STATE_COST + p] > hopeless) & (block[at.WAITING + p] > 0) & calm
        block[at.WAITING + p] -= single(easy)
        block[at.STATE_COST + p] += (block[at.RATE + p] + block[at.TO_RATE + p]) * half if easy else single(0)
        block[at.EFFORT + p] += (was_x * was_x + was_y * was_y + square) * effort_rate if easy else single(0)
        martingale = was_x * block[at.KICK_X + p] + was_y * block[at.KICK_Y + p]
        block[at.MARTINGALE + p] += martingale * per_noise if easy else single(0)
        _update(block, at.X + p, easy, fold(block[at.TO_X + p] + bend_x * half, along_x))
        _update(block, at.Y + p, easy, fold(block[at.TO_Y + p] + bend_y * half, along_y))
        _update(block, at.DRIFT_X + p, easy, block[at.TO_DRIFT_X + p])
        _update(block, at.DRIFT_Y + p, easy, block[at.TO_DRIFT_Y + p])
        _update(block, at.CONTROL_X + p, easy, control_x)
        _update(block, at.CONTROL_Y + p, easy, control_y)
        _update(block, at.STIFFNESS + p, easy, greater(stiffness, single(MEMORY) * block[at.STIFFNESS + p]))
        _update(block, at.RATE + p, easy, block[at.TO_RATE + p])
        _update(block, at.ROOM + p, easy, block[at.TO_ROOM + p])


@inline
def _update(block: Array, place: int, wanted: bool, value: single) -> None:
    block[place] = either(wanted, value, block[place])
