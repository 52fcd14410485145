"""How long to wait for nearly all paths to arrive, from a few steady solves with an added killing rate."""

import math
from collections.abc import Callable

import numpy as np
lazy from scipy.special import gammaincinv

NEARLY_ALL = 0.99
MARGIN = 1.01
TRIES = 8


def time_for_nearly_all(log_transform: Callable[[float], float]) -> float | None:
    """`log_transform(s)` is log E exp(−sτ). A delayed gamma law is fitted to it at three rates.

    That is exact for a memoryless wait, and close for a journey. None if no time passes, or no path arrives.
    """
    rate = 1.0
    for _ in range(TRIES):
        first = -log_transform(rate)
        if 0.15 < first < 0.7 or not math.isfinite(first):
            break
        rate *= 0.35 / math.expm1(min(max(first, 1e-9), 40))
    if not 0.15 < first < 0.7:
        return None
    falls = np.array([first, -log_transform(2 * rate), -log_transform(3 * rate)])
    # Each fall is delay·k + shape·log(1 + scale·k). The two bends are free of the delay, and their ratio of the shape.
    scales = np.geomspace(1e-4, 100, 2000)
    logs = np.log1p(np.outer(np.arange(4), scales))
    bends, their_bends = -np.diff([0, *falls], 2), -np.diff(logs, 2, axis=0)
    if not bends.min() > 1e-9:
        return float(first / rate * MARGIN)
    best = np.abs(their_bends[1] / their_bends[0] - bends[1] / bends[0]).argmin()
    shape, scale = bends[0] / their_bends[0, best], scales[best]
    delay = first - shape * logs[1, best]

    return max(delay + scale * float(gammaincinv(shape, NEARLY_ALL)), first) / rate * MARGIN


def rounded_up(time: float) -> float:
    """To two figures, so that the scrubber holds still under small edits."""
    unit = 10.0 ** (math.floor(math.log10(time)) - 1)
    return float(f"{math.ceil(time / unit) * unit:.3g}")
