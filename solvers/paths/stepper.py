"""The one particle stepper: dXᵢ = (bᵢ + uᵢ) dt + √(2Tᵢ) dWᵢ. Each step is taken by Heun's method, in adaptive substeps,
or from its tilted law."""

from typing import NamedTuple

import numpy as np
from numpy import float32 as single

from solvers.jit import Array, helper, inline, kernel
from solvers.paths import block_layout as at
from solvers.paths import noise
from solvers.paths.heun import Precision, fold, folding_of, heun_block, read_afresh, read_spreads
from solvers.paths.policy import FeedbackPolicy, blend_slices
from solvers.paths.substeps import DEEPEST, adaptive_substeps
from solvers.paths.tables import CostTables, Dynamics, TimeStep, clearance_at, list_equal, step_from
from solvers.paths.tilted_step import land
from solvers.paths.time_steps import BRIEFEST, TICKS, TIMES, TimeGrid
from solvers.references import by_reference

LANDING_REACH = 4.0
"""Before a wall appears, a particle within this many deviations of a step's noise from it is landed."""


class Run(NamedTuple):
    """particles: the numbers that select each one's noise. blocks: their state. paths: (time, 2, particle).
    totals: (`state.TOTALS`, particle), to which each tick's are added, since a float32 cannot sum them all.
    """

    particles: Array
    blocks: Array
    paths: Array
    totals: Array


class Scratch(NamedTuple):
    slices: Array
    tops: Array
    cells: Array
    pending: Array

    @classmethod
    def of(cls, policy: FeedbackPolicy) -> Scratch:
        """For one thread."""
        return cls(policy.room_for_slices(), np.empty(2), np.empty(at.BLOCK + 1, np.uint32), np.empty((DEEPEST + 2, 3)))


@kernel
def advance(
    world: Dynamics,
    cost_tables: CostTables,
    policy: FeedbackPolicy,
    clock: TimeGrid,
    precision: Precision,
    run: Run,
    steps: tuple[int, int],
    group: tuple[int, int],
    scratch: Scratch,
) -> None:
    """Take a range of blocks through a range of the clock's steps."""
    world, cost_tables, policy = by_reference(world), by_reference(cost_tables), by_reference(policy)
    slices, tops, steered = scratch.slices, scratch.tops, len(policy.times) > 0
    free = (
        not steered and world.drift[0].size == 2 and cost_tables.running.size == cost_tables.clearance.rooms.size == 1
    )
    free &= world.spreads[0].size == 2
    for number in range(*steps):
        tick, begin, end = clock.ticks[number], clock.times[number], clock.times[number + 1]
        step = by_reference(
            step_from(world, cost_tables, begin, end - begin, tick if begin == TIMES[tick] else TICKS + number)
        )
        if steered and number > steps[0]:
            _copy(slices[1].reshape(-1), slices[0].reshape(-1))
            tops[0] = tops[1]
        for side in range(1 if number > steps[0] else 0, 2 if steered else 0):
            tops[side] = blend_slices(policy, clock.times[number + side], slices[side])
        for index in range(*group):
            block, first = run.blocks[index], index * at.BLOCK
            own, going = run.particles[first : first + at.BLOCK], 0
            for p in range(at.BLOCK):
                block[at.WAITING + p] = single(block[at.FATE + p] == at.GOING)
                going += block[at.FATE + p] == at.GOING
            if going:
                _draw_kicks(world, step, tick, own, block)
            if free and cost_tables.running[0, 0, 0] == cost_tables.least_running:
                _glide(world, step, block)
            elif going:
                _take(
                    world,
                    cost_tables,
                    policy,
                    precision,
                    step,
                    clock.fresh[number],
                    clock.lands[number],
                    own,
                    block,
                    scratch,
                )
            if end == TIMES[tick + 1]:
                _record(run, tick + 1, first, len(own), block)


@helper
def _glide(world: Dynamics, step: TimeStep, block: Array) -> None:
    """With nothing to read but an even wind."""
    wind_x, wind_y = step.drift[0, 0, 0] * step.length, step.drift[1, 0, 0] * step.length
    spread_x, spread_y = step.spreads[0, 0, 0], step.spreads[1, 0, 0]
    along_x, along_y = folding_of(world.width, world.boundaries[0]), folding_of(world.height, world.boundaries[1])
    for p in range(at.BLOCK):
        block[at.X + p] = fold(single(block[at.X + p] + spread_x * block[at.KICK_X + p] + wind_x), along_x)
        block[at.Y + p] = fold(single(block[at.Y + p] + spread_y * block[at.KICK_Y + p] + wind_y), along_y)


@inline
def _take(
    world: Dynamics,
    cost_tables: CostTables,
    policy: FeedbackPolicy,
    precision: Precision,
    step: TimeStep,
    fresh: bool,
    lands: bool,
    particles: Array,
    block: Array,
    scratch: Scratch,
) -> None:
    slices, cells, pending = scratch.slices, scratch.cells, scratch.pending
    if fresh or step.spreads.size > 2:
        read_spreads(world, step, block, cells)
        read_afresh(world, cost_tables, policy, step, slices[0], block, cells)
    if lands:
        stale = cells[: list_equal(block[at.STALE :], len(particles), single(1), cells)]
        adaptive_substeps(world, cost_tables, policy, precision, step, slices, particles, block, stale, pending, False)
    for p in range(len(particles) if lands else 0):
        own = block[p:]
        # Who lands must not depend on the kick, since a landing draws the whole step afresh.
        if own[at.FATE] == at.GOING and _must_land(world, cost_tables, step, own):
            land(world, cost_tables, policy, step, slices, scratch.tops, precision.tries, particles[p], own)
            own[at.WAITING] = 0
        own[at.WAITING] *= own[at.FATE] == at.GOING
    heun_block(world, cost_tables, policy, precision, step, slices[1], block, cells)
    left = cells[: list_equal(block[at.WAITING :], len(particles), single(1), cells)]
    if len(left):
        adaptive_substeps(world, cost_tables, policy, precision, step, slices, particles, block, left, pending, True)


@helper
def _must_land(world: Dynamics, cost_tables: CostTables, step: TimeStep, own: Array) -> bool:
    end, x, y = step.begin + step.length, 1.0 * own[at.X], 1.0 * own[at.Y]
    if end > 1 - 1e-12:
        return True
    glide = (
        np.sqrt((own[at.DRIFT_X] + own[at.CONTROL_X]) ** 2 + (own[at.DRIFT_Y] + own[at.CONTROL_Y]) ** 2) * step.length
    )
    room = min(
        clearance_at(cost_tables, world, end - BRIEFEST / 10, x, y), clearance_at(cost_tables, world, end + 1e-12, x, y)
    )
    spread = np.sqrt(2 * world.noise * step.length) * max(own[at.SPREAD_X], own[at.SPREAD_Y])
    return bool(room < LANDING_REACH * spread + glide)


@helper
def _draw_kicks(world: Dynamics, step: TimeStep, tick: int, particles: Array, block: Array) -> None:
    """A tick's noise is drawn whole, and a Brownian bridge shares it among the steps. So all clocks agree at ticks."""
    remaining, gain = TIMES[tick + 1] - step.begin, 2 * world.noise
    share = step.length / remaining
    if step.begin == TIMES[tick]:
        _draw_normals(world, tick, 0, np.sqrt(gain * remaining), particles, block)
        for p in range(at.BLOCK if share < 1 - 1e-12 else 0):
            block[at.REST_X + p], block[at.REST_Y + p] = block[at.KICK_X + p], block[at.KICK_Y + p]
        if share >= 1 - 1e-12:
            return
    _draw_normals(world, step.key, noise.PIECE, np.sqrt(gain * step.length * max(1 - share, 0.0)), particles, block)
    for p in range(at.BLOCK):
        block[at.KICK_X + p] += block[at.REST_X + p] * single(share)
        block[at.KICK_Y + p] += block[at.REST_Y + p] * single(share)
        block[at.REST_X + p] -= block[at.KICK_X + p]
        block[at.REST_Y + p] -= block[at.KICK_Y + p]


@helper
def _draw_normals(world: Dynamics, key: int, draw: int, spread: float, particles: Array, block: Array) -> None:
    spread_x, spread_y, seed = single(spread), single(spread * world.sideways), world.seed
    for p in range(len(particles)):
        block[at.KICK_X + p], block[at.KICK_Y + p] = noise.polar(seed, particles[p], key, draw)
    for p in range(len(particles)):
        kick_x, kick_y = noise.box_muller(block[at.KICK_X + p], block[at.KICK_Y + p])
        block[at.KICK_X + p], block[at.KICK_Y + p] = kick_x * spread_x, kick_y * spread_y


@helper
def _record(run: Run, tick: int, first: int, count: int, block: Array) -> None:
    for axis in range(2):
        _copy(block[at.Y if axis else at.X :], run.paths[tick, axis, first : first + count])
    for row in range(at.TOTALS if tick % 8 == 0 else 0):
        sums, totals = block[at.STATE_COST + row * at.PITCH :], run.totals[row, first : first + count]
        for p in range(count if row == 0 else 0):
            block[at.SPENT + p] += sums[p]
        for p in range(count):
            totals[p] += sums[p]
            sums[p] = 0


@helper
def _copy(source: Array, out: Array) -> None:
    for k in range(len(out)):
        out[k] = source[k]
