"""Paths under a control u, weighed so that their mean weight is ψ whatever u is:

    log weight = −S/λ − ∫ (u·noise + |u|² dt/2) / 2T

Each may have a twin that takes the same pushes two ticks at a time. The twins' mean shows the error of the time step.
"""

from typing import NamedTuple

import numpy as np

from solvers.jit import Array, inline, kernel
from solvers.mesh import bilinear
from solvers.paths.arrival import meeting_place
from solvers.paths.fixed_step import heun_step
from solvers.paths.policy import FeedbackPolicy
from solvers.paths.tables import CostTables, Dynamics, Pair, channels, layer, step_from, terminal_at
from solvers.paths.time_steps import TICKS, TIMES
from solvers.sampling.optimal_control import optimal_control, read_slices

X, Y, GOING, ARRIVED = range(4)
"""A path's columns. The last two are the logs of the weight that is on its way, and of that which has met the goal."""
NO_LAW = np.zeros((1, 2, 1, 1), np.float32)


class PathModel(NamedTuple):
    """If it is `infinite_horizon`, only the paths that meet the goal count."""

    world: Dynamics
    cost_tables: CostTables
    infinite_horizon: bool


class Batch:
    """states: (path, itself and any twin, column). paths, pushes: (time, 2, path)."""

    def __init__(self, course: PathModel, starts: Array, twinned: bool) -> None:
        self.course, count = course, starts.shape[1]
        self.states = np.zeros((count, 1 + twinned, 4))
        self.states[:, :, :2], self.states[:, :, ARRIVED] = starts.T[:, None], -np.inf
        self.paths = np.empty((TICKS + 1, 2, count), np.float32)
        self.paths[0] = starts
        self.pushes = np.empty((TICKS, 2, count), np.float32)

    def advance(self, kicks: Array, law: Array, policy: FeedbackPolicy, first: int = 0, last: int = TICKS) -> Batch:
        """Over an even range of ticks, under u* if the policy has times, or else under `law`, a table of drifts."""
        slices = policy.room_for_slices()
        _advance(self.course, law, policy, kicks, first, last, self.states, self.paths, self.pushes, slices)
        return self

    def logs(self) -> Array:
        """(itself and any twin, path) of the log weights at the horizon, with costs measured from their least."""
        logs = np.empty(self.states.shape[1::-1])
        _close(self.course, self.states, logs)
        return logs


@inline
def _move(course: PathModel, time: float, dt: float, push: Pair, state: Array) -> None:
    world, cost_tables, x, y = course.world, course.cost_tables, state[X], state[Y]
    to_x, to_y, cost, chance, missed = heun_step(world, cost_tables, time, dt, (x, y), push)
    state[GOING] += np.log(chance) if chance < 1 else 0.0
    if missed < 1:
        end_x, end_y = meeting_place(cost_tables, x, y, to_x, to_y, 1.0)
        arriving = state[GOING] + np.log1p(-missed) - cost / 2 - terminal_at(cost_tables, world, end_x, end_y)
        state[ARRIVED] = np.logaddexp(state[ARRIVED], arriving)
        state[GOING] += np.log(missed)
    state[X], state[Y], state[GOING] = to_x, to_y, state[GOING] - cost


@kernel
def _advance(
    course: PathModel,
    law: Array,
    policy: FeedbackPolicy,
    kicks: Array,
    first: int,
    last: int,
    states: Array,
    paths: Array,
    pushes: Array,
    slices: Array,
) -> None:
    world, cost_tables, twinned = course.world, course.cost_tables, states.shape[1] > 1
    along_x, along_y = channels(world)
    for tick in range(first, last):
        time, dt = TIMES[tick], TIMES[tick + 1] - TIMES[tick]
        spread, field = np.sqrt(2 * world.noise * dt), law[layer(law, time)]
        step = step_from(world, cost_tables, time, dt, tick)
        if len(policy.times):
            read_slices(policy, time + dt / 2, slices)
        for p in range(len(states)):
            state, twin = states[p, 0], states[p, -1]
            x, y, u, v = state[X], state[Y], 0.0, 0.0
            if len(policy.times) and state[GOING] > -np.inf:
                u, v = optimal_control(world, cost_tables, policy, slices, step, x, y)
            elif law.size > 2:
                u, v = bilinear(field[0], world, x, y), bilinear(field[1], world, x, y) if world.height > 0 else 0.0
            noise_x, noise_y = spread * along_x * kicks[tick, 0, p], spread * along_y * kicks[tick, 1, p]
            push = u * dt + noise_x, v * dt + noise_y
            surprise = (u * noise_x + v * noise_y + (u * u + v * v) * dt / 2) / (2 * world.noise)
            pushes[tick, 0, p], pushes[tick, 1, p] = push
            if state[GOING] > -np.inf:
                state[GOING] -= surprise
                _move(course, time, dt, push, state)
            else:
                pushes[tick, 0, p] = np.nan if not twinned else push[0]
            if twinned and twin[GOING] > -np.inf:
                twin[GOING] -= surprise
                if tick & 1:
                    both = push[0] + pushes[tick - 1, 0, p], push[1] + pushes[tick - 1, 1, p]
                    _move(course, TIMES[tick - 1], TIMES[tick + 1] - TIMES[tick - 1], both, twin)
            paths[tick + 1, 0, p], paths[tick + 1, 1, p] = state[X], state[Y]


@kernel
def _close(course: PathModel, states: Array, logs: Array) -> None:
    for p in range(len(states)):
        for which in range(len(logs)):
            state = states[p, which]
            ending = state[GOING] - terminal_at(course.cost_tables, course.world, state[X], state[Y])
            logs[which, p] = state[ARRIVED] if course.infinite_horizon else np.logaddexp(state[ARRIVED], ending)
