"""Planning by sampling: passive rollouts, each weighed by exp(−cost/λ)."""

from dataclasses import dataclass

import numpy as np

from lab.experiments.steer.crowds import Passive
from lab.experiments.steer.solution import Solution
from solvers.elementary import normalised_weights
from solvers.grid.interpolate import log_at
from solvers.jit import Array
from solvers.paths.clock import TICKS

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


def effective_size(weights: Array) -> float:
    """1/Σw², for weights that sum to 1; and 0 if there are none."""
    squares = float(np.sum(weights**2))
    return 1 / squares if squares else 0.0


def ended(paths: Array, last_tick: Array) -> Array:
    """The paths, with NaN from where each met a wall."""
    return np.where(np.arange(TICKS + 1)[:, None, None] <= last_tick, paths, np.float32(np.nan))


def start_correction(solution: Solution, starts: Array) -> Array:
    """log 1/ψ(x₀, 0), up to a constant. Conditioning favours cheap starts, and this weight undoes that."""
    if solution.problem.origin.is_point:
        return np.zeros(starts.shape[1])
    points = np.ascontiguousarray(starts, np.float64)
    logs = log_at(solution.mesh, solution.problem.walls, 0.0, solution.slices.logs[0], points)
    return np.where(np.isfinite(logs), -logs, -np.inf)


def weigh_rollouts(solution: Solution, passive: Passive, count: int) -> Rollouts:
    """The rollouts are the first `count` passive paths, so up to the crowd's size they cost nothing more."""
    problem, lam = solution.problem, solution.lam
    if count > passive.count:
        passive = Passive(problem, lam, passive.seed, count)
    paths, prices = passive.paths, passive.prices
    nats = prices.costs[:count]
    weights = normalised_weights(-nats)
    for_mean = normalised_weights(start_correction(solution, paths[0, :, :count]) - nats)
    mean = np.einsum("tap,p->ta", paths[:, :, :count], for_mean.astype(np.float32)) if for_mean.any() else None
    drawn = np.argsort(nats, kind="stable")[:MOST_DRAWN]
    shown = ended(paths.take(drawn, axis=2), prices.last_tick[drawn])
    return Rollouts(lam, solution.value, nats * lam + problem.least_cost, weights, shown, weights[drawn], mean)
