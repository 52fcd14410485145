"""The equation for ψ is linear, so the answers for two targets mix:  ψ = (1 − s)·ψ₁ + s·ψ₂.

That is the answer to the problem whose exp(−Φ/λ) is mixed alike. V = −λ·log ψ does not mix.
"""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, override

import numpy as np

from lab.diffusion.answer import ControlAnswer
from lab.diffusion.crowds import PassiveCrowd, run_crowds
from lab.diffusion.discretisation import Discretisation
from lab.diffusion.finite_horizon import refine
from lab.diffusion.problem import Problem
from lab.diffusion.refinement import error_of
from lab.diffusion.solution import Solution
from lab.diffusion.terminal import Terminal, TerminalTable
from lab.experiments.superpose.settings import SuperposeScene
from lab.fields.footprints import POINT, Footprint
from lab.results.experiment import Experiment, reporting
from lab.results.field_series import FieldSeries
from lab.results.result import ControlResult
from lab.results.update import Priority, Update
from lab.scene.frame import Frame
from solvers.grid.time_stepping import Schedule, Slices
from solvers.jit import Array, Checkpoint
from solvers.mesh import Mesh

KEPT_TIMES = 1 - np.linspace(1, 0, 48) ** 1.7
"""Few enough slices to mix within a frame or two."""


@dataclass(frozen=True)
class Either(Terminal):
    """The Φ for which exp(−Φ/λ) is that of this target and of the `other`, mixed."""

    other: tuple[float, float]
    share: float
    lam: float

    @property
    def parts(self) -> tuple[Terminal, Terminal]:
        return Terminal(self.field, self.target, self.weight), Terminal(self.field, self.other, self.weight)

    @override
    def sample(self, xs: Array, ys: Array, over: Footprint = POINT) -> Array:
        first, second = (part.sample(xs, ys, over) / -self.lam for part in self.parts)
        return -self.lam * mixed_logs(first, second, self.share)

    @override
    def for_particles(self, lam: float) -> TerminalTable:
        return TerminalTable(_table(self), 0.0, self.field.is_sharp)


@dataclass(frozen=True)
class SuperposeResult(ControlResult):
    """direct: the mixed problem, solved afresh. averaged: the two V mixed, with the crowd that this steers.
    gaps: the most that V from mixing ψ, and from mixing V, is from the direct one at time 0.
    """

    direct: Solution | None = None
    averaged: Solution | None = None
    averaged_crowd: Array | None = None
    gaps: tuple[float, float] | None = None


@dataclass(frozen=True)
class _Pair:
    """The two answers on one grid. `starts` holds their log ψ at the start on each grid so far, with its weights
    and its spacing."""

    first: Solution
    second: Solution
    starts: list[tuple[Array, Array, Array, float]]


_solved: dict[tuple[Problem, float], _Pair] = {}
"""The latest converged pair, by the even mixture's problem. The slider finds it here, and solves nothing."""


def mixed_logs(first: Array, second: Array, share: float) -> Array:
    """log((1 − share)·exp(first) + share·exp(second)), in their shape."""
    if share in (0, 1):
        return second if share else first
    first, second = first + math.log(1 - share), second + math.log(share)
    top = np.maximum(first, second)
    with np.errstate(invalid="ignore"):  # many times as fast as np.logaddexp
        return np.where(top > -np.inf, top + np.log1p(np.exp(-np.abs(first - second))), top)


def run(scene: SuperposeScene, checkpoint: Checkpoint) -> Iterator[Update[SuperposeResult]]:
    """The mixture of the two answers on finer and finer grids, beside a direct solve and the mixture of V."""
    plain, lam, share = Problem.of(scene), scene.cost.lambda_, scene.mix.share
    terminal = plain.terminal
    either = Either(terminal.field, terminal.target, terminal.weight, plain.frame.reduce(scene.mix.at), share, lam)
    problem, result = replace(plain, terminal=either), SuperposeResult()
    passive = PassiveCrowd(problem, lam, scene.seed, scene.sampling.crowd, checkpoint)
    for pair in _pairs(replace(plain, terminal=replace(either, share=0.5)), lam, checkpoint):
        mixture = _mixture(pair, problem, share)
        result = replace(result, answer=ControlAnswer.of(mixture))
        first = result.crowds is None
        yield Update(result, Priority.PREVIEW if first else Priority.REFINEMENT)
        if first or mixture.final:
            averaged, direct = _averaged(pair, share), _like(mixture, problem, checkpoint)
            gaps = (_gap(mixture, direct), _gap(averaged, direct)) if direct.value < math.inf else None
            result = replace(result, direct=direct, averaged=averaged, gaps=gaps)
            for some, solution in [(passive.preview, replace(mixture, final=False))] * first + [(passive, mixture)]:
                crowds, other = (run_crowds(each, some, checkpoint) for each in (solution, averaged))
                yield Update(result := replace(result, crowds=crowds, averaged_crowd=other.steered))


def _gap(one: Solution, other: Solution) -> float:
    first, second = (each.slices.logs[0].astype(np.float64) + each.slices.tops[0] for each in (one, other))
    free = np.isfinite(first + second)
    return one.lam * float(np.abs(first[free] - second[free]).max())


def _pairs(even: Problem, lam: float, checkpoint: Checkpoint) -> Iterator[_Pair]:
    """The even mixture chooses the grids and the steps."""
    if known := _solved.get((even, lam)):
        yield known
        return
    assert isinstance(even.terminal, Either)
    starts: list[tuple[Array, Array, Array, float]] = []
    for chosen in refine(even, lam, checkpoint):
        first, second = (_like(chosen, replace(even, terminal=part), checkpoint) for part in even.terminal.parts)
        starts = [*starts, (first.log_psi, second.log_psi, first.weights, first.mesh.spacings[0])]
        yield (pair := _Pair(first, second, starts))
    _solved.clear()
    _solved[even, lam] = pair


def _like(chosen: Solution, problem: Problem, checkpoint: Checkpoint) -> Solution:
    if chosen.value == math.inf:
        return replace(chosen, problem=problem)
    level = Discretisation(problem, chosen.lam, chosen.mesh, checkpoint)
    schedule = Schedule.keeping(
        chosen.schedule.segments, chosen.schedule.method, np.union1d(KEPT_TIMES, chosen.problem.walls.times)
    )
    solution = Solution.of(level, schedule, level.solve(schedule))
    return replace(solution, error=chosen.error, final=chosen.final)


def _mixture(pair: _Pair, problem: Problem, share: float) -> Solution:
    first, second = pair.first, pair.second
    if first.value == math.inf:
        return replace(first, problem=problem)
    tops = np.maximum(first.slices.tops, second.slices.tops)
    logs = [each.slices.logs + (each.slices.tops - tops).astype(np.float32)[:, None, None] for each in (first, second)]
    mixed = Slices.of(first.slices.times, mixed_logs(logs[0], logs[1], share))
    values = [
        -first.lam * float(weights @ np.nan_to_num(mixed_logs(a, b, share), neginf=0))
        for a, b, weights, _ in pair.starts
    ]
    spacings = [spacing for *_, spacing in pair.starts]
    falling = np.append(np.diff(spacings) < 0, True)[::-1].cumprod().sum()  # refinement may have begun afresh
    own_error = error_of(values[-falling:], spacings[-falling:], problem.has_edges, problem.error_scale(values[-1]))
    error = None if first.error is None or own_error is None else max(first.error, own_error)
    slices, log_psi = replace(mixed, tops=mixed.tops + tops), mixed_logs(first.log_psi, second.log_psi, share)
    return replace(first, problem=problem.on(first.mesh), slices=slices, log_psi=log_psi, value=values[-1], error=error)


def _averaged(pair: _Pair, share: float) -> Solution:
    """V = (1 − s)·V₁ + s·V₂. At the horizon it is the Φ of one target that lies between the two."""
    first, second = pair.first, pair.second
    if share in (0, 1) or first.value == math.inf:
        return second if share else first

    def mean(one: Any, other: Any) -> Any:
        return (1 - share) * one + share * other

    one, other = first.problem.terminal, second.problem.terminal
    between = replace(one, target=(mean(one.target[0], other.target[0]), mean(one.target[1], other.target[1])))
    logs = Slices.of(first.slices.times, mean(first.slices.logs, second.slices.logs))
    slices = replace(logs, tops=logs.tops + mean(first.slices.tops, second.slices.tops))
    return replace(
        first, problem=replace(first.problem, terminal=between), slices=slices, value=mean(first.value, second.value)
    )


@functools.lru_cache(maxsize=2)
def _table(terminal: Either) -> Array:
    frame = terminal.field.frame
    mesh = Mesh.covering(frame.width, frame.height, 384 if frame.planar else 8192)
    return terminal.sample(mesh.xs, mesh.ys, Footprint.of(mesh)._replace(coldness=1 / terminal.lam)).astype(np.float32)


def readouts(result: SuperposeResult) -> dict[str, Any]:
    """What `psilab solve` prints of the last result, by name."""
    assert result.headline and result.direct
    gap, mixed_value_gap = result.gaps or (None, None)
    direct = result.direct.value if result.gaps else None
    return result.headline.estimate.readouts("value") | {
        "direct_value": direct,
        "gap": gap,
        "mixed_value_gap": mixed_value_gap,
    }


def fields(result: SuperposeResult, _: Frame) -> dict[str, FieldSeries]:
    """The fields that `--out` writes, by name."""
    assert result.answer and result.direct
    return {"value": FieldSeries.of_value(result.answer.solution), "direct_value": FieldSeries.of_value(result.direct)}


EXPERIMENT = Experiment(SuperposeResult, run, reporting(run, readouts, fields), warm_up=lambda _: None)
