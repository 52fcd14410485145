"""Stepping a field through time: backward for an expectation, forward by the exact transpose for a density."""

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from solvers.grid.chain import SHARED_FROM, Chain
from solvers.grid.extended_range import LOWEST_LOG
from solvers.grid.separable import SeparablePropagator
from solvers.grid.step_weights import build_step
from solvers.grid.sweeps import PIPELINE, sweep_plainly
from solvers.grid.wide_field import WideField
from solvers.jit import Array, Checkpoint, keep_going, kernel
from solvers.threads import side_by_side

BURST_WORK = 8e6
"""Cell-steps between two checkpoints: a few milliseconds."""
PACKED_BURST_WORK = 4e5
"""After each of these, packed numbers may give way to floats."""


class Segment(NamedTuple):
    """Equal steps through a span of time in which the chain stays the same."""

    epoch: int
    begin: float
    end: float
    steps: int


class Method(Enum):
    EXPLICIT = auto()
    IMPLICIT = auto()
    LOGARITHMIC = auto()
    """Steps in log ψ, which take the place of the chain at low noise."""
    SPLIT = auto()
    """Steps along the drift, between steps of each axis' own noise."""


@dataclass(frozen=True)
class Schedule:
    """The segments from time 0 to the horizon, and after which of their steps (0 and the last too) a slice is kept."""

    segments: Sequence[Segment]
    method: Method
    kept: Array

    @classmethod
    def keeping(cls, segments: Sequence[Segment], method: Method, wanted: Array) -> Schedule:
        """Keep the slices nearest to the wanted times."""
        ends = np.cumsum([0, *(segment.steps for segment in segments)])
        nearest = np.rint(np.interp(wanted, [0, *(segment.end for segment in segments)], ends)).astype(np.int64)
        return cls(segments, method, np.union1d(nearest, ends[[0, -1]]))

    @property
    def implicit(self) -> bool:
        return self.method is Method.IMPLICIT

    @property
    def times(self) -> Array:
        ends = np.cumsum([0, *(segment.steps for segment in self.segments)])
        return np.interp(self.kept, ends, [0, *(segment.end for segment in self.segments)])

    @property
    def steps(self) -> int:
        return int(self.kept[-1])

    def ends_only(self) -> Schedule:
        """The same steps, keeping only the first slice and the last."""
        return Schedule(self.segments, self.method, self.kept[[0, -1]])

    def thinned(self, stride: int) -> Schedule:
        """The same steps, keeping one slice in so many, and the last."""
        return Schedule(self.segments, self.method, np.union1d(self.kept[::stride], self.kept[-1:]))

    def halved(self) -> Schedule:
        """The same slices, by steps half as long."""
        return Schedule(
            [segment._replace(steps=2 * segment.steps) for segment in self.segments], self.method, 2 * self.kept
        )


@dataclass(frozen=True)
class Slices:
    """The log of a field at rising `times`: `tops` (time,) holds its maximum, `logs` (time, ny, nx) the rest."""

    times: Array
    logs: Array
    tops: Array

    def extrapolated(self, finer: Slices) -> Slices:
        """Cancel the leading error of implicit steps, given the same slices by steps half as long. Uses that up."""
        _extrapolate(self.logs.reshape(-1), finer.logs.reshape(-1))
        tops = 2 * finer.tops - np.where(np.isfinite(self.tops), self.tops, 0)
        return Slices(self.times, finer.logs, tops)

    def raised(self, power: float) -> Slices:
        """The field to a power of either sign. Where it was zero, it stays so."""
        if power == 1:
            return self
        logs = np.where(self.logs > -np.inf, self.logs * self.logs.dtype.type(power), -np.inf)
        shift = np.maximum(logs.max(axis=(1, 2)), -1e38)
        return Slices(self.times, logs - shift[:, None, None], self.tops * power + shift)

    @classmethod
    def of(cls, times: Array, logs: Array) -> Slices:
        """Slices from `logs` (time, ny, nx), each measured from its own top."""
        tops = logs.max(axis=(1, 2))
        shifts = np.where(np.isfinite(tops), tops, 0)[:, None, None]
        return cls(times, np.subtract(logs, shifts, out=np.empty(logs.shape, np.float32)), tops)


class Stepper:
    """Steps through the chains of a problem, one for each epoch."""

    def __init__(self, chain_of: Callable[[int], Chain], checkpoint: Checkpoint = keep_going) -> None:
        self._chain_of = chain_of
        self._checkpoint = checkpoint
        self._lock = threading.Lock()

    def backward(self, log_terminal: Array, schedule: Schedule, dtype: type = np.float32) -> Slices:
        """ψ(x, t) = E[exp(−∫k) ψ(X, horizon)], from log ψ at the horizon."""
        return self._march(log_terminal, schedule, dtype, forward=False)

    def forward(self, log_mass: Array, schedule: Schedule, dtype: type = np.float32) -> Slices:
        """The mass in each cell that has survived the killing, from its log at time 0."""
        if len(log_mass) == 1:
            return self._march(log_mass, schedule, dtype, forward=True)
        turned = self._march(log_mass.T, schedule, dtype, forward=True)
        logs = turned.logs.reshape(-1, *log_mass.shape)
        for upright, each in zip(logs, turned.logs, strict=True):  # in place, to save as much memory again
            upright[...] = each.T.copy()
        return Slices(turned.times, logs, turned.tops)

    def extrapolating(self, march: Callable[[Array, Schedule], Slices], first: Array, schedule: Schedule) -> Slices:
        """`backward` or `forward`; and for implicit steps, again with steps half as long, to cancel their error."""
        if not schedule.implicit:
            return march(first, schedule)
        pair = schedule, schedule.halved()
        coarse, fine = side_by_side(lambda each: march(first, each), pair, first.size >= SHARED_FROM)
        return coarse.extrapolated(fine)

    def plainly(self, first: Array, schedule: Schedule, forward: bool = False) -> Array:
        """(time, ny, nx) with no logs: an expectation of either sign, or a mass, to the last digit."""
        turned = forward and len(first) > 1
        first = first.T if turned else first
        values, out = np.pad(np.array(first, np.float64, order="C"), 1), np.empty((len(schedule.kept), *first.shape))
        out[0 if forward else -1] = first
        spare = np.zeros((PIPELINE + 1, values.shape[1]))
        for weights, shared, steps, places in self._stretches(schedule, forward, lambda: BURST_WORK / first.size):
            for count, place in zip(steps.tolist(), places.tolist(), strict=True):
                sweep_plainly(values, weights, schedule.implicit, count, spare, 0)
                if shared:
                    values *= np.exp(-shared * count)
                if place >= 0:
                    out[place] = values[1:-1, 1:-1]
        return out.swapaxes(1, 2) if turned else out

    def separable(self, schedule: Schedule) -> SeparablePropagator | None:
        """For many passes from end to end, if the schedule allows it."""
        if schedule.implicit or len(schedule.segments) > 1:
            return None
        weights, shared, _, _ = next(self._stretches(schedule, False, lambda: BURST_WORK))
        return SeparablePropagator.of(weights, schedule.steps, -shared * schedule.steps)

    def _stretches(
        self, schedule: Schedule, forward: bool, burst: Callable[[], float]
    ) -> Iterator[tuple[Array, float, Array, Array]]:
        """For each `burst` of so many steps at most: weights, the shared killing in a step, steps and their places."""
        kept = schedule.kept if forward else schedule.steps - schedule.kept[::-1]
        done, step = 0, None
        for segment in schedule.segments if forward else schedule.segments[::-1]:
            with self._lock:
                chain, dt = self._chain_of(segment.epoch), (segment.end - segment.begin) / segment.steps
            step = build_step(chain, dt, schedule.implicit, step)
            weights = (step.transposed() if forward else step).weights
            for steps, places in bursts_of(done, done + segment.steps, kept, burst):
                self._checkpoint()
                yield (
                    weights,
                    chain.shared_rate * dt,
                    steps,
                    places if forward or places[0] < 0 else len(kept) - 1 - places,
                )
            done += segment.steps

    def _march(self, first: Array, schedule: Schedule, dtype: type, forward: bool) -> Slices:
        top, count = float(first.max()), len(schedule.kept)
        slices = Slices(schedule.times, np.empty((count, *first.shape), dtype), np.full(count, top))
        relative = first - top if top > -np.inf else first
        relative = np.where(relative > -np.inf, np.maximum(relative, LOWEST_LOG), -np.inf)
        slices.logs[0 if forward else -1] = relative
        psi = WideField(relative, top)

        def burst() -> float:
            longest = BURST_WORK / first.size
            return min(max(PACKED_BURST_WORK / first.size, schedule.steps / 12), longest) if psi.is_packed else longest

        for weights, shared, steps, places in self._stretches(schedule, forward, burst):
            tops = psi.advance(weights, schedule.implicit, steps, places, slices.logs) - shared * steps.cumsum()
            psi.log_unit -= shared * steps.sum()
            if places[0] >= 0:
                slices.tops[places] = tops
        return slices


@kernel
def _extrapolate(coarse: Array, fine: Array) -> None:
    for k in range(len(fine)):
        fine[k] += fine[k] - coarse[k] if coarse[k] > -np.inf else fine.dtype.type(0)


def bursts_of(begin: int, end: int, kept: Array, most: Callable[[], float]) -> Iterator[tuple[Array, Array]]:
    """Split steps into bursts of at most `most`. Each is the steps to each of a run of kept slices, and their places;
    or else a stretch that keeps nothing, whose place is −1."""
    while begin < end:
        stop = min(end, begin + max(1, int(most())))
        places = np.arange(kept.searchsorted(begin, "right"), kept.searchsorted(stop, "right"))
        marks = kept[places] if len(places) else np.array([stop])
        steps = marks.copy()
        steps[1:] -= marks[:-1]
        steps[0] -= begin
        yield steps, places if len(places) else np.array([-1])
        begin = int(marks[-1])


def slice_at(times: Array, slices: Array, time: float) -> Array:
    """Slices at rising `times`, read at any time. A cell that is infinite in one neighbour takes the nearer one."""
    later = min(max(int(times.searchsorted(time)), 1), len(times) - 1)
    share = min(max(float((time - times[later - 1]) / (times[later] - times[later - 1])), 0.0), 1.0)
    before, after = slices[later - 1], slices[later]
    with np.errstate(invalid="ignore"):
        blend = before + share * (after - before)
    return np.where(np.isfinite(blend), blend, after if share > 0.5 else before)
