"""The mean exit time against 1/T, beside Kramers' formula  τ = 2π/√(U″(well)·|U″(top)|) · exp(ΔU/T)."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from lab.diffusion.problem import Problem
from lab.experiments.exits.odds import Exits
from lab.experiments.exits.waiting import longest_run, wait_for_all
from solvers.jit import Array, Checkpoint
from solvers.mesh import Mesh

HIGHEST = 40
"""The plot runs at least until the barrier is this many times T."""
POINTS, SAMPLED = 12, 400


class Barrier(NamedTuple):
    height: float
    attempt_time: float

    def time_at(self, noise: Array | float) -> Array:
        return self.attempt_time * np.exp(np.minimum(self.height / noise, 700))


@dataclass(frozen=True)
class Arrhenius:
    """Mean exit times at each of the `noises`: by the grid, and by particles (NaN where the wait is long)."""

    noises: Array
    times: Array
    sampled: Array
    barrier: Barrier | None


def barrier_of(problem: Problem) -> Barrier | None:
    """On a line, the highest climb from a well to a smooth top on the way to the nearest goal."""
    frame, drift, start = problem.frame, problem.motion.table[0, 0, 0].astype(np.float64), problem.origin.at[0]
    if frame.planar or len(drift) == 1 or not problem.goal.present:
        return None
    face = float(problem.goal.faces[np.abs(problem.goal.faces - start).argmin()])
    step = frame.length / len(drift)
    force = drift * frame.length / frame.horizon * (1 if face > start else -1)
    force = force[: int(face * len(force))] if face > start else force[int(max(face, 0) * len(force)) :][::-1]
    heights = -np.cumsum(force) * step
    if len(heights) < 12:
        return None
    top = int((heights - np.minimum.accumulate(heights)).argmax())
    well = int(heights[: top + 1].argmin())
    if not 4 <= well < top < len(heights) - 5:
        return None
    bends = [(force[k - 3] - force[k + 4]) / (7 * step) for k in (well, top)]
    if not bends[0] > 0 > bends[1]:
        return None
    return Barrier(float(heights[top] - heights[well]), 2 * math.pi / math.sqrt(-bends[0] * bends[1]))


def against_noise(problem: Problem, noise: float, mesh: Mesh, seed: int, checkpoint: Checkpoint) -> Arrhenius:
    """`noise` is the problem's own, in the user's units."""
    barrier, longest = None if problem.walls.present else barrier_of(problem), longest_run(problem)
    coldest = max(HIGHEST / barrier.height, 1.1 / noise) if barrier else 3 / noise
    hottest = min(1 / barrier.height, 0.9 / noise) if barrier else 0.3 / noise
    noises, times, sampled = 1 / np.geomspace(hottest, coldest, POINTS), [], []
    for other in noises:
        warmed = replace(problem, motion=replace(problem.motion, noise=problem.motion.noise * other / noise))
        times.append(mean := Exits(warmed, mesh, checkpoint).mean_time())
        waited = 0 < mean < math.inf and wait_for_all(
            warmed.lasting(min(longest, 2 * mean)), mean, seed, SAMPLED, checkpoint
        )
        sampled.append(waited.time.value if waited and waited.time else math.nan)
    return Arrhenius(noises, np.array(times), np.array(sampled), barrier)
