"""MPPI drives the particle of a `steer` scene, beside the exact controller. Its regret is what it pays beyond V."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lab.diffusion.answer import Answer
from lab.diffusion.crowds import Crowds, Passive, run_crowds
from lab.diffusion.duration import rounded_up
from lab.diffusion.endless import playable, time_allowed
from lab.diffusion.problem import Problem
from lab.diffusion.refine import finest, refine
from lab.diffusion.solution import Solution
from lab.diffusion.starts import draw_starts
from lab.estimate import Estimate
from lab.experiments import Experiment, Parts, finish
from lab.experiments.mppi import charts, rides
from lab.experiments.mppi.endings import ending_for
from lab.experiments.mppi.learning import Lessons, ignorant, learning
from lab.experiments.mppi.pilot import Pilot, Ride, planner_for, shoves_of, ticks_in
from lab.experiments.mppi.regret import Bills, bills_of, optimal_controls
from lab.experiments.results import Report, arrays_of
from lab.movie import Movie
from lab.scene.edits import build
from lab.scene.model import Scene
from solvers.jit import Array, Checkpoint
from solvers.mppi.particle import Particle
from solvers.mppi.rollouts import Model
from solvers.mppi.truth import Truth

USUAL_TICKS, MOST_USUAL_TICKS, FINE_STEPS = 200, 6000, 400
KICK_AMONG_WALLS = 1 / 300
"""Among walls, the usual step is so short that its noise is this share of the world."""
MARGIN = 4.0
"""The usual margin, in deviations of a step's noise."""


@dataclass(frozen=True)
class Result(rides.Result):
    """`exact` is the crowd under u*, and `optimal` (tick, 2) is u* along the ride."""

    answer: Answer | None = None
    exact: Crowds | None = None
    optimal: Array | None = None
    bills: Bills | None = None
    lessons: Lessons | None = None

    @property
    def headline(self) -> tuple[str, Estimate] | None:
        return ("regret", self.bills.regret) if self.bills else None


def pilot_for(scene: Scene, solution: Solution) -> Pilot:
    """Only an oracle reads more of the solution than its problem, whose horizon is the time allowed."""
    problem, settings = solution.problem, scene.mppi
    frame, noise, walls = problem.frame, problem.motion.noise, problem.wall_field.essence
    usual = (
        np.clip(2 * noise / KICK_AMONG_WALLS**2, USUAL_TICKS, MOST_USUAL_TICKS)
        if problem.walls.present
        else USUAL_TICKS
    )
    ticks = ticks_in(frame.horizon, settings.step or frame.horizon / rounded_up(usual))
    kick, mesh = math.sqrt(2 * noise / ticks), charts.mesh_for(walls)
    margin = max(MARGIN * kick if settings.margin is None else settings.margin / frame.length, mesh.spacings[0])
    world, ground = problem.motion.dynamics(scene.seed), problem.ground(solution.lam)
    room, goal = charts.room_within(walls, None), charts.chart_of(problem.goal_field.essence, mesh)
    ending = ending_for(scene, solution, margin)
    model = Model(world, ground, room, goal, charts.NOWHERE, ending, 0.0, min(margin, 1.0), 0.0, problem.endless)
    truth = Truth(world, shoves_of(scene, frame, ticks), max(-(-FINE_STEPS // ticks), 2))
    spread = kick * ticks * math.sqrt((settings.exploration or scene.world.noise) / scene.world.noise)
    starts = np.zeros((settings.episodes, 7))
    starts[:, :2] = draw_starts(problem.origin, problem.walls, scene.seed, np.arange(settings.episodes)).T
    system = Particle(1 / ticks, frame.width, frame.height, kick * ticks / 2)
    return Pilot(
        system, model, truth, planner_for(scene, frame.horizon, ticks, spread, math.inf), starts, frame.horizon
    )


def run(scene: Scene, checkpoint: Checkpoint) -> Iterator[Parts]:
    solutions = refine(Problem.of(scene), scene.cost.lambda_, checkpoint)
    first = next(solutions)
    horizon = time_allowed(first, checkpoint)
    pilot = pilot_for(scene, playable(first, horizon))
    passive = Passive(playable(first, horizon).problem, first.lam, scene.seed, scene.sampling.crowd, checkpoint)
    legs = rides.telling("ride", (ignorant(pilot) if scene.mppi.learn else pilot).ride(0, checkpoint))
    yield {"answer": Answer.of(first), "pilot": pilot, "optimal": None, "lessons": None, **(parts := next(legs))}
    for parts in legs:
        yield parts
    yield {"exact": run_crowds(playable(first, horizon), passive, checkpoint)}

    last = finest(solutions, first)
    solution, ride = playable(last, horizon), parts["ride"]
    if scene.mppi.ending == "oracle":
        pilot = pilot_for(scene, solution)
        ride = (ignorant(pilot) if scene.mppi.learn else pilot).whole(0, checkpoint, True)
    yield {"answer": Answer.of(last), "exact": run_crowds(solution, passive, checkpoint), "pilot": pilot, "ride": ride}
    yield {"optimal": optimal_controls(solution, pilot, [ride])[:, :, 0]}

    episodes = scene.mppi.episodes
    batches: Iterator[tuple[list[Ride], Lessons | None]] = (
        learning(pilot, episodes, checkpoint)
        if scene.mppi.learn
        else ((done, None) for done in rides.in_batches(pilot, episodes, checkpoint))
    )
    bills = None
    for done, lessons in batches:
        record, bills = rides.Record.of(done), bills_of(solution, pilot, done, bills)
        yield {"record": record, "crowds": rides.crowd_of(record, pilot.horizon), "bills": bills, "lessons": lessons}
    if lessons:
        yield {"ride": done[-1], "optimal": optimal_controls(solution, pilot, done[-1:])[:, :, 0]}


def resume(scene: Scene, former: Result, time: float, checkpoint: Checkpoint) -> Iterator[Parts]:
    first = next(refine(Problem.of(scene), scene.cost.lambda_, checkpoint))
    pilot = pilot_for(scene, playable(first, former.horizon if first.problem.endless else None))
    if scene.mppi.learn:
        pilot = ignorant(pilot, former.lessons.drift if former.lessons else None)
    return rides.carried_on({"answer": Answer.of(first)}, pilot, former, time, checkpoint)


def report(scene: Scene, crowd: int | None, checkpoint: Checkpoint) -> Report:
    result: Result = finish(build(scene, {"sampling.crowd": 1}), {"record"}, checkpoint)
    assert result.answer and result.record and result.bills and result.pilot
    record, bills, solution, pilot = result.record, result.bills, result.answer.solution, result.pilot
    readouts = bills.regret.readouts("regret") | solution.estimate.readouts("value")
    readouts |= bills.cost.readouts("cost") | bills.survivors_cost.readouts("survivors_cost")
    readouts |= record.readouts(scene.mppi.samples) | {"step": pilot.horizon / pilot.ticks}
    readouts |= {"drift_error": float(result.lessons.errors[-1])} if result.lessons else {}
    notices = [result.answer.notice, bills.why_not, record.notice]
    frame = solution.problem.frame.lasting(pilot.horizon)
    return Report(
        readouts | {"notice": " ".join(filter(None, notices)) or None},
        lambda: arrays_of(frame, {"value": Movie.of_value(solution)}, {"steered": record.paths}),
    )


EXPERIMENT = Experiment(Result, run, report, resume=resume)
