"""The fixed ticks at which every path is recorded, and the steps between them, which suit the scene."""

import functools
from typing import NamedTuple

import numpy as np

from solvers.jit import Array
from solvers.mesh import wrapped

TICKS = 200

# The control stiffens toward the horizon, so the last ticks are shorter.
_lengths = np.minimum(1, 0.3 * 1.12 ** np.arange(TICKS))[::-1]
TIMES = np.concatenate([[0], np.cumsum(_lengths)]) / _lengths.sum()
TIMES[-1] = 1.0
TIMES.flags.writeable = False
LONGEST_TICK = float(TIMES[1])
APPROACH = 3 * LONGEST_TICK
"""From this long before a sudden change, steps shorten toward it."""
BRIEFEST = 1e-8
"""A step that is shorter stands for an instant."""


class TimeGrid(NamedTuple):
    """times: (step + 1,) the ends of the steps. ticks: (step,) the tick that holds each.
    fresh: (step,) whether the fields change as it begins. lands: (step,) whether it is drawn from its tilted law.
    """

    times: Array
    ticks: Array
    fresh: Array
    lands: Array

    @classmethod
    def of(cls, changes: Array, pieces: int = 1, marks: Array = TIMES, landings: Array = TIMES[:0]) -> TimeGrid:
        """Steps that end at each tick, mark and change of the fields, and are then cut into `pieces`. One that ends at
        a landing stays whole, and takes in any instant that follows."""
        return cls._of(pieces, *(np.asarray(each, np.float64).tobytes() for each in (changes, marks, landings)))

    @classmethod
    @functools.lru_cache(maxsize=4)
    def _of(cls, pieces: int, *given: bytes) -> TimeGrid:
        changes, marks, landings = map(np.frombuffer, given)
        others = np.unique(np.concatenate([changes, marks, landings]))
        ends = np.union1d(TIMES, others[_apart(others, TIMES) > 1e-12])
        landed = _apart(ends, landings) <= 1e-12
        instants = np.flatnonzero(landed[:-1] & (np.diff(ends) < BRIEFEST))
        landed[instants + 1] = True
        instants = instants[_apart(ends[instants], TIMES) > 0]
        ends, landed = np.delete(ends, instants), np.delete(landed, instants)
        counts = np.where(landed[1:] | (np.diff(ends) < BRIEFEST), 1, pieces)
        places = np.concatenate([[0], np.cumsum(counts)])
        times = np.interp(np.arange(places[-1] + 1), places, ends)
        times[places] = ends
        lands, ticks = np.repeat(landed[1:], counts), TIMES.searchsorted(times[:-1], "right") - 1
        return cls(times, ticks, (_apart(times[:-1], changes) <= 1e-12) | np.append(True, lands[:-1]), lands)


def _apart(times: Array, others: Array) -> Array:
    """From each time to the nearest of the others."""
    others = np.concatenate([[-np.inf], np.sort(others), [np.inf]])
    later = others.searchsorted(times)
    return np.minimum(others[later] - times, times - others[later - 1])


def tick_at(time: float) -> tuple[int, float]:
    """The tick that holds a time, and how much of it has passed."""
    place = float(np.interp(time, TIMES, np.arange(TICKS + 1)))
    tick = min(int(place), TICKS - 1)
    return tick, place - tick


def positions_at(paths: Array, time: float, periods: tuple[float, float]) -> Array:
    """(2, particle) of some paths (time, 2, particle), between two ticks. A period of 0 stands for none."""
    tick, share = tick_at(time)
    steps = paths[tick + 1] - paths[tick]
    places = paths[tick] + np.float32(share) * steps
    for axis in np.flatnonzero(periods):
        places[axis] = (paths[tick, axis] + np.float32(share) * wrapped(steps[axis], periods[axis])) % periods[axis]
    return places
