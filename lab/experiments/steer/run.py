"""The order in which `steer` finds things out."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from lab.diffusion import budgets
from lab.diffusion.answer import ControlAnswer, exact_ess
from lab.diffusion.crowds import CostSummary, Crowds, PassiveCrowd, run_crowds
from lab.diffusion.density import Density, steered_density
from lab.diffusion.finite_horizon import finest, refine
from lab.diffusion.infinite_horizon import playable, playing_time
from lab.diffusion.problem import Problem
from lab.diffusion.rejection import TRIALS_PER_UPDATE, Kept, Rejection
from lab.diffusion.solution import Solution
from lab.diffusion.warm_up import load_grid_kernels
from lab.experiments.steer.lambda_curve import LambdaCurve, against_lambda, knows_lambdas
from lab.experiments.steer.risk import RiskCurve, against_theta, knows_thetas
from lab.experiments.steer.risk_density import risk_density
from lab.experiments.steer.rollouts import Rollouts, weigh_rollouts
from lab.experiments.steer.settings import SteerScene
from lab.fields.field import Field
from lab.results.arrays import arrays_of, paths_of
from lab.results.experiment import Experiment, Report
from lab.results.field_series import FieldSeries
from lab.results.result import ControlResult
from lab.results.update import Priority, Update
from lab.scene.edits import Changes, edited
from lab.statistics.estimate import UNKNOWN
from solvers.jit import Array, Checkpoint

PREVIEW_CROWD = 1500
"""Particles are slow among walls, so this many are steered first."""
STALE_CROWD = 0.05
"""The crowd is run again before the final grid if V has moved by this share of V − S₀."""
PANELS = ("passive_cost", "log_acceptance", "density", "rollouts", "kept", "ess_fraction")


@dataclass(frozen=True)
class SteerResult(ControlResult):
    """Rollouts know nothing of risk, and are those of θ = 0. With risk nothing is `kept`: it would have another law."""

    passive_cost: CostSummary | None = None
    rollouts: Rollouts | None = None
    ess_fraction: float | None = None
    curve: LambdaCurve | None = None
    risk: RiskCurve | None = None


class _Study:
    """Makes each part. `first` is the coarsest solution, and `latest` the answer that the parts are made from."""

    def __init__(self, scene: SteerScene, first: Solution, checkpoint: Checkpoint) -> None:
        self.scene, self.first, self.checkpoint = scene, first, checkpoint
        self.latest = ControlAnswer.of(first)

    @cached_property
    def horizon(self) -> float | None:
        return playing_time(self.first, self.checkpoint) if self.first.problem.infinite_horizon else None

    @cached_property
    def passive(self) -> PassiveCrowd:
        problem = playable(self.first, self.horizon).problem
        return PassiveCrowd(
            replace(problem, theta=0.0), self.first.lam, self.scene.seed, self.scene.sampling.crowd, self.checkpoint
        )

    @cached_property
    def rejection(self) -> Rejection:
        sampling = self.scene.sampling
        comparable = not self.first.problem.theta and self.neutral.has_a_way
        return Rejection(self.passive, sampling.kept, sampling.trials if comparable else 0)

    @cached_property
    def _neutral_ends(self) -> tuple[Solution, ControlAnswer]:
        solutions = refine(replace(self.first.problem, theta=0.0), self.first.lam, self.checkpoint)
        return (first := next(solutions)), ControlAnswer.of(finest(solutions, first))

    @property
    def neutral(self) -> ControlAnswer:
        return self._neutral_ends[1] if self.first.problem.theta else self.latest

    @property
    def coarse(self) -> Solution:
        return self._neutral_ends[0] if self.first.problem.theta else self.first

    def crowds(self, most: int | None = None) -> Crowds:
        return run_crowds(playable(self.latest.solution, self.horizon), self.passive, self.checkpoint, most)

    def kept(self) -> Kept:
        return self.rejection.survivors(self.neutral.solution)

    def density(self) -> Density | None:
        law = risk_density if self.first.problem.theta else steered_density
        return law(playable(self.latest.solution, self.horizon), self.checkpoint) if self.latest.has_a_way else None

    def log_acceptance(self) -> float | None:
        return self.neutral.log_acceptance if self.first.problem.can_reject else None

    def rollouts(self) -> Rollouts:
        solution = playable(self.neutral.solution, self.horizon)
        return weigh_rollouts(solution, self.passive, self.scene.sampling.rollouts, self.checkpoint)

    @property
    def _can_weigh(self) -> bool:
        return self.neutral.has_a_way and self.first.problem.can_reject

    def ess_fraction(self) -> float | None:
        return exact_ess(self.neutral, self.checkpoint) if self._can_weigh else None

    def curve(self) -> LambdaCurve | None:
        return against_lambda(self.coarse, self.checkpoint) if self._can_weigh else None

    def risk(self) -> RiskCurve | None:
        if not (self.scene.risk and self.neutral.has_a_way):
            return None
        return against_theta(self.coarse, self.passive.paid, self.checkpoint)

    def adding(self, result: SteerResult, names: Collection[str]) -> SteerResult:
        """The result with the parts that are named made afresh, from the latest answer."""
        return SteerResult(
            answer=self.latest,
            crowds=self.crowds() if "crowds" in names else result.crowds,
            passive_cost=self.passive.cost_summary if "passive_cost" in names else result.passive_cost,
            log_acceptance=self.log_acceptance() if "log_acceptance" in names else result.log_acceptance,
            density=self.density() if "density" in names else result.density,
            rollouts=self.rollouts() if "rollouts" in names else result.rollouts,
            kept=self.kept() if "kept" in names else result.kept,
            ess_fraction=self.ess_fraction() if "ess_fraction" in names else result.ess_fraction,
            curve=self.curve() if "curve" in names else result.curve,
            risk=self.risk() if "risk" in names else result.risk,
        )


def run(scene: SteerScene, checkpoint: Checkpoint) -> Iterator[Update[SteerResult]]:
    """The field, the crowds and the panels from a coarse grid, and then all of them from finer ones."""
    problem = Problem.of(scene)
    solutions = refine(problem, scene.cost.lambda_, checkpoint)
    first = steering = next(solutions)
    study = _Study(scene, first, checkpoint)
    yield Update(result := SteerResult(study.latest), Priority.PREVIEW)
    if problem.walls.present and scene.sampling.crowd > PREVIEW_CROWD:
        yield Update(result := replace(result, crowds=study.crowds(PREVIEW_CROWD)))
        yield Update(result := study.adding(result, {"crowds"}))
    else:
        yield Update(result := study.adding(result, {"crowds"}), Priority.PANELS)
    # While λ or θ slides, its curve is known already, and so comes in time to be shown.
    plain = replace(problem, theta=0.0)
    known = ["curve"] * knows_lambdas(plain) + ["risk"] * knows_thetas(plain, first.lam)
    yield Update(result := study.adding(result, [*PANELS, *known]))
    study.rejection.try_more(TRIALS_PER_UPDATE, checkpoint)
    yield Update(result := study.adding(result, {"kept"}))
    curves_are_quick = first.mesh.size * first.schedule.steps < budgets.FIRST_GRID and not first.schedule.implicit
    if curves_are_quick:
        yield Update(result := study.adding(result, {"curve", "risk"}))

    for solution in solutions:
        study.latest = ControlAnswer.of(solution)
        stale = solution.final or abs(solution.value - steering.value) > STALE_CROWD * problem.error_scale(
            solution.value
        )
        steering = solution if stale else steering
        yield Update(result := study.adding(result, ["crowds"] * stale))
    if steering is not first:
        yield Update(result := study.adding(result, PANELS))
    if not curves_are_quick:
        yield Update(result := study.adding(result, {"curve", "risk"}))
    while not study.rejection.finished:
        study.rejection.try_more(TRIALS_PER_UPDATE, checkpoint)
        yield Update(result := study.adding(result, {"kept"}))


def _converged(scene: SteerScene, checkpoint: Checkpoint) -> _Study:
    solutions = refine(Problem.of(scene), scene.cost.lambda_, checkpoint)
    study = _Study(scene, next(solutions), checkpoint)
    study.latest = ControlAnswer.of(finest(solutions, study.first))
    return study


def finish(scene: SteerScene, wanted: Collection[str], checkpoint: Checkpoint) -> SteerResult:
    """The answer and the `wanted` parts as `run` leaves them, with none of the drafts on the way."""
    study = _converged(scene, checkpoint)
    if "kept" in wanted:
        study.rejection.try_more(scene.sampling.trials, checkpoint)
    # With no horizon, it is the crowds that say how long the time on show is.
    return study.adding(SteerResult(), {*wanted, "crowds"} if study.horizon else wanted)


def report(scene: SteerScene, crowd: int | None, checkpoint: Checkpoint) -> Report:
    """The readouts of the converged answer, and of a `crowd` of that many particles."""
    load_grid_kernels()  # so that solve_seconds does not count it
    study = _converged(edited(scene, {"sampling.crowd": crowd or 1}), checkpoint)
    answer, logged = study.latest, study.log_acceptance()
    solution = answer.solution
    readouts: dict[str, Any] = solution.estimate.readouts("value") | {
        "control": answer.control and list(answer.control),
        "acceptance": None if logged is None else math.exp(logged),
        "log10_acceptance": logged / math.log(10) if logged is not None and logged > -math.inf else None,
        "ess_fraction": study.ess_fraction(),
    }
    crowds = study.crowds() if crowd else None
    if crowds:
        readouts |= _cost_readouts(crowds, study.passive.cost_summary, scene)
    cells = [solution.mesh.nx, solution.mesh.ny][: len(scene.axes)]
    readouts |= {"cells": cells, "solve_seconds": solution.seconds, "notice": answer.notice or None}

    def arrays() -> dict[str, Array]:
        frame, value, exact = (
            study.passive.problem.frame,
            FieldSeries.of_value(solution),
            study.density(),
        )
        density = (
            FieldSeries.of_density(frame, exact) if exact else FieldSeries.still(value.mesh, np.zeros(value.mesh.shape))
        )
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


def _cost_readouts(crowds: Crowds, passive: CostSummary, scene: SteerScene) -> dict[str, Any]:
    steered = crowds.cost_summary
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


def _warm_up(scene: SteerScene) -> Changes | None:
    return None if Field.of(scene, "cost.goal").is_zero else {"cost.goal": "x > 0.9", "sampling.trials": 4}


EXPERIMENT = Experiment(SteerResult, run, report, finish=finish, warm_up=_warm_up)
