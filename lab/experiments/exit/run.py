"""The order in which `exit` finds things out. The walls are ruin."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lab.diffusion.arrival_time import rounded_up
from lab.diffusion.crowds import Crowds
from lab.diffusion.problem import Problem
from lab.diffusion.refinement import GridOutcome, refinements
from lab.diffusion.start_law import draw_starts
from lab.experiments.exit.arrhenius import Arrhenius, against_noise
from lab.experiments.exit.equations import ExitAnswer
from lab.experiments.exit.particles import Departures, longest_run, one_run, wait_for_all
from lab.experiments.exit.settings import ExitScene
from lab.experiments.exit.split_equations import equations_on
from lab.results.experiment import Experiment, reporting
from lab.results.field_series import FieldSeries
from lab.results.result import Headline, Result
from lab.results.update import Priority, Update
from lab.scene.frame import Frame
from lab.statistics.estimate import UNKNOWN, Estimate
from solvers.jit import Array, Checkpoint
from solvers.mesh import Mesh
from solvers.paths.time_steps import TICKS, TIMES


@dataclass(frozen=True)
class ExitResult(Result):
    """`won` says which paths of the crowd reach the goal in the time on show."""

    answer: ExitAnswer | None = None
    won: Array | None = None
    departures: Departures | None = None
    arrhenius: Arrhenius | None = None
    noise: float | None = None

    @property
    def headline(self) -> Headline | None:
        if not self.answer:
            return None
        return (
            Headline("mean time", self.answer.time)
            if self.answer.hit.value > 1 - 1e-9
            else Headline("chance", self.answer.hit)
        )


def run(scene: ExitScene, checkpoint: Checkpoint) -> Iterator[Update[ExitResult]]:
    """The equations on finer and finer grids, particles that check them, and the Arrhenius plot."""
    problem, seed = Problem.of(scene), scene.seed
    problem = replace(problem, running=replace(problem.running, picture=None), infinite_horizon=True)

    def attempt(mesh: Mesh) -> GridOutcome[ExitAnswer]:
        odds = (equations := equations_on(problem, mesh, checkpoint)).odds()
        hit, time = odds.hit.value, odds.time.value
        return GridOutcome(odds, [hit, time], [max(hit, 1e-300), time], equations.effort)

    result, first, departures = ExitResult(), None, None
    for odds, errors, final in refinements(problem, attempt, first_order=problem.frame.planar):
        hit, time = (Estimate(each.value, error) for each, error in zip((odds.hit, odds.time), errors, strict=True))
        result = replace(result, answer=replace(odds, hit=hit, time=time, final=final))
        yield Update(result, Priority.REFINEMENT if first else Priority.PREVIEW)
        if first is None:
            first, longest = odds.hit_field.mesh, longest_run(problem)
            most = equations_on(problem, first, checkpoint).time_for_nearly_all() if time.value < math.inf else None
            span = min(most or problem.frame.horizon / 50, longest)
            shown = problem.lasting(scene.world.horizon or rounded_up(min(most or span, 4 * longest)))
            particles = np.arange(scene.sampling.crowd)
            starts = draw_starts(shown.origin, shown.walls, seed, particles)
            crowd = one_run(shown, seed, particles, starts, checkpoint)
            last_tick = np.minimum(TIMES.searchsorted(np.minimum(crowd.arrived, crowd.lost)), TICKS)
            crowds = Crowds.drifting(crowd.paths, shown.frame.horizon, last_tick)
            yield Update(result := replace(result, crowds=crowds, won=crowd.arrived < np.inf), Priority.PANELS)
            if time.value < math.inf:
                departures = wait_for_all(problem.lasting(span), time.value, seed, scene.sampling.crowd, checkpoint)
            yield Update(result := replace(result, departures=departures))
        if final and departures:
            yield Update(result := replace(result, departures=departures.held_against(hit, time)))
    assert first
    mesh = first if problem.frame.planar else odds.hit_field.mesh
    drifts = problem.motion.table.values[0, 0].size > 1 and time.value < math.inf
    arrhenius = against_noise(problem, scene.noise, mesh, seed, checkpoint) if drifts else None
    yield Update(replace(result, arrhenius=arrhenius, noise=scene.noise))


def readouts(result: ExitResult) -> dict[str, Any]:
    """What `psilab solve` prints of the last result, by name."""
    assert result.answer
    said: dict[str, Any] = result.answer.time.readouts("mean_exit_time") | result.answer.hit.readouts("hit_probability")
    left = result.departures
    for name, estimate in (("crowd_hit_probability", left and left.hit), ("crowd_exit_time", left and left.time)):
        said |= (estimate or UNKNOWN).readouts(name)
    return said | {"kramers_time": result.arrhenius and result.arrhenius.kramers_time}


def fields(result: ExitResult, _: Frame) -> dict[str, FieldSeries]:
    """The fields that `--out` writes, by name."""
    assert result.answer
    return {"hit_probability": result.answer.hit_field, "mean_exit_time": result.answer.time_field}


EXPERIMENT = Experiment(ExitResult, run, reporting(run, readouts, fields), warm_up=lambda _: {"cost.goal": "x > 0.9"})
