"""Weighted samples: V = −λ log of a mean weight, how far that can be believed, and resampling."""

import math
from typing import NamedTuple

import numpy as np

from solvers.elementary import normalised_weights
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


def effective_size(weights: Array) -> float:
    """1/Σw², for weights that sum to 1; and 0 if there are none."""
    squares = float(np.sum(weights**2))
    return 1 / squares if squares else 0.0


def tempered(logs: Array, least_size: float, factor: float) -> Array:
    """Weights, flattened by a `factor` at a time until their effective size is enough."""
    while effective_size(weights := normalised_weights(logs)) < least_size:
        logs = logs * factor
    return weights


def systematic_picks(weights: Array, offset: float = 0.5, count: int = 0) -> Array:
    """Evenly spaced draws: a `count`, or else as many as there are weights, when equal ones are each picked once."""
    count = count or len(weights)
    places = (np.arange(count) + offset) / max(count, 1)
    return np.minimum(np.searchsorted(np.cumsum(weights), places), len(weights) - 1)
