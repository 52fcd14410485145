"""Paths of r = |X| in d dimensions, by importance sampling. No grid is used.

A step is X′ = pull·X + width·ξ. Of ξ, only its part along X and the squared length of the rest matter, and that is one
chi-squared draw. So a step costs the same in any dimension, and its law is exact.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lab.statistics.importance_weights import effective_size, tempered
from solvers.elementary import normalised_weights
from solvers.jit import Array, Checkpoint
from solvers.sampling.radii import walk

MOST_ROUNDS = 40
GOOD_ENOUGH = 0.5
"""Fitting stops at this ESS/K, or once it no longer rises."""


class Draws(NamedTuple):
    """radii: (time, path). along: (step, path) the part of X′ along X. logs: (path,) of passive over sampled chance."""

    radii: Array
    along: Array
    logs: Array


@dataclass(frozen=True)
class Proposal:
    """`spreads` are each step's passive deviation. With pulls of 1, and those as widths, paths are passive."""

    dimensions: int
    start: float
    spreads: Array
    pulls: Array
    widths: Array

    @classmethod
    def passive(cls, dimensions: int, start: float, noise: float, times: Array) -> Proposal:
        """The proposal that is the passive law, with steps between the `times`."""
        spreads = np.sqrt(2 * noise * np.diff(times))
        return cls(dimensions, start, spreads, np.ones(len(spreads)), spreads)

    def draw(self, count: int, rng: np.random.Generator) -> Draws:
        """`count` paths of r, each with the log of its passive density over the proposal's."""
        shape = len(self.spreads), count
        along = rng.standard_normal(shape)
        rest = 2 * rng.standard_gamma((self.dimensions - 1) / 2, shape)
        logs = np.full(count, self.dimensions * np.log(self.widths / self.spreads).sum())
        radii = np.full((shape[0] + 1, count), self.start)
        walk(self.pulls, self.widths, self.spreads, along, rest, radii, logs)
        return Draws(radii, along, logs)

    def refitted(self, draws: Draws, weights: Array) -> Proposal:
        """By weighted least squares. For a cost in r² that is the optimal control itself."""
        before, after = draws.radii[:-1], draws.radii[1:]
        squares, overlap = before**2 @ weights, (before * draws.along) @ weights
        pulls = np.divide(overlap, squares, out=np.ones(len(squares)), where=squares > 0)
        variances = (after**2 @ weights - pulls * overlap) / self.dimensions
        return Proposal(self.dimensions, self.start, self.spreads, pulls, np.sqrt(np.maximum(variances, 1e-300)))


def fitted(
    proposal: Proposal, cost: Callable[[Array], Array], count: int, rng: np.random.Generator, checkpoint: Checkpoint
) -> Proposal:
    """The best of some rounds of the cross-entropy method. `cost` gives that of radii, in units of λ."""
    best, best_share, since = proposal, 0.0, 0
    for _ in range(MOST_ROUNDS):
        checkpoint()
        draws = proposal.draw(count, rng)
        logs = draws.logs - cost(draws.radii)
        share = effective_size(normalised_weights(logs)) / count
        best, since = (proposal, 0) if share >= best_share or best_share < 0.01 else (best, since + 1)
        best_share = max(share, best_share)
        if share > GOOD_ENOUGH or since == 2 or not share:
            break
        proposal = proposal.refitted(draws, tempered(logs, np.isfinite(logs).sum() / 4, 0.7))
    return best
