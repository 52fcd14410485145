"""The mean exit time against 1/T, beside Kramers' formula."""

import math
from dataclasses import dataclass, replace

import numpy as np

from lab.diffusion.problem import Problem
from lab.experiments.exit.kramers import Barrier, barrier_of, kramers_time
from lab.experiments.exit.particles import longest_run, wait_for_all
from lab.experiments.exit.split_equations import equations_on
from solvers.jit import Array, Checkpoint
from solvers.mesh import Mesh

HIGHEST = 40
"""The plot runs at least until the barrier is this many times T."""
POINTS, SAMPLED = 12, 400


@dataclass(frozen=True)
class Arrhenius:
    """Mean exit times at each of the `noises`: by the grid, and by particles (NaN where the wait is long)."""

    noises: Array
    times: Array
    sampled: Array
    barrier: Barrier | None
    kramers_time: float | None


def against_noise(problem: Problem, noise: float, mesh: Mesh, seed: int, checkpoint: Checkpoint) -> Arrhenius:
    """`noise` is the problem's own, in the user's units."""
    barrier, longest = None if problem.motion.is_split else barrier_of(problem), longest_run(problem)
    coldest = max(HIGHEST / barrier.height, 1.1 / noise) if barrier else 3 / noise
    hottest = min(1 / barrier.height, 0.9 / noise) if barrier else 0.3 / noise
    noises, times, sampled = 1 / np.geomspace(hottest, coldest, POINTS), [], []
    for other in noises:
        warmed = replace(problem, motion=replace(problem.motion, noise=problem.motion.noise * other / noise))
        times.append(mean := equations_on(warmed, mesh, checkpoint).mean_time())
        waited = 0 < mean < math.inf and wait_for_all(
            warmed.lasting(min(longest, 2 * mean)), mean, seed, SAMPLED, checkpoint, with_bias=False
        )
        sampled.append(waited.time.value if waited and waited.time else math.nan)
    return Arrhenius(
        noises, np.array(times), np.array(sampled), barrier, barrier and kramers_time(problem, barrier, noise)
    )
