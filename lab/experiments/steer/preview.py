"""A small answer that is whole, and quick enough to follow a drag: both crowds, the survivors and the ESS."""

import math
from dataclasses import replace
from functools import cached_property
from typing import override

from lab.diffusion import budgets
from lab.diffusion.answer import ControlAnswer
from lab.diffusion.crowds import Crowds, PassiveCrowd, run_crowds
from lab.diffusion.density import Density, steered_density
from lab.diffusion.finite_horizon import refine
from lab.diffusion.infinite_horizon import playable
from lab.diffusion.rejection import Rejection
from lab.diffusion.solution import Solution
from lab.experiments.steer.rollouts import Rollouts, weigh_rollouts
from lab.experiments.steer.settings import SteerScene
from lab.experiments.steer.study import SteerResult, Study
from solvers.jit import Checkpoint
from solvers.paths.time_steps import TICKS

FEWEST_PARTICLES = 256
SLICE_STRIDE = 4


class Preview(Study):
    """It reprices the passive paths of a `former` result, where those still serve."""

    def __init__(self, scene: SteerScene, first: Solution, former: SteerResult, checkpoint: Checkpoint) -> None:
        super().__init__(scene, first, checkpoint)
        self._samples = former.samples
        work = former.draft_work or TICKS * (8 if first.problem.walls.present else 1)
        affordable = 2 ** math.floor(math.log2(budgets.PREVIEW_CROWD / work))
        self._count = min(max(affordable, FEWEST_PARTICLES), budgets.PREVIEW_PARTICLES, scene.sampling.crowd)

    @cached_property
    def horizon(self) -> float | None:
        """With none of its own, the time on show holds still during a drag."""
        if self._samples and self._samples.problem.infinite_horizon and self.first.problem.infinite_horizon:
            return self._samples.problem.frame.horizon
        return super().horizon

    @cached_property
    def passive(self) -> PassiveCrowd:
        posed = replace(playable(self.first, self.horizon).problem, theta=0.0), self.first.lam, self.scene.seed
        reused = self._samples and self._samples.passive_for(*posed, self.scene.sampling.crowd, self.checkpoint)
        return reused or PassiveCrowd(*posed, self._count, self.checkpoint)

    @cached_property
    def rejection(self) -> Rejection:
        samples, kept = self._samples, self.scene.sampling.kept
        least = samples.least_costs_in(self.passive.problem, self.scene.seed) if samples else None
        rejection = Rejection(self.passive, kept, self.most_trials, from_scratch=least is not None)
        if samples and least is not None:
            rejection.try_again(samples.trials.allowances, least, self._count // 4 or 1, self.checkpoint)
        return rejection

    @cached_property
    def staged(self) -> None:
        """It takes too long."""

    @cached_property
    def _neutral_ends(self) -> tuple[Solution, ControlAnswer]:
        first = next(refine(replace(self.first.problem, theta=0.0), self.first.lam, self.checkpoint))
        return first, ControlAnswer.of(first)

    @override
    def draft(self) -> Crowds:
        crowds = run_crowds(playable(self.first, self.horizon), self.passive, self.checkpoint, self._count)
        if not self.first.mesh.planar:  # where the passive paths stay as they were drawn
            return crowds
        return replace(crowds, passive=crowds.passive[:, :, : self._count], last_tick=crowds.last_tick[: self._count])

    @override
    def density(self) -> Density | None:
        """With risk it takes too long."""
        if self.first.problem.theta or not self.latest.has_a_way:
            return None
        return steered_density(playable(self.first, self.horizon), self.checkpoint, SLICE_STRIDE)

    @override
    def rollouts(self) -> Rollouts:
        count = min(self.scene.sampling.rollouts, self.passive.count)
        return weigh_rollouts(playable(self.neutral.solution, self.horizon), self.passive, count, self.checkpoint)
