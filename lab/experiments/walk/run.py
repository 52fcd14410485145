"""Todorov's walk on a `steer` scene. As its cells shrink, its value meets that of the diffusion.

A step to one of four neighbours lasts h²/4T, a drift tilts the four chances, and a wall ends the walk.
"""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from lab.diffusion import budgets
from lab.diffusion.answer import ControlAnswer
from lab.diffusion.crowds import PassiveCrowd, run_crowds
from lab.diffusion.finite_horizon import finest, refine
from lab.diffusion.problem import Problem
from lab.discrete.agent import Agent
from lab.discrete.lattice import MOVES, Lattice, neighbours
from lab.discrete.trajectories import offsets_in_cell
from lab.errors import InputError
from lab.experiments.walk.settings import WalkScene
from lab.fields.tables import flow_along
from lab.results.experiment import Experiment, reporting
from lab.results.field_series import FieldSeries
from lab.results.readouts import finite
from lab.results.result import ControlResult, Headline
from lab.results.update import Priority, Update, last_result
from lab.statistics.estimate import Estimate
from solvers.finite.finite_horizon import ValueTable
from solvers.finite.forward import Walking
from solvers.finite.process import BackupRule, Process
from solvers.jit import Array, Checkpoint
from solvers.mesh import Mesh
from solvers.paths.time_steps import TIMES

USUAL_CELLS, CELL_COUNTS = 24, (12, 16, 24, 32, 48, 64, 96, 128, 192)
WALKERS, RUIN = 1500, 1e12
"""A wall costs RUIN times λ, so that it weighs nothing beside any other way."""


@dataclass(frozen=True)
class Walk:
    mesh: Mesh
    lattice: Lattice
    table: ValueTable
    value: float

    @property
    def steps(self) -> int:
        return int(self.table.steps[-1])

    def field_series(self) -> FieldSeries:
        """∞ in walls."""
        kept = np.unique(np.linspace(0, len(self.table.steps) - 1, 60).astype(int))
        values = self.lattice.on_cells(self.table.values[kept, :-1], np.inf)
        return FieldSeries(self.mesh, self.table.steps[kept] / self.steps, np.where(values < np.inf, -values, np.inf))


@dataclass(frozen=True)
class WalkResult(ControlResult):
    """`answer` and `crowds` are the diffusion's. convergence: numbers of cells a side, and the walk's V with each."""

    walk: Walk | None = None
    field: FieldSeries | None = None
    walkers: Array | None = None
    convergence: tuple[Array, Array] | None = None

    @property
    def headline(self) -> Headline | None:
        return Headline("V", Estimate(self.walk.value, 0.0)) if self.walk else None


def _steps(problem: Problem, cells: int) -> int:
    return max(math.ceil(4 * problem.motion.noise / min(problem.mesh(cells).spacings) ** 2), 1)


def solve(problem: Problem, lam: float, cells: int, checkpoint: Checkpoint) -> Walk:
    """The walk on a grid of so many cells, with its V at the start in the user's units."""
    mesh, steps, motion = problem.mesh(cells), _steps(problem, cells), problem.motion
    if mesh.size * steps > budgets.WALK:
        raise InputError(f"world.cells: the walk would take {steps:,} steps on each of {mesh.size:,} cells; give fewer")
    open_cells = ~problem.wall_field.sample(mesh.xs, mesh.ys, dtype=np.bool_)[0].ravel()
    acting, states = np.flatnonzero(open_cells), np.where(open_cells, np.cumsum(open_cells) - 1, -1)
    aims = neighbours(acting, mesh.shape)
    # Whatever a whole number of steps leaves over of the noise is a chance of standing still.
    logs = np.array(
        [np.log(motion.noise / steps / mesh.spacings[k % 2] ** 2) + _tilt(problem, mesh, k) for k in range(4)]
    )
    chances = np.exp(logs.reshape(4, -1)[:, acting])
    chances = np.vstack([chances, np.maximum(1 - chances.sum(axis=0), 1e-300)])
    aims = np.vstack([aims, acting])
    running_cost = problem.running.sample(mesh.xs, mesh.ys)[0].ravel() * problem.frame.horizon / steps
    # Transitions are uniform, and their true chances are paid as rewards, which exact inference treats alike.
    rewards = (
        lam * np.log(5 * chances / chances.sum(axis=0))
        - (running_cost[acting] + running_cost[aims]) / 2
        - RUIN * lam * (states[aims] < 0)
    )
    at = np.array(problem.origin.at)
    nearest = np.hypot(mesh.xs - at[0], mesh.ys[:, None] - at[1]).ravel()[acting].argmin() if len(acting) else 0
    nexts, kinds = states[aims] % (len(acting) + 1), np.zeros(len(acting))
    process = Process.of(nexts, rewards, kinds, np.eye(5)[None], len(acting) + 1, nearest)
    final = np.append(-problem.terminal.sample(mesh.xs, mesh.ys).ravel()[acting], 0)
    table = ValueTable.solve(process, BackupRule(float(lam), True), steps, final, checkpoint)
    lattice = Lattice(process, np.append(acting, 0), states.reshape(mesh.shape))
    return Walk(mesh, lattice, table, _at(mesh, lattice.on_cells(-table.values[0, :-1]), at, RUIN * lam / 2))


def _tilt(problem: Problem, mesh: Mesh, move: int) -> Array:
    """(y, x) of the log of the factor that the drift puts on a move."""
    axis, motion = move % 2, problem.motion
    ends = np.linspace(1e-9, problem.frame.sides[axis] - 1e-9, mesh.shape[1 - axis] + 1)
    flow = flow_along(axis, motion.potential, motion.drifts[axis], ends, (mesh.ys, mesh.xs)[axis], np.array([0.5]))[0]
    along = np.broadcast_to(flow, mesh.shape) * MOVES[move, axis] * mesh.spacings[axis] / motion.noise
    return np.log(np.maximum(1 + along / 2, 1e-300))


def _at(mesh: Mesh, values: Array, at: Array, ruin: float) -> float:
    """Between the four nearest cells, of those that are open."""
    across, up = (
        np.maximum(1 - np.abs(axis - at[k]) / mesh.spacings[k], 0) for k, axis in enumerate((mesh.xs, mesh.ys))
    )
    weights = np.outer(up, across) * (values < ruin)
    return float(np.sum(weights * np.nan_to_num(values)) / weights.sum()) if weights.any() else math.inf


def _walkers(walk: Walk, seed: int, checkpoint: Checkpoint) -> Array | None:
    """(time, 2, walker) in reduced units."""
    if walk.value == math.inf:
        return None
    agent, ticks = Agent.of(walk.table), np.rint(TIMES * walk.steps).astype(int)
    shown, places = np.unique(ticks, return_inverse=True)
    crowd = Walking(agent.process, 1.0, shown, seed, WALKERS)
    agent.lead(walk.steps, checkpoint, [crowd])
    cells = walk.lattice.places(crowd.states[places]) + 0.5 + offsets_in_cell(WALKERS)
    return cells * np.array(walk.mesh.spacings, np.float32)[:, None]


def run(scene: WalkScene, checkpoint: Checkpoint, convergence: bool = True) -> Iterator[Update[WalkResult]]:
    """The walk beside the diffusion, and then, with `convergence`, the walk's V on a range of grids."""
    problem, lam, cells = replace(Problem.of(scene), cells=None), scene.cost.lambda_, scene.world.cells or USUAL_CELLS
    solutions = refine(problem, lam, checkpoint)
    first, passive = next(solutions), PassiveCrowd(problem, lam, scene.seed, WALKERS, checkpoint)
    if slow := problem.mesh(cells).size * _steps(problem, cells) > budgets.WALK_PREVIEW:
        yield Update(WalkResult())  # so that an edit can cancel what follows
    walk = solve(problem, lam, cells, checkpoint)
    priority = Priority.REFINEMENT if slow else Priority.PREVIEW
    yield Update(result := WalkResult(ControlAnswer.of(first), walk=walk, field=walk.field_series()), priority)
    crowds, walkers = run_crowds(first, passive, checkpoint), _walkers(walk, scene.seed, checkpoint)
    yield Update(result := replace(result, crowds=crowds, walkers=walkers), min(priority, Priority.PANELS))
    last = finest(solutions, first)
    yield Update(result := replace(result, answer=ControlAnswer.of(last), crowds=run_crowds(last, passive, checkpoint)))
    if not convergence:
        return
    cell_counts = [
        each for each in CELL_COUNTS if problem.mesh(each).size * _steps(problem, each) <= budgets.WALK_CONVERGENCE_PLOT
    ]
    values = [solve(problem, lam, each, checkpoint).value for each in cell_counts]
    yield Update(replace(result, convergence=(np.array(cell_counts), np.array(values))))


def _readouts(result: WalkResult) -> dict[str, Any]:
    assert result.answer and result.walk
    solution, walk = result.answer.solution, result.walk
    gap = walk.value - solution.value
    said = {"walk_value": walk.value, "gap": gap, "steps": walk.steps}
    return finite(said) | solution.estimate.readouts("value")


def finish(scene: WalkScene, wanted: Collection[str], checkpoint: Checkpoint) -> WalkResult:
    """The last result. The range of grids is solved only if it is `wanted`."""
    return last_result(run(scene, checkpoint, "convergence" in wanted))


def _fields(result: WalkResult, _: object) -> dict[str, FieldSeries]:
    assert result.answer and result.field
    return {"walk_value": result.field, "value": FieldSeries.of_value(result.answer.solution)}


EXPERIMENT = Experiment(
    WalkResult,
    run,
    reporting(partial(run, convergence=False), _readouts, _fields),
    finish=finish,
    warm_up=lambda _: {"world.y": [0, 1], "start.at": [0.5, 0.5]},
)
