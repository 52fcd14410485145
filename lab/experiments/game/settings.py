"""The keys of a `game` scene."""

from typing import Annotated, Literal

from pydantic import Field

from lab.scene.discrete import DiagramScene, Payoff
from lab.scene.types import Table
from lab.scene.view import Panels, ViewSettings

Payoffs = tuple[tuple[Payoff, Payoff], tuple[Payoff, Payoff]]


class Game(Table):
    """A game of two players with two actions each. Payoffs are by [row's action][column's action]."""

    row: Payoffs = Field(default=((9, 0), (0, 1)), title="Row", description="What row earns.")
    column: Payoffs = Field(default=((0, 1), (1, 0)), title="Column", description="What column earns.")
    actions: tuple[Annotated[str, Field(min_length=1, max_length=12)], ...] = Field(
        default=("heads", "tails"), min_length=2, max_length=2, title="Actions", description="Their names."
    )


class GameView(ViewSettings):
    panels: Panels = ("price", "ledger", "about")


class GameScene(DiagramScene):
    """The payoffs of two players."""

    experiment: Literal["game"] = "game"
    game: Game = Game()
    view: GameView = GameView()
