"""The times at which every path is recorded. No grid changes them."""

import numpy as np

TICKS = 200

# The control stiffens toward the horizon, so the last ticks are shorter.
_lengths = np.minimum(1, 0.3 * 1.12 ** np.arange(TICKS))[::-1]
TIMES = np.concatenate([[0], np.cumsum(_lengths)]) / _lengths.sum()
TIMES[-1] = 1.0
TIMES.flags.writeable = False
LONGEST_TICK = float(TIMES[1])


def tick_at(time: float) -> tuple[int, float]:
    """The tick that holds a time, and how much of it has passed."""
    place = float(np.interp(time, TIMES, np.arange(TICKS + 1)))
    tick = min(int(place), TICKS - 1)
    return tick, place - tick
