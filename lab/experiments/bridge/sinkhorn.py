"""Sinkhorn's iterations. The bridge weighs a passive path by f(start)·g(end), and f and g are fitted by turns."""

import math
from collections.abc import Iterator

import numpy as np

from lab.experiments.ends import log_of
from solvers.grid.march import Schedule, Stepper
from solvers.jit import Array

CONVERGED = 1e-7
WATCHED = 8
"""The rate of convergence is measured over this many iterations, and the steps are lengthened to suit."""
BOLDEST, LONGEST_LEAP = 1.9, 2.0
STALLED = 150


class Sinkhorn:
    """`errors` holds, for each iteration, the L1 distance of the worse end from its law."""

    def __init__(self, stepper: Stepper, schedule: Schedule, start: Array, end: Array) -> None:
        self._stepper, self._schedule, self._start, self._end = stepper, schedule.ends_only(), start, end
        self._log_start, self._log_end = log_of(start), log_of(end)
        self.log_g = np.zeros(end.shape)
        self.errors: list[float] = []

    def iterate(self, most: int) -> Iterator[None]:
        """Yields after each iteration. Steps past the plain ones (over-relaxation) take the root of their number."""
        log_f, boldness = None, 1.0
        for done in range(most):
            reach = self.backward(self.log_g)
            log_f = _stepped(log_f, _ratio(self._log_start, reach), boldness)
            arriving = self._forward(log_f)
            self.errors.append(max(_distance(log_f + reach, self._start), _distance(arriving + self.log_g, self._end)))
            if self.errors[-1] < CONVERGED or (done > STALLED and self.errors[-1] > 0.99 * min(self.errors[:-STALLED])):
                return
            self.log_g = _stepped(self.log_g if done else None, _ratio(self._log_end, arriving), boldness)
            if done > WATCHED and done % WATCHED == 1:
                boldness = _suited(boldness, (self.errors[-1] / self.errors[-1 - WATCHED]) ** (1 / WATCHED))
            yield

    def backward(self, log_end: Array) -> Array:
        slices = self._stepper.backward(log_end, self._schedule, np.float64)
        return slices.logs[0] + slices.tops[0]

    def measure(self, places: Array) -> tuple[float, float]:
        """With the start met exactly, as it is by a crowd that g steers: the end's L1 error, and the covariance of a
        positive coordinate between the start and the end."""
        reach = self.backward(self.log_g)
        error = _distance(self._forward(_ratio(self._log_start, reach)) + self.log_g, self._end)
        expected = np.exp(_ratio(self.backward(self.log_g + np.log(places)), reach))
        return error, float(np.sum(self._start * (places - np.sum(self._start * places)) * expected))

    def _forward(self, log_start: Array) -> Array:
        slices = self._stepper.forward(log_start, self._schedule, np.float64)
        return slices.logs[-1] + slices.tops[-1]


def _ratio(log_top: Array, log_bottom: Array) -> Array:
    """What no path can reach is given up."""
    return np.subtract(log_top, log_bottom, out=np.full(log_top.shape, -np.inf), where=log_bottom > -np.inf)


def _stepped(old: Array | None, new: Array, boldness: float) -> Array:
    if old is None or boldness == 1:
        return new
    change = np.subtract(new, old, out=np.zeros(new.shape), where=np.isfinite(new + old))
    return new + np.clip((boldness - 1) * change, -LONGEST_LEAP, LONGEST_LEAP)


def _suited(boldness: float, rate: float) -> float:
    """Young's best over-relaxation, from the rate seen at the present one; or a retreat, if the error has grown."""
    if rate >= 1:
        return (1 + boldness) / 2
    plain_rate = min((max(rate, boldness - 1) + boldness - 1) ** 2 / (max(rate, boldness - 1, 1e-9) * boldness**2), 1)
    return min(2 / (1 + math.sqrt(1 - plain_rate)), BOLDEST)


def _distance(log_mass: Array, wanted: Array) -> float:
    return float(np.abs(np.exp(np.minimum(log_mass, 50)) - wanted).sum())
