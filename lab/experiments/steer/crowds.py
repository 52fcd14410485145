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
class Ledger:
    """What the crowds paid on average, in the user's units. Each mean is over the paths that no wall ended."""

    steered: Estimate | None
    state_cost: float | None
    effort: float | None
    steered_lost: float
    passive: Estimate | None
    passive_lost: float


@dataclass(frozen=True)
class Crowds:
    """Paths (time, 2, particle) in reduced coordinates. A passive path goes on past its `prices.last_tick`, unseen."""

    steered: Array | None
    passive: Array
    prices: Prices
    ledger: Ledger


def passive_paths(problem: Problem, seed: int, count: int) -> Array:
    """The first `count` passive paths. Painting a cost does not change them, so they are kept."""
    return _passive_paths(
        problem.motion, problem.origin, problem.wall_field if problem.origin.spread else None, seed, count
    )


def price_passive(problem: Problem, lam: float, seed: int, paths: Array) -> Prices:
    return price(problem.motion.dynamics(seed), problem.ground(lam), np.arange(paths.shape[2]), paths, HOPELESS)


def run_crowds(
    solution: Solution, seed: int, count: int, checkpoint: Checkpoint, prices: Prices | None = None
) -> Crowds:
    """Both crowds. `prices` saves pricing the passive one again for another solution of the same scene."""
    problem, lam = solution.problem, solution.lam
    passive = passive_paths(problem, seed, count)
    prices = prices or price_passive(problem, lam, seed, passive)
    steered = _steer(solution, seed, passive[0], checkpoint) if solution.value < math.inf else None

    least, survived = problem.least_cost, np.isfinite(prices.costs)
    passive_account = Estimate.of(prices.costs[survived] * lam + least), float(1 - survived.mean())
    if steered is None:
        return Crowds(None, passive, prices, Ledger(None, None, None, 1.0, *passive_account))
    arrived = np.isfinite(steered.state_cost + steered.effort)
    state_cost, effort = steered.state_cost[arrived] * lam + least, steered.effort[arrived] * lam
    state_mean, effort_mean = (float(part.mean()) if len(part) else None for part in (state_cost, effort))
    ledger = Ledger(
        Estimate.of(state_cost + effort), state_mean, effort_mean, float(1 - arrived.mean()), *passive_account
    )
    return Crowds(steered.paths, passive, prices, ledger)


def _steer(solution: Solution, seed: int, starts: Array, checkpoint: Checkpoint) -> SteeredCrowd:
    problem, slices = solution.problem, solution.slices
    tops = slices.tops + problem.least_to_go(slices.times) / solution.lam
    # A crowd that will soon be replaced takes longer steps past obstacles.
    resolution = solution.mesh.spacings[0] * (0.5 if solution.final else 1.0)
    guide = Guide(solution.mesh, slices.times, slices.logs, tops, resolution)
    world, ground = problem.motion.dynamics(seed), problem.ground(solution.lam)
    return run_steered(world, ground, guide, np.arange(starts.shape[1]), starts, checkpoint)


@functools.lru_cache(maxsize=2)
def _passive_paths(motion: Motion, origin: Origin, walls: Field | None, seed: int, count: int) -> Array:
    particles = np.arange(count)
    faces = wall_faces(walls or Field("cost.walls", motion.potential.frame, None, ()))
    return run_passive(motion.dynamics(seed), particles, draw_starts(origin, faces, seed, particles))
