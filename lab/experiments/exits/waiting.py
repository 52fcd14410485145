"""Particles that check the equations, by drifting until each has left."""

import math
from dataclasses import dataclass

import numpy as np

from lab.diffusion.crowds import stopped
from lab.diffusion.problem import Problem
from lab.diffusion.starts import draw_starts
from lab.estimate import Estimate
from solvers.jit import Array, Checkpoint
from solvers.paths.arrival import Arrivals, room_around
from solvers.paths.clock import TICKS
from solvers.paths.crowd import run_passive

RELAXED = 0.2
"""Between ticks a path counts as a Brownian bridge, so a tick may be only this share of the time in which the drift at
an exit changes."""
PRESSED = 0.01
"""Where a drift b presses paths against an edge, a tick may be only this share of T/b²."""
STRIDE = 0.1
MOST_RUNS = 2.5e4
"""Particles times runs of the clock that a check may take, on average."""
FEWEST = 200


@dataclass(frozen=True)
class Departures:
    """times: (particle,) in the user's units, ∞ for one that had not left when the wait was given up."""

    times: Array
    reached_goal: Array

    @property
    def hit(self) -> Estimate | None:
        return Estimate.of(self.reached_goal.astype(float))

    @property
    def time(self) -> Estimate | None:
        return Estimate.of(self.times) if np.isfinite(self.times).all() else None


def longest_run(problem: Problem) -> float:
    """The most of the user's time that one run of the clock may cover."""
    table, frame = problem.motion.table[0], problem.frame
    if table.shape[2] == 1:
        return math.inf
    slopes = sum(
        np.abs(np.gradient(table[axis], side / table.shape[2 - axis], axis=1 - axis))
        for axis, side in enumerate(frame.sides)
    )
    steepest = 0.0
    for region in (problem.goal, problem.walls):
        if region.present:
            room = room_around(region)
            rows, columns = (np.arange(new) * old // new for old, new in zip(room.shape, table.shape[1:], strict=True))
            room = room[rows][:, columns]
            steepest = max(steepest, float(np.max(slopes, where=(room > 0) & (room < 0.015), initial=0)))
    return frame.horizon * TICKS * RELAXED / steepest if steepest else math.inf


def _exact_run(problem: Problem) -> float:
    """As `longest_run`, and short enough that the edges reflect truly."""
    table, noise = problem.motion.table[0], problem.motion.noise
    outward = max(-table[0, :, 0].min(), table[0, :, -1].max(), -table[1, 0].min(), table[1, -1].max(), 1e-12)
    tick = min(PRESSED * noise / float(outward) ** 2, STRIDE**2 / (2 * noise))
    return min(problem.frame.horizon * TICKS * tick, longest_run(problem))


def one_run(
    problem: Problem, seed: int, particles: Array, starts: Array, checkpoint: Checkpoint
) -> tuple[Arrivals, Array]:
    """Paths that stand still once they leave, and whether each did so by the goal."""
    paths = run_passive(problem.motion.dynamics(seed), particles, starts, checkpoint)
    goal, ruin = (stopped(problem, field, seed, particles, paths) for field in (problem.goal_field, problem.wall_field))
    won = goal.ticks < ruin.ticks
    return Arrivals(np.where(won, goal.ticks, ruin.ticks), np.where(won, goal.paths, ruin.paths)), won


def wait_for_all(problem: Problem, mean: float, seed: int, most: int, checkpoint: Checkpoint) -> Departures | None:
    """Up to `most` particles, as many as time allows; None if the `mean` wait is too long for even a few.

    The problem's horizon is the length of the first run. Later ones may grow, for the sake of stragglers.
    """
    longest = _exact_run(problem)
    span, waited = min(problem.frame.horizon, longest), 0.0
    runs = mean / span + 1
    count = int(min(most, MOST_RUNS / runs))
    if count < min(FEWEST, most):
        return None
    waiting = np.arange(count)
    places = draw_starts(problem.origin, problem.walls, seed, waiting)
    times, reached_goal = np.full(count, np.inf), np.zeros(count, bool)
    for run in range(int(40 * runs) + 200):
        arrivals, won = one_run(problem.lasting(span), seed, waiting + run * count, places, checkpoint)
        times[waiting], reached_goal[waiting] = waited + arrivals.times * span, won
        waited, span = waited + span, min(2 * span, longest)
        going = arrivals.ticks == TICKS
        waiting, places = waiting[going], arrivals.paths[-1][:, going]
        if not len(waiting):
            break
    return Departures(times, reached_goal)
