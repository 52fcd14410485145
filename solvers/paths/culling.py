"""Rejection in stages, or sequential Monte Carlo: passive particles are culled and copied as they go.

At each tick a particle's weight is multiplied by exp(−q·dt/λ)·g(x′, t + dt)/g(x, t), where g is any positive guess of ψ
that equals exp(−Φ/λ) at the end. They are resampled whenever the ESS halves. The guesses telescope, so the ancestors of
the last survivors have the conditioned law whatever g is. A wrong g adds only noise.
"""

from typing import NamedTuple

import numpy as np

from solvers.elementary import exp, greater, normalised_weights
from solvers.jit import Array, Checkpoint, helper, inline, kernel
from solvers.mesh import between_centres, per_unit
from solvers.paths import block_layout as at
from solvers.paths import noise, stepper
from solvers.paths.crowd import at_the_start, changes_in, passive_precision
from solvers.paths.policy import FeedbackPolicy, blend_slices
from solvers.paths.tables import CostTables, Dynamics, terminal_at
from solvers.paths.time_steps import TICKS, TIMES, TimeGrid


class Population(NamedTuple):
    """paths: (time, 2, slot) as each slot stood just before it was resampled. parents: (time, slot) the slot that each
    then copied. weights: (slot,) at the end; they sum to 1, or are all 0. arrived: (slot,) whether each met the goal.
    first_guesses: (slot,) log g at the start, by which the weights are divided.
    """

    paths: Array
    parents: Array
    weights: Array
    arrived: Array
    first_guesses: Array

    def lineages(self, slots: Array, last_ticks: Array | int = TICKS) -> tuple[Array, Array]:
        """The paths (time, 2, n) that led to some slots at some ticks, NaN from then on; and their slots (time, n)."""
        ancestors = np.empty((TICKS + 1, len(slots)), np.int32)
        for tick in range(TICKS, -1, -1):
            ancestors[tick] = slots = np.where(tick < last_ticks, self.parents[tick, slots], slots)
        paths = np.take_along_axis(self.paths, ancestors[:, None], axis=2)
        return np.where(np.arange(TICKS + 1)[:, None, None] <= last_ticks, paths, np.float32(np.nan)), ancestors

    def largest_family(self, founded: int) -> Array:
        """(time, slot) the descendants of that slot at a tick which has the most of them at the end."""
        founders = np.full(self.parents.shape, -1)
        founders[founded] = np.arange(len(self.weights))
        for tick in range(founded, TICKS):
            founders[tick + 1] = founders[tick, self.parents[tick]]
        return founders == np.bincount(founders[-1], self.weights).argmax()


class _Weighing(NamedTuple):
    """Each (slot,): log g where it stands; log g less what it has paid, at the last resampling; and its log weight."""

    guesses: Array
    bases: Array
    logs: Array
    weights: Array
    copies: Array
    guess_slice: Array


def run_culled(
    world: Dynamics,
    cost_tables: CostTables,
    guess: FeedbackPolicy,
    finest: float,
    particles: Array,
    starts: Array,
    checkpoint: Checkpoint,
) -> Population:
    """The `guess` steers nothing: only its log ψ is read. `particles` are the numbers that select each slot's noise."""
    run, count, passive = at_the_start(cost_tables, particles, starts), len(particles), FeedbackPolicy.none()
    clock, scratch = TimeGrid.of(changes_in(world, cost_tables)), stepper.Scratch.of(passive)
    guesses, bases, logs, weights = np.zeros((4, count))
    weighing = _Weighing(guesses, bases, logs, weights, np.empty(count, np.int32), guess.room_for_slices()[0])
    parents, firsts = np.empty((TICKS + 1, count), np.int32), clock.ticks.searchsorted(np.arange(TICKS + 1)).tolist()
    precision, blocks = passive_precision(finest), (0, len(run.blocks))
    _cull(world, cost_tables, guess, run, 0, weighing, parents[0])
    first_guesses = weighing.guesses.copy()
    for tick in range(TICKS):
        checkpoint()
        steps = firsts[tick], firsts[tick + 1]
        stepper.advance(world, cost_tables, passive, clock, precision, run, steps, blocks, scratch)
        _cull(world, cost_tables, guess, run, tick + 1, weighing, parents[tick + 1])
    arrived = run.blocks[:, at.FATE : at.FATE + at.BLOCK].ravel()[:count] == at.ARRIVED
    return Population(run.paths, parents, normalised_weights(weighing.logs), arrived, first_guesses)


@inline
def _guess_at(logs: Array, guess: FeedbackPolicy, x: float, y: float) -> float:
    """Between those of the four centres around a point that are not in walls; NaN if all are."""
    mesh, total, shares = guess.mesh, 0.0, 0.0
    i0, i1, across = between_centres(x, per_unit(mesh.nx, mesh.width), mesh.nx)
    j0, j1, up = between_centres(y, per_unit(mesh.ny, mesh.height), mesh.ny)
    for j, row_share in ((j0, 1.0 - up), (j1, 0.0 + up)):
        for i, share in ((i0, 1.0 - across), (i1, 0.0 + across)):
            value = logs[np.int64(j) + (mesh.height > 0), np.int64(i) + 1]
            if value > -np.inf:
                total, shares = total + row_share * share * value, shares + row_share * share
    return float(total / shares)


@kernel
def _cull(
    world: Dynamics,
    cost_tables: CostTables,
    guess: FeedbackPolicy,
    run: stepper.Run,
    tick: int,
    weighing: _Weighing,
    parents: Array,
) -> None:
    guesses, bases, logs, weights = weighing.guesses, weighing.bases, weighing.logs, weighing.weights
    count, top, highest = len(logs), blend_slices(guess, TIMES[tick], weighing.guess_slice), -np.inf
    for p in range(count):
        own = run.blocks[p // at.BLOCK, p % at.BLOCK :]
        x, y = 1.0 * own[at.X], 1.0 * own[at.Y]
        if own[at.FATE] == at.ARRIVED or tick == TICKS:
            guesses[p] = -terminal_at(cost_tables, world, x, y)
        else:
            here = top + _guess_at(weighing.guess_slice, guess, x, y)
            guesses[p] = here if here > -np.inf else guesses[p]
        bases[p] = bases[p] if tick else guesses[p]
        paid = run.totals[0, p] + own[at.STATE_COST]
        logs[p], parents[p] = -np.inf if own[at.FATE] == at.LOST else guesses[p] - paid - bases[p], p
        highest = greater(logs[p], highest)
    for p in range(count):
        weights[p] = exp(logs[p] - highest) * (logs[p] > highest - 100)
    total = squares = 0.0
    for p in range(count):
        total, squares = total + weights[p], squares + weights[p] * weights[p]
    if tick < TICKS and 0 < total * total < squares * count / 2:
        _resample(
            run, count / total, noise.uniform(world.seed, run.particles[0], tick, noise.CULLING), weighing, parents
        )


@helper
def _resample(run: stepper.Run, scale: float, offset: float, weighing: _Weighing, parents: Array) -> None:
    """Systematically. Whoever survives keeps its slot, and its copies take those of the culled."""
    copies, count, reached, vacant = weighing.copies, len(parents), offset, 0
    for p in range(count):
        before = int(reached)
        reached += weighing.weights[p] * scale
        copies[p] = int(reached) - before
        weighing.bases[p] += weighing.logs[p]
    for p in range(count):
        for _ in range(copies[p] - 1):
            while vacant < count and copies[vacant]:
                vacant += 1
            if vacant == count:  # by rounding
                return
            source, target = (
                run.blocks[p // at.BLOCK, p % at.BLOCK :],
                run.blocks[vacant // at.BLOCK, vacant % at.BLOCK :],
            )
            for row in range(0, at.ACROSS, at.PITCH):
                target[row] = source[row]
            run.totals[0, vacant], parents[vacant] = run.totals[0, p], p
            weighing.guesses[vacant], weighing.bases[vacant] = weighing.guesses[p], weighing.bases[p]
            vacant += 1
