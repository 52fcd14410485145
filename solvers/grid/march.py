"""Stepping a field through time: backward for an expectation, forward by the exact transpose for a density."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from solvers.grid import wide
from solvers.grid.chain import Chain
from solvers.grid.steps import Step, build_step
from solvers.grid.sweeps import HEADROOM, PIPELINE, sweep
from solvers.jit import Array, Checkpoint, keep_going

BURST_WORK = 8e6
"""Cell-steps between two checkpoints: a few milliseconds."""
FLOAT_RANGE = 690.0


class Leg(NamedTuple):
    """Equal steps through a span of time in which the chain stays the same."""

    epoch: int
    begin: float
    end: float
    steps: int


@dataclass(frozen=True)
class Schedule:
    """The legs from time 0 to the horizon, and after which of all their steps (0 and the last too) a slice is kept."""

    legs: Sequence[Leg]
    implicit: bool
    kept: Array

    @classmethod
    def keeping(cls, legs: Sequence[Leg], implicit: bool, wanted: Array) -> "Schedule":
        """Keep the slices nearest to the wanted times."""
        ends = np.cumsum([0, *(leg.steps for leg in legs)])
        nearest = np.rint(np.interp(wanted, [0, *(leg.end for leg in legs)], ends)).astype(np.int64)
        return cls(legs, implicit, np.union1d(nearest, ends[[0, -1]]))

    @property
    def times(self) -> Array:
        ends = np.cumsum([0, *(leg.steps for leg in self.legs)])
        return np.interp(self.kept, ends, [0, *(leg.end for leg in self.legs)])

    @property
    def steps(self) -> int:
        return int(self.kept[-1])

    def ends_only(self) -> "Schedule":
        return Schedule(self.legs, self.implicit, self.kept[[0, -1]])

    def halved(self) -> "Schedule":
        """The same slices, by steps half as long."""
        return Schedule([leg._replace(steps=2 * leg.steps) for leg in self.legs], self.implicit, 2 * self.kept)


@dataclass(frozen=True)
class Slices:
    """The log of a field at rising `times`: `tops` (time,) holds its maximum, `logs` (time, ny, nx) the rest."""

    times: Array
    logs: Array
    tops: Array

    def extrapolated(self, finer: "Slices") -> "Slices":
        """Cancel the leading error of implicit steps, given the same slices by steps half as long. Uses both up."""
        with np.errstate(invalid="ignore"):
            np.subtract(finer.logs, self.logs, out=self.logs)
            np.add(finer.logs, self.logs, out=finer.logs, where=np.isfinite(self.logs))
            tops = np.where(np.isfinite(self.tops), 2 * finer.tops - self.tops, finer.tops)
        return Slices(self.times, finer.logs, tops)


class Stepper:
    """Steps through the chains of a problem, one for each epoch. It keeps the latest chain for another pass."""

    def __init__(self, chain_of: Callable[[int], Chain], checkpoint: Checkpoint = keep_going) -> None:
        self._chain_of = chain_of
        self._checkpoint = checkpoint
        self._latest: tuple[int, Chain] | None = None

    def backward(self, log_terminal: Array, schedule: Schedule, dtype: type = np.float32) -> Slices:
        """ψ(x, t) = E[exp(−∫k) ψ(X, horizon)], from log ψ at the horizon."""
        logs = np.empty((len(schedule.kept), *log_terminal.shape), dtype)
        tops = self._march(log_terminal, schedule, logs[::-1], forward=False)
        return Slices(schedule.times, logs, tops[::-1].copy())

    def forward(self, log_mass: Array, schedule: Schedule, dtype: type = np.float32) -> Slices:
        """The mass in each cell that has survived the killing, from its log at time 0."""
        logs = np.empty((len(schedule.kept), *log_mass.shape), dtype)
        turned = len(log_mass) > 1
        tops = self._march(log_mass.T if turned else log_mass, schedule, logs.swapaxes(1, 2) if turned else logs, True)
        return Slices(schedule.times, logs, tops)

    def _step(self, leg: Leg, implicit: bool) -> tuple[Step, float]:
        if self._latest is None or self._latest[0] != leg.epoch:
            self._latest = leg.epoch, self._chain_of(leg.epoch)
        chain, dt = self._latest[1], (leg.end - leg.begin) / leg.steps
        return build_step(chain, dt, implicit), chain.shared_rate * dt

    def _march(self, first: Array, schedule: Schedule, out: Array, forward: bool) -> Array:
        top = float(first.max())
        relative = first - top if top > -np.inf else first
        out[0] = relative
        # Floats are faster; packed numbers take over if any cell falls out of their range.
        if relative.min(where=relative > -np.inf, initial=0) > -FLOAT_RANGE:
            tops = self._attempt(np.exp(relative) * HEADROOM, HEADROOM, schedule, out, forward)
            if tops is not None:
                return tops + top
        tops = self._attempt(wide.pack(relative), int(wide.pack(np.zeros(1))[0]), schedule, out, forward)
        assert tops is not None
        return tops + top

    def _attempt(self, first: Array, unit: float, schedule: Schedule, out: Array, forward: bool) -> Array | None:
        psi = np.zeros((first.shape[0] + 2, first.shape[1] + 2), first.dtype)
        psi[1:-1, 1:-1] = first
        spare = np.zeros((PIPELINE + 1, psi.shape[1]), psi.dtype)
        tops, stored, killed, rescaled = np.zeros(len(out)), 1, 0.0, 0.0
        kept = schedule.kept if forward else schedule.steps - schedule.kept[::-1]
        done = 0
        for leg in schedule.legs if forward else schedule.legs[::-1]:
            step, shared = self._step(leg, schedule.implicit)
            weights = (step.transposed() if forward else step).weights
            for steps, keep in _bursts(done, done + leg.steps, kept, max(1, int(BURST_WORK / first.size))):
                self._checkpoint()
                logs, gains = np.empty((len(steps) * keep, *first.shape), out.dtype), np.empty(len(steps))
                if not sweep(psi, weights, step.implicit, steps, spare, unit, logs, gains):
                    return None
                if isinstance(unit, float):
                    gains = rescaled + np.cumsum(gains)
                    rescaled = gains[-1]
                losses = killed + shared * np.cumsum(steps)
                killed = losses[-1]
                if keep:
                    out[stored : stored + len(steps)], tops[stored : stored + len(steps)] = logs, gains - losses
                    stored += len(steps)
            done += leg.steps
        return tops


def _bursts(begin: int, end: int, kept: Array, most: int) -> Iterator[tuple[Array, bool]]:
    """Split steps into bursts of at most `most`: either a run of kept slices, or a stretch that keeps nothing."""
    while begin < end:
        stop = min(end, begin + most)
        within = kept[kept.searchsorted(begin, "right") : kept.searchsorted(stop, "right")]
        marks = within if len(within) else np.array([stop])
        steps = marks.copy()
        steps[1:] -= marks[:-1]
        steps[0] -= begin
        yield steps, len(within) > 0
        begin = int(marks[-1])


def slice_at(times: Array, slices: Array, time: float) -> Array:
    """Slices at rising `times`, read at any time. A cell that is infinite in one neighbour takes the nearer one."""
    later = min(max(int(times.searchsorted(time)), 1), len(times) - 1)
    share = min(max(float((time - times[later - 1]) / (times[later] - times[later - 1])), 0.0), 1.0)
    before, after = slices[later - 1], slices[later]
    with np.errstate(invalid="ignore"):
        blend = before + share * (after - before)
    return np.where(np.isfinite(blend), blend, after if share > 0.5 else before)
