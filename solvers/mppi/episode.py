"""Receding horizon: plan, take the plan's first step in the true world, shift the plan, and plan again."""

from typing import NamedTuple

import numpy as np

from solvers.jit import Array, helper, kernel
from solvers.mesh import bilinear
from solvers.mppi.planner import Planner, Workspace, improve, smooth
from solvers.mppi.plant import ARRIVED, Plant, diffuse, drive, felt_at
from solvers.mppi.rollouts import Model, Sampler, roll_out
from solvers.mppi.system import Pair, System
from solvers.paths.tables import layer

FATE, TALLY, CONTROL, MET, VERDICT, ESS, TEMPERATURE, COLUMNS = 7, 8, 9, 11, 13, 14, 15, 16
"""A row of a track holds the state, the fate and the tally so far; and then the control that was chosen there, the
noise or gust that was met, and how the planning went. The tally is a particle's cost, or a vehicle's laps."""


class Sketches(NamedTuple):
    """What the planner had in mind at every `stride`th tick.

    fans: (sketch, point, 2, rollout), with their `weights`. ways: (sketch, point, 2, 1) where the `plans` lead.
    """

    stride: int
    fans: Array
    weights: Array
    ways: Array
    plans: Array

    @classmethod
    def of(cls, planner: Planner, count: int, stride: int, rollouts: int) -> Sketches:
        """Room for `count` plans, one every `stride` ticks, each with so many rollouts to draw."""
        points, rollouts = min(planner.steps + 1, 18), min(rollouts, planner.samples)
        shapes = (points, 2, rollouts), (rollouts,), (points, 2, 1), (planner.steps, 2)
        return cls(stride, *(np.zeros((count, *shape), np.float32) for shape in shapes))


@helper
def _away_from_walls(model: Model, time: float, x: float, y: float) -> Pair:
    world, room = model.world, model.room[layer(model.room, time)]
    step = world.width / room.shape[1]
    along_x = bilinear(room, world, x + step, y) - bilinear(room, world, x - step, y)
    along_y = bilinear(room, world, x, y + step) - bilinear(room, world, x, y - step)
    length = np.sqrt(along_x**2 + along_y**2) + 1e-12
    return along_x / length, along_y / length


@kernel
def carry_on(
    system: System,
    model: Model,
    plant: Plant,
    planner: Planner,
    episode: int,
    first: int,
    track: Array,
    plan: Array,
    sketches: Sketches,
    work: Workspace,
) -> int:
    """Fill a `track` from its first row, which is at the tick `first`. Gives the ticks taken before it ended."""
    dt, sketching = planner.sampler.dt, sketches.weights.shape[1] > 0
    for k in range(len(track) - 1):
        row, after, tick, sketch = track[k], track[k + 1], first + k, k // sketches.stride if sketching else 0
        if row[FATE]:
            return k
        state, time = (row[0], row[1], row[2], row[3], row[4], row[5], row[6]), tick * dt
        ahead = plan[: len(plan) if model.infinite_horizon else len(plant.shoves) - tick]
        sketched = sketching and k % sketches.stride == 0
        fan = sketches.fans[sketch, : sketches.fans.shape[1] * sketched]
        verdict, row[ESS], row[TEMPERATURE] = improve(system, model, planner, state, tick, episode, ahead, fan, work)
        control = 1.0 * plan[0, 0], 1.0 * plan[0, 1]
        if verdict:
            away = _away_from_walls(model, time, state[0], state[1])
            control = system.safe(state, felt_at(model.world, model, time, state[0], state[1]), away)
        smooth(ahead, planner.smoothing * len(ahead) / len(plan))
        if sketched:
            for p in range(sketches.weights.shape[1]):
                sketches.weights[sketch, p] = 0.0 if verdict else work.weights[p]
            for step in range(len(plan)):
                sketches.plans[sketch, step, 0], sketches.plans[sketch, step, 1] = plan[step, 0], plan[step, 1]
            calm, way, stream = Sampler(0.0, 0.0, planner.sampler.limit, dt), sketches.ways[sketch], (0, tick, episode)
            roll_out(
                system, model, calm, state, time, ahead, stream, 1, work.perturbations[0], way, work.block, work.cells
            )
        if plant.pieces:
            state, fate, gained, met = diffuse(plant, model, state, control, dt, tick, episode)
        else:
            state, fate, gained, met = drive(system, plant, model, state, control, dt, tick, episode)
            fate = fate or ARRIVED * (row[TALLY] + gained > 0)
        row[VERDICT], (row[CONTROL], row[CONTROL + 1]), (row[MET], row[MET + 1]) = verdict, control, met
        for column in range(FATE):
            after[column] = state[column]
        after[FATE], after[TALLY] = fate, row[TALLY] + gained
        for step in range(len(plan)):
            for axis in range(2):
                plan[step, axis] = plan[min(step + 1, len(plan) - 1), axis] * planner.warm
    return len(track) - 1
