"""Logit equilibria of a 2×2 game: each player chooses in proportion to exp(expected payoff/λ)."""

from dataclasses import dataclass
from typing import Any, override

import numpy as np
lazy from scipy.special import expit

from lab.experiments.game.settings import GameScene
from lab.results.instant import InstantAnswer, instant_experiment
from solvers.finite.games import Gains, equilibria, principal
from solvers.jit import Array

POINTS, DECADES = 300, 3.5
"""The branches are traced from where the game has one equilibrium, down so many decades or to the scene's λ."""


@dataclass(frozen=True)
class GameAnswer(InstantAnswer):
    """roots: (λ, 3) log odds of row's first action, at falling `lambdas`. The scene's own λ is number `now`.

    `chosen` says which root lies on the branch from uniform play.
    """

    gains: Gains
    lambdas: Array
    roots: Array
    chosen: Array
    now: int

    def row_answers(self, q: Any, lam: Any) -> Any:
        """The log odds of its first action, when column plays its own with the chance q."""
        return (self.gains[1] + (self.gains[0] - self.gains[1]) * q) / lam

    def column_answers(self, p: Any, lam: Any) -> Any:
        """The log odds of column's first action, for each chance `p` of row's."""
        return (self.gains[3] + (self.gains[2] - self.gains[3]) * p) / lam

    def play(self, root: int) -> dict[str, list[float]]:
        """Each player's probabilities at the scene's λ."""
        x = self.roots[self.now, root]
        y = self.column_answers(expit(x), self.lambdas[self.now])
        return {"row": expit([x, -x]).tolist(), "column": expit([y, -y]).tolist()}

    @property
    def count(self) -> int:
        return len(set(self.roots[self.now]))

    @property
    def headline(self) -> tuple[str, float]:
        return "row", self.play(self.chosen[self.now])["row"][0]

    @override
    def readouts(self) -> dict[str, Any]:
        return {**self.play(self.chosen[self.now]), "equilibria": self.count}

    @override
    def arrays(self) -> dict[str, Array]:
        row = expit(self.roots)
        column = expit(self.column_answers(row, self.lambdas[:, None]))
        return {"lambda": self.lambdas, "row": row, "column": column, "principal": self.chosen}


def solve(scene: GameScene) -> GameAnswer:
    """The branches of equilibria from a high λ down to the scene's."""
    row, column, lam = np.array(scene.game.row, float), np.array(scene.game.column, float), float(scene.cost.lambda_)
    gains: Any = tuple(map(float, (*(row[0] - row[1]), *(column[:, 0] - column[:, 1]))))
    top = 6 * (max(map(abs, gains)) or 1.0)
    ends = max(top, lam), min(top / 10**DECADES, lam)
    lambdas = np.unique(np.append(np.geomspace(*ends, POINTS), lam))[::-1].copy()
    roots = equilibria(gains, lambdas)
    return GameAnswer(gains, lambdas, roots, principal(gains, lambdas, roots), int(np.argmax(lambdas == lam)))


EXPERIMENT = instant_experiment(solve)
