"""The race: each estimate of V at ever larger budgets, judged afterwards against the grid's answer."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lab.diffusion.answer import ControlAnswer, exact_ess
from lab.diffusion.crowds import Crowds
from lab.diffusion.finite_horizon import finest, refine
from lab.diffusion.infinite_horizon import playable, time_allowed
from lab.diffusion.problem import Problem
from lab.diffusion.solution import Solution
from lab.diffusion.steering import policy_of
from lab.experiments.cures import samplers
from lab.experiments.cures.samplers import Budget, Sample
from lab.experiments.cures.settings import CuresScene
from lab.results.arrays import arrays_of
from lab.results.experiment import Experiment, Report
from lab.results.field_series import FieldSeries
from lab.results.result import ControlResult
from lab.results.update import Priority, Update, last_result
from lab.statistics.estimate import Estimate
from lab.statistics.importance_weights import FEWEST_THAT_COUNT, MISSED, NONE_THROUGH, TOO_FEW, effective_size, weigh
from solvers.elementary import normalised_weights
from solvers.jit import Array, Checkpoint
from solvers.paths.time_steps import TICKS
from solvers.sampling.weighted_paths import PathModel
from solvers.threads import side_by_side

NAMES = ("plain", "annealed", "iterated", "resampled", "exact")
GROWTH, FEWEST_PATHS = 3, 600
ASTRAY = 4.0
"""An estimate this many of its errors from V has missed something."""


@dataclass(frozen=True)
class Entry:
    """One estimate at one budget. `doubt` says why its error cannot be trusted, and `shares` is the weight that the
    heaviest 1, 2, … of its draws hold."""

    steps: int
    value: Estimate
    ess_fraction: float
    ess: float
    doubt: str
    paths: Array
    weights: Array
    shares: tuple[Array, Array]


@dataclass(frozen=True)
class CuresResult(ControlResult):
    """race: each estimate's entries, at rising budgets."""

    race: Mapping[str, tuple[Entry, ...]] | None = None


def run(scene: CuresScene, checkpoint: Checkpoint) -> Iterator[Update[CuresResult]]:
    """A coarse answer with a few paths, then the converged answer, then the five estimates at each budget."""
    solutions = refine(Problem.of(scene), scene.cost.lambda_, checkpoint)
    first = next(solutions)
    yield Update(result := CuresResult(ControlAnswer.of(first)), Priority.PREVIEW)
    horizon = time_allowed(first, checkpoint)
    path_counts = [scene.cures.budget // TICKS]
    while path_counts[0] // GROWTH >= FEWEST_PATHS:
        path_counts.insert(0, path_counts[0] // GROWTH)
    draft = playable(first, horizon)
    rounds = [_round(scene, draft, None, FEWEST_PATHS // 2, ("plain", "exact"), checkpoint)]
    yield Update(result := _with_race(result, draft, rounds), Priority.PANELS)
    answer = ControlAnswer.of(finest(solutions, first))
    yield Update(result := replace(result, answer=answer))
    solution, limit, rounds = playable(answer.solution, horizon), exact_ess(answer, checkpoint), []
    for paths in path_counts:
        rounds.append(_round(scene, solution, limit, paths, NAMES, checkpoint))
        yield Update(_with_race(result, solution, rounds))


def _with_race(result: CuresResult, solution: Solution, rounds: list[dict[str, Entry]]) -> CuresResult:
    last = rounds[-1]
    crowds = Crowds.drifting(last["plain"].paths, solution.problem.frame.horizon, steered=last["exact"].paths)
    return replace(result, race={name: tuple(each[name] for each in rounds) for name in last}, crowds=crowds)


def _round(
    scene: CuresScene,
    solution: Solution,
    limit: float | None,
    paths: int,
    names: tuple[str, ...],
    checkpoint: Checkpoint,
) -> dict[str, Entry]:
    problem = solution.problem
    course = PathModel(problem.motion.dynamics(scene.seed), problem.cost_tables(solution.lam), problem.infinite_horizon)
    runners = {
        "plain": samplers.plain,
        "annealed": samplers.annealed,
        "iterated": samplers.iterated(scene.cures.law == "feedback"),
        "resampled": samplers.resampled,
        "exact": samplers.exact(policy_of(solution)),
    }

    def enter(name: str) -> Entry:
        stream = len(NAMES) * round(math.log(paths, GROWTH)) + NAMES.index(name)
        sample = runners[name](Budget(problem, course, stream, paths, checkpoint))
        return _entry(sample, paths * TICKS, solution, limit if name == "plain" else None)

    lanes = [[name for name in names if (name in ("annealed", "iterated")) == first] for first in (True, False)]
    done = side_by_side(lambda lane: {name: enter(name) for name in lane}, lanes, len(names) > 2)
    return {name: (done[0] | done[1])[name] for name in names}


def _entry(sample: Sample, steps: int, solution: Solution, limit: float | None) -> Entry:
    """`limit` is the exact limit of ESS/K, if that is known."""
    found, lam, draws = (
        weigh(sample.logs, sample.per_start, solution.problem.has_edges),
        solution.lam,
        sample.logs.shape[1],
    )
    value = Estimate(lam * found.value + solution.problem.least_cost, lam * found.error)
    weights = normalised_weights(sample.logs[0])
    if sample.per_start == 1 < sample.paths_each:  # filters from different starts do not compare, but their paths do
        fraction = effective_size(normalised_weights(sample.shown_logs)) / len(sample.shown_logs)
    else:
        fraction = 1 / (1 + found.scatter * sample.paths_each)
    ess, counted = fraction * draws * sample.paths_each, sample.per_start / (1 + found.scatter)
    apart, tolerance = abs(value.value - solution.value), math.hypot(lam * found.error, solution.error or 0)
    doubt = ""
    if found.value == math.inf:
        doubt = NONE_THROUGH
    elif apart > ASTRAY * tolerance + 1e-6 * lam or (limit is not None and limit * draws < FEWEST_THAT_COUNT <= ess):
        doubt = MISSED
    elif ess < FEWEST_THAT_COUNT or (sample.per_start > 1 and counted < min(FEWEST_THAT_COUNT, sample.per_start) / 3):
        doubt = TOO_FEW
    ranks = np.unique(np.geomspace(1, draws, 40).astype(int))
    shares = ranks / draws, np.cumsum(np.sort(weights)[::-1])[ranks - 1]
    return Entry(steps, value, fraction, ess, doubt, sample.paths, normalised_weights(sample.shown_logs), shares)


def report(scene: CuresScene, crowd: int | None, checkpoint: Checkpoint) -> Report:
    """V from the grid, and each sampler's estimate at the full budget."""
    result = last_result(run(scene, checkpoint))
    assert result.answer and result.crowds and result.race
    solution, last = result.answer.solution, {name: entries[-1] for name, entries in result.race.items()}
    estimates: dict[str, Any] = {}
    for name, entry in last.items():
        value, error = entry.value.readouts("value").values()
        estimates[name] = {
            "value": value,
            "error": error,
            "ess_fraction": entry.ess_fraction,
            "trusted": not entry.doubt,
        }
    doubts = [f"Do not trust {name}: {entry.doubt}." for name, entry in last.items() if entry.doubt]
    readouts = solution.estimate.readouts("value")
    said = {"estimates": estimates, "notice": " ".join([result.answer.notice, *doubts]).strip() or None}
    frame, paths = (
        solution.problem.frame.lasting(result.crowds.horizon),
        {name: each.paths for name, each in last.items()},
    )
    return Report({**readouts, **said}, lambda: arrays_of(frame, {"value": FieldSeries.of_value(solution)}, paths))


EXPERIMENT = Experiment(CuresResult, run, report, warm_up=lambda _: {"cures.budget": 200_000, "cost.goal": "x > 0.9"})
