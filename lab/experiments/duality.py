"""Kolmogorov's two equations:  ∂ρ/∂t = L*ρ  forward from the start, and  ∂u/∂t + Lu = 0  backward from a payoff.

One solver is the other's transpose, so their overlap ∫ρu does not change. Walls, and q/λ as a rate, end paths in both.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lab.diffusion.crowds import Crowds, Passive
from lab.diffusion.ladder import Attempt, climb
from lab.diffusion.level import Level
from lab.diffusion.payoffs import payoff_on
from lab.diffusion.problem import Problem
from lab.errors import InputError
from lab.estimate import Estimate
from lab.experiments import Experiment, Parts, results
from lab.experiments.results import reporting
from lab.movie import Movie
from lab.scene.frame import Frame
from lab.scene.model import Scene
from solvers.grid.interpolate import deposit
from solvers.jit import Array, Checkpoint
from solvers.mesh import Mesh
from solvers.paths.pricing import terminal_costs

STEP_BIAS = 0.02
"""The share of the payoff by which a crowd's time step may move its mean, which its standard error leaves out."""


@dataclass(frozen=True)
class Pairing:
    """overlaps: (time,). size: ∫ρ·|payoff| at the horizon, which the overlap's drift is measured against."""

    density: Movie
    expectation: Movie
    overlaps: Array
    size: float
    notice: str
    error: float | None = None
    final: bool = False

    @property
    def drift(self) -> float | None:
        return float(np.ptp(self.overlaps)) / self.size if self.size else None


@dataclass(frozen=True)
class Result(results.Result):
    answer: Pairing | None = None
    sampled: Estimate | None = None

    @property
    def headline(self) -> tuple[str, Estimate] | None:
        return ("∫ρu", Estimate(float(self.answer.overlaps[0]), self.answer.error)) if self.answer else None

    @property
    def astray(self) -> bool:
        if not (self.answer and self.sampled):
            return False
        slack = STEP_BIAS * self.answer.size + (self.answer.error or 0)
        return self.sampled.misses(float(self.answer.overlaps[0]), slack)


def run(scene: Scene, checkpoint: Checkpoint) -> Iterator[Parts]:
    problem, lam = Problem.of(scene), scene.cost.lambda_

    def attempt(mesh: Mesh) -> Attempt[Pairing]:
        level = Level(problem, lam, mesh, checkpoint)
        schedule, payoff = level.affordable(), payoff_on(level, problem.terminal.sample, problem.terminal.field.jumps)
        start = deposit(mesh, problem.walls, np.zeros(mesh.shape, np.float32), level.points, level.weights)
        with np.errstate(over="ignore", invalid="ignore"):
            expectation = level.stepper.plainly(payoff, schedule)
            mass = level.stepper.plainly(start, schedule, forward=True)
            overlaps = np.array([np.sum(chances * values) for chances, values in zip(mass, expectation, strict=True)])
        if not np.isfinite(overlaps).all():
            raise InputError(
                "cost.running: so large a reward, as a rate of growth, outgrows any number; raise cost.lambda"
            )
        density = Movie.of_mass(problem.frame, mesh, schedule.times, mass)
        notice = "" if len(level.weights) else "The start is inside a wall."
        size = float(np.sum(mass[-1] * np.abs(payoff)))
        pairing = Pairing(density, Movie(mesh, schedule.times, expectation), overlaps, size, notice)
        return Attempt(pairing, [overlaps[0]], [size], level.effort(schedule, marches=2))

    rungs = climb(problem, attempt, problem.has_edges)
    for number, (pairing, (error,), final) in enumerate(rungs):
        yield {"answer": replace(pairing, error=error, final=final)}
        if number == 0:
            passive = Passive(problem, lam, scene.seed, scene.sampling.crowd, checkpoint)
            yield {"crowds": Crowds.drifting(passive.paths, problem.frame.horizon, passive.last_tick)}
            yield {"sampled": _mean_payoff(passive)}


def _mean_payoff(passive: Passive) -> Estimate | None:
    problem, lam = passive.problem, passive.lam
    ground = problem.ground(lam)
    ends = terminal_costs(problem.motion.dynamics(passive.seed), ground, passive.paths[-1])
    rent = passive.prices.costs - ends + ground.least_running * ground.running_scale
    return Estimate.of((ends * lam + ground.least_terminal) * np.exp(-np.maximum(rent, -600)))


def readouts(result: Result) -> dict[str, Any]:
    assert result.answer and result.headline and result.sampled
    return (
        result.headline[1].readouts("overlap")
        | {"overlap_drift": result.answer.drift}
        | result.sampled.readouts("crowd_payoff")
        | ({"notice": "crowd_payoff has missed the rare paths that pay most."} if result.astray else {})
    )


def movies(result: Result, _: Frame) -> dict[str, Movie]:
    assert result.answer
    return {"expectation": result.answer.expectation, "density": result.answer.density}


EXPERIMENT = Experiment(Result, run, reporting(readouts, movies))
