"""What MPPI paid beyond V, with a martingale taken out as a control variate.

Each kick of noise changes the cost to come by ∇V·kick, whose mean is zero whatever the controller does. Taking those
away leaves the mean as it was, and most of the scatter goes.
"""

import math
from dataclasses import dataclass

import numpy as np

from lab.diffusion.solution import Solution
from lab.diffusion.steering import policy_of
from lab.planning.controller import Controller, Episode
from lab.statistics.estimate import UNKNOWN, Estimate
from solvers.jit import Array
from solvers.mppi.episode import MET, TALLY
from solvers.mppi.plant import ARRIVED, COLLIDED
from solvers.sampling.optimal_control import controls_along


@dataclass(frozen=True)
class EpisodeCosts:
    """For each episode, in the user's units: what it `paid`, NaN if it never finished, and its `martingale`."""

    paid: Array
    martingale: Array
    value: Estimate
    why_not: str

    @property
    def regrets(self) -> Array:
        return self.paid + self.martingale - self.value.value

    @property
    def cost(self) -> Estimate:
        return UNKNOWN if self.why_not else Estimate.of(self.paid + self.martingale) or UNKNOWN

    @property
    def regret(self) -> Estimate:
        cost, error = self.cost
        return Estimate(cost - self.value.value, error and math.hypot(error, self.value.error or 0))

    @property
    def survivors_cost(self) -> Estimate:
        return Estimate.of(self.paid[np.isfinite(self.paid)]) or UNKNOWN


def optimal_controls(solution: Solution, controller: Controller, episodes: list[Episode]) -> Array:
    """(tick, 2, episode) of u* where each episode planned, in reduced units."""
    paths = np.full((controller.ticks, 2, len(episodes)), np.nan)
    for number, episode in enumerate(episodes):
        paths[: len(episode.track) - 1, :, number] = episode.track[:-1, :2]
    times = np.arange(controller.ticks) / controller.ticks
    return controls_along(controller.plant.world, controller.model.cost_tables, policy_of(solution), times, paths)


def episode_costs(
    solution: Solution, controller: Controller, episodes: list[Episode], former: EpisodeCosts | None
) -> EpisodeCosts:
    """The `former` costs are those of the first few episodes."""
    problem, lam, new = solution.problem, solution.lam, episodes[len(former.paid) if former else 0 :]
    controls = optimal_controls(solution, controller, new)
    kicks = [
        np.sum(episode.track[:-1, MET : MET + 2] * controls[: len(episode.track) - 1, :, k])
        for k, episode in enumerate(new)
    ]
    starts = np.array([episode.track[0, :2] for episode in new]).T.copy()
    owed = -lam * solution.log_psi_at(0.0, starts)
    with np.errstate(invalid="ignore"):
        head_start = np.nan_to_num(solution.value - owed, posinf=0, neginf=0)
    martingale = lam * np.array(kicks) / (2 * problem.motion.noise) + head_start
    paid = np.array(
        [episode.track[-1, TALLY] * lam + problem.least_cost if episode.fate == ARRIVED else np.nan for episode in new]
    )
    if former:
        paid, martingale = np.concatenate([former.paid, paid]), np.concatenate([former.martingale, martingale])
    why_not = ""
    if any(episode.fate == COLLIDED for episode in episodes):
        why_not = "An episode hit a wall, so the survivors' cost is not comparable with V."
    elif np.isnan(paid).any():
        why_not = "An episode ran out of time, so the others' cost is not comparable with V."
    elif controller.plant.shoves.any():
        why_not = "V knows nothing of the shoves, so the cost is not comparable with it."
    return EpisodeCosts(paid, martingale, solution.estimate, why_not)
