"""Doob's h-transform. With h(x, t) the chance of an event ahead, paths that are conditioned on it drift by 2T·∇log h.

The event is ending at a point, near one or in a region, and touching no wall on the way.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lab.diffusion.answer import Answer
from lab.diffusion.crowds import Passive, run_crowds
from lab.diffusion.density import Density, steered_density
from lab.diffusion.ends import FORBIDDEN, Within, end_of, log_of, mass_on
from lab.diffusion.ladder import Attempt, climb
from lab.diffusion.level import Level
from lab.diffusion.problem import Origin, Problem
from lab.diffusion.rejection import Rejection
from lab.diffusion.solution import Solution
from lab.estimate import Estimate
from lab.experiments import Experiment, Parts
from lab.experiments.results import reporting
from lab.experiments.steer import run as steer
from lab.movie import Movie
from lab.scene.frame import Frame
from lab.scene.model import Scene
from solvers.jit import Checkpoint
from solvers.mesh import Mesh

WINDOW, PINPOINT = 0.06, 0.002
"""No path ends exactly on a pin. Rejection keeps those near it, and steered ones land far nearer: these are the
deviations, as shares of a free path's."""


@dataclass(frozen=True)
class Result(steer.Result):
    """midway: the variance along x at half the horizon. window: how near a pin a kept path ends, if there is one."""

    midway: Estimate | None = None
    window: float | None = None

    @property
    def headline(self) -> tuple[str, Estimate] | None:
        return ("midway variance", self.midway) if self.midway else None


def run(scene: Scene, checkpoint: Checkpoint) -> Iterator[Parts]:
    plain, lam, sampling = Problem.of(scene), scene.cost.lambda_, scene.sampling
    end, free_spread = end_of(scene, plain), math.sqrt(2 * plain.motion.noise)
    pin = end if end and end.is_point else None
    problem = _ending(plain, end, lam, PINPOINT * free_spread)
    tried = _ending(plain, end, lam, WINDOW * min(free_spread, 0.3)) if pin else problem

    def midway(density: Density) -> float:
        return float(np.interp(0.5, density.times, density.variance(0))) * problem.frame.length**2

    def attempt(mesh: Mesh) -> Attempt[tuple[Solution, Density | None]]:
        level = Level(
            problem, lam, mesh, checkpoint, log_of(mass_on(mesh, pin, problem.on(mesh).walls, True)) if pin else None
        )
        schedule = level.affordable()
        solution = Solution.of(level, schedule, level.solve(schedule))
        if solution.value > (math.inf if pin else FORBIDDEN * lam / 2 + problem.least_cost):
            solution = Solution.infinite(level, "No path can end there, so there is nothing to condition on.")
        density = steered_density(solution, checkpoint) if solution.value < math.inf else None
        variance = midway(density) if density else math.inf
        return Attempt((solution, density), [variance], [variance], level.effort(schedule, marches=2))

    rejection = None
    for (solution, density), (error,), final in climb(problem, attempt, problem.has_edges and problem.frame.planar):
        solution = replace(solution, final=final)
        answer = replace(Answer.of(solution), notice="") if density else Answer.of(solution)
        variance = midway(density) if density else math.nan
        yield {"answer": answer, "density": density, "midway": Estimate(variance, error)}
        if rejection is None or final:
            yield {
                "crowds": run_crowds(
                    solution, Passive(problem, lam, scene.seed, sampling.crowd, checkpoint), checkpoint
                )
            }
            passive = Passive(tried, lam, scene.seed, sampling.crowd, checkpoint)
            rejection = rejection or Rejection(passive, sampling.kept, sampling.trials if density else 0)
            window = WINDOW * min(free_spread, 0.3) * problem.frame.length if pin else None
            exact = None if pin and density else answer.log_acceptance
            yield {"kept": rejection.survivors(solution), "log_acceptance": exact, "window": window}
    assert rejection
    while not rejection.finished:
        rejection.try_more(steer.TRIALS_PER_REPORT, checkpoint)
        yield {"kept": rejection.survivors(solution)}


def _ending(problem: Problem, end: Origin | None, lam: float, least_spread: float) -> Problem:
    """The problem whose exp(−Φ/λ) is the chance that a path with a given end counts."""
    if end is None:
        return problem
    if end.is_region:
        return replace(problem, terminal=Within(end.region, end.at, 0.0, lam))
    weight = lam / (2 * (end.spread or least_spread) ** 2)
    return replace(problem, terminal=replace(problem.terminal, target=end.at, weight=weight))


def readouts(result: Result) -> dict[str, Any]:
    assert result.midway and result.kept
    logged = result.log_acceptance
    return result.midway.readouts("midway_variance") | {
        "chance": None if logged is None else math.exp(logged),
        "log_chance": logged if logged is not None and logged > -math.inf else None,
        "kept": result.kept.count,
        "tried": result.kept.tried,
    }


def movies(result: Result, frame: Frame) -> dict[str, Movie]:
    assert result.answer
    solution, exact = result.answer.solution, result.density
    log_h = Movie.of_value(solution)
    density = {"density": Movie.of_density(frame, exact)} if exact else {}
    return {"log_h": replace(log_h, values=log_h.values / -solution.lam)} | density


EXPERIMENT = Experiment(Result, run, reporting(readouts, movies))
