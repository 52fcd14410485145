"""Whether two samples come from one law, by Kolmogorov and Smirnov's distance between their marginals."""

import math

import numpy as np

from solvers.jit import Array

FINE_BINS = 1440
OFFSET = 0.13
"""In bins. Paths pile up on a goal's face, which often lies at a round number, and no bin should end there."""
CHANCE = 0.05


def histogram(positions: Array, side: float, weights: Array | None = None) -> Array:
    """The share of a sample in each of `FINE_BINS` along a side. Ended particles are left out."""
    alive = np.isfinite(positions)
    bins = np.clip((positions[alive] * (FINE_BINS / side) + OFFSET).astype(np.intp), 0, FINE_BINS - 1)
    counts = np.bincount(bins, None if weights is None else weights[alive], FINE_BINS)
    return counts / (counts.sum() or 1)


def distance(one: Array, other: Array) -> float:
    """The largest gap between the cumulative shares of two histograms."""
    return float(np.abs(np.cumsum(one - other)).max())


def chance_distance(one_size: float, other_size: float, marginals: int) -> float:
    """The distance, in the worst of the marginals, that two samples of one law exceed one time in twenty."""
    return min(math.sqrt(math.log(2 * marginals / CHANCE) / 2 * (1 / one_size + 1 / other_size)), 1.0)


def size_by_scatter(histograms: list[Array]) -> float:
    """The size of an independent sample that is as sure as the mean of some independent runs; ∞ if they all agree."""
    shares = np.cumsum(histograms, axis=1)
    mean, scatter = shares.mean(axis=0), float(shares.var(axis=0, ddof=1).sum()) / len(shares)
    return float((mean * (1 - mean)).sum()) / scatter if scatter > 1e-12 else math.inf
