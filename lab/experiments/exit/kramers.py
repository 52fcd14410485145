"""Kramers' formula  τ = 2π/√(U″(well)·|U″(top)|) · exp(ΔU/T),  and where it applies.

It needs one round well, one round top between the start and the way out, and no rival to either. Rather than look for
each way in which that can fail, a barrier is held against the exact wait at a noise so low that the two must agree.
"""

import math
from typing import NamedTuple

import numpy as np

from lab.diffusion.problem import Problem
from lab.diffusion.start_law import anchor, draw_starts
from solvers.jit import Array

NODES, STARTS = 2**16, 256
COLD, AGREEMENT = 400, 0.02
"""With a barrier of COLD times T, the formula's own error is about 0.1%."""
LOWEST, LOOSEST = 2, 1.5
"""At the scene's noise, the barrier must be LOWEST times T, and the formula right within a factor of LOOSEST."""


class Barrier(NamedTuple):
    height: float
    attempt_time: float

    def time_at(self, noise: Array | float) -> Array:
        """Kramers' mean time at each noise T, in the user's units."""
        return self.attempt_time * np.exp(np.minimum(self.height / noise, 700))


class _Landscape(NamedTuple):
    """U at nodes a `step` apart, between the nearest exits or edges. `exits` says which of the two ends absorb, and
    `starts` are nodes."""

    heights: Array
    step: float
    exits: tuple[bool, bool]
    starts: Array

    def mirrored(self) -> _Landscape:
        left, right = self.exits
        return _Landscape(self.heights[::-1], self.step, (right, left), len(self.heights) - 1 - self.starts)


def barrier_of(problem: Problem) -> Barrier | None:
    """On a line, the barrier whose formula the mean wait tends to as the noise falls."""
    land = _landscape(problem)
    for facing in (land, land.mirrored()) if land else ():
        barrier = _barrier_to_the_right(facing)
        if barrier and _misfit(facing, barrier, barrier.height / COLD) < AGREEMENT:
            return barrier
    return None


def kramers_time(problem: Problem, barrier: Barrier, noise: float) -> float | None:
    """None where the noise is too high for the barrier to count as high, or its well and top as parabolas."""
    land = _landscape(problem)
    applies = land and LOWEST * noise <= barrier.height and _misfit(land, barrier, noise) < math.log(LOOSEST)
    return float(barrier.time_at(noise)) if applies and barrier.height < 700 * noise else None


def _landscape(problem: Problem) -> _Landscape | None:
    frame, motion = problem.frame, problem.motion
    if frame.planar:
        return None
    start, low, high = anchor(problem)[0], -1.0, 2.0
    for region in (problem.goal, problem.walls):
        faces = region.faces[region.first[0, 0, 0] : region.first[0, 0, 1]]
        if (faces <= start).sum() % 2:
            return None
        low, high = faces[faces <= start].max(initial=low), faces[faces > start].min(initial=high)
    exits, low, high = (bool(low > 0), bool(high < 1)), max(low, 0.0), min(high, 1.0)
    step = (high - low) / NODES
    xs, ys = low + (np.arange(NODES) + 0.5) * step, np.zeros(1)
    drift = motion.drifts[0].sample(xs, ys)[0, 0]
    heights = motion.potential.sample(xs, ys)[0, 0] - (np.cumsum(drift) - drift / 2) * step * frame.length
    starts = draw_starts(problem.origin, problem.walls, 0, np.arange(STARTS))[0]
    nodes = np.clip((starts - low) / step, 0, NODES - 1).astype(np.intp)
    return _Landscape(heights, step * frame.length, exits, nodes)


def _barrier_to_the_right(land: _Landscape) -> Barrier | None:
    """The highest climb to a top that lies ahead of the start."""
    heights, start = land.heights, int(np.median(land.starts))
    top = start + int((heights - np.minimum.accumulate(heights))[start:].argmax())
    well = int(heights[: top + 1].argmin())
    height = float(heights[top] - heights[well])
    if not (land.exits[1] and height > 0):
        return None
    bends = [_curvature(land, node, height / COLD / 10) for node in (well, top)]
    return Barrier(height, 2 * math.pi / math.sqrt(-bends[0] * bends[1])) if bends[0] > 0 > bends[1] else None


def _curvature(land: _Landscape, node: int, rise: float) -> float:
    """U″ over the shortest span on which U bends by `rise`, so that rounding does not count. 0 if there is none."""
    reach = np.arange(1, min(node, len(land.heights) - 1 - node) + 1)
    bends = land.heights[node - reach] + land.heights[node + reach] - 2 * land.heights[node]
    enough = np.flatnonzero(np.abs(bends) >= 2 * rise)
    return float(bends[enough[0]] / (reach[enough[0]] * land.step) ** 2) if len(enough) else 0.0


def _misfit(land: _Landscape, barrier: Barrier, noise: float) -> float:
    """|log| of the formula over the exact wait."""
    return abs(math.log(barrier.attempt_time) + barrier.height / noise - _log_wait(land, noise))


def _log_wait(land: _Landscape, noise: float) -> float:
    """τ(x) = ∫ G(x, y) exp(−U(y)/T) dy / T,  where G = L(min(x, y))·R(max(x, y)) / (L + R), and L and R are the
    integrals of exp(U/T) from each end. Beyond an edge that reflects, that integral is infinite."""
    logs, total = (land.heights - land.heights.max()) / noise, np.logaddexp.accumulate
    left, right = (
        total(logs[::way])[::way] if absorbs else np.full(len(logs), 100.0)
        for way, absorbs in zip((1, -1), land.exits, strict=True)
    )
    behind, ahead = total(left - logs), total((right - logs)[::-1])[::-1]
    waits = (np.logaddexp(right + behind, left + ahead) - np.logaddexp(left, right))[land.starts]
    return float(np.logaddexp.reduce(waits)) + math.log(land.step**2 / noise / len(waits))
