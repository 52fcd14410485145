"""The steered and the passive crowd, driven by the same noise, and what each paid."""

import functools
import math
from dataclasses import dataclass

import numpy as np

from lab.experiments.steer.problem import Motion, Origin, Problem
from lab.experiments.steer.refine import Solution
from lab.experiments.steer.starts import draw_starts
from lab.scene.fields import Field
from lab.scene.tables import wall_faces
from solvers.jit import Array, Checkpoint
from solvers.paths.clock import TICKS
from solvers.paths.crowd import SteeredCrowd, run_passive, run_steered
from solvers.paths.guide import Guide
from solvers.paths.pricing import Prices, price

HOPELESS = 30.0
"""A path that has paid this many λ weighs nothing, so its cost need not be refined."""


@dataclass(frozen=True)
class Estimate:
    mean: float
    error: float | None

    @classmethod
    def of(cls, samples: Array) -> "Estimate | None":
        if not len(samples):
            return None
        error = float(samples.std(ddof=1)) / math.sqrt(len(samples)) if len(samples) > 1 else None
        return cls(float(samples.mean()), error)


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
        return self.paid.mean - self.effort if self.paid else None


@dataclass(frozen=True)
class Crowds:
    """Paths (time, 2, particle) in reduced coordinates. A passive path goes on past its `last_tick`, unseen."""

    steered: Array | None
    bill: Bill
    passive: Array
    last_tick: Array


class Passive:
    """The passive crowd of a scene. It is priced only when that is needed, which without walls is not to draw it."""

    def __init__(self, problem: Problem, lam: float, seed: int, count: int) -> None:
        self.problem, self.lam, self.seed = problem, lam, seed
        walls = None if problem.origin.is_point else problem.wall_field
        self.paths = _passive_paths(problem.motion, problem.origin, walls, seed, count)
        self.count = count

    @functools.cached_property
    def prices(self) -> Prices:
        world, ground = self.problem.motion.dynamics(self.seed), self.problem.ground(self.lam)
        return price(world, ground, np.arange(self.count), self.paths, HOPELESS)

    @functools.cached_property
    def last_tick(self) -> Array:
        return self.prices.last_tick if self.problem.walls.present else np.full(self.count, TICKS)

    @property
    def bill(self) -> Bill:
        return Bill.of(self.prices.costs * self.lam + self.problem.least_cost, np.zeros(self.count))


def run_crowds(solution: Solution, passive: Passive, checkpoint: Checkpoint) -> Crowds:
    """Steer a crowd from the passive one's starts, through the passive one's noise."""
    if solution.value == math.inf:
        return Crowds(None, Bill(None, 1.0), passive.paths, passive.last_tick)
    steered, lam = _steer(solution, passive.seed, passive.paths[0], checkpoint), solution.lam
    bill = Bill.of(steered.state_cost * lam + solution.problem.least_cost, steered.effort * lam)
    return Crowds(steered.paths, bill, passive.paths, passive.last_tick)


def _steer(solution: Solution, seed: int, starts: Array, checkpoint: Checkpoint) -> SteeredCrowd:
    problem, slices = solution.problem, solution.slices
    tops = slices.tops + problem.least_to_go(slices.times) / solution.lam
    # A crowd that will soon be replaced takes longer steps past obstacles.
    resolution = solution.mesh.spacings[0] * (0.5 if solution.final else 1.0)
    guide = Guide(solution.mesh, slices.times, slices.logs, tops, resolution)
    world, ground = problem.motion.dynamics(seed), problem.ground(solution.lam)
    if not (solution.final or ground.hard_edges) and ground.running.shape[1] > 200:
        # And it reads its cost from a table small enough to stay in cache.
        ground = ground._replace(running=ground.running[:, 1::4, 1::4].copy())
    return run_steered(world, ground, guide, np.arange(starts.shape[1]), starts, checkpoint, both_cores=solution.final)


@functools.lru_cache(maxsize=2)
def _passive_paths(motion: Motion, origin: Origin, walls: Field | None, seed: int, count: int) -> Array:
    """Painting a cost does not change these, so they are kept."""
    particles = np.arange(count)
    faces = wall_faces(walls or Field("cost.walls", motion.potential.frame, None, ()))
    return run_passive(motion.dynamics(seed), particles, draw_starts(origin, faces, seed, particles))
