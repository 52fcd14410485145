"""The order in which `exit` finds things out. The walls are ruin."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lab.diffusion.crowds import Crowds
from lab.diffusion.duration import rounded_up
from lab.diffusion.endless import MOST_CELLS
from lab.diffusion.ladder import Attempt, climb
from lab.diffusion.problem import Problem
from lab.diffusion.starts import draw_starts
from lab.estimate import UNKNOWN, Estimate
from lab.experiments import Experiment, Parts, results
from lab.experiments.exits.arrhenius import Arrhenius, against_noise
from lab.experiments.exits.odds import Exits, Odds
from lab.experiments.exits.waiting import Departures, longest_run, one_run, wait_for_all
from lab.experiments.results import reporting
from lab.movie import Movie
from lab.scene.frame import Frame
from lab.scene.model import Scene
from solvers.jit import Array, Checkpoint
from solvers.mesh import Mesh
from solvers.paths.clock import TICKS, TIMES


@dataclass(frozen=True)
class Result(results.Result):
    """`won` says which paths of the crowd reach the goal in the time on show."""

    answer: Odds | None = None
    won: Array | None = None
    departures: Departures | None = None
    arrhenius: Arrhenius | None = None
    noise: float | None = None

    @property
    def headline(self) -> tuple[str, Estimate] | None:
        if not self.answer:
            return None
        return ("mean time", self.answer.time) if self.answer.hit.value > 1 - 1e-9 else ("chance", self.answer.hit)


def run(scene: Scene, checkpoint: Checkpoint) -> Iterator[Parts]:
    problem, seed = Problem.of(scene), scene.seed
    problem = replace(problem, running=replace(problem.running, picture=None), endless=True)

    def attempt(mesh: Mesh) -> Attempt[Odds]:
        odds = Exits(problem, mesh, checkpoint).odds()
        hit, time = odds.hit.value, odds.time.value
        return Attempt(odds, [hit, time], [max(hit, 1e-300), time], 2 * mesh.size / MOST_CELLS)

    first = departures = None
    for odds, errors, final in climb(problem, attempt, first_order=problem.frame.planar):
        hit, time = (Estimate(each.value, error) for each, error in zip((odds.hit, odds.time), errors, strict=True))
        yield {"answer": replace(odds, hit=hit, time=time, final=final)}
        if first is None:
            first, longest = odds.hit_field.mesh, longest_run(problem)
            most = Exits(problem, first, checkpoint).time_for_nearly_all() if time.value < math.inf else None
            span = min(most or problem.frame.horizon / 50, longest)
            shown = problem.lasting(scene.world.horizon or rounded_up(min(most or span, 4 * longest)))
            particles = np.arange(scene.sampling.crowd)
            starts = draw_starts(shown.origin, shown.walls, seed, particles)
            crowd = one_run(shown, seed, particles, starts, checkpoint)
            last_tick = np.minimum(TIMES.searchsorted(np.minimum(crowd.arrived, crowd.lost)), TICKS)
            yield {
                "crowds": Crowds.drifting(crowd.paths, shown.frame.horizon, last_tick),
                "won": crowd.arrived < np.inf,
            }
            if time.value < math.inf:
                departures = wait_for_all(problem.lasting(span), time.value, seed, scene.sampling.crowd, checkpoint)
            yield {"departures": departures}
        if final and departures:
            yield {"departures": departures.held_against(hit, time)}
    assert first
    mesh = first if problem.frame.planar else odds.hit_field.mesh
    drifts = problem.motion.table.values[0, 0].size > 1 and time.value < math.inf
    yield {
        "arrhenius": against_noise(problem, scene.world.noise, mesh, seed, checkpoint) if drifts else None,
        "noise": scene.world.noise,
    }


def readouts(result: Result) -> dict[str, Any]:
    assert result.answer
    said: dict[str, Any] = result.answer.time.readouts("mean_exit_time") | result.answer.hit.readouts("hit_probability")
    left = result.departures
    for name, estimate in (("crowd_hit_probability", left and left.hit), ("crowd_exit_time", left and left.time)):
        said |= (estimate or UNKNOWN).readouts(name)
    return said | {"kramers_time": result.arrhenius and result.arrhenius.kramers_time}


def movies(result: Result, _: Frame) -> dict[str, Movie]:
    assert result.answer
    return {"hit_probability": result.answer.hit_field, "mean_exit_time": result.answer.time_field}


EXPERIMENT = Experiment(Result, run, reporting(readouts, movies))
