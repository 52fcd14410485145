"""Kolmogorov's two equations:  ∂ρ/∂t = L*ρ  forward from the start, and  ∂u/∂t + Lu = 0  backward from a payoff.

One solver is the other's transpose, so their overlap ∫ρu does not change. Walls, and q/λ as a rate, end paths in both.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from lab.diffusion.crowds import ROUNDING, CostedPaths, Crowds, PassiveCrowd, mean_over_paths
from lab.diffusion.payoffs import Payoff, payoff_on
from lab.diffusion.problem import Problem
from lab.diffusion.refinement import GridOutcome, refinements
from lab.diffusion.splitting import discretise
from lab.errors import InputError
from lab.experiments.duality.settings import DualityScene
from lab.results.experiment import Experiment, reporting
from lab.results.field_series import FieldSeries
from lab.results.result import Headline, Result
from lab.results.update import Priority, Update
from lab.scene.frame import Frame
from lab.statistics.estimate import Estimate
from solvers.grid.interpolate import deposit
from solvers.jit import Array, Checkpoint
from solvers.mesh import Mesh
from solvers.paths.path_costs import terminal_costs


@dataclass(frozen=True)
class Pairing:
    """overlaps: (time,). size: ∫ρ·|payoff| at the horizon, which the overlap's drift is measured against."""

    density: FieldSeries
    expectation: FieldSeries
    overlaps: Array
    size: float
    notice: str
    error: float | None = None
    final: bool = False

    @property
    def drift(self) -> float | None:
        return float(np.ptp(self.overlaps)) / self.size if self.size else None


@dataclass(frozen=True)
class DualityResult(Result):
    answer: Pairing | None = None
    sampled: Estimate | None = None

    @property
    def headline(self) -> Headline | None:
        return Headline("∫ρu", Estimate(float(self.answer.overlaps[0]), self.answer.error)) if self.answer else None


def run(scene: DualityScene, checkpoint: Checkpoint) -> Iterator[Update[DualityResult]]:
    """Both equations on finer and finer grids, checked by passive paths."""
    problem, lam = Problem.of(scene), scene.cost.lambda_
    problem = replace(problem, terminal=Payoff(**vars(problem.terminal)))

    def attempt(mesh: Mesh) -> GridOutcome[Pairing]:
        level = discretise(problem, lam, mesh, checkpoint)
        schedule, terminal = level.affordable(), problem.terminal
        payoff = payoff_on(level, terminal.sample, terminal.pieces_for(mesh))
        start = deposit(mesh, level.problem.walls, np.zeros(mesh.shape, np.float32), level.points, level.weights)
        with np.errstate(over="ignore", invalid="ignore"):
            expectation = level.plainly(payoff, schedule)
            mass = level.plainly(start, schedule, forward=True)
            overlaps = np.array([np.sum(chances * values) for chances, values in zip(mass, expectation, strict=True)])
        if not np.isfinite(overlaps).all():
            raise InputError(
                "cost.running: so large a reward, as a rate of growth, outgrows any number; raise cost.lambda"
            )
        density = FieldSeries.of_mass(problem.frame, mesh, schedule.times, mass)
        notice = "" if len(level.weights) else "The start is inside a wall."
        size = float(np.sum(mass[-1] * np.abs(payoff)))
        pairing = Pairing(density, FieldSeries(mesh, schedule.times, expectation), overlaps, size, notice)
        return GridOutcome(pairing, [overlaps[0]], [size], level.effort(schedule, marches=2))

    result, passive = DualityResult(), PassiveCrowd(problem, lam, scene.seed, scene.sampling.crowd, checkpoint)
    for number, (pairing, (error,), final) in enumerate(refinements(problem, attempt, problem.has_edges)):
        result = replace(result, answer=replace(pairing, error=error, final=final))
        yield Update(result, Priority.REFINEMENT if number else Priority.PREVIEW)
        exact = Estimate(float(pairing.overlaps[0]), error if final else None)
        for some in (passive.preview, passive) if number == 0 else (passive,) * final:
            if number == 0:
                crowds = Crowds.drifting(some.paths, problem.frame.horizon, some.last_tick)
                sampled = mean_over_paths(some, partial(_payoffs, some), checkpoint)
            checked = sampled.held_against(exact, ROUNDING * pairing.size)
            yield Update(result := replace(result, crowds=crowds, sampled=checked))


def _payoffs(passive: PassiveCrowd, run: CostedPaths) -> Array:
    cost_tables, crowd = passive.problem.cost_tables(passive.lam), run.crowd
    ends = terminal_costs(passive.problem.motion.dynamics(passive.seed), cost_tables, crowd.paths[-1])
    killing = crowd.running + cost_tables.least_running * cost_tables.running_scale
    return (ends * passive.lam + cost_tables.least_terminal) * np.exp(-np.maximum(killing, -600)) * np.isinf(crowd.lost)


def readouts(result: DualityResult) -> dict[str, Any]:
    """What `psilab solve` prints of the last result, by name."""
    assert result.answer and result.headline and result.sampled
    said = result.headline.estimate.readouts("overlap") | {"overlap_drift": result.answer.drift}
    return said | result.sampled.readouts("crowd_payoff")


def fields(result: DualityResult, _: Frame) -> dict[str, FieldSeries]:
    """The fields that `--out` writes, by name."""
    assert result.answer
    return {"expectation": result.answer.expectation, "density": result.answer.density}


EXPERIMENT = Experiment(DualityResult, run, reporting(run, readouts, fields))
