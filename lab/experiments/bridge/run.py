"""The order in which `bridge` finds things out. The fitted g is a terminal ψ, so the crowd is steered as in `steer`."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from lab.diffusion.answer import Answer
from lab.diffusion.crowds import Passive, run_crowds
from lab.diffusion.density import steered_density
from lab.diffusion.ends import Tabled, end_of, mass_on
from lab.diffusion.ladder import Attempt, climb, extrapolated, meshes_for
from lab.diffusion.level import Level
from lab.diffusion.problem import Origin, Problem
from lab.diffusion.solution import Solution
from lab.errors import InputError
from lab.estimate import Estimate
from lab.experiments import Experiment, Parts
from lab.experiments.bridge.sinkhorn import Sinkhorn
from lab.experiments.results import reporting
from lab.experiments.steer import run as steer
from lab.movie import Movie
from lab.scene.extras import MOST_ITERATIONS
from lab.scene.frame import Frame
from lab.scene.model import Scene
from solvers.jit import Array, Checkpoint
from solvers.mesh import Mesh

MOST_WORK = 4e9
GLIMPSE_WORK, FEWEST_GLIMPSED = 4e6, 2
"""While the first grid converges, its progress is shown after this many cell-steps, and then after twice as many."""
BEYOND = 40.0
"""To particles, an end that no path may have costs this many λ more than the dearest that one may."""
MET = 1e-5
UNMET = "The two ends cannot be matched: walls keep some of the start from where it is needed."


@dataclass(frozen=True)
class Fit:
    """errors: (iteration,) on the latest grid. The `covariance` of start and end is along x, in the user's units."""

    errors: Array
    marginal_error: float
    covariance: Estimate
    exact: float | None
    ends: tuple[Array, Array]


@dataclass(frozen=True)
class Result(steer.Result):
    fit: Fit | None = None

    @property
    def headline(self) -> tuple[str, Estimate] | None:
        return ("covariance", self.fit.covariance) if self.fit else None


class _Grid:
    def __init__(self, scene: Scene, problem: Problem, end: Origin, mesh: Mesh, checkpoint: Checkpoint) -> None:
        self._scene, self._level = scene, Level(problem, scene.cost.lambda_, mesh, checkpoint)
        self._checkpoint, self.schedule = checkpoint, self._level.affordable()
        walls = self._level.problem.walls
        self._ends = mass_on(mesh, problem.origin, walls, False), mass_on(mesh, end, walls, True)
        self.sinkhorn = Sinkhorn(self._level.stepper, self.schedule, *self._ends)
        self.work = 2 * mesh.size * self.schedule.steps
        most = min(MOST_ITERATIONS, max(int(4 * MOST_WORK / self.work), 50))
        self.iterations = self.sinkhorn.iterate(most if scene.end.iterations is None else scene.end.iterations)

    def fit(self) -> tuple[Solution, Fit]:
        level, log_g = self._level, self.sinkhorn.log_g
        problem, mesh, lam = level.problem, level.mesh, level.lam
        marginal_error, covariance = self.sinkhorn.measure(np.broadcast_to(mesh.xs, mesh.shape))
        errors, exact = np.array(self.sinkhorn.errors), _gaussian_covariance(self._scene, problem)
        fit = Fit(errors, marginal_error, Estimate(covariance * problem.frame.length**2), exact, self._ends)
        if not np.isfinite(log_g).any():
            return Solution.infinite(level, "No path leads from the start to the end."), fit
        log_g = log_g - log_g.max()
        costs = -lam * np.maximum(log_g, log_g.min(where=np.isfinite(log_g), initial=0) - BEYOND)
        ending = replace(
            problem, terminal=Tabled(problem.terminal.field, (0.0, 0.0), 0.0, mesh, costs.astype(np.float32))
        )
        solution = Solution.of(level, self.schedule, level.stepper.backward(log_g, self.schedule))
        return replace(solution, problem=ending), fit


def run(scene: Scene, checkpoint: Checkpoint) -> Iterator[Parts]:
    problem = Problem.of(scene)
    if not (end := end_of(scene, problem)):
        raise InputError("end.region: all of it is erased; paint some, or give end.at")
    grids = {(coarsest := meshes_for(problem)[0]): _Grid(scene, problem, end, coarsest, checkpoint)}

    def told(solution: Solution, fit: Fit, settled: bool) -> Parts:
        unmet = settled and fit.marginal_error > MET and scene.end.iterations is None
        answer = Answer.of(solution)
        return {"answer": replace(answer, notice=UNMET * unmet if answer.has_a_way else answer.notice), "fit": fit}

    def shown(solution: Solution) -> Iterator[Parts]:
        passive = Passive(solution.problem, solution.lam, scene.seed, scene.sampling.crowd, checkpoint)
        yield {"crowds": run_crowds(solution, passive, checkpoint)}
        yield {"density": steered_density(solution, checkpoint) if solution.value < math.inf else None}

    def attempt(mesh: Mesh) -> Attempt[tuple[Solution, Fit]]:
        grid = grids.pop(mesh, None) or _Grid(scene, problem, end, mesh, checkpoint)
        deque(grid.iterations, maxlen=0)
        solution, fit = grid.fit()
        spreads = [math.sqrt(np.cov(mesh.xs, aweights=mass.sum(axis=0) + 1e-300, ddof=0)) for mass in fit.ends]
        stake = max(math.prod(spreads), 1e-4) * problem.frame.length**2
        effort = math.inf if fit.marginal_error > MET else grid.work * len(fit.errors) / MOST_WORK
        return Attempt((solution, fit), [fit.covariance.value], [stake], effort)

    glimpsed = count = max(int(GLIMPSE_WORK / grids[coarsest].work), FEWEST_GLIMPSED)
    while glimpsed == count:
        count *= 1 + bool(grids[coarsest].sinkhorn.errors)
        glimpsed = len(list(islice(grids[coarsest].iterations, count)))
        solution, fit = grids[coarsest].fit()
        yield told(solution, fit, False)
        yield from shown(solution)
    values: list[float] = []
    spacings: list[float] = []
    regions = end.is_region or problem.origin.is_region
    for (solution, fit), (error,), final in climb(
        problem, attempt, problem.frame.planar and (problem.has_edges or regions)
    ):
        solution = replace(solution, final=final)
        values.append(fit.covariance.value)
        spacings.append(solution.mesh.spacings[0])
        # At low noise the lattice's own scatter makes the grids converge slowly, but steadily.
        limit = extrapolated(values, spacings) if final else None
        yield told(solution, replace(fit, covariance=limit or Estimate(values[-1], error)), final)
    yield from shown(solution)


def _gaussian_covariance(scene: Scene, problem: Problem) -> float | None:
    """√(σ₀²σ₁² + (Tt)²) − Tt, for two Gaussians with nothing between them and the edges far away."""
    fields = (
        problem.running,
        problem.wall_field,
        problem.motion.potential,
        *problem.motion.drifts,
        problem.origin.region,
    )
    end, start, world = scene.end, scene.start, scene.world
    if (
        not (end.at and all(field.is_zero for field in fields))
        or end.region
        or any("end.region" in s.on for s in scene.paint)
    ):
        return None
    if any(min(law.at[0] - world.x[0], world.x[1] - law.at[0]) < 4 * law.spread for law in (start, end) if law.at):
        return None
    spent = world.noise * world.span
    return math.hypot(start.spread * end.spread, spent) - spent


def readouts(result: Result) -> dict[str, Any]:
    assert result.fit
    fit = result.fit
    said = {"marginal_error": fit.marginal_error, "iterations": len(fit.errors), "closed_form": fit.exact}
    return fit.covariance.readouts("cross_covariance") | said


def movies(result: Result, frame: Frame) -> dict[str, Movie]:
    assert result.answer
    exact = result.density
    density = {"density": Movie.of_density(frame, exact)} if exact else {}
    return {"value": Movie.of_value(result.answer.solution)} | density


EXPERIMENT = Experiment(Result, run, reporting(readouts, movies))
