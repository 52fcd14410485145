"""V in any dimension by sampling. Since the costs depend on r alone, a grid along r can check it:

∂ψ/∂t + T·(∂²ψ/∂r² + (d − 1)/r · ∂ψ/∂r) = (q/λ)ψ
"""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lab.diffusion import budgets
from lab.diffusion.answer import ControlAnswer
from lab.diffusion.crowds import Crowds
from lab.diffusion.finite_horizon import finest, refine
from lab.diffusion.problem import Problem
from lab.experiments.radial.sampler import Proposal, fitted
from lab.experiments.radial.settings import RadialScene
from lab.fields.field import Field
from lab.results.experiment import Experiment, reporting
from lab.results.field_series import FieldSeries
from lab.results.result import ControlResult, Headline
from lab.results.update import Priority, Update
from lab.scene.formula import Formula
from lab.scene.frame import Frame
from lab.statistics.estimate import Estimate
from lab.statistics.importance_weights import FEWEST_THAT_COUNT, MISSED, TOO_FEW, systematic_picks, weigh
from solvers.elementary import normalised_weights
from solvers.jit import Array, Checkpoint
from solvers.paths.path_costs import running_costs, terminal_costs
from solvers.paths.time_steps import TICKS, TIMES
from solvers.walls import no_walls

TOLERANCE = 1e-3
"""Sampling stops at this error in V/λ, or after so many steps."""
STEPS_AT_ONCE = 500_000
CROWD, TRAINING = 2000, 2000
DIMENSIONS = (1, 2, 3, 5, 10, 20, 50, 100)
AIM, GRID_CELLS = 0.005, 32


@dataclass(frozen=True)
class Sampled:
    value: Estimate
    ess_fraction: float
    paths: int
    seconds: float
    doubt: str


@dataclass(frozen=True)
class RadialResult(ControlResult):
    """`answer` is the grid's. directions: (time, 2, path) two coordinates of X/|X|.

    effort: for each of some dimensions, the numbers that plain sampling draws to reach ±AIM·λ.
    """

    sampled: Sampled | None = None
    directions: Array | None = None
    effort: tuple[Array, Array] | None = None

    @property
    def headline(self) -> Headline | None:
        return Headline("V", self.sampled.value) if self.sampled else None


class _Space:
    """The scene in reduced units, in some number of dimensions."""

    def __init__(self, scene: RadialScene, dimensions: int, checkpoint: Checkpoint) -> None:
        self.problem, self.dimensions, self.lam, self.checkpoint = (
            Problem.of(scene),
            dimensions,
            scene.cost.lambda_,
            checkpoint,
        )
        self.rng = np.random.default_rng([scene.seed, dimensions])
        self._world, self._cost_tables = self.problem.motion.dynamics(scene.seed), self.problem.cost_tables(self.lam)
        self.pays_on_the_way = not (self.problem.running.is_zero and self.problem.wall_field.is_zero)
        self._priced = 0

    def passive(self, whole: bool) -> Proposal:
        """Unless paths are wanted `whole`, or pay on the way, one step reaches the horizon."""
        times = TIMES if whole or self.pays_on_the_way else TIMES[::TICKS]
        return Proposal.passive(self.dimensions, self.problem.origin.at[0], self.problem.motion.noise, times)

    def cost(self, radii: Array) -> Array:
        paths, self._priced = as_paths(radii), self._priced + radii.shape[1]
        ends = terminal_costs(self._world, self._cost_tables, paths[-1])
        if not self.pays_on_the_way:
            return ends
        return ends + running_costs(self._world, self._cost_tables, self._priced - np.arange(radii.shape[1]), paths)[0]

    def fitted(self, whole: bool) -> Proposal:
        return fitted(self.passive(whole), self.cost, TRAINING, self.rng, self.checkpoint)

    def sample(self) -> Sampled:
        began, proposal = time.perf_counter(), self.fitted(whole=False)
        count, logs, beyond = STEPS_AT_ONCE // max(len(proposal.spreads), 4), list[Array](), []
        while len(logs) < budgets.RADIAL_SAMPLING // STEPS_AT_ONCE:
            self.checkpoint()
            draws = proposal.draw(count, self.rng)
            own = draws.logs - self.cost(draws.radii)
            lagging = self.pays_on_the_way and self._lag(draws.radii)
            logs.append(np.array([own, own + lagging]))
            beyond.append(draws.radii.max(axis=0) > 1)
            if (found := weigh(np.hstack(logs), count * len(logs))).error < TOLERANCE:
                break
        share, paths = 1 / (1 + found.scatter), count * len(logs)
        doubt = TOO_FEW if share * paths < FEWEST_THAT_COUNT else ""
        if normalised_weights(np.hstack(logs)[0]) @ np.concatenate(beyond) > 1e-4:
            doubt, found = "the cost drives paths past the end of the axis", found._replace(value=math.nan)
        value = Estimate(self.lam * found.value + self.problem.least_cost, self.lam * found.error)
        return Sampled(value, share, paths, time.perf_counter() - began, doubt)

    def _lag(self, radii: Array) -> Array:
        """How much less each path pays if its running cost is read at every second tick."""
        unwalled, paths = self._cost_tables._replace(walls=no_walls(1.0, 0.0)), as_paths(radii)
        every, second = (running_costs(self._world, unwalled, np.arange(radii.shape[1]), paths, k)[0] for k in (1, 2))
        return every - second

    def crowds(self) -> Crowds:
        """Steered paths are weighted ones, resampled: the two have the same law."""
        passive = as_paths(self.passive(True).draw(CROWD, self.rng).radii)
        draws = self.fitted(whole=True).draw(CROWD, self.rng)
        weights = normalised_weights(draws.logs - self.cost(draws.radii))
        picks = self.rng.permutation(systematic_picks(weights))
        steered = as_paths(draws.radii[:, picks]) if weights.any() else None
        last = running_costs(self._world, self._cost_tables, np.arange(CROWD), passive)[1]
        return Crowds.drifting(passive, self.problem.frame.horizon, last, steered)

    def directions(self, count: int) -> Array:
        """Steering along r leaves the law of the direction even, so those of passive paths serve for both crowds."""
        spreads, start = self.passive(True).spreads, self.problem.origin.at[0]
        kicks = self.rng.standard_normal((TICKS, 2, count)) * spreads[:, None, None] * [[1], [self.dimensions > 1]]
        seen = np.cumsum(np.pad(kicks, ((1, 0), (0, 0), (0, 0))), axis=0) + np.array([[start], [0]])
        unseen = (
            replace(self.passive(True), dimensions=max(self.dimensions - 2, 1), start=0.0).draw(count, self.rng).radii
        )
        return seen / np.sqrt(np.sum(seen**2, axis=1) + unseen**2 * (self.dimensions > 2) + 1e-300)[:, None]


def as_paths(radii: Array) -> Array:
    """(time, 2, path) paths on a line, from `radii` (time, path) in reduced units."""
    paths = np.zeros((len(radii), 2, radii.shape[1]), np.float32)
    paths[:, 0] = np.minimum(radii, 1)
    return paths


def along_r(scene: RadialScene) -> Problem:
    """The problem on a line whose drift is the push of all the other dimensions."""
    problem, push = Problem.of(scene), scene.world.noise * (scene.world.dimensions - 1)
    potential = Field(
        "world.potential", problem.frame, Formula(f"{-push!r}*log(x + {problem.frame.length * 1e-7!r})"), ()
    )
    return replace(problem, motion=replace(problem.motion, potential=potential))


def run(scene: RadialScene, checkpoint: Checkpoint) -> Iterator[Update[RadialResult]]:
    """The grid along r, the sampled crowds and value, and the work that each dimension takes."""
    solutions, dimensions = refine(along_r(scene), scene.cost.lambda_, checkpoint), scene.world.dimensions
    yield Update(result := RadialResult(ControlAnswer.of(first := next(solutions))), Priority.PREVIEW)
    space = _Space(scene, dimensions, checkpoint)
    yield Update(result := replace(result, crowds=space.crowds()), Priority.PANELS)
    yield Update(result := replace(result, sampled=space.sample(), directions=space.directions(500)))
    yield Update(result := replace(result, answer=ControlAnswer.of(finest(solutions, first))))
    yield Update(replace(result, effort=_effort(scene, dimensions, checkpoint)))


def _effort(scene: RadialScene, most: int, checkpoint: Checkpoint) -> tuple[Array, Array]:
    dimensions = np.unique([*(each for each in DIMENSIONS if each < most), most, min(most + 9, 10)])
    numbers = []
    for count in dimensions.tolist():
        space = _Space(scene, count, checkpoint)
        draws = (proposal := space.fitted(whole=False)).draw(TRAINING, space.rng)
        scatter = weigh(np.tile(draws.logs - space.cost(draws.radii), (2, 1)), TRAINING).scatter
        numbers.append(max(scatter / AIM**2, 1) * count * len(proposal.spreads))
    return dimensions, np.array(numbers)


def readouts(result: RadialResult) -> dict[str, Any]:
    """What `psilab solve` prints of the last result, by name."""
    assert result.answer and result.sampled
    sampled, grid = result.sampled, result.answer.solution
    said: dict[str, Any] = sampled.value.readouts("value")
    said |= Estimate(math.nan if math.isnan(sampled.value.value) else grid.value, grid.error).readouts("radial_value")
    said |= {"ess_fraction": sampled.ess_fraction, "paths": sampled.paths, "solve_seconds": sampled.seconds}
    return said | {"notice": f"Do not trust the value: {doubt}." if (doubt := doubt_of(result)) else None}


def doubt_of(result: RadialResult) -> str:
    """Why the sampled value cannot be trusted, in words; or nothing."""
    if not (result.sampled and result.answer and result.answer.final):
        return result.sampled.doubt if result.sampled else ""
    (value, error), grid = result.sampled.value, result.answer.solution
    astray = abs(value - grid.value) > 5 * math.hypot(error or 0, grid.error or 0) + 1e-5 * grid.lam
    return result.sampled.doubt or (MISSED if astray else "")


def fields(result: RadialResult, _: Frame) -> dict[str, FieldSeries]:
    """The fields that `--out` writes, by name."""
    assert result.answer
    return {"value": FieldSeries.of_value(result.answer.solution)}


EXPERIMENT = Experiment(
    RadialResult, run, reporting(run, readouts, fields), warm_up=lambda _: {"world.cells": None, "world.dimensions": 2}
)
