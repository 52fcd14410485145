"""Doob's h-transform. With h(x, t) the chance of an event ahead, paths that are conditioned on it drift by 2T·∇log h.

The event is ending at a point, near one or in a region, and touching no wall on the way.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lab.diffusion.answer import ControlAnswer
from lab.diffusion.crowds import PassiveCrowd, run_crowds
from lab.diffusion.density import Density, steered_density
from lab.diffusion.end_law import FORBIDDEN, Within, end_of, log_of, mass_on
from lab.diffusion.problem import Problem, StartLaw
from lab.diffusion.refinement import GridOutcome, refinements
from lab.diffusion.rejection import TRIALS_PER_UPDATE, Rejection
from lab.diffusion.solution import Solution
from lab.diffusion.splitting import discretise
from lab.experiments.condition.settings import ConditionScene
from lab.results.experiment import Experiment, reporting
from lab.results.field_series import FieldSeries
from lab.results.result import ControlResult, Headline
from lab.results.update import Priority, Update
from lab.scene.frame import Frame
from lab.statistics.estimate import Estimate
from solvers.jit import Checkpoint
from solvers.mesh import Mesh

WINDOW, PINPOINT = 0.06, 0.002
"""No path ends exactly on a pin. Rejection keeps those near it, and steered ones land far nearer: these are the
deviations, as shares of a free path's."""


@dataclass(frozen=True)
class ConditionResult(ControlResult):
    """midway: the variance along x at half the horizon. window: how near a pin a kept path ends, if there is one."""

    midway: Estimate | None = None
    window: float | None = None

    @property
    def headline(self) -> Headline | None:
        return Headline("midway variance", self.midway) if self.midway else None


def run(scene: ConditionScene, checkpoint: Checkpoint) -> Iterator[Update[ConditionResult]]:
    """The conditioned law on finer and finer grids, with its crowd and the survivors of rejection."""
    plain, lam, sampling = Problem.of(scene), scene.cost.lambda_, scene.sampling
    end, free_spread = end_of(scene, plain), math.sqrt(2 * plain.motion.noise)
    if end and end.is_point and plain.motion.is_split:  # where no control could reach a pin in a last step
        end = replace(end, spread=WINDOW * min(free_spread, 0.3))
    pin = end if end and end.is_point else None
    problem = _ending(plain, end, lam, PINPOINT * free_spread)
    tried = _ending(plain, end, lam, WINDOW * min(free_spread, 0.3)) if pin else problem

    def midway(density: Density) -> float:
        return float(np.interp(0.5, density.times, density.variance(0))) * problem.frame.length**2

    def attempt(mesh: Mesh) -> GridOutcome[tuple[Solution, Density | None]]:
        level = discretise(
            problem, lam, mesh, checkpoint, log_of(mass_on(mesh, pin, problem.on(mesh).walls, True)) if pin else None
        )
        schedule = level.affordable()
        solution = Solution.of(level, schedule, level.solve(schedule))
        if solution.value > (math.inf if pin else FORBIDDEN * lam / 2 + problem.least_cost):
            solution = Solution.infinite(level, "No path can end there, so there is nothing to condition on.")
        density = steered_density(solution, checkpoint) if solution.value < math.inf else None
        variance = midway(density) if density else math.inf
        return GridOutcome((solution, density), [variance], [variance], level.effort(schedule, marches=2))

    result, rejection = ConditionResult(), None
    for (solution, density), (error,), final in refinements(
        problem, attempt, problem.has_edges and problem.frame.planar
    ):
        solution = replace(solution, final=final)
        answer = replace(ControlAnswer.of(solution), notice="") if density else ControlAnswer.of(solution)
        variance = midway(density) if density else math.nan
        result = replace(result, answer=answer, density=density, midway=Estimate(variance, error))
        yield Update(result, Priority.REFINEMENT if rejection else Priority.PREVIEW)
        if rejection is None or final:
            crowds = run_crowds(
                solution, PassiveCrowd(problem, lam, scene.seed, sampling.crowd, checkpoint), checkpoint
            )
            yield Update(
                result := replace(result, crowds=crowds), Priority.REFINEMENT if rejection else Priority.PANELS
            )
            passive = PassiveCrowd(tried, lam, scene.seed, sampling.crowd, checkpoint)
            rejection = rejection or Rejection(passive, sampling.kept, sampling.trials if density else 0)
            window = WINDOW * min(free_spread, 0.3) * problem.frame.length if pin else None
            exact = None if pin and density else answer.log_acceptance
            yield Update(
                result := replace(result, kept=rejection.survivors(solution), log_acceptance=exact, window=window)
            )
    assert rejection
    while not rejection.finished:
        rejection.try_more(TRIALS_PER_UPDATE, checkpoint)
        yield Update(result := replace(result, kept=rejection.survivors(solution)))


def _ending(problem: Problem, end: StartLaw | None, lam: float, least_spread: float) -> Problem:
    """The problem whose exp(−Φ/λ) is the chance that a path with a given end counts."""
    if end is None:
        return problem
    if end.is_region:
        return replace(problem, terminal=Within(end.region, end.at, 0.0, lam))
    weight = lam / (2 * (end.spread or least_spread) ** 2)
    return replace(problem, terminal=replace(problem.terminal, target=end.at, weight=weight))


def readouts(result: ConditionResult) -> dict[str, Any]:
    """What `psilab solve` prints of the last result, by name."""
    assert result.midway and result.kept
    logged = result.log_acceptance
    return result.midway.readouts("midway_variance") | {
        "chance": None if logged is None else math.exp(logged),
        "log_chance": logged if logged is not None and logged > -math.inf else None,
        "kept": result.kept.count,
        "tried": result.kept.tried,
    }


def fields(result: ConditionResult, frame: Frame) -> dict[str, FieldSeries]:
    """The fields that `--out` writes, by name."""
    assert result.answer
    solution, exact = result.answer.solution, result.density
    log_h = FieldSeries.of_value(solution)
    density = {"density": FieldSeries.of_density(frame, exact)} if exact else {}
    return {"log_h": replace(log_h, values=log_h.values / -solution.lam)} | density


EXPERIMENT = Experiment(
    ConditionResult, run, reporting(run, readouts, fields), warm_up=lambda _: {"end.at": 0.5, "sampling.trials": 4}
)
