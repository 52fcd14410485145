"""What the particle and the vehicles have in common: the ride on show, and the record of all the episodes."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from lab.diffusion.crowds import Crowds
from lab.estimate import Estimate
from lab.experiments import Parts, results
from lab.experiments.mppi.pilot import Pilot, Ride, paths_of
from solvers.jit import Array, Checkpoint
from solvers.mppi.episode import ESS
from solvers.mppi.planner import NO_SURVIVOR, TOO_DEAR
from solvers.mppi.truth import ARRIVED, COLLIDED

STUCK = {
    NO_SURVIVOR: "No rollout survives, so the planner does what is safest.",
    TOO_DEAR: "Every rollout costs too much to compare, so the planner does what is safest.",
}
REPORTS = 10


@dataclass(frozen=True)
class Record:
    """For each episode so far: its fate, its time at the end, its mean ESS, and the share of its plans that failed."""

    fates: Array
    durations: Array
    sizes: Array
    stuck: Array
    paths: Array
    last_times: Array
    worst_verdict: int

    @classmethod
    def of(cls, rides: list[Ride]) -> "Record":
        ends = np.array([ride.times[-1] for ride in rides])
        return cls(
            np.array([ride.fate for ride in rides]),
            ends * rides[0].horizon,
            np.array([ride.track[:-1, ESS].mean() for ride in rides]),
            np.array([np.mean(ride.stuck > 0) for ride in rides]),
            paths_of(rides),
            ends,
            int(max(ride.stuck.max() for ride in rides)),
        )

    def share(self, fate: int) -> Estimate:
        """Its error is that of Wilson's interval, which does not vanish when all episodes agree."""
        share, count = float(np.mean(self.fates == fate)), len(self.fates)
        return Estimate(share, float(np.sqrt(count * share * (1 - share) + 0.25) / (count + 1)))

    def readouts(self, samples: int) -> dict[str, Any]:
        said = self.share(ARRIVED).readouts("success_rate") | self.share(COLLIDED).readouts("collision_rate")
        return said | {
            "ess_fraction": float(self.sizes.mean() / samples),
            "stuck_rate": float(self.stuck.mean()),
            "episodes": len(self.fates),
        }

    @property
    def notice(self) -> str:
        return f"In {self.stuck.mean():.2%} of plans: {STUCK[self.worst_verdict]}" if self.worst_verdict else ""


@dataclass(frozen=True)
class Result(results.Result):
    """`ride` is the scene's own. `live` is the one that was on show at the last edit, carried on from there."""

    pilot: Pilot | None = None
    ride: Ride | None = None
    live: Ride | None = None
    record: Record | None = None

    @property
    def shown(self) -> Ride | None:
        return self.live or self.ride

    @property
    def horizon(self) -> float | None:
        return self.shown.horizon if self.shown else None


def carried_on(parts: Parts, pilot: Pilot, former: Result, time: float, checkpoint: Checkpoint) -> Iterator[Parts]:
    """The `parts` and the live ride; or nothing, if that is over or has another clock, start or system."""
    ride = former.shown
    if not (ride and former.pilot) or ride.is_over_at(time):
        return
    alike = type(former.pilot.system) is type(pilot.system) and np.array_equal(
        former.pilot.starts[0, :2], pilot.starts[0, :2]
    )
    if alike and ride.ticks == pilot.ticks:
        legs = telling("live", pilot.take_over(ride, time, checkpoint))
        yield {**parts, "pilot": pilot, **next(legs)}
        yield from legs


def telling(name: str, rides: Iterator[Ride]) -> Iterator[Parts]:
    """The first legs one by one, since the clock is close behind, and later ones a few at a time."""
    told = time.monotonic()
    for number, ride in enumerate(rides):
        if number < 3 or ride.ended or time.monotonic() - told > 0.04:
            yield {name: ride}
            told = time.monotonic()


def in_batches(pilot: Pilot, count: int, checkpoint: Checkpoint) -> Iterator[list[Ride]]:
    """Ever more of the episodes."""
    rides, batch = list[Ride](), 2 * -(-count // (2 * REPORTS))
    for first in range(0, count, batch):
        rides = rides + pilot.several(range(first, min(first + batch, count)), checkpoint)
        yield rides


def crowd_of(record: Record, horizon: float) -> Crowds:
    return Crowds.drifting(record.paths, horizon, np.full(len(record.fates), -1), record.paths)
