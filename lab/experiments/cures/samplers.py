"""Five ways to spend a number of paths on ψ at the start. Only `exact` is shown the grid's answer."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lab.diffusion.problem import Problem
from lab.diffusion.start_law import draw_starts
from lab.statistics.importance_weights import effective_size, systematic_picks, tempered
from solvers.elementary import normalised_weights
from solvers.jit import Array, Checkpoint
from solvers.mesh import Mesh
from solvers.paths import noise
from solvers.paths.path_costs import terminal_costs
from solvers.paths.policy import FeedbackPolicy
from solvers.paths.time_steps import TICKS, TIMES
from solvers.sampling.hat_basis import HatFit
from solvers.sampling.weighted_paths import ARRIVED, GOING, NO_LAW, Batch, PathModel, X, Y

BATCH, SHOWN = 2048, 250
LARGEST_POPULATION = 8192
ROUNDS, TRAINING_SHARE, FEWEST_TO_FIT = 14, 0.7, 12
FORGETTING = 0.35
STEP_SIZE = 3.0
"""The prior on what one round changes, in speeds of diffusion. A bolder one leaves noise where few paths go."""
HATS, LAYERS, PLAN_LAYERS = {1: 21, 2: 12}, 5, 20
ISLANDS, TICKS_BETWEEN_CULLS = 24, 10


class Sample(NamedTuple):
    """logs: (itself and its twin, draw), independent, with a mean weight of ψ. Each draw stands for `paths_each` paths,
    and each run of `per_start` draws shares a start. paths: (time, 2, path) a few, with their `shown_logs`."""

    logs: Array
    per_start: int
    paths_each: int
    paths: Array
    shown_logs: Array


@dataclass(frozen=True)
class Budget:
    """What every sampler has: the scene, a stream of noise of its own, and a number of paths to spend."""

    problem: Problem
    course: PathModel
    stream: int
    paths: int
    checkpoint: Checkpoint

    def per_start(self, count: int) -> int:
        """V over a spread start is a mean of logs, so each start needs many paths of its own."""
        return count if self.problem.origin.is_point else max(math.isqrt(4 * count) // 2 * 2, 1) if count > 15 else 1

    def starts(self, paths: Array, per_start: int, draw: int) -> Array:
        """(2, particle) starts for some paths, in reduced units. Runs of `per_start` paths share one."""
        numbers = paths // per_start + ((self.stream << 10) + draw << 24)
        return draw_starts(self.problem.origin, self.problem.walls, self.course.world.seed, numbers)

    def kicks(self, first: int, count: int, draw: int) -> Array:
        """(tick, 2, particle) standard normals for some paths."""
        self.checkpoint()
        kicks = np.empty((TICKS, 2, count), np.float32)
        noise.fill_kicks(self.course.world.seed, (self.stream << 40) + first, noise.IMAGINED + draw, kicks)
        return kicks

    @property
    def unguided(self) -> FeedbackPolicy:
        return FeedbackPolicy.none()

    def under(self, law: Array, policy: FeedbackPolicy, count: int) -> Sample:
        """`count` weighted paths under a `law`, which is a table of drifts, or under a feedback `policy`."""
        per_start, logs, shown = self.per_start(count), [], None
        count -= count % per_start
        for first in range(0, count, BATCH):
            paths = np.arange(first, min(first + BATCH, count))
            batch = Batch(self.course, self.starts(paths, per_start, 0), twinned=True)
            logs.append(batch.advance(self.kicks(first, len(paths), 0), law, policy).logs())
            shown = batch.paths[:, :, :SHOWN].copy() if shown is None else shown
        assert shown is not None
        return Sample(np.hstack(logs), per_start, 1, shown, logs[0][0, :SHOWN])


def plain(budget: Budget) -> Sample:
    """Passive paths, each weighed by exp(−cost/λ)."""
    return budget.under(NO_LAW, budget.unguided, budget.paths)


def exact(policy: FeedbackPolicy) -> Callable[[Budget], Sample]:
    """The sampler whose paths follow the grid's own optimal control."""
    return lambda budget: budget.under(NO_LAW, policy, budget.paths)


def iterated(feedback: bool) -> Callable[[Budget], Sample]:
    """Each round fits a control to the last few rounds' weighted steps. The estimate is from a fresh batch."""

    def sample(budget: Budget) -> Sample:
        problem, world = budget.problem, budget.course.world
        hats = HATS[problem.frame.dimensions]
        mesh = problem.mesh(hats) if feedback else Mesh(1, 1, world.width, world.height)
        count = min(int(budget.paths * TRAINING_SHARE / ROUNDS), LARGEST_POPULATION)
        law = np.zeros((LAYERS if feedback else PLAN_LAYERS, 2, *mesh.shape), np.float32)
        fit = HatFit(mesh, len(law))
        for number in range(1, ROUNDS + 1):
            batch = Batch(budget.course, budget.starts(np.arange(count), 1, number), twinned=False)
            logs = batch.advance(budget.kicks(0, count, number), law, budget.unguided).logs()[0]
            logs = logs if np.isfinite(logs).any() else _nearly(budget, batch)
            weights = tempered(logs, min(FEWEST_TO_FIT, np.isfinite(logs).sum() / 2), 0.8)
            fit.forget(FORGETTING)
            fit.add(TIMES, batch.paths, batch.pushes, weights * effective_size(weights))
            law = fit.solve(world.noise, STEP_SIZE * math.sqrt(world.noise), law)
        return budget.under(law, budget.unguided, budget.paths - ROUNDS * count)

    return sample


def _nearly(budget: Budget, batch: Batch) -> Array:
    """Where no path has any weight, those that lasted longest and ended best point the way."""
    return np.isfinite(batch.pushes[:, 0]).sum(axis=0) / 10 - _outlook(budget, batch, 1.0)


def annealed(budget: Budget) -> Sample:
    """Neal's method: λ falls from ∞ by stages, and at each, a path's noise takes a Metropolis step."""
    count = min(max(budget.paths // 25, 40), LARGEST_POPULATION)
    per_start, stages = budget.per_start(count), budget.paths // count
    count -= count % per_start
    starts, kicks = budget.starts(np.arange(count), per_start, 0), budget.kicks(0, count, 0)

    def run(kicks: Array) -> tuple[Array, Array]:
        batch = Batch(budget.course, starts, twinned=False).advance(kicks, NO_LAW, budget.unguided)
        return batch.logs()[0], batch.paths[:, :, :SHOWN]

    coldness, chances = np.linspace(0, 1, stages + 1) ** 2, np.empty(count)
    (own, paths), logs = run(kicks), np.zeros(count)
    for stage in range(1, stages + 1):
        logs += (coldness[stage] - coldness[stage - 1]) * own
        if stage < stages:
            leap = (0.7, 0.4, 0.2)[stage % 3]
            trial = np.float32(math.sqrt(1 - leap**2)) * kicks + np.float32(leap) * budget.kicks(0, count, stage)
            new, new_paths = run(trial)
            noise.fill_uniform(
                budget.course.world.seed, np.arange(count) + (stage << 24), noise.VERDICT + budget.stream, chances
            )
            with np.errstate(invalid="ignore"):
                taken = np.log(chances) < coldness[stage] * (new - own)
            np.copyto(kicks, trial, where=taken)
            own, paths = np.where(taken, new, own), np.where(taken[:SHOWN], new_paths, paths)
    fine, coarse = Batch(budget.course, starts, twinned=True).advance(kicks, NO_LAW, budget.unguided).logs()
    twins = logs + np.subtract(coarse, fine, out=np.zeros(count), where=np.isfinite(fine))
    return Sample(np.array([logs, twins]), per_start, 1, paths, logs[:SHOWN])


def resampled(budget: Budget) -> Sample:
    """Independent particle filters. They cull by the cost so far, and a share of Φ that grows toward the horizon."""
    size = min(max(budget.paths // ISLANDS, 2), LARGEST_POPULATION)
    islands, rng = budget.paths // size, np.random.default_rng([budget.course.world.seed, budget.stream])
    logs, together = [], max(BATCH // size, 1)
    for first in range(0, islands, together):
        count = min(together, islands - first) * size
        starts = budget.starts(first * size + np.arange(count), size, 0)
        found, lineages, last_logs = _filter(budget, starts, budget.kicks(first * size, count, 0), size, rng)
        logs.append(found)
    return Sample(np.hstack(logs), islands if budget.problem.origin.is_point else 1, size, lineages, last_logs)


def _filter(
    budget: Budget, starts: Array, kicks: Array, size: int, rng: np.random.Generator
) -> tuple[Array, Array, Array]:
    batch, culls = Batch(budget.course, starts, twinned=True), []
    for tick in range(TICKS_BETWEEN_CULLS, TICKS + 1, TICKS_BETWEEN_CULLS):
        states = batch.advance(kicks, NO_LAW, budget.unguided, tick - TICKS_BETWEEN_CULLS, tick).states
        promise = np.logaddexp(states[:, 0, GOING] - _outlook(budget, batch, TIMES[tick] ** 2), states[:, 0, ARRIVED])
        parents, lifts = np.arange(len(states)), np.zeros(len(states))
        for first in range(0, len(states) if tick < TICKS else 0, size):
            island, weights = slice(first, first + size), normalised_weights(promise[first : first + size])
            if 0 < effective_size(weights) < size / 2:
                picks = systematic_picks(weights, rng.random())
                parents[island], lifts[island] = first + picks, -np.log(size * weights[picks])
        batch.states = states[parents]
        batch.states[:, :, GOING:] += lifts[:, None, None]
        culls.append((tick, parents))
    logs = batch.logs()
    line = last = np.linspace(0, logs.shape[1] - 1, min(SHOWN, logs.shape[1])).astype(int)
    lineages = np.empty((TICKS + 1, 2, len(line)), np.float32)
    for tick, parents in reversed(culls):
        line = parents[line]
        lineages[: tick + 1] = batch.paths[: tick + 1, :, line]
    return np.logaddexp.reduce(logs.reshape(2, -1, size), axis=2) - math.log(size), lineages, logs[0, last]


def _outlook(budget: Budget, batch: Batch, share: float) -> Array:
    places = np.ascontiguousarray(batch.states[:, 0, [X, Y]].T, np.float32)
    return share * terminal_costs(budget.course.world, budget.course.cost_tables, places)
