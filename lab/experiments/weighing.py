"""V = −λ log of a mean weight, and how far that can be believed."""

import math
from typing import NamedTuple

import numpy as np

from solvers.jit import Array

FEWEST_THAT_COUNT = 30
MISSED, TOO_FEW, NONE_THROUGH = "it missed the rare paths", "too few paths count", "no path got through"


class Weighed(NamedTuple):
    """In units of λ: −log of the mean weight, and its error. scatter: the weights' relative variance."""

    value: float
    error: float
    scatter: float


def weigh(logs: Array, per_start: int, has_edges: bool = False) -> Weighed:
    """logs: (itself and its twin at twice the time step, draw). Each run of `per_start` draws shares a start.

    The error holds the scatter, and the step's own: a third of the twins' gap, or if the costs have edges, two thirds.
    """
    groups = logs.reshape(2, -1, per_start)
    tops = groups.max(axis=2)
    if not np.isfinite(tops[0]).all():
        return Weighed(math.inf, math.inf, math.inf)
    weights = np.exp(np.minimum(groups - tops[0][:, None], 300))
    means = weights.mean(axis=2)
    scatters = weights[0].var(axis=1, ddof=int(per_start > 1)) / means[0] ** 2
    values = -np.log(means[0]) - tops[0]
    # The log of a noisy mean is low, by half its variance. Among many starts, that would outlast their mean.
    bias = float(scatters.mean()) / (2 * per_start) * (len(values) > 1)
    variance = values.var(ddof=1) / len(values) if len(values) > 1 else scatters[0] / per_start
    gap = math.log(max(float(np.mean(means[1] / means[0])), 1e-9))
    return Weighed(
        float(values.mean()) - bias,
        math.sqrt(variance + (gap * (1 + has_edges) / 3) ** 2 + bias**2),
        float(scatters.mean()),
    )
