"""Particles that check the equations, by drifting until each has left."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lab.diffusion import budgets
from lab.diffusion.problem import Problem
from lab.diffusion.splitting import turning_rate
from lab.diffusion.start_law import draw_starts
from lab.diffusion.steering import significant
from lab.statistics.estimate import UNSURE, Estimate
from solvers.boundaries import REFLECTING
from solvers.jit import Array, Checkpoint
from solvers.paths.crowd import Crowd, run_passive
from solvers.paths.time_steps import TICKS

RELAXED = 0.1
"""A tick may be only this share of the time in which the drift changes, where paths dwell."""
PRESSED = 0.01
"""Where a drift b presses paths against an edge, a tick may be only this share of T/b²."""
STRIDE = 0.1
MOST_RUNS = 6e4
"""Particles times runs of the clock that a check may take, on average."""
FEWEST = 200
TWINNED_SHARE = 0.25


@dataclass(frozen=True)
class Departures:
    """times: (particle,) in the user's units, ∞ for one that had not left when the wait was given up.

    The errors of the chance and the mean hold the bias of the steps.
    """

    times: Array
    hit: Estimate | None
    time: Estimate | None

    def held_against(self, hit: Estimate, time: Estimate) -> Departures:
        """The same, with a figure marked unsure if it is far from the grid's."""
        return Departures(
            self.times, self.hit and self.hit.held_against(hit, 1e-9), self.time and self.time.held_against(time)
        )


def longest_run(problem: Problem) -> float:
    """The most of the user's time that one run of the clock may cover. Where the drift jumps, steps shorten anyway."""
    table, frame = problem.motion.table.values[0], problem.frame
    if table.shape[2] == 1:
        return math.inf
    if problem.motion.is_split:  # whose paths may circle, and dwell nowhere
        return frame.horizon * TICKS * RELAXED / (turning_rate(problem) or 1e-30)
    slopes = np.zeros(table.shape[1:])
    for axis, side in enumerate(frame.sides):
        rises = np.abs(np.diff(table[axis], axis=1 - axis)) * (table.shape[2 - axis] / side)
        padded = np.pad(rises, np.roll([(0, 0), (3, 2)], axis, axis=0), mode="reflect")
        slopes += sliding_window_view(padded, 5, axis=1 - axis).min(axis=-1)
    dwelling = (table**2).sum(axis=0) < 4 * problem.motion.noise * slopes
    steepest = float(np.quantile(slopes[dwelling], 0.9)) if dwelling.any() else 0.0
    return frame.horizon * TICKS * RELAXED / steepest if steepest else math.inf


def _exact_run(problem: Problem) -> float:
    """As `longest_run`, and short enough that the edges reflect truly."""
    table, noise = problem.motion.table.values[0], problem.motion.noise
    pressing = max(-table[0, :, 0].min(), table[0, :, -1].max()), max(-table[1, 0].min(), table[1, -1].max())
    outward = max(
        1e-12, *(each * (rule == REFLECTING) for each, rule in zip(pressing, problem.frame.boundaries, strict=True))
    )
    tick = min(PRESSED * noise / float(outward) ** 2, STRIDE**2 / (2 * noise))
    return min(problem.frame.horizon * TICKS * tick, longest_run(problem))


def one_run(
    problem: Problem, seed: int, particles: Array, starts: Array, checkpoint: Checkpoint, halvings: int = 0
) -> Crowd:
    """Passive paths from `starts` (2, particle) over the problem's horizon, ending at the goal or a wall."""
    return run_passive(problem.motion.dynamics(seed), problem.cost_tables(1.0), particles, starts, checkpoint, halvings)


def wait_for_all(
    problem: Problem, mean: float, seed: int, most: int, checkpoint: Checkpoint, with_bias: bool = True
) -> Departures | None:
    """Up to `most` particles, as many as time allows; None if the `mean` wait is too long for even a few.

    The problem's horizon is the length of the first run. Later ones may grow, for the sake of stragglers.
    """
    longest = _exact_run(problem)
    first = min(problem.frame.horizon, longest)
    runs = mean / first + 1
    count = int(min(most, MOST_RUNS / runs))
    if count >= FEWEST and problem.motion.is_sharp:  # where the drift jumps, a run may take any number of steps
        few = np.arange(16)
        trial = one_run(
            problem.lasting(first), seed, few, draw_starts(problem.origin, problem.walls, seed, few), checkpoint
        )
        count = int(min(count, budgets.EXIT_CHECK * len(few) / trial.work / runs))
    if count < min(FEWEST, most):
        return None

    def wait(waiting: Array, halvings: int) -> Array:
        """(2, particle) whether each reached the goal, and when it left."""
        places, span, waited = draw_starts(problem.origin, problem.walls, seed, waiting), first, 0.0
        found = np.array([np.zeros(len(waiting)), np.full(len(waiting), np.inf)])
        for run in range(int(40 * runs) + 200):
            crowd = one_run(problem.lasting(span), seed, waiting + run * count, places, checkpoint, halvings)
            left = np.minimum(crowd.arrived, crowd.lost)
            found[:, waiting] = crowd.arrived < np.inf, waited + left * span
            waited, span = waited + span, min(2 * span, longest)
            waiting, places = waiting[np.isinf(left)], crowd.paths[-1][:, np.isinf(left)]
            if not len(waiting):
                break
        return found

    found = wait(np.arange(count), 0)
    twins = wait(np.arange(math.ceil(count * TWINNED_SHARE)), 1) if with_bias else found[:, :0]

    def mean_of(row: int) -> Estimate | None:
        values, finer = found[row], twins[row]
        left, both = np.isfinite(found[1]), np.isfinite(found[1, : len(finer)] + twins[1])
        if not (plain := Estimate.of(values[left])):
            return None
        if row and not left.all():  # the longest waits are missing
            return plain._replace(error=UNSURE)
        change = Estimate.of(values[: len(finer)][both] - finer[both]) or Estimate(0.0)
        return plain.widened(2 * significant(change))

    return Departures(found[1], mean_of(0), mean_of(1))
