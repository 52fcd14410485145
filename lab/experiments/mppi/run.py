"""MPPI drives the particle of a `steer` scene, beside the exact controller. Its regret is what it pays beyond V."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from lab.diffusion.answer import ControlAnswer
from lab.diffusion.arrival_time import rounded_up
from lab.diffusion.crowds import Crowds, PassiveCrowd, run_crowds
from lab.diffusion.finite_horizon import finest, refine
from lab.diffusion.infinite_horizon import playable, time_allowed
from lab.diffusion.problem import Problem
from lab.diffusion.solution import Solution
from lab.diffusion.start_law import draw_starts
from lab.experiments.mppi.drift_learning import LearnedDrift, believing, learning
from lab.experiments.mppi.regret import EpisodeCosts, episode_costs, optimal_controls
from lab.experiments.mppi.settings import MppiScene
from lab.experiments.mppi.terminal_costs import ending_for
from lab.planning import distance_fields
from lab.planning.controller import Controller, Episode, planner_for, shoves_of, ticks_in
from lab.planning.episodes import (
    TINY_PLANNER,
    EpisodeResult,
    as_it_grows,
    carried_on,
    few_episodes,
    in_batches,
    with_episodes,
)
from lab.results.arrays import arrays_of
from lab.results.experiment import Experiment, Report
from lab.results.field_series import FieldSeries
from lab.results.result import ControlResult, Headline
from lab.results.update import Update, last_result
from lab.scene.edits import edited
from solvers.jit import Array, Checkpoint
from solvers.mppi.particle import Particle
from solvers.mppi.plant import Plant
from solvers.mppi.rollouts import Model

USUAL_TICKS, MOST_USUAL_TICKS, FINE_STEPS = 200, 6000, 400
KICK_AMONG_WALLS = 1 / 300
"""Among walls, the usual step is so short that its noise is this share of the world."""
MARGIN = 4.0
"""The usual margin, in deviations of a step's noise."""


@dataclass(frozen=True)
class MppiResult(ControlResult, EpisodeResult):
    """`exact` is the crowd under u*, and `optimal` (tick, 2) is u* along the episode."""

    exact: Crowds | None = None
    optimal: Array | None = None
    costs_paid: EpisodeCosts | None = None
    learned_drift: LearnedDrift | None = None

    @property
    def headline(self) -> Headline | None:
        return Headline("regret", self.costs_paid.regret) if self.costs_paid else None


def controller_for(scene: MppiScene, solution: Solution) -> Controller:
    """Only an oracle reads more of the solution than its problem, whose horizon is the time allowed."""
    problem, settings = solution.problem, scene.mppi
    frame, noise, walls = problem.frame, problem.motion.noise, problem.wall_field.cache_key
    usual = (
        np.clip(2 * noise / KICK_AMONG_WALLS**2, USUAL_TICKS, MOST_USUAL_TICKS)
        if problem.walls.present
        else USUAL_TICKS
    )
    ticks = ticks_in(frame.horizon, settings.step or frame.horizon / rounded_up(usual))
    kick, mesh = math.sqrt(2 * noise / ticks), distance_fields.mesh_for(walls)
    margin = max(MARGIN * kick if settings.margin is None else settings.margin / frame.length, mesh.spacings[0])
    world, cost_tables = problem.motion.dynamics(scene.seed), problem.cost_tables(solution.lam)
    room, goal = distance_fields.room_within(walls, None), distance_fields.chart_of(problem.goal_field.cache_key, mesh)
    ending = ending_for(scene, solution, margin)
    model = Model(
        world,
        cost_tables,
        room,
        goal,
        distance_fields.NOWHERE,
        ending,
        0.0,
        min(margin, 1.0),
        0.0,
        problem.infinite_horizon,
    )
    plant = Plant(world, shoves_of(scene, frame, ticks), max(-(-FINE_STEPS // ticks), 2))
    spread = kick * ticks * math.sqrt((settings.exploration or scene.noise) / scene.noise)
    starts = np.zeros((settings.episodes, 7))
    starts[:, :2] = draw_starts(problem.origin, problem.walls, scene.seed, np.arange(settings.episodes)).T
    system = Particle(1 / ticks, frame.width, frame.height, kick * ticks / 2, frame.boundaries)
    return Controller(
        system, model, plant, planner_for(scene, frame.horizon, ticks, spread, math.inf), starts, frame.horizon
    )


def run(scene: MppiScene, checkpoint: Checkpoint) -> Iterator[Update[MppiResult]]:
    """The first episode as it is driven, the exact crowd, and then the regret over all the episodes."""
    solutions = refine(Problem.of(scene), scene.cost.lambda_, checkpoint)
    first = next(solutions)
    horizon = time_allowed(first, checkpoint)
    controller = controller_for(scene, playable(first, horizon))
    passive = PassiveCrowd(playable(first, horizon).problem, first.lam, scene.seed, scene.sampling.crowd, checkpoint)
    result = MppiResult(ControlAnswer.of(first), controller=controller)
    for episode, priority in as_it_grows(
        (believing(controller) if scene.mppi.learn else controller).drive(0, checkpoint)
    ):
        yield Update(result := replace(result, episode=episode), priority)
    yield Update(result := replace(result, exact=run_crowds(playable(first, horizon), passive, checkpoint)))

    last = finest(solutions, first)
    solution = playable(last, horizon)
    if scene.mppi.ending == "oracle":
        controller = controller_for(scene, solution)
        episode = (believing(controller) if scene.mppi.learn else controller).whole(0, checkpoint, True)
    exact = run_crowds(solution, passive, checkpoint)
    yield Update(
        result := replace(result, answer=ControlAnswer.of(last), exact=exact, controller=controller, episode=episode)
    )
    yield Update(result := replace(result, optimal=optimal_controls(solution, controller, [episode])[:, :, 0]))

    count = scene.mppi.episodes
    batches: Iterator[tuple[list[Episode], LearnedDrift | None]] = (
        learning(controller, count, checkpoint)
        if scene.mppi.learn
        else ((done, None) for done in in_batches(controller, count, checkpoint))
    )
    for done, learned_drift in batches:
        costs_paid = episode_costs(solution, controller, done, result.costs_paid)
        yield Update(result := replace(with_episodes(result, done), costs_paid=costs_paid, learned_drift=learned_drift))
    if learned_drift:
        yield Update(
            replace(result, episode=done[-1], optimal=optimal_controls(solution, controller, done[-1:])[:, :, 0])
        )


def resume(scene: MppiScene, former: MppiResult, time: float, checkpoint: Checkpoint) -> Iterator[Update[MppiResult]]:
    """The `former` episode, carried on from a time in the edited scene."""
    first = next(refine(Problem.of(scene), scene.cost.lambda_, checkpoint))
    controller = controller_for(scene, playable(first, former.horizon if first.problem.infinite_horizon else None))
    if scene.mppi.learn:
        controller = believing(controller, former.learned_drift.drift if former.learned_drift else None)
    return carried_on(MppiResult(ControlAnswer.of(first), controller=controller), former, time, checkpoint)


def report(scene: MppiScene, crowd: int | None, checkpoint: Checkpoint) -> Report:
    """The regret, the rates of success and collision, and the exact V."""
    result = last_result(run(edited(scene, {"sampling.crowd": 1}), checkpoint))
    assert result.answer and result.record and result.costs_paid and result.controller
    record, costs_paid, solution, controller = (
        result.record,
        result.costs_paid,
        result.answer.solution,
        result.controller,
    )
    readouts = costs_paid.regret.readouts("regret") | solution.estimate.readouts("value")
    readouts |= costs_paid.cost.readouts("cost") | costs_paid.survivors_cost.readouts("survivors_cost")
    readouts |= record.readouts(scene.mppi.samples) | {"step": controller.horizon / controller.ticks}
    readouts |= {"drift_error": float(result.learned_drift.errors[-1])} if result.learned_drift else {}
    notices = [result.answer.notice, costs_paid.why_not, record.notice]
    frame = solution.problem.frame.lasting(controller.horizon)
    return Report(
        readouts | {"notice": " ".join(filter(None, notices)) or None},
        lambda: arrays_of(frame, {"value": FieldSeries.of_value(solution)}, {"steered": record.paths}),
    )


_WARM_UP = {**TINY_PLANNER, "mppi.learn": True, "mppi.ending": "way"}
EXPERIMENT = Experiment(MppiResult, run, report, resume=resume, preview=few_episodes, warm_up=lambda _: _WARM_UP)
