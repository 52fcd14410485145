"""Kolmogorov's two equations:  ∂ρ/∂t = L*ρ  forward from the start, and  ∂u/∂t + Lu = 0  backward from a payoff.

One solver is the other's transpose, so their overlap ∫ρu does not change. Walls, and q/λ as a rate, end paths in both.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from lab.diffusion.crowds import ROUNDING, Crowds, Passive, Priced, mean_over_paths
from lab.diffusion.ladder import Attempt, climb
from lab.diffusion.level import Level
from lab.diffusion.payoffs import Payoff, payoff_on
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


def run(scene: Scene, checkpoint: Checkpoint) -> Iterator[Parts]:
    problem, lam = Problem.of(scene), scene.cost.lambda_
    problem = replace(problem, terminal=Payoff(**vars(problem.terminal)))

    def attempt(mesh: Mesh) -> Attempt[Pairing]:
        level = Level(problem, lam, mesh, checkpoint)
        schedule, terminal = level.affordable(), problem.terminal
        payoff = payoff_on(level, terminal.sample, terminal.pieces_for(mesh))
        start = deposit(mesh, level.problem.walls, np.zeros(mesh.shape, np.float32), level.points, level.weights)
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
            sampled = mean_over_paths(passive, partial(_payoffs, passive), checkpoint)
        if number == 0 or final:
            exact = Estimate(float(pairing.overlaps[0]), error if final else None)
            yield {"sampled": sampled.held_against(exact, ROUNDING * pairing.size)}


def _payoffs(passive: Passive, run: Priced) -> Array:
    ground, crowd = passive.problem.ground(passive.lam), run.crowd
    ends = terminal_costs(passive.problem.motion.dynamics(passive.seed), ground, crowd.paths[-1])
    killing = crowd.running + ground.least_running * ground.running_scale
    return (ends * passive.lam + ground.least_terminal) * np.exp(-np.maximum(killing, -600)) * np.isinf(crowd.lost)


def readouts(result: Result) -> dict[str, Any]:
    assert result.answer and result.headline and result.sampled
    said = result.headline[1].readouts("overlap") | {"overlap_drift": result.answer.drift}
    return said | result.sampled.readouts("crowd_payoff")


def movies(result: Result, _: Frame) -> dict[str, Movie]:
    assert result.answer
    return {"expectation": result.answer.expectation, "density": result.answer.density}


EXPERIMENT = Experiment(Result, run, reporting(readouts, movies))
