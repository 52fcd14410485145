"""Passive paths that outlive an edit. They depend on neither λ nor the running cost, so a preview reprices them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from lab.diffusion.crowds import CostedPaths, PassiveCrowd, with_end_costs
from lab.diffusion.problem import Problem
from lab.diffusion.rejection import Rejection, Trials
from solvers.jit import Array, Checkpoint
from solvers.paths.crowd import Crowd
from solvers.paths.path_costs import tick_costs

MOST_PATHS = 10_000


@dataclass(frozen=True)
class Samples:
    """The passive `crowd` of a problem, with its running costs in units of `lam`, and the `trials` of rejection."""

    problem: Problem
    lam: float
    seed: int
    crowd: Crowd
    trials: Trials

    @classmethod
    def of(cls, passive: PassiveCrowd, rejection: Rejection) -> Samples:
        """Those that have been drawn so far."""
        return cls(passive.problem, passive.lam, passive.seed, _first_of(passive.priced.crowd), rejection.trials)

    def passive_for(
        self, problem: Problem, lam: float, seed: int, count: int, checkpoint: Checkpoint
    ) -> PassiveCrowd | None:
        """A crowd of these paths, if another problem would have the same."""
        own, count = self.problem, min(count, MOST_PATHS)
        alike = (own.wall_field, own.goal_field, len(self.crowd.running)) == (
            problem.wall_field,
            problem.goal_field,
            count,
        )
        return _Repriced(self, problem, lam, checkpoint) if alike and self._moves_like(problem, seed) else None

    def least_costs_in(self, problem: Problem, seed: int) -> Array | None:
        """What each trial would at least pay above S₀ in another problem, if that can be told."""
        own = self.problem
        if not self._moves_like(problem, seed) or (own.terminal, own.goal_field) != (
            problem.terminal,
            problem.goal_field,
        ):
            return None
        if problem.running.only_adds_to(own.running) and problem.wall_field.only_adds_to(own.wall_field):
            return np.maximum(self.trials.costs - (problem.least_cost - own.least_cost), self.trials.end_costs)
        return self.trials.end_costs

    def _moves_like(self, problem: Problem, seed: int) -> bool:
        return (self.problem.motion, self.problem.origin, self.seed) == (problem.on(None).motion, problem.origin, seed)


def _first_of(crowd: Crowd) -> Crowd:
    if len(crowd.running) <= MOST_PATHS:
        return crowd
    arrays = {name: getattr(crowd, name) for name in ("paths", "running", "effort", "martingale", "arrived", "lost")}
    cut: dict[str, Any] = {name: each[..., :MOST_PATHS].copy() for name, each in arrays.items()}
    return replace(crowd, **cut)


class _Repriced(PassiveCrowd):
    def __init__(self, samples: Samples, problem: Problem, lam: float, checkpoint: Checkpoint) -> None:
        super().__init__(problem, lam, samples.seed, len(samples.crowd.running), checkpoint)
        self._samples = samples

    @cached_property
    def paths(self) -> Array:
        return self._samples.crowd.paths

    @cached_property
    def priced(self) -> CostedPaths:
        samples, problem, crowd = self._samples, self.problem, self._samples.crowd
        if problem.running == samples.problem.running:
            running = crowd.running * (samples.lam / self.lam)
        else:
            world, cost_tables = problem.motion.dynamics(self.seed), problem.cost_tables(self.lam)
            running = tick_costs(world, cost_tables, crowd.paths, np.minimum(crowd.arrived, crowd.lost))
        return with_end_costs(problem, self.lam, replace(crowd, running=running))
