"""The keys of a `lottery` scene."""

from typing import Literal

from pydantic import Field

from lab.scene.discrete import Chance, DiagramScene, Payoff
from lab.scene.types import Table
from lab.scene.view import Layers, Panels, ViewSettings


class Lottery(Table):
    """One choice: to buy a ticket or not."""

    price: Payoff = Field(default=1, title="Price", description="What a ticket costs.")
    prize: Payoff = Field(default=20, title="Prize", description="What a winning ticket pays.")
    chance: Chance = Field(default=0.01, title="Chance", description="That a ticket wins.")


class LotteryView(ViewSettings):
    layers: Layers = ("steered",)
    panels: Panels = ("price", "ledger", "about")


class LotteryScene(DiagramScene):
    """A ticket, its price and its prize."""

    experiment: Literal["lottery"] = "lottery"
    lottery: Lottery = Lottery()
    view: LotteryView = LotteryView()

    @property
    def horizon(self) -> float:
        return 2.0
