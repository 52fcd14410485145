"""The problem on one grid, at one λ."""

import math
from collections.abc import Callable

import numpy as np

from lab.caching import cached
from lab.diffusion.problem import Problem, Terminal
from lab.diffusion.starts import quadrature
from lab.scene.fields import Field
from lab.scene.tables import flow_along
from lab.scene.timeline import breaks, middles
from solvers.grid.chain import Chain, Killing, build_chain
from solvers.grid.goals import Goal
from solvers.grid.interpolate import log_at
from solvers.grid.march import Leg, Schedule, Slices, Stepper
from solvers.grid.reach import Reach, reach_on
from solvers.grid.steps import longest_explicit_step
from solvers.grid.terminal import project
from solvers.jit import Array, Checkpoint
from solvers.mesh import Mesh
from solvers.paths.clock import TICKS, TIMES

SLICE_BYTES = 24 * 2**20
FEWEST_SLICES = 24
FEWEST_EXPLICIT_STEPS = 100
FEWEST_IMPLICIT_STEPS = 12
GRADING = {1 - 1 / 8: 2, 1 - 1 / 32: 8, 1 - 1 / 128: 32}
"""From each of these times on, implicit steps are shorter by this factor, as far as a steep Φ calls for it."""
STEEP = 5
ZOOM = 48
EXPLICIT_WORK, MANY_STEPS = 3e9, 1000
MOST_REBUILT = 2.5e7
"""In cells times epochs, which is a few seconds: where a scene changes with time, each epoch has a chain to build."""


class Level:
    """Its slices are of ψ at the problem's `heat`, which is λ unless there is a taste for risk.

    `log_terminal` takes the place of −Φ/λ.
    """

    def __init__(
        self, problem: Problem, lam: float, mesh: Mesh, checkpoint: Checkpoint, log_terminal: Array | None = None
    ) -> None:
        self.problem, self.lam, self.heat, self.mesh = problem, lam, problem.heat(lam), mesh
        self.points, self.weights = quadrature(problem.origin, problem.walls, min(mesh.spacings))
        most = min(max(mesh.shape) // (1 if mesh.planar else 4), 512)
        fields = (problem.running, problem.motion.potential, *problem.motion.drifts)
        self.epochs = np.unique(np.concatenate([problem.walls.times, *(breaks(field, most) for field in fields)]))
        self.goal = Goal.on(reach_on(mesh, problem.goal, 0), self.last_reach) if problem.goal.present else None
        self.chain_of = _chains(problem, self.heat, mesh, middles(self.epochs), self.goal)
        """The chain of an epoch, with any added killing rate."""
        self.stepper = Stepper(self.chain_of, checkpoint)
        self._given_terminal = log_terminal

    @cached
    def last_reach(self) -> Reach:
        return reach_on(self.mesh, self.problem.walls, len(self.problem.walls.times) - 2)

    @cached
    def log_on_goal(self) -> Array:
        """−Φ/λ, as a path that reaches each cell of the goal pays it."""
        terminal = self.problem.terminal
        costs = terminal.sample(self.mesh.xs, self.mesh.ys)
        return (self.goal.at_faces(costs) if self.goal and not terminal.field.jumps else costs) * (-1 / self.heat)

    @cached
    def _log_terminal(self) -> Array:
        if self._given_terminal is not None:
            return self._given_terminal
        logs = _log_terminal(self.problem.terminal, self.heat, self.mesh, self.last_reach)
        return np.where(self.goal.cells, self.log_on_goal, logs) if self.goal else logs

    @property
    def rebuilding(self) -> float:
        """What one march spends on its chains, as a share of the most that a grid may."""
        return self.mesh.size * (len(self.epochs) - 2) / MOST_REBUILT

    def effort(self, schedule: Schedule, marches: int = 1) -> float:
        """The share that so many marches take of the most that a grid may, in steps or in building chains."""
        return max(marches * self.mesh.size * schedule.steps / EXPLICIT_WORK, self.rebuilding)

    def affordable(self) -> Schedule:
        """Explicit steps, whose errors fall with the grid's; or where those are too many, many implicit ones."""
        explicit = self.explicit()
        return explicit if self.mesh.size * explicit.steps <= EXPLICIT_WORK else self.implicit(MANY_STEPS)

    def explicit(self) -> Schedule:
        motion, mesh = self.problem.motion, self.mesh
        fastest = [float(np.abs(motion.table[:, axis]).max(initial=0)) for axis in range(2)]
        dt = min(longest_explicit_step(h, motion.noise, b) for h, b in zip(mesh.spacings, fastest, strict=False))
        return self._schedule(self.epochs, lambda _: max(1 / dt, FEWEST_EXPLICIT_STEPS, *mesh.shape), implicit=False)

    def implicit(self, steps: int, halvings: int = 0) -> Schedule:
        """Steps of 1/`steps` of the horizon, and shorter ones toward its end."""

        grading, factor, pace = {0.0: 1}, 1, self._terminal_pace()
        for begin, finer in GRADING.items():
            if pace > STEEP * factor:
                grading[begin] = factor = finer

        def per_unit(time: float) -> float:
            return steps * max(factor for begin, factor in grading.items() if begin <= time)

        return self._schedule(np.union1d(self.epochs, list(grading)), per_unit, True, 2**halvings)

    def _terminal_pace(self) -> float:
        """The rate, 2T·|∇² log ψ|, at which the control changes at the horizon."""
        inner = np.maximum(self._log_terminal, -1e30)[slice(1, -1) if self.mesh.planar else slice(None), 1:-1]
        bends = (np.abs(np.diff(inner, 2, axis=1 - axis)).max() / h**2 for axis, h in enumerate(self.mesh.spacings))
        return 2 * self.problem.motion.noise * float(max(bends))

    def _schedule(
        self, ends: Array, steps_per_unit: Callable[[float], float], implicit: bool, cuts: int = 1
    ) -> Schedule:
        epochs = np.searchsorted(self.epochs, middles(ends)) - 1
        legs = [
            Leg(epoch, begin, end, cuts * max(1, math.ceil(min((end - begin) * steps_per_unit(begin), 1e15) - 1e-6)))
            for epoch, begin, end in zip(epochs.tolist(), ends[:-1].tolist(), ends[1:].tolist(), strict=True)
        ]
        room = max(SLICE_BYTES // (4 * self.mesh.size), FEWEST_SLICES)
        # With too little room for every tick, the slices still crowd toward the horizon.
        wanted = TIMES if room > TICKS else 1 - (1 - np.linspace(0, 1, room)) ** 1.5
        leaps = self.problem.walls.times
        return Schedule.keeping(legs, implicit, np.union1d(wanted, leaps) if len(leaps) < room / 4 else wanted)

    def backward(self, schedule: Schedule) -> Slices:
        return self.stepper.backward(self._log_terminal, schedule)

    def solve(self, schedule: Schedule) -> Slices:
        """As `backward`, but extrapolated if the steps are implicit."""
        return self.stepper.extrapolating(self.stepper.backward, self._log_terminal, schedule)

    def log_psi_at_start(self, slices: Slices) -> Array:
        """−V/λ at each of the start's points."""
        logs = slices.tops[0] + log_at(self.mesh, self.problem.walls, 0.0, slices.logs[0], self.points)
        return logs * (self.heat / self.lam)


def pieces_for(mesh: Mesh, jumps: bool) -> int:
    """How many samples of Φ a cell needs along each side."""
    per_side = (512 if jumps else 192) if mesh.planar else 65_536 if jumps else 4096
    return max(math.ceil(per_side / max(mesh.shape)), 3 if jumps else 1)


def _log_terminal(terminal: Terminal, lam: float, mesh: Mesh, reach: Reach) -> Array:
    pieces = pieces_for(mesh, terminal.field.jumps)
    fine = mesh.divided(pieces, pieces)
    logs = project(terminal.sample(fine.xs, fine.ys) * (-1 / lam), reach)

    # A cold ψ can be a spike between the samples, so the cells around the best are sampled again, far closer.
    best = divmod(int(logs.argmax()), mesh.nx)
    inner, outer = (
        tuple(slice(max(k - r, 0), min(k + r + 1, n)) for k, n in zip(best, mesh.shape, strict=True)) for r in (1, 2)
    )
    if logs[best] > logs[outer].min() + 2 and pieces < ZOOM:
        rows, columns = outer
        fine = mesh.divided(ZOOM, ZOOM)
        xs, ys = fine.xs[columns.start * ZOOM : columns.stop * ZOOM], fine.ys[rows.start * ZOOM : rows.stop * ZOOM]
        nearby = Reach(reach.distance[..., rows, columns].copy(), reach.dead[outer])
        closer = np.empty_like(logs)
        closer[outer] = project(terminal.sample(xs, ys) * (-1 / lam), nearby)
        logs[inner] = closer[inner]
    return logs


def _chains(problem: Problem, lam: float, mesh: Mesh, times: Array, goal: Goal | None) -> Callable[..., Chain]:
    motion, running, walls = problem.motion, problem.running, problem.walls
    per_side = (256 if max(mesh.shape) < 64 else 512) if mesh.planar else 2048 if running.varies else 32_768
    pieces = 2 * max(1, round(per_side / max(mesh.shape))) if running.jumps else 2
    grids = [mesh, mesh.divided(pieces, 1), mesh.divided(1, pieces)][: 1 + len(mesh.spacings)]
    centres = (mesh.xs, mesh.ys)

    def rates(grid: Mesh) -> Callable[[Array], Array]:
        return lambda at: running.sample(grid.xs, grid.ys, at) * (problem.frame.horizon / lam)

    def flows(axis: int, drift: Field) -> Callable[[Array], Array]:
        return lambda at: flow_along(axis, motion.potential, drift, centres[axis], centres[1 - axis], at)

    killing = [_by_epoch(rates(grid), times, mesh) for grid in grids]
    drifts = [_by_epoch(flows(axis, drift), times, mesh) for axis, drift in enumerate(motion.drifts)]

    def chain_of(epoch: int, added: float = 0.0) -> Chain:
        at_centres, *lines = (samples(epoch) + added if added else samples(epoch) for samples in killing)
        reach = reach_on(mesh, walls, int(walls.times.searchsorted(times[epoch])) - 1)
        flows, most_shared = [flow(epoch) for flow in drifts], 0.0 if goal or problem.endless else np.inf
        chain = build_chain(mesh, motion.noise, flows, Killing(at_centres, lines), reach, most_shared)
        return goal.absorbing(chain._replace(dead=chain.dead & ~goal.cells)) if goal else chain

    return chain_of


def _by_epoch(sample: Callable[[Array], Array], times: Array, mesh: Mesh) -> Callable[[int], Array]:
    """A line is sampled for all epochs at once, and a plane for one at a time."""
    if mesh.planar:
        return lambda epoch: sample(times[epoch : epoch + 1])[0]
    samples = sample(times)
    return lambda epoch: samples[min(epoch, len(samples) - 1)]
