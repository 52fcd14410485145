"""To buy a ticket or not: the smallest process in which exact inference is optimistic."""

from dataclasses import dataclass
from typing import Any, NamedTuple, override

import numpy as np

from lab.discrete.agent import Agent
from lab.experiments.lottery.settings import Lottery, LotteryScene
from lab.results.instant import InstantAnswer, instant_experiment
from solvers.finite.finite_horizon import ValueTable
from solvers.finite.process import BackupRule, Process
from solvers.jit import Array


class Player(NamedTuple):
    """The chance that it buys, the chance of winning that it believes in, and what comes of those."""

    ticket_probability: float
    believed_chance: float
    promised_return: float
    achieved_return: float


@dataclass(frozen=True)
class LotteryAnswer(InstantAnswer):
    """curves: for each player, its chance of buying at each of the `lambdas`."""

    players: dict[str, Player]
    lambdas: Array
    curves: dict[str, Array]

    @property
    def headline(self) -> tuple[str, float]:
        return "exact buys", self.players["exact"].ticket_probability

    @override
    def readouts(self) -> dict[str, Any]:
        return {name: player._asdict() for name, player in self.players.items()}


def _play(process: Process, rule: BackupRule) -> Player:
    choice = Agent.of(ValueTable.solve(process, rule, 1)).choice(0, 0)
    promised, achieved = (
        float(choice.policy @ transitions @ process.rewards[:, 0]) for transitions in (choice.believed, choice.true)
    )
    return Player(float(choice.policy[0]), float(choice.believed[0, 0]), promised, achieved)


def _process(lottery: Lottery) -> Process:
    """The actions are to buy and to pass, and the outcomes are a win, a loss and nothing."""
    rewards = np.array([[lottery.prize - lottery.price], [-lottery.price], [0]])
    chances = np.array([[[lottery.chance, 1 - lottery.chance, 0], [0, 0, 1]]])
    return Process.of(np.ones((3, 1)), rewards, np.zeros(1), chances, 2, 0)


def solve(scene: LotteryScene) -> LotteryAnswer:
    """What exact inference and the variational agent each do, are promised and get."""
    process, lam, kinds = _process(scene.lottery), float(scene.cost.lambda_), {"exact": True, "variational": False}
    stake = float(np.abs(process.rewards).max()) or 1.0
    lambdas = np.geomspace(min(stake / 300, lam), max(stake * 10, lam), 40)
    curves = {
        name: np.array([_play(process, BackupRule(float(each), optimistic)).ticket_probability for each in lambdas])
        for name, optimistic in kinds.items()
    }
    return LotteryAnswer(
        {name: _play(process, BackupRule(lam, optimistic)) for name, optimistic in kinds.items()}, lambdas, curves
    )


EXPERIMENT = instant_experiment(solve)
