"""The steered and the passive crowd, driven by the same noise, and what each paid."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lab.diffusion import budgets
from lab.diffusion.narrow_gaps import narrowest_slit
from lab.diffusion.problem import Motion, Problem, StartLaw
from lab.diffusion.solution import Solution
from lab.diffusion.start_law import draw_starts
from lab.diffusion.steering import significant, steer, twins_of
from lab.statistics.estimate import UNKNOWN, UNSURE, Estimate
from lab.statistics.importance_weights import effective_size
from solvers.elementary import log_mean_exp, normalised_weights
from solvers.jit import Array, Checkpoint
from solvers.paths.crowd import FINEST, Crowd, run_passive, zero_costs
from solvers.paths.path_costs import terminal_costs
from solvers.paths.tables import CostTables
from solvers.paths.time_steps import LONGEST_TICK, TICKS
from solvers.walls import no_walls

FEWEST_THAT_COUNT = 100
"""With a smaller effective size than this, an exponential mean rests on a few paths and cannot be trusted."""
LONGEST_STRIDE = 0.01
"""Of a passive step beside a wall, as a share of the world, since walls have corners."""
ROUNDING = 1e-5
"""Of what a particle pays, which is summed in single precision."""


@dataclass(frozen=True)
class CostSummary:
    """The share of a crowd that walls ended, and what the rest paid on average, in the user's units."""

    paid: Estimate | None
    lost: float
    effort: float = 0.0

    @classmethod
    def of(cls, state_costs: Array, efforts: Array) -> CostSummary:
        """The summary of (particle,) costs, which are ∞ for a path that met a wall."""
        arrived = np.isfinite(state_costs + efforts)
        effort = float(efforts[arrived].mean()) if arrived.any() else 0.0
        return cls(Estimate.of((state_costs + efforts)[arrived]), float(1 - arrived.mean()), effort)

    @property
    def state_cost(self) -> float | None:
        return self.paid.value - self.effort if self.paid else None


@dataclass(frozen=True)
class Crowds:
    """Paths (time, 2, particle) in reduced coordinates. A passive path goes on past its `last_tick`, unseen.

    horizon: the user's time at their end. paid: what each steered one paid. arrivals: when each met a goal.
    risk_cost: (1/θ)·log of the mean of exp(θ·paid). work: the particle-steps that each steered one took.
    """

    steered: Array | None
    cost_summary: CostSummary
    passive: Array
    last_tick: Array
    horizon: float
    paid: Array | None = None
    arrivals: Array | None = None
    risk_cost: Estimate | None = None
    work: float = TICKS

    @classmethod
    def drifting(
        cls, paths: Array, horizon: float, last_tick: Array | None = None, steered: Array | None = None
    ) -> Crowds:
        """Crowds whose costs are not summed."""
        last_tick = np.full(paths.shape[2], TICKS) if last_tick is None else last_tick
        return cls(steered, CostSummary(None, 0.0), paths, last_tick, horizon)


@dataclass(frozen=True)
class CostedPaths:
    """Passive paths. costs: (particle,) the state cost above its least value, in units of λ; ∞ for one that met a
    wall, or with no horizon, that has not arrived by the end of the clock."""

    crowd: Crowd
    costs: Array


class PassiveCrowd:
    """The passive crowd of a scene. It is priced only when that is needed, which in the open is not to draw it."""

    def __init__(self, problem: Problem, lam: float, seed: int, count: int, checkpoint: Checkpoint) -> None:
        self.problem, self.lam, self.seed, self.count, self._checkpoint = problem.on(None), lam, seed, count, checkpoint
        self._stops = self.problem.walls.present or problem.goal.present

    @property
    def preview(self) -> PassiveCrowd:
        """Its first few."""
        count = min(self.count, budgets.PREVIEW_PARTICLES)
        return PassiveCrowd(self.problem, self.lam, self.seed, count, self._checkpoint)

    @cached_property
    def starts(self) -> Array:
        return draw_starts(self.problem.origin, self.problem.walls, self.seed, np.arange(self.count))

    @cached_property
    def paths(self) -> Array:
        return (self.priced.crowd if self._stops else self._drifting).paths

    @property
    def _drifting(self) -> Crowd:
        motion, origin, frame = self.problem.motion, self.problem.origin, self.problem.frame
        if not (kept := _drifted(motion, origin, self.seed, self.count)):
            particles = np.arange(self.count)
            starts = draw_starts(origin, no_walls(frame.width, frame.height), self.seed, particles)
            kept.append(drifting(motion, self.seed, particles, starts, self._checkpoint))
        return kept[0]

    @cached_property
    def priced(self) -> CostedPaths:
        if self.problem.running.is_zero and not self._stops:
            return with_end_costs(self.problem, self.lam, self._drifting)
        return priced(self.problem, self.lam, self.seed, np.arange(self.count), self.starts, self._checkpoint)

    @cached_property
    def last_tick(self) -> Array:
        return self.priced.crowd.last_tick if self._stops else np.full(self.count, TICKS)

    @property
    def paid(self) -> Array:
        return self.priced.costs * self.lam + self.problem.least_cost

    @property
    def cost_summary(self) -> CostSummary:
        return CostSummary.of(self.paid, np.zeros(self.count))


def priced(
    problem: Problem, lam: float, seed: int, particles: Array, starts: Array, checkpoint: Checkpoint, halvings: int = 0
) -> CostedPaths:
    """Passive paths from `starts` (2, particle), with their state costs. Steps may be halved some times."""
    world, cost_tables = problem.motion.dynamics(seed), problem.cost_tables(lam)
    crowd = run_passive(
        world, cost_tables, particles, starts, checkpoint, halvings, finest_passive_step(problem, cost_tables)
    )
    return with_end_costs(problem, lam, crowd)


def finest_passive_step(problem: Problem, cost_tables: CostTables) -> float:
    """Between its ends a step is a Brownian bridge, which is exact beside a straight wall. So it need only be short
    beside the narrowest gap or the smallest goal, and where the drift or the cost jumps."""
    if problem.motion.is_sharp:
        return FINEST
    if problem.wall_field.coarse or problem.running.coarse:
        return 1.0
    usual = math.sqrt(2 * problem.motion.noise * LONGEST_TICK) / (3 if cost_tables.clearance.hard_edges else 1.2)
    chords = np.diff(problem.goal.faces)[::2]
    return max(
        min(usual, LONGEST_STRIDE, narrowest_slit(problem.wall_field) / 3, chords.max(initial=0) / 8 or 1), FINEST
    )


def with_end_costs(problem: Problem, lam: float, crowd: Crowd) -> CostedPaths:
    """A crowd's running costs, with Φ added, and ∞ for each path that failed."""
    world, cost_tables = problem.motion.dynamics(0), problem.cost_tables(lam)
    costs = crowd.running + terminal_costs(world, cost_tables, crowd.paths[-1])
    costs[(crowd.lost < np.inf) | (problem.infinite_horizon & np.isinf(crowd.arrived))] = np.inf
    return CostedPaths(crowd, costs)


def mean_over_paths(passive: PassiveCrowd, measure: Callable[[CostedPaths], Array], checkpoint: Checkpoint) -> Estimate:
    """Its error holds the bias of the steps, as a few of the paths show it when they are run with shorter ones."""
    values, few = measure(passive.priced), np.arange(twins_of(passive.count))
    finer = measure(priced(passive.problem, passive.lam, passive.seed, few, passive.starts[:, few], checkpoint, 1))
    return (Estimate.of(values) or UNKNOWN).widened(2 * significant(Estimate.of(values[few] - finer) or Estimate(0.0)))


def run_crowds(solution: Solution, passive: PassiveCrowd, checkpoint: Checkpoint, most: int | None = None) -> Crowds:
    """Steer a crowd from the passive one's starts, through the passive one's noise. It may be cut to the `most`."""
    problem, shown = solution.problem, (passive.paths, passive.last_tick, solution.problem.frame.horizon)
    if solution.value == math.inf:
        return Crowds(None, CostSummary(None, 1.0), *shown)
    crowd, biases = steer(solution, passive.seed, passive.starts[:, :most], checkpoint)
    cost_summary, at_theta = CostSummary.of(crowd.state_costs, crowd.efforts), risk_adjusted(crowd.paid, problem.theta)
    slack = ROUNDING * problem.error_scale(solution.value)
    if cost_summary.paid:
        paid = cost_summary.paid.widened(biases and math.hypot(biases.mean, slack))
        cost_summary = replace(
            cost_summary, paid=paid if problem.theta or cost_summary.lost else paid.held_against(solution.estimate)
        )
    if at_theta and not at_theta.is_unsure:
        at_theta = at_theta.widened(biases and math.hypot(biases.at_theta, slack)).held_against(solution.estimate)
    return Crowds(
        crowd.paths,
        cost_summary,
        *shown,
        crowd.paid,
        crowd.arrived if problem.goal.present else None,
        at_theta,
        crowd.work / len(crowd.paid),
    )


def risk_adjusted(paid: Array, theta: float) -> Estimate | None:
    """(1/θ)·log of the mean of exp(θ·paid)."""
    if not theta or (theta > 0 and not np.isfinite(paid).all()) or not np.isfinite(paid).any():
        return Estimate.of(paid) if np.isfinite(paid).all() else None
    size = effective_size(normalised_weights(theta * paid))
    mean = log_mean_exp(theta * paid, np.full(len(paid), 1 / len(paid))) / theta
    return Estimate(
        mean, math.sqrt(max(1 / size - 1 / len(paid), 0)) / abs(theta) if size >= FEWEST_THAT_COUNT else UNSURE
    )


def drifting(motion: Motion, seed: int, particles: Array, starts: Array, checkpoint: Checkpoint) -> Crowd:
    """Paths that meet no cost, wall or goal."""
    world = motion.dynamics(seed)
    return run_passive(world, zero_costs(world, motion.clearance), particles, starts, checkpoint)


@functools.lru_cache(maxsize=2)
def _drifted(motion: Motion, origin: StartLaw, seed: int, count: int) -> list[Crowd]:
    """The crowd, once it has been run. Painting a cost does not change it, so it is kept."""
    return []
