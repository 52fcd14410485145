"""Running a crowd from its start to the horizon."""

import math
import time
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from solvers.grid.interpolate import free_points
from solvers.jit import Array, Checkpoint, keep_going
from solvers.paths import block_layout as at
from solvers.paths import stepper
from solvers.paths.buffer_pool import recycled
from solvers.paths.clearance import OPEN
from solvers.paths.heun import Precision
from solvers.paths.policy import FeedbackPolicy
from solvers.paths.tables import Clearance, CostTables, Dynamics
from solvers.paths.time_steps import TICKS, TIMES, TimeGrid
from solvers.threads import side_by_side
from solvers.walls import no_walls

BURST_STEPS = 520_000
GROUP_BLOCKS = 20
SHARED_FROM = 12_000
"""Passive particles from which both cores are used. A window's usual crowd leaves one for drawing."""
QUICK_SECONDS = 0.03
"""A stiff drift can make a step a thousand times as dear, so a burst grows only while it takes less than this."""
FINEST, HOPELESS = 1e-4, 20.0
SUBSTEP_COST = 10
"""A step that is taken with care costs about as much as this many others."""


@dataclass(frozen=True)
class Crowd:
    """paths: (time, 2, particle), each standing still once it has ended. The rest are (particle,).

    running, above its least value, and effort: in units of λ. martingale: a part of their sum whose mean is zero.
    arrived, lost: the time at which each met the goal, or a wall; ∞ if it never did. work: in plain steps, in all.
    pieces: the short steps that nine in ten of the particles took at least, for each of the clock's.
    """

    paths: Array
    running: Array
    effort: Array
    martingale: Array
    arrived: Array
    lost: Array
    work: float
    pieces: float

    @cached_property
    def last_tick(self) -> Array:
        """The last at which each is still clear of the walls."""
        ticks, lost = np.full(len(self.lost), TICKS), self.lost < np.inf
        ticks[lost] = TIMES.searchsorted(self.lost[lost], "right") - 1
        return ticks


def changes_in(world: Dynamics, cost_tables: CostTables) -> Array:
    """The shares of the horizon at which any table or wall changes, in no order."""
    return np.concatenate([world.epochs, world.spread_epochs, cost_tables.epochs, cost_tables.walls.times])


def zero_costs(world: Dynamics, clearance: Clearance = OPEN) -> CostTables:
    """With no costs, walls or goal."""
    flat, none = np.zeros((1, 1, 1), np.float32), no_walls(world.width, world.height)
    return CostTables(none, none, flat, OPEN.epochs, 0.0, 0.0, flat[0], False, (0.0, 0.0), 0.0, 0.0, 0.0, clearance)


def passive_precision(finest: float) -> Precision:
    """For paths with no control, in steps no shorter than the length `finest`."""
    return Precision(0.4, 0.2, finest, 0)


def run_passive(
    world: Dynamics,
    cost_tables: CostTables,
    particles: Array,
    starts: Array,
    checkpoint: Checkpoint = keep_going,
    halvings: int = 0,
    finest: float = FINEST,
) -> Crowd:
    """With no control, in steps no shorter than the length `finest`. They may all be halved some number of times."""
    only_costs = finest > FINEST and not (cost_tables.walls.present or cost_tables.goal.present)
    precision = passive_precision(finest)._replace(hopeless=HOPELESS if only_costs else np.inf)
    for _ in range(halvings):
        precision = precision.doubled()
    clock, shared = TimeGrid.of(changes_in(world, cost_tables), 2**halvings), len(particles) > SHARED_FROM
    return run_crowd(world, cost_tables, FeedbackPolicy.none(), clock, precision, particles, starts, checkpoint, shared)


def drifting_paths(world: Dynamics, particles: Array, starts: Array, checkpoint: Checkpoint = keep_going) -> Array:
    """(time, 2, particle) paths that meet no cost or wall, from `starts` (2, particle)."""
    return run_passive(world, zero_costs(world), particles, starts, checkpoint).paths


def at_the_start(cost_tables: CostTables, particles: Array, starts: Array) -> stepper.Run:
    """A run that has taken no step."""
    count = len(particles)
    blocks = np.zeros((math.ceil(count / at.BLOCK), at.ROWS * at.PITCH), np.float32)
    run = stepper.Run(particles, blocks, recycled((TICKS + 1, 2, count)), np.zeros((at.TOTALS, count)))
    run.paths[0] = starts
    fates = np.full(blocks.shape[0] * at.BLOCK, at.LOST)
    fates[:count] = at.GOING
    for region, fate in ((cost_tables.goal, at.ARRIVED), (cost_tables.walls, at.LOST)):
        if region.present:
            fates[:count][~free_points(region, 0.0, np.ascontiguousarray(starts, np.float64))] = fate
    for row, values in ((at.X, starts[0]), (at.Y, starts[1]), (at.FATE, fates)):
        blocks[:, row : row + at.BLOCK] = np.resize(values, (len(blocks), at.BLOCK))
    return run


def run_crowd(
    world: Dynamics,
    cost_tables: CostTables,
    policy: FeedbackPolicy,
    clock: TimeGrid,
    precision: Precision,
    particles: Array,
    starts: Array,
    checkpoint: Checkpoint = keep_going,
    both_cores: bool = False,
) -> Crowd:
    """`particles` are the numbers that select each one's noise, and `starts` (2, particle) where they begin."""
    count, steps, run = len(particles), len(clock.ticks), at_the_start(cost_tables, particles, starts)
    blocks = run.blocks
    # A group's state stays in cache from step to step, but each group blends the slices for itself.
    size = max(GROUP_BLOCKS, policy.mesh.size // 2000)
    size = min(size, math.ceil(len(blocks) / 2)) if both_cores else size
    groups = [(first, min(first + size, len(blocks))) for first in range(0, len(blocks), max(size, 1))]

    def run_some(some: list[tuple[int, int]]) -> None:
        scratch, burst = stepper.Scratch.of(policy), 1
        for group in some:
            done, longest = 0, max(1, BURST_STEPS // (size * at.BLOCK))
            while done < steps:
                checkpoint()
                began, span = time.perf_counter(), (done, min(done + burst, steps))
                stepper.advance(world, cost_tables, policy, clock, precision, run, span, group, scratch)
                done, burst = span[1], min(3 * burst, longest) if time.perf_counter() - began < QUICK_SECONDS else 1

    side_by_side(run_some, [groups[1::2], groups[::2]], both_cores and len(groups) > 1)
    fates, ended = (blocks[:, row : row + at.BLOCK].ravel()[:count].astype(np.float64) for row in (at.FATE, at.ENDED))
    running, effort, martingale, substeps = run.totals
    arrived, lost = (np.where(fates == each, ended, np.inf) for each in (at.ARRIVED, at.LOST))
    work, pieces = (
        count * steps + SUBSTEP_COST * float(substeps.sum()),
        np.partition(substeps, count // 10)[count // 10] if count else 0,
    )
    return Crowd(run.paths, running, effort, martingale, arrived, lost, work, float(pieces) / steps)
