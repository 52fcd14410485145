"""The steered and the passive crowd, driven by the same noise, and what each paid."""

import functools
import math
from dataclasses import dataclass, field

import numpy as np

from lab.caching import cached
from lab.diffusion.problem import Motion, Origin, Problem
from lab.diffusion.solution import Solution
from lab.diffusion.starts import draw_starts
from lab.estimate import Estimate
from lab.scene.fields import Field
from lab.scene.tables import wall_faces
from solvers.jit import Array, Checkpoint
from solvers.paths.arrival import Arrivals, room_around, stop_at
from solvers.paths.clock import TICKS
from solvers.paths.crowd import SteeredCrowd, run_passive, run_steered
from solvers.paths.guide import Guide
from solvers.paths.pricing import Prices, price, terminal_costs

HOPELESS = 30.0
"""A path that has paid this many λ weighs nothing, so its cost need not be refined."""


@dataclass(frozen=True)
class Bill:
    """The share of a crowd that walls ended, and what the rest paid on average, in the user's units."""

    paid: Estimate | None
    lost: float
    effort: float = 0.0

    @classmethod
    def of(cls, state_costs: Array, efforts: Array) -> "Bill":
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
    """

    steered: Array | None
    bill: Bill
    passive: Array
    last_tick: Array
    horizon: float
    paid: Array | None = None
    arrivals: Array | None = None

    @classmethod
    def drifting(
        cls, paths: Array, horizon: float, last_tick: Array | None = None, steered: Array | None = None
    ) -> "Crowds":
        """Crowds that nobody bills."""
        last_tick = np.full(paths.shape[2], TICKS) if last_tick is None else last_tick
        return cls(steered, Bill(None, 0.0), paths, last_tick, horizon)


class Passive:
    """The passive crowd of a scene. It is priced only when that is needed, which without walls is not to draw it."""

    def __init__(self, problem: Problem, lam: float, seed: int, count: int, checkpoint: Checkpoint) -> None:
        self.problem, self.lam, self.seed, self.count = problem, lam, seed, count
        walls = None if problem.origin.is_point else problem.wall_field
        unstopped = _passive_paths(_Drifting(problem.motion, problem.origin, walls, seed, count, checkpoint))
        self._arrivals = stopped(problem, problem.goal_field, seed, np.arange(count), unstopped)
        self.paths = self._arrivals.paths

    @cached
    def prices(self) -> Prices:
        return priced(self.problem, self.lam, self.seed, np.arange(self.count), self._arrivals)

    @cached
    def last_tick(self) -> Array:
        return self.prices.last_tick if self.problem.walls.present else np.full(self.count, TICKS)

    @property
    def paid(self) -> Array:
        return self.prices.costs * self.lam + self.problem.least_cost

    @property
    def bill(self) -> Bill:
        return Bill.of(self.paid, np.zeros(self.count))


def stopped(problem: Problem, region: Field, seed: int, particles: Array, paths: Array) -> Arrivals:
    """Paths that end at the goal, or at walls that stand still."""
    room = _room_around(region) if wall_faces(region).present else np.empty(0)
    return stop_at(
        problem.motion.dynamics(seed), wall_faces(region), room, particles, paths, region.name == "cost.walls"
    )


def priced(problem: Problem, lam: float, seed: int, particles: Array, arrivals: Arrivals) -> Prices:
    """With no horizon, a path that has not arrived by the end of the clock counts as one that never does."""
    prices = price(
        problem.motion.dynamics(seed), problem.ground(lam), particles, arrivals.paths, HOPELESS, arrivals.ticks
    )
    if problem.endless:
        prices.costs[arrivals.ticks == TICKS] = np.inf
    return prices


def run_crowds(solution: Solution, passive: Passive, checkpoint: Checkpoint, most: int | None = None) -> Crowds:
    """Steer a crowd from the passive one's starts, through the passive one's noise. It may be cut to the `most`."""
    problem, lam = solution.problem, solution.lam
    if solution.value == math.inf:
        return Crowds(None, Bill(None, 1.0), passive.paths, passive.last_tick, problem.frame.horizon)
    steered, times = _steer(solution, passive.seed, passive.paths[0, :, :most], checkpoint), None
    if problem.goal.present:
        arrivals = stopped(problem, problem.goal_field, passive.seed, np.arange(passive.count)[:most], steered.paths)
        steered, times = _until(arrivals, steered, solution, passive.seed), arrivals.times
    state_costs, efforts = steered.state_cost * lam + problem.least_cost, steered.effort * lam
    bill, horizon = Bill.of(state_costs, efforts), problem.frame.horizon
    return Crowds(steered.paths, bill, passive.paths, passive.last_tick, horizon, state_costs + efforts, times)


def _until(arrivals: Arrivals, steered: SteeredCrowd, solution: Solution, seed: int) -> SteeredCrowd:
    """The crowd with its bills closed on arrival. With no horizon, the few that are still on the way owe V."""
    problem, tally, ticks = solution.problem, steered.tally, arrivals.ticks
    assert tally is not None
    particles, going = np.arange(len(ticks)), ticks == TICKS
    # The last tick's bill holds Φ at the horizon, so the one before stands for it.
    before, after = (tally[np.clip(tick, 0, TICKS - 1), :, particles] for tick in (ticks, ticks + 1))
    state_cost, effort = ((before + after) / 2).T.astype(np.float64)
    ends = terminal_costs(problem.motion.dynamics(seed), problem.ground(solution.lam), arrivals.paths[-1])
    if problem.endless:
        places = np.ascontiguousarray(np.nan_to_num(arrivals.paths[-2][:, going]), np.float64)
        ends[going] = -solution.log_psi_at(0.0, places) - problem.least_cost / solution.lam
    else:
        ends[going], state_cost[going], effort[going] = 0, steered.state_cost[going], steered.effort[going]
    return SteeredCrowd(arrivals.paths, state_cost + ends, effort, None)


def guide_of(solution: Solution) -> Guide:
    slices = solution.slices
    tops = slices.tops + solution.problem.least_to_go(slices.times) / solution.lam
    # A crowd that will soon be replaced takes longer steps past obstacles.
    resolution = solution.mesh.spacings[0] * (0.5 if solution.final else 1.0)
    return Guide(solution.mesh, slices.times, slices.logs, tops, resolution)


def _steer(solution: Solution, seed: int, starts: Array, checkpoint: Checkpoint) -> SteeredCrowd:
    problem, guide = solution.problem, guide_of(solution)
    world, ground = problem.motion.dynamics(seed), problem.ground(solution.lam)
    if not (solution.final or ground.hard_edges) and ground.running.shape[1] > 200:
        # And it reads its cost from a table small enough to stay in cache.
        ground = ground._replace(running=ground.running[:, 1::4, 1::4].copy())
    particles = np.arange(starts.shape[1])
    return run_steered(world, ground, guide, particles, starts, checkpoint, solution.final, problem.goal.present)


@functools.lru_cache(maxsize=4)
def _room_around(region: Field) -> Array:
    return room_around(wall_faces(region))


def ended(paths: Array, last_tick: Array) -> Array:
    """The paths, with NaN from where each met a wall."""
    return np.where(np.arange(TICKS + 1)[:, None, None] <= last_tick, paths, np.float32(np.nan))


@dataclass(frozen=True)
class _Drifting:
    motion: Motion
    origin: Origin
    walls: Field | None
    seed: int
    count: int
    checkpoint: Checkpoint = field(compare=False)


@functools.lru_cache(maxsize=2)
def _passive_paths(crowd: _Drifting) -> Array:
    """Painting a cost does not change these, so they are kept."""
    particles = np.arange(crowd.count)
    faces = wall_faces(crowd.walls or Field("cost.walls", crowd.motion.potential.frame, None, ()))
    starts = draw_starts(crowd.origin, faces, crowd.seed, particles)
    return run_passive(crowd.motion.dynamics(crowd.seed), particles, starts, crowd.checkpoint)
