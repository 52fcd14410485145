"""The problem on one grid, where the noise differs by axis or by place, or an axis is periodic."""

import math
from functools import cached_property
from typing import override

import numpy as np
lazy from scipy import ndimage

from lab.diffusion import budgets
from lab.diffusion.chains import Chains
from lab.diffusion.discretisation import Discretisation
from lab.diffusion.problem import Problem
from lab.fields.footprints import Footprint
from lab.fields.tables import drift_at
from lab.fields.timeline import middles
from solvers.grid.interpolate import deposit, log_at
from solvers.grid.time_stepping import Method, Schedule, Segment, Slices
from solvers.jit import Array, Checkpoint
from solvers.mesh import Mesh
from solvers.splitting.characteristics import Terms
from solvers.splitting.stepper import SplitStepper

USUAL_CELLS = {1: 96, 2: 48}
STEPS, STEPS_IN_A_TURN = 40, 4
"""On a grid of those: steps in the horizon, and in the time in which the drift turns a path by a radian."""
STEPS_IN_A_CROSSING = 16
"""And in the time in which the control would take a path across the world."""
LONGEST_HOP, LONGEST_HOP_IN_A_PHASE_PLANE = 1.5, 3.0
"""In cells, among edges and where the noise varies. Many short steps would blur an axis that has no noise."""
STEPS_OF_AN_APPROACH, MOST_APPROACHES = 4, 6
SETTLED, MOST_SPANS = 2e-5, 400
"""With no horizon, steps go on until log ψ changes by less than this share of itself in a span."""


def discretise(
    problem: Problem,
    lam: float,
    mesh: Mesh,
    checkpoint: Checkpoint,
    log_terminal: Array | None = None,
    chains: Chains | None = None,
) -> Discretisation:
    """By the scheme that its motion needs."""
    scheme = SplitDiscretisation if problem.motion.is_split else Discretisation
    return scheme(problem, lam, mesh, checkpoint, log_terminal, chains)


def turning_rate(problem: Problem) -> float:
    """The greatest eigenvalue of the drift's gradient, or the rate at which it crosses the world, over most of it."""
    table, sides = problem.motion.table.values, problem.frame.sides
    stride = max(table.shape[-1] // 32, 1)
    table = table[:: len(table) // 4 + 1, :, ::stride, ::stride].astype(np.float64)

    def slope(part: int, axis: int) -> Array:
        count = table.shape[3 - axis]
        return np.gradient(table[:, part], sides[axis] / count, axis=2 - axis) if count > 1 else 0 * table[:, 0]

    rates = np.maximum(abs(slope(0, 0)), abs(slope(1, 1))) + np.sqrt(abs(slope(0, 1) * slope(1, 0)))
    crossing = max(np.median(abs(table[:, axis])) / side for axis, side in enumerate(sides))
    return float(max(np.quantile(rates, 0.75), 2 * crossing))


class SplitDiscretisation(Discretisation):
    """It has one kind of step, which shortens with the cells, so that refinement sees the error in time as well."""

    spans_taken = 0

    @cached_property
    def split_stepper(self) -> SplitStepper:
        problem, mesh, epochs, on_goal = self.problem, self.mesh, self.epochs, self._log_near_goal
        motion, fine, scale = problem.motion, mesh.divided(2, 2), problem.frame.horizon / self.effective_lambda

        def terms_of(epoch: int) -> Terms:
            ends = epochs[epoch : epoch + 2]
            costs = problem.running.sample(fine.xs, fine.ys, middles(ends), over=Footprint.of(fine).during(ends))
            walls = problem.walls.held(int(problem.walls.times.searchsorted(ends.mean())) - 1)
            drift = drift_at(motion.potential, motion.drifts, fine, ends)[0]
            return Terms(
                drift, costs[0] * scale, motion.noise * motion.pattern.on(mesh, ends)[0], walls, problem.goal, on_goal
            )

        return SplitStepper(terms_of, mesh, self.checkpoint)

    @property
    def _log_near_goal(self) -> Array:
        """Where Φ may jump at the goal's face, the goal's own value is carried on outside it."""
        if not self.goal:
            return np.zeros(self.mesh.shape)
        logs = self.problem.terminal.sample(self.mesh.xs, self.mesh.ys) * (-1 / self.effective_lambda)
        if not (self.problem.terminal.field.jumps and self.goal.cells.any()):
            return logs
        return logs[*ndimage.distance_transform_edt(~self.goal.cells, return_distances=False, return_indices=True)]

    @cached_property
    def _log_terminal(self) -> Array:
        if self._given_terminal is not None:
            return self._given_terminal
        terminal, mesh, lam = self.problem.terminal, self.mesh, self.effective_lambda
        over = Footprint.of(mesh)._replace(coldness=1 / lam) if terminal.field.jumps else None
        logs = terminal.sample(mesh.xs, mesh.ys, over) * (-1 / lam) if over else terminal.log_psi_at_centres(mesh, lam)
        return np.where(self.final_cut_cells.dead, -np.inf, self._with_goal(logs))

    @cached_property
    def steps_per_unit(self) -> float:
        """In one reduced unit of time."""
        problem, mesh, motion = self.problem, self.mesh, self.problem.motion
        fineness = max(mesh.shape) / USUAL_CELLS[problem.frame.dimensions]
        rates = [fineness * STEPS_IN_A_TURN * turning_rate(problem), fineness * STEPS * (not problem.infinite_horizon)]
        rates.append(fineness * min(STEPS_IN_A_CROSSING * self._steering_rate, 8 * max(rates)))
        if problem.has_edges or problem.terminal.field.jumps or not motion.pattern.is_uniform:
            noises = motion.noise * motion.pattern.on(mesh, np.linspace(0, 1, 9 if problem.moves else 2)).max(
                axis=(0, 2, 3)
            )
            hop = (
                LONGEST_HOP_IN_A_PHASE_PLANE
                if problem.frame.is_phase_plane and motion.pattern.is_uniform
                else LONGEST_HOP
            )
            rates += [6 * noise / (hop * h) ** 2 for noise, h in zip(noises, mesh.spacings, strict=False)]
        most = math.inf if problem.infinite_horizon else 5 * budgets.SPLIT_GRID / budgets.SPLIT_STEP / mesh.size
        return min(max(rates), max(most, STEPS))

    @property
    def _steering_rate(self) -> float:
        """At the speed whose effort equals the usual running cost, above its least."""
        problem, coarse = self.problem, self.problem.mesh(16)
        costs = problem.running.sample(coarse.xs, coarse.ys)
        excess = float(np.median(costs) - costs.min() * (not self.goal)) * problem.frame.horizon / self.effective_lambda
        pairs = zip(problem.motion.pattern.scales, problem.frame.sides, strict=True)
        return max(math.sqrt(4 * problem.motion.noise * min(share, 1) * abs(excess)) / side for share, side in pairs)

    @override
    def explicit(self) -> Schedule:
        """Toward each sudden change, the last few steps are shorter, again and again."""
        first = STEPS_OF_AN_APPROACH / self.steps_per_unit
        leads = first / 4.0 ** np.arange(1, MOST_APPROACHES + 1)
        approaches = [(time, leads[leads * pace > 0.5]) for time, pace in self._paces.items()]

        def per_unit(at: float) -> float:
            within = (np.sum((time - some < at) & (at < time)) for time, some in approaches)
            return self.steps_per_unit * 4.0 ** max(within, default=0)

        ends = np.unique(np.concatenate([self.epochs, *(np.maximum(time - some, 0) for time, some in approaches)]))
        return self._schedule(ends, per_unit, Method.SPLIT)

    @override
    def affordable(self) -> Schedule:
        return self.explicit()

    @override
    def effort(self, schedule: Schedule, marches: int = 1) -> float:
        return max(
            marches * self.mesh.size * schedule.steps * budgets.SPLIT_STEP / budgets.SPLIT_GRID, 10 * self.rebuilding
        )

    @override
    def backward(self, schedule: Schedule) -> Slices:
        return self.split_stepper.backward(self._log_terminal, schedule)

    @override
    def plainly(self, first: Array, schedule: Schedule, forward: bool = False) -> Array:
        return self.split_stepper.plainly(first, schedule, forward)

    def span(self, steps: int) -> Schedule:
        """With no horizon, so many steps."""
        return Schedule([Segment(0, 0.0, steps / self.steps_per_unit, steps)], Method.SPLIT, np.array([0, steps]))

    @property
    def usual_span(self) -> Schedule:
        """Steps enough for the drift or the noise to carry a path some way."""
        return self.span(max(self.mesh.shape) // (3 if self.mesh.planar else 1))

    @override
    def steady_logs(self) -> tuple[Array, float]:
        """By steps back from a ψ that is too large, until it settles at the start and over most of the world."""
        assert self.goal
        logs, span = (
            np.full(self.mesh.shape, self.log_on_goal.max(where=self.goal.cells, initial=-np.inf)),
            self.usual_span,
        )
        starts, most = (
            [float(logs.max())],
            int(8 * budgets.SPLIT_GRID / budgets.SPLIT_STEP / self.mesh.size / span.steps),
        )
        for self.spans_taken in range(1, min(max(most, 8), MOST_SPANS) + 1):
            former, logs = logs, self.split_stepper.logs_before(logs, span)
            starts.append(
                float(self.weights @ np.maximum(log_at(self.mesh, self.problem.walls, 0.0, logs, self.points), -1e30))
            )
            alive, allowed = np.isfinite(logs + former), SETTLED * max(abs(starts[-1] - starts[0]), 1e-3)
            changes = np.abs(np.diff(starts[-4:]))
            if not alive.any() or (
                changes[-2:].max() < allowed and np.median(np.abs(logs[alive] - former[alive])) < 100 * allowed
            ):
                return logs, float(changes[-1])
        ratio = changes[-1] / (changes[-2] or 1)
        return logs, float(changes[-1] / (1 - ratio)) if ratio < 0.99 else math.inf

    def steered_mass(self, schedule: Schedule, guide: Slices) -> Array:
        """(time, ny, nx) of the crowd that is still on its way, when it is steered by the `guide`."""
        start = deposit(self.mesh, self.problem.walls, guide.logs[0], self.points, self.weights)
        return self.split_stepper.steered(start, schedule, guide)
