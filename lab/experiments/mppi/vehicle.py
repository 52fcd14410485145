"""MPPI drives a vehicle to its goal, or with no goal, round a lap. No grid holds its state, so nothing is exact."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from lab.diffusion.duration import rounded_up
from lab.diffusion.problem import Problem
from lab.diffusion.starts import anchor, draw_starts
from lab.estimate import UNKNOWN, Estimate
from lab.experiments import Experiment, Parts, finish
from lab.experiments.mppi import charts, rides
from lab.experiments.mppi.obstacles import Obstacles
from lab.experiments.mppi.pilot import Pilot, planner_for, shoves_of, ticks_in
from lab.experiments.results import Report, arrays_of
from lab.movie import Movie
from lab.scene.edits import build
from lab.scene.fields import Field
from lab.scene.model import Scene
from solvers.jit import Checkpoint
from solvers.mppi.car import Car
from solvers.mppi.quadrotor import Quadrotor
from solvers.mppi.robot import Robot
from solvers.mppi.rollouts import WARINESS, Ending, Model
from solvers.mppi.truth import ARRIVED, Truth

SYSTEMS: dict[str, Any] = {"robot": Robot, "car": Car, "quadrotor": Quadrotor}
STEP, EXPLORATION, MARGIN, BERTH, GUST_SECONDS = 0.02, 0.0025, 0.2, 0.4, 0.6
SMALLEST_WORLD, LARGEST_WORLD = 6.0, 200.0
HASTE = 40.0
"""What a second costs, in units of λ. The way still to go is priced as the time that it takes at top speed."""
CRAWL = 1.5
"""Close to a wall, it goes about this many times slower than its top speed."""
PATIENCE, GRACE = 1.5, 4.0
"""With no horizon, it may take this many times as long as at top speed, and this many seconds more."""


@dataclass(frozen=True)
class Course:
    """`seconds` is the way at top speed, and `finish` the ends (2, 2) of a circuit's line."""

    way: charts.Way
    seconds: Movie
    finish: Any
    notice: str
    final: bool = True


@dataclass(frozen=True)
class Result(rides.Result):
    answer: Course | None = None

    @property
    def headline(self) -> tuple[str, Estimate] | None:
        return ("success", self.record.share(ARRIVED)) if self.record else None


def prepare(scene: Scene, horizon: float | None = None) -> tuple[Course, Pilot]:
    """With no horizon of its own, a scene takes the given one, or else one that suits the way."""
    problem, vehicle, settings = Problem.of(scene), scene.vehicle, scene.mppi
    if scene.target and not problem.goal.present:
        problem = Problem.of(build(scene, {"target.radius": BERTH * _metre(problem) * problem.frame.length}))
    kind, length, start = SYSTEMS[vehicle.kind], problem.frame.length, anchor(problem)
    metre, usual = _metre(problem), kind._field_defaults
    speed = vehicle.speed / (length * metre) if vehicle.speed else usual["speed"]
    body = usual["radius"] if vehicle.radius is None else vehicle.radius / (length * metre)
    radius, walls = body * metre, problem.wall_field.essence
    obstacles = Obstacles.of(walls, radius)
    margin = MARGIN * metre if settings.margin is None else settings.margin / length
    margin = max(margin, charts.mesh_for(walls).spacings[0])
    caution = charts.Caution(BERTH * metre, margin, CRAWL * WARINESS / (HASTE * (settings.step or STEP)))
    course = _course(scene, problem, radius, charts.Caution(caution.berth), speed * metre)
    way = _way(scene, problem, radius, caution)
    distance = course.way.length_from(start) or 1.0
    tight, nominal = (way.length_from(start) or 0.0) > distance + 2 * caution.berth, distance / (speed * metre)
    horizon = scene.world.horizon or horizon or min(rounded_up(PATIENCE * nominal + GRACE), 600)
    problem = problem.lasting(horizon) if problem.endless else problem
    ticks = ticks_in(horizon, settings.step or STEP)
    step, mesh = horizon / ticks, course.way.mesh
    system = kind(step, metre, 1 / (metre * horizon), speed, body)
    world, ground = problem.motion.dynamics(scene.seed), problem.ground(scene.cost.lambda_)
    model = Model(
        world,
        ground._replace(terminal_scale=0.0, walls=obstacles.faces),
        charts.room_within(walls, radius, tight),
        charts.chart_of(problem.goal_field.essence, mesh),
        charts.chart_of(Field.of(scene, "world.ice").essence, mesh),
        Ending(way.lengths, HASTE / (speed * metre), lap=way.lap),
        radius,
        margin,
        HASTE * step,
        True,
    )
    gusts = vehicle.gusts / length * horizon
    truth = Truth(
        world,
        shoves_of(scene, problem.frame, ticks),
        0,
        float(vehicle.jitter),
        gusts,
        GUST_SECONDS / step,
        obstacles.cells,
    )
    spread = math.sqrt(2 * (settings.exploration or EXPLORATION) / step)
    starts = np.zeros((settings.episodes, 7))
    starts[:, :2] = draw_starts(problem.origin, problem.walls, scene.seed, np.arange(settings.episodes)).T
    chooses = scene.vehicle.heading is None and problem.goal.present and vehicle.kind != "quadrotor"
    starts[:, 2:4] = _downhill(way, start) if chooses else _heading(scene)
    return course, Pilot(system, model, truth, planner_for(scene, horizon, ticks, spread, 1.0), starts, horizon)


def _metre(problem: Problem) -> float:
    """One of the vehicle's own metres, in reduced units. In a world that is tiny or vast, it is built to scale."""
    return 1 / min(max(problem.frame.length, SMALLEST_WORLD), LARGEST_WORLD)


def _heading(scene: Scene) -> tuple[float, float]:
    angle = math.radians(scene.vehicle.heading or 0)
    return math.cos(angle), math.sin(angle)


def _way(scene: Scene, problem: Problem, radius: float, caution: charts.Caution) -> charts.Way:
    walls = problem.wall_field.essence
    if problem.goal.present:
        return charts.way_to(walls, problem.goal_field.essence, problem.terminal.target, radius, caution)
    return charts.way_round(walls, anchor(problem), _heading(scene), radius, caution)


def _course(scene: Scene, problem: Problem, radius: float, caution: charts.Caution, speed: float) -> Course:
    """`speed` is in reduced lengths a second."""
    way, start, line = _way(scene, problem, radius, caution), anchor(problem), None
    notice = "There is no way to the goal for a body of this radius."
    if not problem.goal.present:
        notice = "There is no goal, and no way round a lap. Paint a goal, or clear a track that closes."
        heading = _heading(scene)
        ends = charts.finish_line(problem.wall_field.essence, start, heading, radius)
        line = np.array(start) + np.outer(ends, [-heading[1], heading[0]])
    seconds = Movie.still(way.mesh, np.where(way.reached, way.lengths[0] / np.float32(speed), np.float32(np.inf)))
    found = way.length_from(start) is not None
    return Course(way, seconds, line if found else None, "" if found else notice)


def _downhill(way: charts.Way, start: tuple[float, float]) -> tuple[float, float]:
    angles, reach = np.linspace(0, 2 * np.pi, 48, endpoint=False), 4 * way.mesh.spacings[0]
    around = [
        way.length_from((start[0] + reach * math.cos(each), start[1] + reach * math.sin(each))) for each in angles
    ]
    best = angles[np.argmin([math.inf if length is None else length for length in around])]
    return math.cos(best), math.sin(best)


def run(scene: Scene, checkpoint: Checkpoint) -> Iterator[Parts]:
    course, pilot = prepare(scene)
    legs = rides.telling("ride", pilot.ride(0, checkpoint))
    yield {"answer": course, "pilot": pilot, **next(legs)}
    yield from legs
    yield from _episodes(scene, pilot, checkpoint)


def resume(scene: Scene, former: Result, time: float, checkpoint: Checkpoint) -> Iterator[Parts]:
    course, pilot = prepare(scene, former.horizon)
    return rides.carried_on({"answer": course}, pilot, former, time, checkpoint)


def _episodes(scene: Scene, pilot: Pilot, checkpoint: Checkpoint) -> Iterator[Parts]:
    for done in rides.in_batches(pilot, scene.mppi.episodes, checkpoint):
        record = rides.Record.of(done)
        yield {"record": record, "crowds": rides.crowd_of(record, pilot.horizon)}


def arrival_time(record: rides.Record) -> Estimate | None:
    return Estimate.of(record.durations[record.fates == ARRIVED])


def report(scene: Scene, crowd: int | None, checkpoint: Checkpoint) -> Report:
    result: Result = finish(scene, {"record"}, checkpoint)
    assert result.answer and result.record and result.pilot
    record, course, took = result.record, result.answer, arrival_time(result.record)
    readouts = record.readouts(scene.mppi.samples)
    readouts |= (took or UNKNOWN).readouts("arrival_time")
    readouts |= {"time_allowed": result.pilot.horizon, "notice": course.notice or record.notice or None}
    frame = Problem.of(scene).frame.lasting(result.pilot.horizon)
    return Report(readouts, lambda: arrays_of(frame, {"way": course.seconds}, {"steered": record.paths}))


EXPERIMENT = Experiment(Result, run, report, resume=resume)
