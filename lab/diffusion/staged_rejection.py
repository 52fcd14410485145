"""Survivors where plain rejection would leave too few: independent runs that are culled and copied as they go."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lab.diffusion.crowds import PassiveCrowd, finest_passive_step
from lab.diffusion.rejection import Kept, start_correction
from lab.diffusion.solution import Solution
from lab.diffusion.start_law import draw_starts
from lab.statistics.importance_weights import systematic_picks
from solvers.elementary import normalised_weights
from solvers.jit import Array, Checkpoint
from solvers.paths.culling import Population, run_culled
from solvers.paths.policy import FeedbackPolicy
from solvers.paths.time_steps import TICKS
from solvers.threads import side_by_side

FEWEST_PLAIN = 300
"""Plain rejection is used if its trials should leave so many survivors, or all that are wanted."""
RUN_SIZE, SURVIVORS_OF_A_RUN = 8192, 256
FEWEST_RUNS, MOST_RUNS = 8, 24
ENOUGH = 850
"""Runs are added until so many survivors have no ancestor in common at half the horizon."""
FOUNDED, CULLED_SHOWN, SURVIVORS_SHOWN = TICKS // 10, 40, 10
"""For the family tree: the tick at which its founder lived, and how many of its branches are drawn."""
FIRST_PARTICLE = 2**40
"""Far from the numbers of the steered crowd, so that the two share no noise."""


def needs_stages(log_acceptance: float, trials: int, wanted: int) -> bool:
    """Whether plain rejection would leave too few."""
    return trials > 0 and -math.inf < log_acceptance < math.log(min(wanted, FEWEST_PLAIN) / trials)


class _Run(NamedTuple):
    paths: Array
    ancestors: Array
    first_guesses: Array
    tree: tuple[Array, Array] | None


class StagedRejection:
    """The `guess` of ψ decides only who is culled when, so the survivors are a check on the grid even if it is ψ."""

    def __init__(self, passive: PassiveCrowd, guess: FeedbackPolicy, wanted: int) -> None:
        self._passive, self._guess, self._wanted = passive, guess, min(wanted, ENOUGH)
        self._size = min(RUN_SIZE, 16 * wanted)
        self._runs: list[_Run] = []
        self._tried = 0

    def run(self, checkpoint: Checkpoint) -> StagedRejection:
        """On both cores, until there are enough survivors or the most runs have been tried."""
        while self._tried < FEWEST_RUNS or (self._runs and self._tried < MOST_RUNS and not self._has_enough):
            pair = side_by_side(lambda number: self._run(number, checkpoint), [self._tried, self._tried + 1], True)
            self._runs += filter(None, pair)
            self._tried += 2
        return self

    def survivors(self, solution: Solution) -> Kept:
        """Each run counts alike, and within it they are weighted so that their start has the steered crowd's law."""
        if not self._runs:
            return self._kept
        logs = (start_correction(solution, run.paths[0]) + run.first_guesses for run in self._runs)
        weights = np.concatenate([normalised_weights(each) for each in logs])
        return replace(self._kept, weights=weights / (weights.sum() or 1))

    @property
    def _has_enough(self) -> bool:
        return self._kept.effective_at(TICKS // 2) >= self._wanted

    @property
    def _kept(self) -> Kept:
        runs, each = self._runs, SURVIVORS_OF_A_RUN
        paths = np.concatenate([np.empty((TICKS + 1, 2, 0), np.float32), *(run.paths for run in runs)], axis=2)
        ancestors = np.hstack([np.empty((TICKS + 1, 0), np.int32), *(run.ancestors for run in runs)])
        weights, (culled, family) = (
            normalised_weights(np.zeros(paths.shape[2])),
            (runs and runs[0].tree) or (None, None),
        )
        return Kept(
            paths, weights, self._tried * self._size, True, culled, np.arange(len(weights)) // each, ancestors, family
        )

    def _run(self, number: int, checkpoint: Checkpoint) -> _Run | None:
        """None if all of it died out."""
        problem, seed, size = self._passive.problem, self._passive.seed, self._size
        particles, cost_tables = (
            FIRST_PARTICLE + number * size + np.arange(size),
            problem.cost_tables(self._passive.lam),
        )
        starts, finest = (
            draw_starts(problem.origin, problem.walls, seed, particles),
            finest_passive_step(problem, cost_tables),
        )
        last = run_culled(
            problem.motion.dynamics(seed), cost_tables, self._guess, finest, particles, starts, checkpoint
        )
        weights = last.weights * (last.arrived if problem.infinite_horizon else 1)
        if not weights.any():
            return None
        paths, ancestors = last.lineages(systematic_picks(weights / weights.sum(), count=SURVIVORS_OF_A_RUN))
        tree = None if self._runs else _family_tree(last, weights)
        return _Run(paths, ancestors + number * size, last.first_guesses[ancestors[0]], tree)


def _family_tree(last: Population, weights: Array) -> tuple[Array, Array]:
    """Of one family, some that were culled and some that survived."""
    family = last.largest_family(FOUNDED)
    culled = np.flatnonzero(family & (last.parents != np.arange(len(weights))))
    ticks, slots = np.divmod(culled[:: len(culled) // CULLED_SHOWN + 1], len(weights))
    survivors = np.flatnonzero(family[-1] & (weights > 0))
    return last.lineages(slots, ticks)[0], last.lineages(survivors[:: len(survivors) // SURVIVORS_SHOWN + 1])[0]
