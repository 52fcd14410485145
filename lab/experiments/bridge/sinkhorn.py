"""Sinkhorn's iterations. The bridge weighs a passive path by f(start)·g(end), and f and g are fitted by turns."""

import math
from collections.abc import Iterator

import numpy as np

from solvers.grid.time_stepping import Schedule, Stepper
from solvers.jit import Array

CONVERGED = 1e-7
WATCHED = 8
"""The rate of convergence is measured over this many iterations, and the steps are lengthened to suit."""
MOST_OVER_RELAXATION, LONGEST_STEP = 1.9, 2.0
STALLED, NEGLIGIBLE = 150, 1e-25


class Sinkhorn:
    """`errors` holds, for each iteration, the L1 distance of the worse end from its law.

    f and g are kept only on the cells in which their ends have any mass to speak of.
    """

    def __init__(self, stepper: Stepper, schedule: Schedule, start: Array, end: Array) -> None:
        self._stepper, self._schedule = stepper, schedule.ends_only()
        self._cells = first, last = start > NEGLIGIBLE, end > NEGLIGIBLE
        self._start, self._end = start[first], end[last]
        self._log_start, self._log_end = np.log(self._start), np.log(self._end)
        separable = stepper.separable(schedule)
        self._propagators = (
            (separable.between(last, first, False), separable.between(first, last, True)) if separable else None
        )
        self._log_g: Array | None = None
        self.errors: list[float] = []

    @property
    def log_g(self) -> Array:
        """On the whole grid. Until it is first fitted, it conditions on nothing."""
        return np.zeros(self._cells[1].shape) if self._log_g is None else _spread(self._log_g, self._cells[1])

    def iterate(self, most: int) -> Iterator[None]:
        """Yields after each iteration. Steps past the plain ones (over-relaxation) take the root of their number."""
        log_f, log_g, over_relaxation = None, np.zeros(len(self._end)), 1.0
        for done in range(most):
            reach = self._carry(log_g, False)
            log_f = _stepped(log_f, _ratio(self._log_start, reach), over_relaxation)
            arriving = self._carry(log_f, True)
            self.errors.append(max(_distance(log_f + reach, self._start), _distance(arriving + log_g, self._end)))
            self._log_g = log_g
            if self.errors[-1] < CONVERGED or (done > STALLED and self.errors[-1] > 0.99 * min(self.errors[:-STALLED])):
                return
            self._log_g = log_g = _stepped(log_g, _ratio(self._log_end, arriving), over_relaxation)
            if done > WATCHED and done % WATCHED == 1:
                over_relaxation = _suited(
                    over_relaxation, (self.errors[-1] / self.errors[-1 - WATCHED]) ** (1 / WATCHED)
                )
            yield

    def measure(self, places: Array) -> tuple[float, float]:
        """With the start met exactly, as it is by a crowd that g steers: the end's L1 error, and the covariance of a
        positive coordinate between the start and the end."""
        first, last = self._cells
        reach, weighted = (self._march(self.log_g + logs, False)[first] for logs in (0, np.log(places)))
        arrived = self._march(_spread(_ratio(self._log_start, reach), first), True) + self.log_g
        offsets = places[first] - self._start @ places[first]
        error = _distance(arrived[last], self._end) + _distance(arrived[~last], np.zeros(1))
        return error, float(np.sum(self._start * offsets * np.exp(_ratio(weighted, reach))))

    def _carry(self, logs: Array, forward: bool) -> Array:
        if self._propagators and (propagated := self._propagators[forward](logs)) is not None:
            return propagated
        return self._march(_spread(logs, self._cells[not forward]), forward)[self._cells[forward]]

    def _march(self, logs: Array, forward: bool) -> Array:
        slices = (self._stepper.forward if forward else self._stepper.backward)(logs, self._schedule, np.float64)
        return slices.logs[-forward] + slices.tops[-forward]


def _spread(logs: Array, cells: Array) -> Array:
    whole = np.full(cells.shape, -np.inf)
    whole[cells] = logs
    return whole


def _ratio(log_top: Array, log_bottom: Array) -> Array:
    """What no path can reach is given up."""
    return np.subtract(log_top, log_bottom, out=np.full(log_top.shape, -np.inf), where=log_bottom > -np.inf)


def _stepped(old: Array | None, new: Array, over_relaxation: float) -> Array:
    if old is None or over_relaxation == 1:
        return new
    change = np.subtract(new, old, out=np.zeros(new.shape), where=np.isfinite(new + old))
    return new + np.clip((over_relaxation - 1) * change, -LONGEST_STEP, LONGEST_STEP)


def _suited(over_relaxation: float, rate: float) -> float:
    """Young's best over-relaxation, from the rate seen at the present one; or a retreat, if the error has grown."""
    if rate >= 1:
        return (1 + over_relaxation) / 2
    plain_rate = min(
        (max(rate, over_relaxation - 1) + over_relaxation - 1) ** 2
        / (max(rate, over_relaxation - 1, 1e-9) * over_relaxation**2),
        1,
    )
    return min(2 / (1 + math.sqrt(1 - plain_rate)), MOST_OVER_RELAXATION)


def _distance(log_mass: Array, wanted: Array) -> float:
    return float(np.abs(np.exp(np.minimum(log_mass, 50)) - wanted).sum())
