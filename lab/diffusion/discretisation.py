"""The problem on one grid, at one λ."""

import math
from collections.abc import Callable
from functools import cached_property, lru_cache

import numpy as np

from lab.diffusion import budgets
from lab.diffusion.chains import Chains
from lab.diffusion.goals import goal_on
from lab.diffusion.problem import CELLS_PER_FINENESS, Problem
from lab.diffusion.start_law import quadrature
from lab.diffusion.terminal import Terminal
from lab.fields.field import Field
from lab.fields.tables import Resolution, cost_table
from lab.fields.timeline import INSTANT, middles, timeline_of
from lab.fields.wall_tracing import wall_faces
from solvers.grid.cut_cells import CutCells, cut_cells_on
from solvers.grid.interpolate import log_at
from solvers.grid.low_noise import LogStepper
from solvers.grid.steady_state import solve_steady_logs
from solvers.grid.step_weights import longest_explicit_step
from solvers.grid.time_stepping import Method, Schedule, Segment, Slices, Stepper
from solvers.jit import Array, Checkpoint
from solvers.mesh import Mesh
from solvers.paths.time_steps import APPROACH, TICKS, TIMES
from solvers.walls import Walls

SLICE_BYTES = 24 * 2**20
FEWEST_SLICES = 24
FEWEST_EXPLICIT_STEPS = 100
FEWEST_IMPLICIT_STEPS = 12
STEEP = 5
"""Implicit steps shorten toward a time at which the control changes faster than this."""
SHRINKING = 0.7
"""Toward such a time, each slice is this share as far from it as the last."""
MOST_APPROACHED = 32
MANY_STEPS = 1000
SMALL_GRID = 10_000
"""Cells up to which the work on a grid is kept, for a preview to use again."""
EPOCH_OVERHEAD = 3000
"""The fixed cost of an epoch, in cells."""


class Discretisation:
    """Its slices are of ψ at the problem's `effective_lambda`, which is λ unless there is a taste for risk.

    `log_terminal` takes the place of −Φ/λ. The `chains` of this problem and mesh, at any λ, save sampling it again.
    """

    def __init__(
        self,
        problem: Problem,
        lam: float,
        mesh: Mesh,
        checkpoint: Checkpoint,
        log_terminal: Array | None = None,
        chains: Chains | None = None,
    ) -> None:
        self.problem = problem = chains.problem if chains else problem.on(mesh)
        self.lam, self.effective_lambda, self.mesh = lam, problem.effective_lambda(lam), mesh
        self.epochs = chains.epochs if chains else problem.epochs_on(mesh)
        self.points, self.weights = quadrature(problem.origin, problem.walls, min(mesh.spacings))
        self.goal = goal_on(mesh, problem.goal_field, self.final_cut_cells) if problem.goal.present else None
        self.chains = (
            chains.at_lambda(self.effective_lambda)
            if chains
            else Chains(problem, self.effective_lambda, mesh, self.epochs, self.goal)
        )
        self.chain_of = self.chains.chain
        """The chain of an epoch, with any added killing rate."""
        self.stepper = Stepper(self.chain_of, checkpoint)
        self._log_stepper = LogStepper(self.chains.terms, mesh, problem.motion.noise, checkpoint)
        self._given_terminal, self.checkpoint = log_terminal, checkpoint

    @cached_property
    def final_cut_cells(self) -> CutCells:
        """Of the walls that last until the horizon."""
        return _final_cut_cells(self.mesh, self.problem.walls)

    @cached_property
    def log_on_goal(self) -> Array:
        """−Φ/λ, as a path that reaches each cell of the goal pays it."""
        terminal = self.problem.terminal
        costs = terminal.sample(self.mesh.xs, self.mesh.ys)
        return (self.goal.at_faces(costs) if self.goal and not terminal.field.jumps else costs) * (
            -1 / self.effective_lambda
        )

    @cached_property
    def _log_terminal(self) -> Array:
        if self._given_terminal is not None:
            return self._given_terminal
        problem = self.problem
        if self.mesh.size > SMALL_GRID:
            return self._with_goal(problem.terminal.log_psi_on(self.mesh, self.effective_lambda, self.final_cut_cells))
        walls = problem.wall_field, problem.motion.resolution
        return self._with_goal(_small_terminal(problem.terminal, self.mesh, self.effective_lambda, *walls))

    def _with_goal(self, logs: Array) -> Array:
        return np.where(self.goal.cells, self.log_on_goal, logs) if self.goal else logs

    @property
    def rebuilding(self) -> float:
        """What one march spends on its chains, as a share of the most that a grid may."""
        return (self.mesh.size + EPOCH_OVERHEAD) * (len(self.epochs) - 2) / budgets.CHAINS_BUILT

    def effort(self, schedule: Schedule, marches: int = 1) -> float:
        """The share that so many marches take of the most that a grid may, in steps or in building chains."""
        return max(marches * self.mesh.size * schedule.steps / budgets.EXPLICIT_MARCH, self.rebuilding)

    def affordable(self) -> Schedule:
        """Explicit steps, whose errors fall with the grid's; or where those are too many, many implicit ones."""
        explicit = self.explicit()
        return explicit if self.mesh.size * explicit.steps <= budgets.EXPLICIT_MARCH else self.implicit(MANY_STEPS)

    def explicit(self) -> Schedule:
        """The schedule of the longest explicit steps that stay positive and accurate."""
        motion, mesh = self.problem.motion, self.mesh
        if any(field.varies for field in (motion.potential, *motion.drifts)):
            epochs, table = motion.table
            fastest = np.abs(table).max(axis=(2, 3))
        else:
            epochs, fastest = np.array([0.0, 1.0]), np.array([[np.abs(flow).max() for flow in self.chains.flows(0)]])

        def per_unit(time: float) -> float:
            speeds = fastest[epochs.searchsorted(time) - 1]
            dt = min(longest_explicit_step(h, motion.noise, b) for h, b in zip(mesh.spacings, speeds, strict=False))
            return max(1 / dt, FEWEST_EXPLICIT_STEPS, *mesh.shape)

        return self._schedule(self.epochs, per_unit, Method.EXPLICIT)

    def implicit(self, steps: int, halvings: int = 0, like: Slices | None = None) -> Schedule:
        """Steps of 1/`steps` of the horizon, and shorter ones toward each sudden change. If an answer `like` this one
        is at hand, they are also shorter in each epoch in which ψ falls faster than on the whole."""
        falls = np.abs(np.diff(np.interp(self.epochs, like.times, like.tops))) if like else np.diff(self.epochs)
        haste = np.maximum(falls / max(falls.sum(), 1.0) / np.diff(self.epochs), 1)
        approaches = [
            (time, 1 / 8 / 4 ** np.arange(math.ceil(math.log(pace / STEEP, 4))))
            for time, pace in self._paces.items()
            if pace > STEEP
        ]

        def per_unit(at: float) -> float:
            within = (np.sum((time - leads < at) & (at < time)) for time, leads in approaches)
            return steps * max(4.0 ** max(within, default=0) / 2, haste[self.epochs.searchsorted(at) - 1])

        ends = np.unique(np.concatenate([self.epochs, *(np.maximum(time - leads, 0) for time, leads in approaches)]))
        return self._schedule(ends, per_unit, Method.IMPLICIT, 2**halvings)

    def logarithmic(self) -> Schedule:
        """Steps for low noise. They are as short as diffusion needs, and shorten with the cells."""
        problem, mesh = self.problem, self.mesh
        fineness = max(mesh.shape) / CELLS_PER_FINENESS[problem.frame.dimensions]
        per_unit = max(6 * problem.motion.noise / min(mesh.spacings) ** 2, fineness * max(64, 4 * self._stiffness()))
        ends = np.union1d(self.epochs, self._approaches(1 / 8))
        return self._schedule(ends, lambda _: per_unit / 2, Method.LOGARITHMIC, cuts=2)

    def _stiffness(self) -> float:
        """The rate at which the drift, or the cost's own curvature, turns a path, over most of the world."""
        problem, rates = self.problem, []
        costs = cost_table(problem.running, problem.motion.resolution).values * (
            problem.frame.horizon / abs(self.effective_lambda)
        )
        for table, order in ((problem.motion.table.values, 1), (costs * (2 * problem.motion.noise), 2)):
            stride = max(table.shape[-1] // 64, 1)
            table = table[:: len(table) // 8 + 1, ..., ::stride, ::stride]
            for axis, side in enumerate(problem.frame.sides):
                if (count := table.shape[-1 - axis]) > order:
                    steepness = (
                        np.quantile(np.abs(np.diff(table, order, axis=-1 - axis)), 0.9) * (count / side) ** order
                    )
                    rates.append(float(steepness) ** (1 / order))
        return max(rates, default=0.0)

    @cached_property
    def _paces(self) -> dict[float, float]:
        """The times at which ψ may be steep, each with the rate, 2T·|∇² log ψ|, at which the control then changes."""
        problem, mesh = self.problem, self.mesh
        inner = np.maximum(self._log_terminal, -1e30)[slice(1, -1) if mesh.planar else slice(None), 1:-1]
        bends = (np.abs(np.diff(inner, 2, axis=1 - axis)).max() / h**2 for axis, h in enumerate(mesh.spacings))
        fastest = 2 * problem.motion.noise / min(mesh.spacings) ** 2 / 4
        pace = 2 * problem.motion.noise * float(max(bends))
        paces = {1.0: pace if pace < fastest or not problem.terminal.field.is_sharp else fastest}
        sudden = problem.walls.times[:-1][problem.walls.sudden]
        if problem.running.jumps_in_space:
            sudden = np.union1d(sudden, timeline_of(problem.running).events)
        if len(sudden) <= MOST_APPROACHED:
            paces |= dict.fromkeys(sudden[np.diff(sudden, prepend=0) > 3 * INSTANT].tolist(), fastest)
        return {time: min(pace, 1e6) for time, pace in paces.items()}

    def _approaches(self, first: float) -> Array:
        """Times that crowd toward each of those, from a `first` distance."""
        leads = first * SHRINKING ** np.arange(48)
        times = np.concatenate([time - leads[leads * pace > 0.25] for time, pace in self._paces.items()])
        return times[times > 0]

    def _schedule(
        self, ends: Array, steps_per_unit: Callable[[float], float], method: Method, cuts: int = 1
    ) -> Schedule:
        epochs = np.searchsorted(self.epochs, middles(ends)) - 1
        segments = []
        for epoch, begin, end in zip(epochs.tolist(), ends[:-1].tolist(), ends[1:].tolist(), strict=True):
            steps = max(1, math.ceil(min((end - begin) * steps_per_unit((begin + end) / 2), 1e15) - 1e-6))
            segments.append(Segment(epoch, begin, end, cuts * steps))
        # A field that changes with time is worth more room.
        room = max(SLICE_BYTES * (3 if len(self.epochs) > 2 else 1) // (4 * self.mesh.size), FEWEST_SLICES)
        # With too little room for every tick, the slices still crowd toward the horizon.
        wanted = TIMES if room > TICKS else 1 - (1 - np.linspace(0, 1, room)) ** (1.5 if len(self.epochs) == 2 else 1)
        if len(self.epochs) < room:
            wanted = np.union1d(wanted, self.epochs)
        near = self._approaches(APPROACH * (1 if room > TICKS else 4))
        sudden = self.problem.walls.times[:-1][self.problem.walls.sudden]
        return Schedule.keeping(
            segments, method, np.concatenate([wanted, *(each[: 2 * room] for each in (near, sudden))])
        )

    def backward(self, schedule: Schedule) -> Slices:
        """log ψ (time, ny, nx) at the schedule's kept times, from the horizon back."""
        if schedule.method is not Method.LOGARITHMIC:
            return self.stepper.backward(self._log_terminal, schedule)
        last = self._given_terminal
        if last is None:
            last = self._with_goal(self.problem.terminal.log_psi_at_centres(self.mesh, self.effective_lambda))
        return self._log_stepper.backward(last, schedule, self.goal.cells if self.goal else None)

    def solve(self, schedule: Schedule) -> Slices:
        """As `backward`, but extrapolated if the steps are implicit."""
        if not schedule.implicit:
            return self.backward(schedule)
        return self.stepper.extrapolating(self.stepper.backward, self._log_terminal, schedule)

    def forward(self, log_mass: Array, schedule: Schedule) -> Slices:
        """The log of the mass (time, ny, nx) that survives killing, from `log_mass` (ny, nx) at the start."""
        if schedule.method is Method.LOGARITHMIC:
            return self._log_stepper.forward(log_mass, schedule)
        return self.stepper.extrapolating(self.stepper.forward, log_mass, schedule)

    def plainly(self, first: Array, schedule: Schedule, forward: bool = False) -> Array:
        """(time, ny, nx) with no logs: an expectation of either sign, or by the exact transpose a mass."""
        return self.stepper.plainly(first, schedule, forward)

    def steady_logs(self) -> tuple[Array, float]:
        """With no horizon: log ψ (ny, nx), which is +∞ if there is no finite answer; and the error of an iteration."""
        assert self.goal
        return solve_steady_logs(self.chain_of(0), self.goal.cells, self.log_on_goal, self.checkpoint), 0.0

    def log_psi_at_start(self, slices: Slices) -> Array:
        """−V/λ at each of the start's points."""
        logs = slices.tops[0] + log_at(self.mesh, self.problem.walls, 0.0, slices.logs[0], self.points)
        return logs * (self.effective_lambda / self.lam)


@lru_cache(maxsize=8)
def _small_terminal(terminal: Terminal, mesh: Mesh, lam: float, walls: Field, resolution: Resolution | None) -> Array:
    return terminal.log_psi_on(mesh, lam, _final_cut_cells(mesh, wall_faces(walls, resolution)))


def _final_cut_cells(mesh: Mesh, walls: Walls) -> CutCells:
    return cut_cells_on(mesh, walls, int(walls.times.searchsorted(1 - 3 * INSTANT)) - 1)
