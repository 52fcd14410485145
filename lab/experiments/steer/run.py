"""The order in which `steer` finds things out."""

import functools
import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lab.caching import cached
from lab.diffusion.answer import Answer, exact_ess
from lab.diffusion.crowds import Bill, Crowds, Passive, run_crowds
from lab.diffusion.density import Density, steered_density
from lab.diffusion.endless import playable, playing_time
from lab.diffusion.problem import Problem
from lab.diffusion.refine import FIRST_WORK, finest, refine
from lab.diffusion.rejection import Kept, Rejection
from lab.diffusion.solution import Solution
from lab.estimate import UNKNOWN, Estimate
from lab.experiments import UNHURRIED, Experiment, Parts, results
from lab.experiments.results import Report, arrays_of, paths_of
from lab.experiments.steer.curve import Curve, against_lambda, knows_lambdas
from lab.experiments.steer.risk import RiskCurve, against_theta, knows_thetas
from lab.experiments.steer.risk_density import risk_density
from lab.experiments.steer.rollouts import Rollouts, weigh_rollouts
from lab.movie import Movie
from lab.scene.edits import build
from lab.scene.model import Scene
from solvers.jit import Array, Checkpoint

TRIALS_PER_REPORT = 50_000
GLIMPSE = 1500
"""Particles are slow among walls, so this many are steered first."""
STALE_CROWD = 0.05
"""The crowd is run again before the final grid if V has moved by this share of V − S₀."""
PANELS = ("passive_bill", "log_acceptance", "density", "rollouts", "kept", "ess_fraction")


@dataclass(frozen=True)
class Result(results.Result):
    """Rollouts know nothing of risk, and are those of θ = 0. With risk nothing is `kept`: it would have another law."""

    answer: Answer | None = None
    passive_bill: Bill | None = None
    rollouts: Rollouts | None = None
    ess_fraction: float | None = None
    curve: Curve | None = None
    risk: RiskCurve | None = None

    @property
    def headline(self) -> tuple[str, Estimate] | None:
        return ("V", self.answer.solution.estimate) if self.answer else None


class _Study:
    """The makers of each part. `first` is the coarsest solution, and `latest` the one that the parts are made from."""

    def __init__(self, scene: Scene, first: Solution, checkpoint: Checkpoint) -> None:
        self.scene, self.first, self.latest, self.checkpoint = scene, first, first, checkpoint

    @cached
    def horizon(self) -> float | None:
        return playing_time(self.first, self.checkpoint) if self.first.problem.endless else None

    @cached
    def passive(self) -> Passive:
        problem = playable(self.first, self.horizon).problem
        return Passive(
            replace(problem, theta=0.0), self.first.lam, self.scene.seed, self.scene.sampling.crowd, self.checkpoint
        )

    @cached
    def rejection(self) -> Rejection:
        sampling = self.scene.sampling
        comparable = not self.first.problem.theta and self.neutral.has_a_way
        return Rejection(self.passive, sampling.kept, sampling.trials if comparable else 0)

    @cached
    def _neutral_ends(self) -> tuple[Solution, Solution]:
        solutions = refine(replace(self.first.problem, theta=0.0), self.first.lam, self.checkpoint)
        return (first := next(solutions)), finest(solutions, first)

    @property
    def neutral(self) -> Answer:
        return Answer.of(self._neutral_ends[1] if self.first.problem.theta else self.latest)

    @property
    def coarse(self) -> Solution:
        return self._neutral_ends[0] if self.first.problem.theta else self.first

    def crowds(self, most: int | None = None) -> Crowds:
        return run_crowds(playable(self.latest, self.horizon), self.passive, self.checkpoint, most)

    def kept(self) -> Kept:
        return self.rejection.survivors(self.neutral.solution)

    def density(self) -> Density | None:
        law = risk_density if self.first.problem.theta else steered_density
        return law(playable(self.latest, self.horizon), self.checkpoint) if Answer.of(self.latest).has_a_way else None

    def make(self, names: Collection[str]) -> dict[str, Any]:
        neutral, checkpoint, sampling = functools.cache(lambda: self.neutral), self.checkpoint, self.scene.sampling

        def timed() -> Solution:
            return playable(neutral().solution, self.horizon)

        def sampled(make: Callable[[], Any]) -> Callable[[], Any]:
            return lambda: make() if neutral().has_a_way and self.first.problem.can_reject else None

        makers: dict[str, Callable[[], Any]] = {
            "crowds": self.crowds,
            "passive_bill": lambda: self.passive.bill,
            "log_acceptance": lambda: neutral().log_acceptance if self.first.problem.can_reject else None,
            "density": self.density,
            "rollouts": lambda: weigh_rollouts(timed(), self.passive, sampling.rollouts, checkpoint),
            "kept": self.kept,
            "ess_fraction": sampled(lambda: exact_ess(neutral(), checkpoint)),
            "curve": sampled(lambda: against_lambda(self.coarse, checkpoint)),
            "risk": lambda: (
                against_theta(self.coarse, self.passive.paid, checkpoint)
                if self.scene.risk and neutral().has_a_way
                else None
            ),
        }
        return {name: make() for name, make in makers.items() if name in names}


def run(scene: Scene, checkpoint: Checkpoint) -> Iterator[Parts]:
    problem = Problem.of(scene)
    solutions = refine(problem, scene.cost.lambda_, checkpoint)
    first = steering = next(solutions)
    yield {"answer": Answer.of(first)}
    study = _Study(scene, first, checkpoint)
    if problem.walls.present and scene.sampling.crowd > GLIMPSE:
        yield {"crowds": study.crowds(GLIMPSE)}
        yield UNHURRIED
    yield study.make({"crowds"})
    # While λ or θ slides, its curve is known already, and so comes in time to be shown.
    plain = replace(problem, theta=0.0)
    known = ["curve"] * knows_lambdas(plain) + ["risk"] * knows_thetas(plain, first.lam)
    yield study.make([*PANELS, *known])
    study.rejection.try_more(TRIALS_PER_REPORT, checkpoint)
    yield study.make({"kept"})
    curves_are_quick = first.mesh.size * first.schedule.steps < FIRST_WORK and not first.schedule.implicit
    if curves_are_quick:
        yield study.make({"curve", "risk"})

    for study.latest in solutions:
        solution = study.latest
        if solution.final or abs(solution.value - steering.value) > STALE_CROWD * problem.error_scale(solution.value):
            steering = solution
            yield {"answer": Answer.of(solution), "crowds": study.crowds()}
        else:
            yield {"answer": Answer.of(solution)}
    if steering is not first:
        yield study.make(PANELS)
    if not curves_are_quick:
        yield study.make({"curve", "risk"})
    while not study.rejection.finished:
        study.rejection.try_more(TRIALS_PER_REPORT, checkpoint)
        yield study.make({"kept"})


def _converged(scene: Scene, checkpoint: Checkpoint) -> _Study:
    solutions = refine(Problem.of(scene), scene.cost.lambda_, checkpoint)
    study = _Study(scene, next(solutions), checkpoint)
    study.latest = finest(solutions, study.first)
    return study


def finish(scene: Scene, wanted: Collection[str], checkpoint: Checkpoint) -> Result:
    """The answer and the `wanted` parts as `run` leaves them, with none of the drafts on the way."""
    study = _converged(scene, checkpoint)
    if "kept" in wanted:
        study.rejection.try_more(scene.sampling.trials, checkpoint)
    # With no horizon, it is the crowds that say how long the time on show is.
    return Result(Answer.of(study.latest), **study.make({*wanted, "crowds"} if study.horizon else wanted))


def report(scene: Scene, crowd: int | None, checkpoint: Checkpoint) -> Report:
    from lab.warm_up import load_grid_kernels

    load_grid_kernels()  # so that solve_seconds does not count it
    study = _converged(build(scene, {"sampling.crowd": crowd or 1}), checkpoint)
    answer, parts = Answer.of(study.latest), study.make({"log_acceptance", "ess_fraction"})
    solution, logged = answer.solution, parts["log_acceptance"]
    readouts: dict[str, Any] = solution.estimate.readouts("value") | {
        "control": answer.control and list(answer.control),
        "acceptance": None if logged is None else math.exp(logged),
        "log10_acceptance": logged / math.log(10) if logged is not None and logged > -math.inf else None,
        "ess_fraction": parts["ess_fraction"],
    }
    crowds = study.crowds() if crowd else None
    if crowds:
        readouts |= _bills(crowds, study.passive.bill, scene)
    cells = [solution.mesh.nx, solution.mesh.ny][: scene.world.dimensions]
    readouts |= {"cells": cells, "solve_seconds": solution.seconds, "notice": answer.notice or None}

    def arrays() -> dict[str, Array]:
        frame, value, exact = study.passive.problem.frame, Movie.of_value(solution), study.make({"density"})["density"]
        density = Movie.of_density(frame, exact) if exact else Movie.still(value.mesh, np.zeros(value.mesh.shape))
        paths = {}
        if crowd and crowds:
            kept = Rejection(study.passive, crowd, crowd * bool(len(solution.weights))).survivors(
                study.neutral.solution
            )
            shown = crowds if len(solution.weights) else replace(crowds, last_tick=np.full(crowd, -1))
            paths = {"steered": np.full_like(crowds.passive, np.nan)} | paths_of(shown, kept)
        if solution.problem.goal.present:
            paths = {name: _ended_on_arrival(each) for name, each in paths.items()}
        return arrays_of(frame, {"value": value, "density": density}, paths)

    return Report(readouts, arrays)


def _ended_on_arrival(paths: Array) -> Array:
    """NaN once a path stands at the place where it met the goal."""
    standing = (paths[:-1] == paths[-1]).all(axis=1, keepdims=True)
    return np.concatenate([paths[:1], np.where(standing, np.float32(np.nan), paths[1:])])


def _bills(crowds: Crowds, passive: Bill, scene: Scene) -> dict[str, Any]:
    steered = crowds.bill
    readouts: dict[str, Any] = {
        **(steered.paid or UNKNOWN).readouts("crowd_cost"),
        "crowd_state_cost": steered.state_cost,
        "crowd_effort": steered.paid and steered.effort,
        "crowd_lost": steered.lost,
        "passive_cost": passive.paid and passive.paid.value,
        "passive_lost": passive.lost,
    }
    if scene.risk:
        readouts |= (crowds.risk_cost or UNKNOWN).readouts("crowd_risk_cost")
    if crowds.arrivals is not None:
        readouts |= {"crowd_arrived": float(np.isfinite(crowds.arrivals).mean()), "crowd_horizon": crowds.horizon}
    return readouts


EXPERIMENT = Experiment(Result, run, report, finish)
