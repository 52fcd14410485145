"""Active inference in a T-maze. Two moves are planned, an arm cannot be left, and the good arm is hidden.

A plan's expected free energy is G = −preference − information: the expected log preference for what it will see, and
how much that will tell it about the good arm. Plans are chosen in proportion to exp(−G/λ).
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, override

import numpy as np
lazy from scipy.special import xlogy

from lab.experiments.t_maze.settings import Cue, TMazeScene
from lab.results.instant import InstantAnswer, instant_experiment
from solvers.elementary import normalised_weights
from solvers.jit import Array

PLACES = ("left", "right", "cue", "stay")
PLANS = {
    "left": ("left", "left", "left"),
    "right": ("right", "right", "right"),
    "cue, then follow it": ("cue", "left", "right"),
    "cue, then defy it": ("cue", "right", "left"),
    **{f"{first}, then {second}": (first, second, second) for first in PLACES[2:] for second in PLACES},
}
"""The first move, and the second after each of the two things that the first may show."""
MOVES = {"left": "arm", "right": "arm", "cue": "cue", "stay": "stay"}


class Visit(NamedTuple):
    """A step of an episode: where it went, which of two things it saw, and its belief in the left arm after that."""

    place: str
    seen: int
    belief: float


@dataclass(frozen=True)
class TMazeAnswer(InstantAnswer):
    """By plan: `preference`, `information` and `chances`. `best` has the least G, and `episode` follows it."""

    preference: Array
    information: Array
    chances: Array
    best: str
    left_is_good: bool
    episode: tuple[Visit, ...]

    @property
    def first_moves(self) -> dict[str, float]:
        firsts = np.array([MOVES[plan[0]] for plan in PLANS.values()])
        return {move: float(self.chances[firsts == move].sum()) for move in ("cue", "arm", "stay")}

    @property
    def headline(self) -> tuple[str, float]:
        return "G", float(-(self.preference + self.information).max())

    @override
    def readouts(self) -> dict[str, Any]:
        best = list(PLANS).index(self.best)
        said = {"first_move": MOVES[PLANS[self.best][0]], "plan": self.best, "expected_free_energy": self.headline[1]}
        said |= {"preference": self.preference[best], "information": self.information[best]}
        return {"first_move_probability": self.first_moves} | said


def sights(cue: Cue, place: str) -> tuple[Array, Array]:
    """The chances (good arm, sight), and the log preference for each sight: a reward or a loss, or left or right."""
    first = {"left": cue.payout, "right": 1 - cue.payout, "cue": cue.reliability, "stay": 0.5}[place]
    return np.array([[first, 1 - first], [1 - first, first]]), np.array([1, -1]) * cue.stake * (MOVES[place] == "arm")


def _worth(cue: Cue, belief: Array, place: str) -> tuple[Array, Array]:
    """Of one move: its preference and information, and the joint chances (good arm, sight)."""
    chances, preferences = sights(cue, place)
    joint = belief[:, None] * chances
    marginal = joint.sum(axis=0)
    information = xlogy(joint, chances).sum() - xlogy(marginal, marginal).sum()
    return np.array([marginal @ preferences, max(information, 0.0)]), joint


def _appraise(cue: Cue, first: str, *seconds: str) -> Array:
    total, joint = _worth(cue, np.array([cue.prior, 1 - cue.prior]), first)
    for weights, second in zip(joint.T, seconds, strict=True):
        if chance := weights.sum():
            total = total + chance * _worth(cue, weights / chance, second)[0]
    return total


def solve(scene: TMazeScene) -> TMazeAnswer:
    """The expected free energy of each plan, the chance of each first move, and one episode."""
    cue, random = scene.cue, np.random.default_rng(scene.seed)
    preference, information = np.transpose([_appraise(cue, *plan) for plan in PLANS.values()])
    worth = preference + information
    best = list(PLANS)[int(np.argmax(worth >= worth.max() - 1e-12 * (1 + cue.stake)))]
    good, episode = int(random.random() >= cue.prior), [Visit("stay", 0, cue.prior)]
    for move in range(2):
        place = PLANS[best][move and 1 + episode[-1].seen]
        chances, belief = sights(cue, place)[0], np.array([episode[-1].belief, 1 - episode[-1].belief])
        seen = int(random.random() >= chances[good, 0])
        episode.append(Visit(place, seen, float(belief[0] * chances[0, seen] / (belief @ chances[:, seen]))))
    return TMazeAnswer(
        preference, information, normalised_weights(worth / scene.cost.lambda_), best, not good, tuple(episode)
    )


EXPERIMENT = instant_experiment(solve)
