"""The order in which `steer` finds things out."""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import Any

import numpy as np

from lab.diffusion import budgets
from lab.diffusion.answer import ControlAnswer
from lab.diffusion.crowds import CostSummary, Crowds
from lab.diffusion.finite_horizon import finest, preview_sketch, refine
from lab.diffusion.problem import Problem
from lab.diffusion.rejection import TRIALS_PER_UPDATE, Rejection
from lab.diffusion.same_law import SameLaw
from lab.diffusion.solution import Solution
from lab.diffusion.warm_up import load_plain_kernels
from lab.experiments.steer.lambda_curve import knows_lambdas
from lab.experiments.steer.preview import Preview
from lab.experiments.steer.risk import knows_thetas
from lab.experiments.steer.settings import SteerScene
from lab.experiments.steer.study import SteerResult, Study
from lab.fields.field import Field
from lab.results.arrays import arrays_of, paths_of
from lab.results.experiment import Experiment, Report
from lab.results.field_series import FieldSeries
from lab.results.readouts import finite
from lab.results.update import Priority, Update
from lab.scene.edits import Changes, edited
from lab.statistics.estimate import UNKNOWN
from solvers.jit import Array, Checkpoint

STALE_CROWD = 0.05
"""The crowd is run again before the final grid if V has moved by this share of V − S₀."""
STEP_SECONDS = 4e-8
"""About what a particle-step of the steered crowd takes, with its share of the passive one and the panels."""
PANELS = ("passive_cost", "log_acceptance", "density", "rollouts", "kept", "ess_fraction")


def run(scene: SteerScene, checkpoint: Checkpoint) -> Iterator[Update[SteerResult]]:
    """A preview, and then finer grids, the whole crowds and the panels."""
    return _run(scene, SteerResult(), checkpoint)


def rerun(scene: SteerScene, former: SteerResult, checkpoint: Checkpoint) -> Iterator[Update[SteerResult]]:
    """As `run`, with a preview that draws on the result before an edit."""
    return _run(scene, SteerResult(samples=former.samples, draft_work=former.draft_work), checkpoint)


def _run(scene: SteerScene, result: SteerResult, checkpoint: Checkpoint) -> Iterator[Update[SteerResult]]:
    problem, lam = Problem.of(scene), scene.cost.lambda_
    solutions = refine(problem, lam, checkpoint)
    first_solution = cache(lambda: next(solutions))
    rough = problem.coarse_where_unlike(result.samples.problem) if result.samples else problem
    sketch = preview_sketch(rough, lam, checkpoint) or (
        first_solution() if rough == problem else next(refine(rough, lam, checkpoint))
    )
    preview = Preview(scene, replace(sketch, final=False, error=None), result, checkpoint)
    yield Update(result := preview.adding(result, ()), Priority.PREVIEW)
    # While λ or θ slides, its curve is known already, and so comes in time to be shown.
    plain = replace(problem, theta=0.0)
    known = ["curve"] * knows_lambdas(plain) + ["risk"] * knows_thetas(plain, lam) if rough == problem else []
    yield Update(result := preview.adding(result, ["draft", *PANELS, *known]))
    del preview, sketch

    yield from _refined(Study(scene, first_solution(), checkpoint), solutions, result)


def _refined(study: Study, solutions: Iterator[Solution], result: SteerResult) -> Iterator[Update[SteerResult]]:
    """The whole crowds are first drawn once the grids have had about as long as that will take."""
    first = study.first
    crowd_seconds = STEP_SECONDS * study.scene.sampling.crowd * (result.draft_work or 0.0)
    curves_are_quick = first.mesh.size * first.schedule.steps < budgets.FIRST_GRID and not first.schedule.implicit
    steering: float | None = None
    for solution in chain([first], solutions):
        study.latest = ControlAnswer.of(solution)
        yield Update(result := study.adding(result, ()))
        if steering is None and (solution.final or solution.seconds > crowd_seconds):
            steering = solution.value
            yield Update(result := study.adding(result, ["draft", "samples", *(set(PANELS) - {"kept"})]))
            study.reject(TRIALS_PER_UPDATE)
            yield Update(result := study.adding(result, {"kept", "samples"}))
            if curves_are_quick:
                yield Update(result := study.adding(result, {"curve", "risk"}))
        elif solution.final:
            yield Update(result := study.adding(result, PANELS))
        elif steering is not None and abs(solution.value - steering) > STALE_CROWD * first.problem.error_scale(
            steering
        ):
            steering = solution.value
            yield Update(result := study.adding(result, {"draft"}))
    yield Update(result := study.adding(result, {"crowds"}))
    if not curves_are_quick:
        yield Update(result := study.adding(result, {"curve", "risk"}))
    while not study.has_all_survivors:
        study.reject(TRIALS_PER_UPDATE)
        yield Update(result := study.adding(result, {"kept", "samples"}))


def _converged(scene: SteerScene, checkpoint: Checkpoint) -> Study:
    solutions = refine(Problem.of(scene), scene.cost.lambda_, checkpoint)
    study = Study(scene, next(solutions), checkpoint)
    study.latest = ControlAnswer.of(finest(solutions, study.first))
    return study


def finish(scene: SteerScene, wanted: Collection[str], checkpoint: Checkpoint) -> SteerResult:
    """The answer and the `wanted` parts as `run` leaves them, with none of the drafts on the way."""
    study = _converged(scene, checkpoint)
    if "kept" in wanted:
        study.reject(scene.sampling.trials)
    # With no horizon, it is the crowds that say how long the time on show is.
    return study.adding(SteerResult(), {*wanted, "crowds"} if study.horizon else wanted)


def report(scene: SteerScene, crowd: int | None, checkpoint: Checkpoint) -> Report:
    """The readouts of the converged answer, and of a `crowd` of that many particles."""
    load_plain_kernels()  # so that solve_seconds does not count it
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
        readouts["same_law"] = _same_law_readouts(study, crowds)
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


def _same_law_readouts(study: Study, crowds: Crowds) -> dict[str, Any]:
    study.reject(study.scene.sampling.trials)
    kept = study.kept()
    if crowds.steered is None or not kept.count:
        return {"distance": None, "limit": None, "effective": None, "staged": kept.is_staged}
    found = SameLaw.of(crowds.steered, kept, study.scene.frame, 0.5)
    said = {"distance": found.distance, "limit": found.limit, "effective": found.effective}
    return finite(said) | {"staged": kept.is_staged}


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


EXPERIMENT = Experiment(SteerResult, run, report, finish=finish, rerun=rerun, warm_up=_warm_up)
