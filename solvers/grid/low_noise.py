"""Semi-Lagrangian steps in L = log ψ, for noise so low that L changes by more than 1 from cell to cell.

There a lattice's hops have the wrong tails. With s = 2T·dt, Laplace's method gives, along each axis in turn,

    L(x) ← max over z of  L(z) − (z − x − b·dt)²/2s − ½ log(1 − s·L″(z))

L is read from its local parabola, so the step is exact where L is quadratic and b is linear. It needs s ≤ h²/3.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from solvers.elementary import log
from solvers.grid.time_stepping import Schedule, Slices
from solvers.jit import Array, Checkpoint, helper, inline, kernel
from solvers.mesh import Mesh

BURST_WORK = 3e5
"""Cell-steps between two checkpoints."""
LINEAR, MOST_PARTS = 0.3, 64
"""The drift is taken as linear while it stretches lengths by less than this share."""
LOGS, BENDS, LINK_BENDS, PAID, ROOTS, BORDERS = range(6)
"""Rows of scratch space for a line: L, L″ at centres and on links, the killing so far, and an upper envelope."""


class Terms(NamedTuple):
    """drift: (2, ny, nx). killing, dead: (ny, nx). distance: (2 axes, 2 ways, ny, nx) to a wall, in cells."""

    drift: Array
    killing: Array
    distance: Array
    dead: Array


class LogStepper:
    def __init__(self, terms_of: Callable[[int], Terms], mesh: Mesh, noise: float, checkpoint: Checkpoint) -> None:
        self._terms_of, self._mesh, self._noise, self._checkpoint = terms_of, mesh, noise, checkpoint

    def backward(self, log_terminal: Array, schedule: Schedule, held: Array | None) -> Slices:
        """The cells that are `held` keep their values."""
        return self._march(log_terminal, schedule, held, forward=False)

    def forward(self, log_mass: Array, schedule: Schedule) -> Slices:
        """The log of the mass (time, ny, nx) at the kept times, from `log_mass` (ny, nx) at the start."""
        return self._march(log_mass, schedule, None, forward=True)

    def _march(self, first: Array, schedule: Schedule, held: Array | None, forward: bool) -> Slices:
        mesh, count = self._mesh, len(schedule.kept)
        logs, fixed = np.array(first, np.float64, order="C"), np.where(False if held is None else held, first, np.nan)
        out = Slices(schedule.times, np.empty((count, *mesh.shape), np.float32), np.empty(count))
        kept = (schedule.kept if forward else schedule.steps - schedule.kept[::-1]).tolist()
        scratch, spacings = np.empty((6, max(mesh.shape) + 1)), np.array(mesh.spacings)
        place, done, epoch, burst = 0, 0, -1, max(1, int(BURST_WORK / mesh.size))

        def keep() -> None:
            nonlocal place
            index, top = place if forward else count - 1 - place, logs.max()
            out.tops[index], out.logs[index] = top, np.maximum(logs - top, -1e38) if top > -np.inf else top
            out.logs[index][logs == -np.inf] = -np.inf
            place += 1

        keep()
        for segment in schedule.segments if forward else schedule.segments[::-1]:
            if segment.epoch != epoch:
                epoch, terms = segment.epoch, self._terms_of(segment.epoch)
                terms = _reversed(terms, mesh) if forward else terms
            dt, end = (segment.end - segment.begin) / segment.steps, done + segment.steps
            while done < end:
                self._checkpoint()
                stop = min(end, kept[place], done + burst)
                _steps(logs, terms, fixed, spacings, self._noise, dt, done, stop, scratch)
                done = stop
                if done == kept[place]:
                    keep()
        return out


def _reversed(terms: Terms, mesh: Mesh) -> Terms:
    """A density is carried the other way, and thins where the drift spreads."""
    spreading = sum(np.gradient(terms.drift[axis], h, axis=1 - axis) for axis, h in enumerate(mesh.spacings))
    return terms._replace(drift=-terms.drift, killing=terms.killing + spreading)


@kernel
def _steps(
    logs: Array,
    terms: Terms,
    fixed: Array,
    spacings: Array,
    noise: float,
    dt: float,
    first: int,
    last: int,
    scratch: Array,
) -> None:
    """Half of the killing comes before each step and half after, and the axes take turns to go first."""
    ny, nx = logs.shape
    flat, drift, killing = logs.reshape(-1), terms.drift.reshape(2, -1), terms.killing.reshape(-1)
    distance, dead, held = terms.distance.reshape(2, 2, -1), terms.dead.reshape(-1), fixed.reshape(-1)
    for step in range(first, last):
        for stage in range(len(spacings) + 2):
            if stage == 0 or stage > len(spacings):
                for k in range(len(flat)):
                    flat[k] = -np.inf if dead[k] else flat[k] - killing[k] * dt / 2 if np.isnan(held[k]) else held[k]
                continue
            axis = (stage + step) % len(spacings)
            count, stride, h = ny if axis else nx, nx if axis else 1, spacings[axis]
            for line in range(nx if axis else ny):
                origin, begin = line if axis else line * nx, 0
                for end in range(1, count + 1):
                    cell = origin + (end - 1) * stride
                    if end == count or dead[cell] or dead[cell + stride] or distance[axis, 1, cell] <= 1:
                        run = origin + begin * stride, stride, end - begin
                        walls = distance[axis, 0, run[0]], distance[axis, 1, cell]
                        if not dead[cell]:
                            _sweep(flat, drift[axis], killing, run, walls, 2 * noise * dt / h**2, dt / h, dt, scratch)
                        begin = end


@inline
def _limited(one: float, other: float) -> float:
    """The harmonic mean of two curvatures that agree in sign, so that a parabola ignores a kink beside it."""
    return 2 * one * other / (one + other) if 0 < one * other < np.inf else 0.0


@inline
def _envelope(logs: Array, count: int, variance: float, roots: Array, borders: Array) -> int:
    """Felzenszwalb and Huttenlocher's: which centre is best from each place. Gives how many are best anywhere."""
    top = -1
    for j in range(count):
        if logs[j] == -np.inf:
            continue
        border = -np.inf
        while top >= 0:
            border = (j + roots[top]) / 2 - variance * (logs[j] - logs[int(roots[top])]) / (j - roots[top])
            if border > borders[top]:
                break
            top, border = top - 1, -np.inf
        top += 1
        roots[top], borders[top] = j, border
    return top + 1


@inline
def _best_on_link(scratch: Array, j: int, count: int, foot: float, variance: float, pull: float) -> tuple[float, float]:
    """The greatest L(z) − (z − foot)²/2s between centre j and the next, and that z. `pull` is 1/2s."""
    lower, upper = scratch[LOGS, j], scratch[LOGS, j + 1] if j + 1 < count else -np.inf
    if min(lower, upper) == -np.inf:
        place = j + 1.0 * (upper > lower)
        return max(lower, upper) - (place - foot) ** 2 * pull, place
    bend, rise = scratch[LINK_BENDS, min(max(j, 1), max(count - 3, 0))], upper - lower
    if bend * variance < 0.9:
        share = min(max((foot - j + variance * (rise - bend / 2)) / (1 - bend * variance), 0.0), 1.0)
    else:
        share = 1.0 * (rise * variance + foot - j > 0.5)
    return lower + share * (rise + bend * (share - 1) / 2) - (j + share - foot) ** 2 * pull, j + share


@inline
def _stepped_over(scratch: Array, killing: Array, run: tuple[int, int, int], here: int, there: float) -> float:
    """How far the mean killing on the way exceeds that at the two ends, which alone are charged."""
    end = int(there + 0.5)
    if abs(end - here) < 2:
        return 0.0
    ends = (killing[run[0] + here * run[1]] + killing[run[0] + end * run[1]]) / 2
    return max((scratch[PAID, end] - scratch[PAID, here]) / (end - here) - ends, 0.0)


@inline
def _follow_drift(drift: Array, run: tuple[int, int, int], start: int, cells_per_speed: float) -> tuple[float, float]:
    """Where the drift takes a centre in one step, and the factor by which it stretches the noise's variance.

    The drift is taken as linear, over as many parts of the step as it needs for that.
    """
    first, stride, count = run
    place, spread, left = 1.0 * start, 0.0, 1.0
    for _ in range(MOST_PARTS):
        near = min(max(int(place + 0.5), 0), count - 1)
        below, above = max(near - 1, 0), min(near + 1, count - 1)
        slope = (drift[first + above * stride] - drift[first + below * stride]) * (0.5 if above - below == 2 else 1.0)
        speed = (drift[first + near * stride] + slope * (place - near)) * cells_per_speed
        rate = slope * cells_per_speed
        part = left if abs(rate) * left < LINEAR else LINEAR / abs(rate)
        growth = rate * part
        place += speed * part * (1 + growth * (1 / 2 + growth / 6))
        widening = 1 + growth * (1 + growth * 2 / 3)
        spread, left = spread * (1 + 2 * growth * widening) + part * widening, left - part
        if left <= 0 or not -1 < place < count:
            break
    return place, spread


@helper
def _sweep(
    flat: Array,
    drift: Array,
    killing: Array,
    run: tuple[int, int, int],
    walls: tuple[float, float],
    variance: float,
    cells_per_speed: float,
    dt: float,
    scratch: Array,
) -> None:
    """One step along a `run` (first cell, stride, count) that no wall cuts. Lengths are in cells."""
    first, stride, count = run
    logs, bends, paid, roots, borders = scratch[LOGS], scratch[BENDS], scratch[PAID], scratch[ROOTS], scratch[BORDERS]
    for i in range(count):
        cell = first + i * stride
        logs[i], paid[i] = flat[cell], paid[i - 1] + (killing[cell] + killing[cell - stride]) / 2 if i else 0.0
    for i in range(count):
        bend = logs[max(i - 1, 0)] + logs[min(i + 1, count - 1)] - 2 * logs[i]
        bends[i] = bend if np.isfinite(bend) else 0.0
    links = scratch[LINK_BENDS]
    links[0] = 0.0
    for i in range(count - 1):
        links[i] = _limited(bends[i], bends[i + 1])
    parabolas, pointer = _envelope(logs, count, variance, roots, borders), 0
    for i in range(count if parabolas else 0):
        cell, (foot, spread) = first + i * stride, _follow_drift(drift, run, i, cells_per_speed)
        foot = min(max(foot, 0.0 if walls[0] > 1 else -np.inf), count - 1.0 if walls[1] > 1 else np.inf)
        own = variance * spread
        while pointer + 1 < parabolas and borders[pointer + 1] < foot:
            pointer += 1
        while borders[pointer] > foot:
            pointer -= 1
        root = int(roots[pointer])
        low, high = max(root - 1, 0), root
        if _stepped_over(scratch, killing, run, i, root) * dt > 1:
            low, high = max(min(low, i - 1), 0), max(high, i)
        best, place, pull = -np.inf, 0.0, 0.5 / own
        for j in range(low, high + 1):
            found, there = _best_on_link(scratch, j, count, foot, own, pull)
            found -= _stepped_over(scratch, killing, run, i, there) * dt
            if found > best:
                best, place = found, there
        j = min(int(place), count - 1)
        narrowing = 1 - min(own * (bends[j] + (place - j) * (bends[min(j + 1, count - 1)] - bends[j])), 0.5)
        flat[cell] = best - log(narrowing) / 2
    for cell, distance in ((first, walls[0]), (first + (count - 1) * stride, walls[1])):
        if distance <= 1:  # a wall takes what would hop into it
            flat[cell] -= np.log1p(variance / 2 / distance)
