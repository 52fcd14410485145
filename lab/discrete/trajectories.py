"""An agent through time: its marginals and its crowd, in the true world and in the one it believes in."""

import functools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lab.diffusion.arrival_time import rounded_up
from lab.discrete.agent import Agent, Returns
from lab.discrete.lattice import Lattice
from solvers.finite.forward import Walking
from solvers.jit import Array, Checkpoint
from solvers.paths.time_steps import TIMES

MOST_MARGINALS, MOST_PLACES = 2_000_000, 2_000_000
PILOT_WALKERS, PATIENCE = 100, 4
"""With no horizon, the clock runs until so many walkers have ended, or for PATIENCE steps to each state."""
UNSEEN = 1e-7


class Occupancy(NamedTuple):
    """marginals: (step, state). walkers: (step, walker) states. earned: (walker,)."""

    marginals: Array
    walkers: Array
    earned: Array


@dataclass(frozen=True)
class Trajectories:
    """Marginals are kept at the `steps`, and walkers at the `ticks`. After `last_move`, every walker has ended."""

    lattice: Lattice
    steps: Array
    ticks: Array
    actual: Occupancy
    believed: Occupancy
    returns: Returns
    last_move: int

    @classmethod
    def of(
        cls,
        lattice: Lattice,
        agent: Agent,
        span: int,
        infinite_horizon: bool,
        discount: float,
        seed: int,
        count: int,
        checkpoint: Checkpoint,
    ) -> Trajectories:
        """An agent's marginals and `count` walkers over `span` steps, as it believes and as they are."""
        process = agent.process
        steps, ticks = some_steps(span, MOST_MARGINALS // process.size), some_steps(span, MOST_PLACES // count)
        laws = agent.spreadings(discount, steps, *[UNSEEN] * infinite_horizon)
        crowds = [Walking(process, discount, ticks, seed, count) for _ in laws]
        agent.lead(span, checkpoint, *zip(laws, crowds, strict=True))
        occupancies = [
            Occupancy(law.marginals, crowd.states, crowd.earned) for law, crowd in zip(laws, crowds, strict=True)
        ]
        returns = agent.steady_returns() if infinite_horizon else agent.returns_of(laws)
        return cls(
            lattice,
            steps,
            ticks,
            occupancies[0],
            occupancies[-1],
            returns,
            max(int(each.lifetimes.max()) for each in crowds),
        )

    def paths(self) -> Array:
        """(time, 2, walker) of the true crowd, on the clock and in the units of all crowds."""
        nearest = np.rint(np.interp(TIMES * self.ticks[-1], self.ticks, np.arange(len(self.ticks)))).astype(int)
        places = self.lattice.places(self.actual.walkers[nearest, :1000])
        return (places + 0.5 + offsets_in_cell(places.shape[2])) / np.float32(max(self.lattice.states.shape))


def some_steps(span: int, most: int) -> Array:
    """Up to about the `most` whole steps, spread evenly from 0 to `span`."""
    return np.unique(np.linspace(0, span, min(span + 1, max(most, 8))).round().astype(int))


@functools.lru_cache(maxsize=8)
def offsets_in_cell(count: int) -> Array:
    """(2, walker): each one's own place within a cell, as the seeds of a sunflower."""
    numbers = np.arange(count) + 0.5
    radii, angles = 0.36 * np.sqrt(numbers / count), numbers * np.pi * (3 - np.sqrt(5))
    return (radii * np.array([np.cos(angles), np.sin(angles)])).astype(np.float32)


def playing_steps(agent: Agent, seed: int, checkpoint: Checkpoint) -> int:
    """For a world with no horizon."""
    size = agent.process.size
    usual, trial_walkers, done = (
        int(10 * size**0.5 + 50),
        Walking(agent.process, 1.0, np.zeros(0, int), seed, PILOT_WALKERS),
        0,
    )
    while done < PATIENCE * size + usual:
        agent.lead(done + usual, checkpoint, [trial_walkers])
        if (done := 2 * done + usual) > (longest := np.sort(trial_walkers.lifetimes)[-3]):
            return max(int(rounded_up(float(longest))), 1)
    return int(rounded_up(usual))
