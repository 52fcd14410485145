"""The exact law of a crowd that weighs risk. Its drift is b + 2T·∇log h, where h = exp(−V/λ).

Unlike ψ, h solves no linear equation, so this law is not a product of two fields. It is stepped from each slice to
the next by the passive kernel K, tilted by h and normalised: p(x → y) = K(x, y)·h(y) / (Kh)(x).
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from lab.diffusion.density import Density
from lab.diffusion.discretisation import Discretisation
from lab.diffusion.solution import Solution
from solvers.grid.interpolate import deposit
from solvers.grid.time_stepping import Schedule, Segment, slice_at
from solvers.jit import Array, Checkpoint


def risk_density(solution: Solution, checkpoint: Checkpoint) -> Density:
    """The exact density of the crowd that a risk-sensitive solution steers."""
    mesh, slices = solution.mesh, solution.slices
    level = Discretisation(replace(solution.problem, theta=0.0), solution.lam, mesh, checkpoint)
    schedule, stepper = level.affordable(), level.stepper
    log_h = [slice_at(slices.times, slices.logs, time) for time in schedule.times]
    mass = np.empty((len(log_h), *mesh.shape), np.float32)
    mass[0] = deposit(mesh, solution.problem.walls, log_h[0], level.points, level.weights)
    for k, stretch in enumerate(_between_slices(schedule)):
        # h/Kh is the killing that K lacks. Half of it at the step's end makes the step of second order.
        lacking = _over(log_h[k], stepper.backward(log_h[k + 1].astype(float), stretch).logs[0])
        tilt = log_h[k + 1] + np.where(np.isfinite(lacking), lacking / 2, 0)
        with np.errstate(divide="ignore"):
            start = _over(np.log(mass[k], dtype=float), stepper.backward(tilt, stretch, np.float64).logs[0])
        logs = stepper.forward(start, stretch, np.float64).logs[-1] + tilt
        shares = np.exp(logs - max(logs.max(), -1e38))
        mass[k + 1] = shares / max(shares.sum(), 1)
    return Density.of(mesh, schedule.times, mass)


def _over(above: Array, below: Array) -> Array:
    """The log of a ratio, which counts as zero where the divisor is."""
    return np.subtract(above, below, out=np.full(above.shape, -np.inf), where=below > -np.inf)


def _between_slices(schedule: Schedule) -> Iterator[Schedule]:
    ends = np.cumsum([0, *(segment.steps for segment in schedule.segments)])
    times = [0, *(segment.end for segment in schedule.segments)]
    for first, last in pairwise(schedule.kept.tolist()):
        cuts = np.union1d([first, last], ends[(ends > first) & (ends < last)])
        segments = [
            Segment(schedule.segments[ends.searchsorted(b) - 1].epoch, begin, end, b - a)
            for (a, begin), (b, end) in pairwise(zip(cuts.tolist(), np.interp(cuts, ends, times).tolist(), strict=True))
        ]
        yield Schedule(segments, schedule.method, np.array([0, last - first]))
