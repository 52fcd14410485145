"""What MPPI paid beyond V, with the luck taken out.

Each kick of noise changes the cost to come by ∇V·kick, whose mean is zero whatever the controller does. Taking those
away leaves the mean as it was, and most of the scatter goes.
"""

import math
from dataclasses import dataclass

import numpy as np

from lab.diffusion.solution import Solution
from lab.diffusion.steering import guide_of
from lab.estimate import UNKNOWN, Estimate
from lab.experiments.mppi.pilot import Pilot, Ride
from solvers.jit import Array
from solvers.mppi.episode import MET, TALLY
from solvers.mppi.truth import ARRIVED, COLLIDED
from solvers.sampling.optimal import controls_along


@dataclass(frozen=True)
class Bills:
    """For each episode, in the user's units: what it `paid`, NaN if it never finished, and its `luck`."""

    paid: Array
    luck: Array
    value: Estimate
    why_not: str

    @property
    def regrets(self) -> Array:
        return self.paid + self.luck - self.value.value

    @property
    def cost(self) -> Estimate:
        return UNKNOWN if self.why_not else Estimate.of(self.paid + self.luck) or UNKNOWN

    @property
    def regret(self) -> Estimate:
        cost, error = self.cost
        return Estimate(cost - self.value.value, error and math.hypot(error, self.value.error or 0))

    @property
    def survivors_cost(self) -> Estimate:
        return Estimate.of(self.paid[np.isfinite(self.paid)]) or UNKNOWN


def optimal_controls(solution: Solution, pilot: Pilot, rides: list[Ride]) -> Array:
    """(tick, 2, ride) of u* where each ride planned, in reduced units."""
    paths = np.full((pilot.ticks, 2, len(rides)), np.nan)
    for number, ride in enumerate(rides):
        paths[: len(ride.track) - 1, :, number] = ride.track[:-1, :2]
    times = np.arange(pilot.ticks) / pilot.ticks
    return controls_along(pilot.truth.world, pilot.model.ground, guide_of(solution), times, paths)


def bills_of(solution: Solution, pilot: Pilot, rides: list[Ride], former: Bills | None) -> Bills:
    """The `former` bills are those of the first few rides."""
    problem, lam, new = solution.problem, solution.lam, rides[len(former.paid) if former else 0 :]
    controls = optimal_controls(solution, pilot, new)
    kicks = [
        np.sum(ride.track[:-1, MET : MET + 2] * controls[: len(ride.track) - 1, :, k]) for k, ride in enumerate(new)
    ]
    starts = np.array([ride.track[0, :2] for ride in new]).T.copy()
    owed = -lam * solution.log_psi_at(0.0, starts)
    with np.errstate(invalid="ignore"):
        head_start = np.nan_to_num(solution.value - owed, posinf=0, neginf=0)
    luck = lam * np.array(kicks) / (2 * problem.motion.noise) + head_start
    paid = np.array(
        [ride.track[-1, TALLY] * lam + problem.least_cost if ride.fate == ARRIVED else np.nan for ride in new]
    )
    if former:
        paid, luck = np.concatenate([former.paid, paid]), np.concatenate([former.luck, luck])
    why_not = ""
    if any(ride.fate == COLLIDED for ride in rides):
        why_not = "An episode hit a wall, so the survivors' cost is not comparable with V."
    elif np.isnan(paid).any():
        why_not = "An episode ran out of time, so the others' cost is not comparable with V."
    elif pilot.truth.shoves.any():
        why_not = "V knows nothing of the shoves, so the cost is not comparable with it."
    return Bills(paid, luck, solution.estimate, why_not)
