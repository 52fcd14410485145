"""The order in which `bridge` finds things out. The fitted g is a terminal ψ, so the crowd is steered as in `steer`."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from lab.diffusion import budgets
from lab.diffusion.answer import ControlAnswer
from lab.diffusion.crowds import PassiveCrowd, run_crowds
from lab.diffusion.density import steered_density
from lab.diffusion.discretisation import Discretisation
from lab.diffusion.end_law import Tabled, end_of, mass_on
from lab.diffusion.problem import Problem, StartLaw
from lab.diffusion.refinement import GridOutcome, extrapolated, meshes_for, refinements
from lab.diffusion.solution import Solution
from lab.errors import InputError
from lab.experiments.bridge.settings import MOST_ITERATIONS, BridgeScene
from lab.experiments.bridge.sinkhorn import Sinkhorn
from lab.results.experiment import Experiment, reporting
from lab.results.field_series import FieldSeries
from lab.results.result import ControlResult, Headline
from lab.results.update import Priority, Update
from lab.scene.frame import Frame
from lab.statistics.estimate import Estimate
from solvers.jit import Array, Checkpoint
from solvers.mesh import Mesh

FEWEST_PREVIEWED = 2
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
class BridgeResult(ControlResult):
    fit: Fit | None = None

    @property
    def headline(self) -> Headline | None:
        return Headline("covariance", self.fit.covariance) if self.fit else None


class _Grid:
    def __init__(self, scene: BridgeScene, problem: Problem, end: StartLaw, mesh: Mesh, checkpoint: Checkpoint) -> None:
        self._scene, self._level = scene, Discretisation(problem, scene.cost.lambda_, mesh, checkpoint)
        self._checkpoint, self.schedule = checkpoint, self._level.affordable()
        walls = self._level.problem.walls
        self._ends = mass_on(mesh, problem.origin, walls, False), mass_on(mesh, end, walls, True)
        self.sinkhorn = Sinkhorn(self._level.stepper, self.schedule, *self._ends)
        self.work = 2 * mesh.size * self.schedule.steps
        most = min(MOST_ITERATIONS, max(int(4 * budgets.SINKHORN_GRID / self.work), 50))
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


def run(scene: BridgeScene, checkpoint: Checkpoint) -> Iterator[Update[BridgeResult]]:
    """The bridge as Sinkhorn's iterations go on, and then on finer grids."""
    problem = Problem.of(scene)
    if not (end := end_of(scene, problem)):
        raise InputError("end.region: all of it is erased; paint some, or give end.at")
    grids = {(coarsest := meshes_for(problem)[0]): _Grid(scene, problem, end, coarsest, checkpoint)}

    result = BridgeResult()

    def fitted(solution: Solution, fit: Fit, settled: bool) -> Update[BridgeResult]:
        nonlocal result
        unmet = settled and fit.marginal_error > MET and scene.end.iterations is None
        answer, priority = ControlAnswer.of(solution), Priority.REFINEMENT if result.answer else Priority.PREVIEW
        answer = replace(answer, notice=UNMET * unmet if answer.has_a_way else answer.notice)
        return Update(result := replace(result, answer=answer, fit=fit), priority)

    def shown(solution: Solution) -> Iterator[Update[BridgeResult]]:
        nonlocal result
        passive = PassiveCrowd(solution.problem, solution.lam, scene.seed, scene.sampling.crowd, checkpoint)
        density = steered_density(solution, checkpoint) if solution.value < math.inf else None
        for some in [passive] if result.crowds else [passive.preview, passive]:
            yield Update(result := replace(result, crowds=run_crowds(solution, some, checkpoint), density=density))

    def attempt(mesh: Mesh) -> GridOutcome[tuple[Solution, Fit]]:
        grid = grids.pop(mesh, None) or _Grid(scene, problem, end, mesh, checkpoint)
        deque(grid.iterations, maxlen=0)
        solution, fit = grid.fit()
        spreads = [math.sqrt(np.cov(mesh.xs, aweights=mass.sum(axis=0) + 1e-300, ddof=0)) for mass in fit.ends]
        error_scale = max(math.prod(spreads), 1e-4) * problem.frame.length**2
        effort = math.inf if fit.marginal_error > MET else grid.work * len(fit.errors) / budgets.SINKHORN_GRID
        return GridOutcome((solution, fit), [fit.covariance.value], [error_scale], effort)

    previewed = count = max(int(budgets.SINKHORN_PREVIEW / grids[coarsest].work), FEWEST_PREVIEWED)
    while previewed == count:
        count *= 1 + bool(grids[coarsest].sinkhorn.errors)
        previewed = len(list(islice(grids[coarsest].iterations, count)))
        solution, fit = grids[coarsest].fit()
        yield fitted(solution, fit, False)
        yield from shown(solution)
    values: list[float] = []
    spacings: list[float] = []
    regions = end.is_region or problem.origin.is_region
    for (solution, fit), (error,), final in refinements(
        problem, attempt, problem.frame.planar and (problem.has_edges or regions)
    ):
        solution = replace(solution, final=final)
        values.append(fit.covariance.value)
        spacings.append(solution.mesh.spacings[0])
        # At low noise the lattice's own scatter makes the grids converge slowly, but steadily.
        limit = extrapolated(values, spacings) if final else None
        yield fitted(solution, replace(fit, covariance=limit or Estimate(values[-1], error)), final)
    yield from shown(solution)


def _gaussian_covariance(scene: BridgeScene, problem: Problem) -> float | None:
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
    spent = world.noise * scene.end_time
    return math.hypot(start.spread * end.spread, spent) - spent


def readouts(result: BridgeResult) -> dict[str, Any]:
    """What `psilab solve` prints of the last result, by name."""
    assert result.fit
    fit = result.fit
    said = {"marginal_error": fit.marginal_error, "iterations": len(fit.errors), "closed_form": fit.exact}
    return fit.covariance.readouts("cross_covariance") | said


def field_series(result: BridgeResult, frame: Frame) -> dict[str, FieldSeries]:
    """The fields that `--out` writes, by name."""
    assert result.answer
    exact = result.density
    density = {"density": FieldSeries.of_density(frame, exact)} if exact else {}
    return {"value": FieldSeries.of_value(result.answer.solution)} | density


EXPERIMENT = Experiment(
    BridgeResult, run, reporting(run, readouts, field_series), warm_up=lambda _: {"end.at": 0.5, "end.iterations": 1}
)
