"""One scene solved twice: the nonlinear HJB equation as it stands, and the linear equation for ψ.

They agree while control and noise share a channel. Once that is broken, the linear answer's controller is still a
controller, and a third solve finds what it pays.
"""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lab.diffusion import budgets
from lab.diffusion.answer import ControlAnswer
from lab.diffusion.crowds import Crowds, PassiveCrowd, run_crowds
from lab.diffusion.discretisation import Discretisation
from lab.diffusion.finite_horizon import refine
from lab.diffusion.problem import Problem
from lab.diffusion.refinement import GridOutcome, refinements
from lab.diffusion.solution import Solution
from lab.errors import InputError
from lab.experiments.hopf_cole.settings import HopfColeScene
from lab.fields.footprints import Footprint
from lab.fields.tables import flow_along
from lab.fields.timeline import middles
from lab.results.experiment import Experiment, reporting
from lab.results.field_series import FieldSeries, resampled
from lab.results.result import ControlResult
from lab.results.update import Priority, Update
from lab.scene.frame import Frame
from lab.statistics.estimate import UNKNOWN, Estimate
from solvers.grid.cut_cells import cut_cells_on
from solvers.grid.hjb import ControlChannel, step_back
from solvers.grid.interpolate import log_at
from solvers.grid.time_stepping import slice_at
from solvers.jit import Array, Checkpoint
from solvers.mesh import Mesh
from solvers.paths.crowd import drifting_paths

LAYERS, SKETCH_LAYERS = 100, 20
SKETCH_CELLS = {1: 160, 2: 48}


@dataclass(frozen=True)
class Direct:
    """The HJB equation's answer. `loss` is what the linear controller pays beyond it, if the channel is broken.

    flows: (layers, 2, ny, nx) of the drift with the best control; and then with the linear one, if that differs.
    """

    values: FieldSeries
    channel: ControlChannel
    flows: list[Array]
    value: Estimate
    loss: Estimate | None


@dataclass(frozen=True)
class HopfColeResult(ControlResult):
    """`linear` is the crowd that the linear answer steers through a broken channel."""

    direct: Direct | None = None
    linear: Array | None = None


def run(scene: HopfColeScene, checkpoint: Checkpoint) -> Iterator[Update[HopfColeResult]]:
    """A sketch of both answers with a crowd, then the linear one refined, and then the HJB one."""
    problem, lam = Problem.of(scene), scene.cost.lambda_
    broken = scene.channel != type(scene.channel)()
    if broken and problem.walls.present:
        raise InputError("channel: a broken channel cannot keep paths off a wall; use a penalty in place of walls")
    answers = _linear_answers(problem, lam, checkpoint)
    linear = (answer := next(answers)).solution
    if linear.value == math.inf:
        passive = PassiveCrowd(problem, lam, scene.seed, scene.sampling.crowd, checkpoint)
        yield Update(HopfColeResult(answer, run_crowds(linear, passive, checkpoint)))
        return

    def attempt(mesh: Mesh, layers: int = LAYERS) -> GridOutcome[Direct]:
        level = Discretisation(problem, lam, mesh, checkpoint)
        direct, steps = _solve(level, _channel(scene), linear if broken else None, layers, checkpoint)
        error_scale = max(problem.error_scale(direct.value.value), 1e-7 * lam)
        figures = [direct.value.value, *([direct.loss.value] if direct.loss else [])]
        return GridOutcome(
            direct, figures, [error_scale] * len(figures), max(mesh.size * steps / budgets.HJB_GRID, level.rebuilding)
        )

    def with_crowds(result: HopfColeResult, direct: Direct, count: int) -> HopfColeResult:
        passive = PassiveCrowd(problem, lam, scene.seed, count, checkpoint)
        if not broken:
            return replace(result, crowds=run_crowds(linear, passive, checkpoint))
        world = problem.motion.dynamics(scene.seed)
        world, starts = world._replace(sideways=world.sideways * math.sqrt(scene.channel.noise_y)), passive.starts
        drifting, best, other = (
            drifting_paths(each, np.arange(passive.count), starts, checkpoint)
            for each in (world, *map(world.drifting, direct.flows))
        )
        return replace(result, crowds=Crowds.drifting(drifting, problem.frame.horizon, steered=best), linear=other)

    sketch = attempt(problem.mesh(SKETCH_CELLS[problem.frame.dimensions]), SKETCH_LAYERS).found
    yield Update(result := HopfColeResult(answer, direct=sketch), Priority.PREVIEW)
    yield Update(result := with_crowds(result, sketch, min(scene.sampling.crowd, budgets.PREVIEW_PARTICLES)))
    for answer in answers:
        linear = answer.solution
        yield Update(result := replace(result, answer=answer))
    first_order = problem.has_edges or problem.terminal.field.jumps or scene.channel.noise_y < 1
    for direct, (error, *of_loss), final in refinements(problem, attempt, first_order):
        loss = direct.loss and Estimate(direct.loss.value, of_loss[0])
        result = replace(result, direct=replace(direct, value=Estimate(direct.value.value, error), loss=loss))
        yield Update(with_crowds(result, direct, scene.sampling.crowd) if final else result)


def _linear_answers(problem: Problem, lam: float, checkpoint: Checkpoint) -> Iterator[ControlAnswer]:
    """The channel's sliders leave the linear problem alone, so its last answer is kept."""
    known = _converged(problem, lam)
    for solution in () if known else refine(problem, lam, checkpoint):
        if not solution.final:
            yield ControlAnswer.of(solution)
        else:
            known.append(ControlAnswer.of(solution))
    yield known[0]


@functools.lru_cache(maxsize=1)
def _converged(problem: Problem, lam: float) -> list[ControlAnswer]:
    return []


def _channel(scene: HopfColeScene) -> ControlChannel:
    """In reduced units."""
    frame, given, noise = scene.frame, scene.channel, scene.world.noise
    speed, reduced_noise = frame.length / frame.horizon, noise * frame.horizon / frame.length**2
    price = scene.cost.lambda_ / (2 * noise) * frame.horizon * speed**given.power
    bound = math.inf if given.bound is None else given.bound / speed + 1e-300
    return ControlChannel(reduced_noise, reduced_noise * given.noise_y, price, given.power, bound)


def _solve(
    level: Discretisation, channel: ControlChannel, linear: Solution | None, count: int, checkpoint: Checkpoint
) -> tuple[Direct, int]:
    """In `count` layers of time, with the steps taken. What a `linear` answer's controller pays is found too."""
    problem, mesh, layers = level.problem, level.mesh, np.linspace(0, 1, count + 1)
    costs = [problem.terminal.sample(mesh.xs, mesh.ys, Footprint.of(mesh)).copy() for _ in range(2 if linear else 1)]
    values, flows = (
        np.empty((count + 1, *mesh.shape), np.float32),
        [np.empty((count, 2, *mesh.shape), np.float32) for _ in costs],
    )
    values[-1], steps = costs[0], 0
    ends = np.union1d(layers, level.epochs.round(9))
    fields: dict[int, tuple[Array, Array, Array, Array]] = {}
    for begin, end in zip(ends[-2::-1].tolist(), ends[:0:-1].tolist(), strict=True):
        middle = (begin + end) / 2
        epoch, layer = int(level.epochs.searchsorted(middle)), int(middle * count)
        fields = {epoch: fields.get(epoch) or _fields(problem, mesh, level.epochs[epoch - 1 : epoch + 1])}
        drift, running, shut, dead = fields[epoch]
        for cost, flow in zip(costs, flows, strict=True):
            optimal = cost is costs[0]
            control = _control(linear, mesh, channel, middle) if linear and not optimal else np.zeros((2, *mesh.shape))
            steps += step_back(cost, mesh, channel, drift, running, shut, end - begin, control, optimal, checkpoint)
            flow[layer] = drift + control
            cost[dead] = cost.max(where=~dead, initial=-np.inf) + 10 * level.lam  # in case the wall goes
        values[layer] = np.where(dead, np.inf, costs[0])
    at_start = [
        -log_at(mesh, problem.walls, 0.0, np.where(dead, -np.inf, -cost / level.lam), level.points) for cost in costs
    ]
    value, *other = (float(level.lam * (level.weights @ each)) for each in at_start)
    return Direct(
        FieldSeries(mesh, layers, values),
        channel,
        flows,
        Estimate(value),
        Estimate(other[0] - value) if other else None,
    ), steps


def _fields(problem: Problem, mesh: Mesh, epoch: Array) -> tuple[Array, Array, Array, Array]:
    """The drift, the running cost, the links that walls cut, and the cells in walls."""
    motion, at, drift = problem.motion, middles(epoch), np.zeros((2, *mesh.shape))
    for axis, side in enumerate(problem.frame.sides):
        edges = np.linspace(1e-9, side - 1e-9, mesh.shape[1 - axis] + 1)
        drift[axis] = flow_along(axis, motion.potential, motion.drifts[axis], edges, (mesh.ys, mesh.xs)[axis], at)[0]
    running = problem.running.sample(mesh.xs, mesh.ys, at, over=Footprint.of(mesh).during(epoch))[0]
    cut_cells = cut_cells_on(mesh, problem.walls, int(problem.walls.times.searchsorted(at[0])) - 1)
    return drift, running * problem.frame.horizon, (cut_cells.distance <= 1) & ~cut_cells.dead, cut_cells.dead


def _control(linear: Solution, mesh: Mesh, channel: ControlChannel, time: float) -> Array:
    """(2, ny, nx) of u = 2T·∇log ψ, cut down to the bound."""
    logs, control = (
        slice_at(linear.slices.times, linear.slices.logs, time).astype(np.float64),
        np.zeros((2, *mesh.shape)),
    )
    for axis, spacing in enumerate(linear.mesh.spacings):
        control[axis] = resampled(np.gradient(logs, spacing, axis=1 - axis), linear.mesh, mesh) * 2 * channel.noise_x
    return (
        control
        if channel.bound == math.inf
        else control * channel.bound / np.maximum(np.hypot(*control), channel.bound)
    )


def readouts(result: HopfColeResult) -> dict[str, Any]:
    """What `psilab solve` prints of the last result, by name."""
    assert result.headline
    direct = result.direct
    value, loss = (direct.value, direct.loss or UNKNOWN) if direct else (Estimate(math.inf), UNKNOWN)
    return value.readouts("hjb_value") | result.headline.estimate.readouts("value") | loss.readouts("linear_loss")


def field_series(result: HopfColeResult, _: Frame) -> dict[str, FieldSeries]:
    """The fields that `--out` writes, by name."""
    assert result.answer
    return {"value": FieldSeries.of_value(result.answer.solution)} | (
        {"hjb_value": result.direct.values} if result.direct else {}
    )


EXPERIMENT = Experiment(HopfColeResult, run, reporting(run, readouts, field_series))
