"""The race: each estimate of V at ever larger budgets, judged afterwards against the grid's answer."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lab.diffusion.answer import Answer, exact_ess
from lab.diffusion.crowds import Crowds
from lab.diffusion.endless import playable, time_allowed
from lab.diffusion.problem import Problem
from lab.diffusion.refine import finest, refine
from lab.diffusion.solution import Solution
from lab.diffusion.steering import guide_of
from lab.estimate import Estimate
from lab.experiments import Experiment, Parts, finish, results
from lab.experiments.cures import samplers
from lab.experiments.cures.samplers import Budget, Sample
from lab.experiments.results import Report, arrays_of
from lab.movie import Movie
from lab.scene.model import Scene
from lab.weighing import FEWEST_THAT_COUNT, MISSED, NONE_THROUGH, TOO_FEW, effective_size, weigh
from solvers.elementary import normalised_weights
from solvers.jit import Array, Checkpoint
from solvers.paths.clock import TICKS
from solvers.sampling.weighted import Course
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
class Result(results.Result):
    """race: each estimate's entries, at rising budgets."""

    answer: Answer | None = None
    race: Mapping[str, tuple[Entry, ...]] = field(default_factory=dict)

    @property
    def headline(self) -> tuple[str, Estimate] | None:
        return ("V", self.answer.solution.estimate) if self.answer else None


def run(scene: Scene, checkpoint: Checkpoint) -> Iterator[Parts]:
    solutions = refine(Problem.of(scene), scene.cost.lambda_, checkpoint)
    first = next(solutions)
    yield {"answer": Answer.of(first)}
    horizon = time_allowed(first, checkpoint)
    budgets = [scene.cures.budget // TICKS]
    while budgets[0] // GROWTH >= FEWEST_PATHS:
        budgets.insert(0, budgets[0] // GROWTH)
    draft = playable(first, horizon)
    yield _parts(draft, [_heat(scene, draft, None, FEWEST_PATHS // 2, ("plain", "exact"), checkpoint)])
    answer = Answer.of(finest(solutions, first))
    yield {"answer": answer}
    solution, limit, heats = playable(answer.solution, horizon), exact_ess(answer, checkpoint), []
    for paths in budgets:
        heats.append(_heat(scene, solution, limit, paths, NAMES, checkpoint))
        yield _parts(solution, heats)


def _parts(solution: Solution, heats: list[dict[str, Entry]]) -> Parts:
    last = heats[-1]
    crowds = Crowds.drifting(last["plain"].paths, solution.problem.frame.horizon, steered=last["exact"].paths)
    return {"race": {name: tuple(heat[name] for heat in heats) for name in last}, "crowds": crowds}


def _heat(
    scene: Scene, solution: Solution, limit: float | None, paths: int, names: tuple[str, ...], checkpoint: Checkpoint
) -> dict[str, Entry]:
    problem = solution.problem
    course = Course(problem.motion.dynamics(scene.seed), problem.ground(solution.lam), problem.endless)
    runners = {
        "plain": samplers.plain,
        "annealed": samplers.annealed,
        "iterated": samplers.iterated(scene.cures.law == "feedback"),
        "resampled": samplers.resampled,
        "exact": samplers.exact(guide_of(solution)),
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


def report(scene: Scene, crowd: int | None, checkpoint: Checkpoint) -> Report:
    result: Result = finish(scene, {"race"}, checkpoint)
    assert result.answer and result.crowds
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
    return Report({**readouts, **said}, lambda: arrays_of(frame, {"value": Movie.of_value(solution)}, paths))


EXPERIMENT = Experiment(Result, run, report)
