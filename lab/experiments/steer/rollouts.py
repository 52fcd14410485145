"""Planning by sampling: passive rollouts, each weighed by exp(−cost/λ)."""

from dataclasses import dataclass

import numpy as np

from lab.diffusion.crowds import PassiveCrowd
from lab.diffusion.rejection import start_correction
from lab.diffusion.solution import Solution
from lab.diffusion.steering import ended
from lab.statistics.importance_weights import effective_size
from solvers.elementary import normalised_weights
from solvers.jit import Array, Checkpoint

MOST_DRAWN = 300


@dataclass(frozen=True)
class Rollouts:
    """costs: (rollout,) in the user's units, ∞ for one that met a wall. weights: (rollout,) sum to 1, or are all 0.
    drawn: (time, 2, n) the weightiest paths, NaN after a wall, with their `drawn_weights`.
    mean: (time, 2) the weighted mean path, if any rollout has weight.
    """

    lam: float
    value: float
    costs: Array
    weights: Array
    drawn: Array
    drawn_weights: Array
    mean: Array | None

    @property
    def ess(self) -> float:
        return effective_size(self.weights)

    def ess_at(self, lambdas: Array) -> Array:
        """What the ESS of these same rollouts would be at other λ, if any has weight."""
        excess = (self.costs - self.costs.min()).astype(np.float32)
        weights = np.exp(np.maximum(np.outer((-1 / lambdas).astype(np.float32), excess), np.float32(-40)))
        return weights.sum(axis=1) ** 2 / np.einsum("lr,lr->l", weights, weights)


def weigh_rollouts(solution: Solution, passive: PassiveCrowd, count: int, checkpoint: Checkpoint) -> Rollouts:
    """The rollouts are the first `count` passive paths, so up to the crowd's size they cost nothing more."""
    problem, lam = solution.problem, solution.lam
    if count > passive.count:
        passive = PassiveCrowd(problem, lam, passive.seed, count, checkpoint)
    crowd, nats = passive.priced.crowd, passive.priced.costs[:count]
    paths = crowd.paths
    weights = normalised_weights(-nats)
    for_mean = normalised_weights(start_correction(solution, paths[0, :, :count]) - nats)
    mean = np.einsum("tap,p->ta", paths[:, :, :count], for_mean.astype(np.float32)) if for_mean.any() else None
    drawn = np.argsort(nats, kind="stable")[:MOST_DRAWN]
    shown = ended(paths.take(drawn, axis=2), crowd.last_tick[drawn])
    return Rollouts(lam, solution.value, nats * lam + problem.least_cost, weights, shown, weights[drawn], mean)
