"""Planning by sampling: passive rollouts, each weighed by exp(−cost/λ)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lab.diffusion.crowds import PassiveCrowd
from lab.diffusion.rejection import start_correction
from lab.diffusion.solution import Solution
from lab.diffusion.steering import ended
from lab.statistics.importance_weights import effective_size
from solvers.elementary import normalised_weights
from solvers.jit import Array, Checkpoint
from solvers.mesh import mean_position

MOST_DRAWN = 300


@dataclass(frozen=True)
class Rollouts:
    """costs: (rollout,) in the user's units, ∞ for one that met a wall. weights: (rollout,) sum to 1, or are all 0.
    paths: (time, 2, n) begin with the rollouts' own. start_logs: (rollout,) undo the favour shown to cheap starts.
    """

    lam: float
    value: float
    costs: Array
    weights: Array
    paths: Array
    last_tick: Array
    start_logs: Array
    periods: tuple[float, float]

    @cached_property
    def _weightiest(self) -> Array:
        return np.argsort(self.costs, kind="stable")[:MOST_DRAWN]

    @cached_property
    def drawn(self) -> Array:
        """(time, 2, n) the weightiest paths, NaN after a wall."""
        return ended(self.paths.take(self._weightiest, axis=2), self.last_tick[self._weightiest])

    @property
    def drawn_weights(self) -> Array:
        return self.weights[self._weightiest]

    @cached_property
    def mean(self) -> Array | None:
        """(time, 2) the weighted mean path, if any rollout has weight."""
        weights = normalised_weights(self.start_logs - self.costs / self.lam).astype(np.float32)
        means = (mean_position(self.paths[:, axis, : len(weights)], weights, self.periods[axis]) for axis in range(2))
        return np.column_stack([*means]) if weights.any() else None

    @cached_property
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
    costs, start_logs = nats * lam + problem.least_cost, start_correction(solution, crowd.paths[0, :, :count])
    return Rollouts(
        lam,
        solution.value,
        costs,
        normalised_weights(-nats),
        crowd.paths,
        crowd.last_tick,
        start_logs,
        problem.frame.periods,
    )
