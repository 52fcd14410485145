"""MPPI drives a vehicle to its goal, or with no goal, round a lap. No grid holds its state, so nothing is exact."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lab.diffusion.arrival_time import rounded_up
from lab.diffusion.problem import Problem
from lab.diffusion.start_law import anchor, draw_starts
from lab.experiments.vehicle.settings import VehicleScene
from lab.fields.field import Field
from lab.planning import distance_fields
from lab.planning.controller import Controller, planner_for, shoves_of, ticks_in
from lab.planning.episodes import (
    TINY_PLANNER,
    EpisodeResult,
    EpisodeSummary,
    as_it_grows,
    carried_on,
    few_episodes,
    in_batches,
    with_episodes,
)
from lab.planning.obstacles import Obstacles
from lab.results.arrays import arrays_of
from lab.results.experiment import Experiment, Report
from lab.results.field_series import FieldSeries
from lab.results.result import Headline
from lab.results.update import Update, last_result
from lab.scene.edits import Changes, edited
from lab.statistics.estimate import UNKNOWN, Estimate
from solvers.jit import Array, Checkpoint
from solvers.mppi.car import Car
from solvers.mppi.plant import ARRIVED, Plant
from solvers.mppi.quadrotor import Quadrotor
from solvers.mppi.robot import Robot
from solvers.mppi.rollouts import MARGIN_COST, Ending, Model

SYSTEMS: dict[str, Any] = {"robot": Robot, "car": Car, "quadrotor": Quadrotor}
STEP, EXPLORATION, MARGIN, CLEARANCE, GUST_SECONDS = 0.02, 0.0025, 0.2, 0.4, 0.6
SMALLEST_WORLD, LARGEST_WORLD = 6.0, 200.0
TIME_COST = 40.0
"""What a second costs, in units of λ. The way still to go is priced as the time that it takes at top speed."""
SLOWDOWN = 1.5
"""Close to a wall, it goes about this many times slower than its top speed."""
TIME_MARGIN, GRACE = 1.5, 4.0
"""With no horizon, it may take this many times as long as at top speed, and this many seconds more."""


@dataclass(frozen=True)
class Route:
    """`seconds` is the way at top speed, and `finish` the ends (2, 2) of a circuit's line."""

    way: distance_fields.Way
    seconds: FieldSeries
    finish: Array | None
    notice: str
    final: bool = True


@dataclass(frozen=True)
class VehicleResult(EpisodeResult):
    answer: Route | None = None

    @property
    def headline(self) -> Headline | None:
        return Headline("success", self.record.share(ARRIVED)) if self.record else None


def prepare(scene: VehicleScene, horizon: float | None = None) -> tuple[Route, Controller]:
    """With no horizon of its own, a scene takes the given one, or else one that suits the way."""
    problem, vehicle, settings = Problem.of(scene), scene.vehicle, scene.mppi
    if scene.target and not problem.goal.present:
        problem = Problem.of(edited(scene, {"target.radius": CLEARANCE * _metre(problem) * problem.frame.length}))
    kind, length, start = SYSTEMS[vehicle.kind], problem.frame.length, anchor(problem)
    metre, usual = _metre(problem), kind._field_defaults
    speed = vehicle.speed / (length * metre) if vehicle.speed else usual["speed"]
    body = usual["radius"] if vehicle.radius is None else vehicle.radius / (length * metre)
    radius, walls = body * metre, problem.wall_field.cache_key
    obstacles = Obstacles.of(walls, radius)
    margin = MARGIN * metre if settings.margin is None else settings.margin / length
    margin = max(margin, distance_fields.mesh_for(walls).spacings[0])
    avoidance = distance_fields.WallAvoidance(
        CLEARANCE * metre, margin, SLOWDOWN * MARGIN_COST / (TIME_COST * (settings.step or STEP))
    )
    course = _course(scene, problem, radius, distance_fields.WallAvoidance(avoidance.clearance), speed * metre)
    way = _way(scene, problem, radius, avoidance)
    distance = course.way.length_from(start) or 1.0
    tight, nominal = (way.length_from(start) or 0.0) > distance + 2 * avoidance.clearance, distance / (speed * metre)
    horizon = scene.world.horizon or horizon or min(rounded_up(TIME_MARGIN * nominal + GRACE), 600)
    problem = problem.lasting(horizon) if problem.infinite_horizon else problem
    ticks = ticks_in(horizon, settings.step or STEP)
    step, mesh = horizon / ticks, course.way.mesh
    system = kind(step, metre, 1 / (metre * horizon), speed, body)
    world, cost_tables = problem.motion.dynamics(scene.seed), problem.cost_tables(scene.cost.lambda_)
    model = Model(
        world,
        cost_tables._replace(terminal_scale=0.0, walls=obstacles.faces),
        distance_fields.room_within(walls, radius, tight),
        distance_fields.chart_of(problem.goal_field.cache_key, mesh),
        distance_fields.chart_of(Field.of(scene, "world.ice").cache_key, mesh),
        Ending(way.lengths, TIME_COST / (speed * metre), lap=way.lap),
        radius,
        margin,
        TIME_COST * step,
        True,
    )
    gusts = vehicle.gusts / length * horizon
    plant = Plant(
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
    return course, Controller(system, model, plant, planner_for(scene, horizon, ticks, spread, 1.0), starts, horizon)


def _metre(problem: Problem) -> float:
    """One of the vehicle's own metres, in reduced units. In a world that is tiny or vast, it is built to scale."""
    return 1 / min(max(problem.frame.length, SMALLEST_WORLD), LARGEST_WORLD)


def _heading(scene: VehicleScene) -> tuple[float, float]:
    angle = math.radians(scene.vehicle.heading or 0)
    return math.cos(angle), math.sin(angle)


def _way(
    scene: VehicleScene, problem: Problem, radius: float, avoidance: distance_fields.WallAvoidance
) -> distance_fields.Way:
    walls = problem.wall_field.cache_key
    if problem.goal.present:
        return distance_fields.way_to(walls, problem.goal_field.cache_key, problem.terminal.target, radius, avoidance)
    return distance_fields.way_round(walls, anchor(problem), _heading(scene), radius, avoidance)


def _course(
    scene: VehicleScene, problem: Problem, radius: float, avoidance: distance_fields.WallAvoidance, speed: float
) -> Route:
    """`speed` is in reduced lengths a second."""
    way, start, line = _way(scene, problem, radius, avoidance), anchor(problem), None
    notice = "There is no way to the goal for a body of this radius."
    if not problem.goal.present:
        notice = "There is no goal, and no way round a lap. Paint a goal, or clear a track that closes."
        heading = _heading(scene)
        ends = distance_fields.finish_line(problem.wall_field.cache_key, start, heading, radius)
        line = np.array(start) + np.outer(ends, [-heading[1], heading[0]])
    seconds = FieldSeries.still(way.mesh, np.where(way.reached, way.lengths[0] / np.float32(speed), np.float32(np.inf)))
    found = way.length_from(start) is not None
    return Route(way, seconds, line if found else None, "" if found else notice)


def _downhill(way: distance_fields.Way, start: tuple[float, float]) -> tuple[float, float]:
    angles, reach = np.linspace(0, 2 * np.pi, 48, endpoint=False), 4 * way.mesh.spacings[0]
    around = [
        way.length_from((start[0] + reach * math.cos(each), start[1] + reach * math.sin(each))) for each in angles
    ]
    best = angles[np.argmin([math.inf if length is None else length for length in around])]
    return math.cos(best), math.sin(best)


def run(scene: VehicleScene, checkpoint: Checkpoint) -> Iterator[Update[VehicleResult]]:
    """The first episode as it is driven, and then all the episodes in batches."""
    course, controller = prepare(scene)
    result = VehicleResult(course, controller=controller)
    for episode, priority in as_it_grows(controller.drive(0, checkpoint)):
        yield Update(result := replace(result, episode=episode), priority)
    for done in in_batches(controller, scene.mppi.episodes, checkpoint):
        yield Update(with_episodes(result, done))


def resume(
    scene: VehicleScene, former: VehicleResult, time: float, checkpoint: Checkpoint
) -> Iterator[Update[VehicleResult]]:
    """The `former` episode, carried on from a time in the edited scene."""
    course, controller = prepare(scene, former.horizon)
    return carried_on(VehicleResult(course, controller=controller), former, time, checkpoint)


def arrival_time(record: EpisodeSummary) -> Estimate | None:
    """The mean seconds taken by the episodes that arrived; None if none did."""
    return Estimate.of(record.durations[record.fates == ARRIVED])


def report(scene: VehicleScene, crowd: int | None, checkpoint: Checkpoint) -> Report:
    """The rates of success and collision, and the time taken."""
    result = last_result(run(scene, checkpoint))
    assert result.answer and result.record and result.controller
    record, course, took = result.record, result.answer, arrival_time(result.record)
    readouts = record.readouts(scene.mppi.samples)
    readouts |= (took or UNKNOWN).readouts("arrival_time")
    readouts |= {"time_allowed": result.controller.horizon, "notice": course.notice or record.notice or None}
    frame = scene.frame.lasting(result.controller.horizon)
    return Report(readouts, lambda: arrays_of(frame, {"way": course.seconds}, {"steered": record.paths}))


def _warm_up(scene: VehicleScene) -> Changes:
    return {**TINY_PLANNER, "vehicle.kind": scene.vehicle.kind, "world.y": [0, 1], "start.at": [0.5, 0.5]}


EXPERIMENT = Experiment(VehicleResult, run, report, resume=resume, preview=few_episodes, warm_up=_warm_up)
