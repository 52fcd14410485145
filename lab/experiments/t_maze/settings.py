"""The keys of a `t-maze` scene."""

from typing import Literal

from pydantic import Field

from lab.scene.discrete import Chance, DiagramScene
from lab.scene.types import NotNegative, Table
from lab.scene.view import Panels, ViewSettings


class Cue(Table):
    """The T-maze. One arm is the good one, and a cue says which."""

    reliability: Chance = Field(default=0.95, title="Reliability", description="The chance that the cue is right.")
    payout: Chance = Field(
        default=0.9, title="Payout", description="The chance of a reward in the good arm, and of a loss in the other."
    )
    stake: NotNegative = Field(
        default=3, le=1e9, title="Stake", description="The log preference for a reward, and against a loss."
    )
    prior: Chance = Field(default=0.5, title="Prior", description="The belief that the left arm is the good one.")


class TMazeView(ViewSettings):
    panels: Panels = ("belief", "section", "ledger", "about")


class TMazeScene(DiagramScene):
    """Two arms, and a cue that says which is the good one."""

    experiment: Literal["t-maze"] = "t-maze"
    cue: Cue = Cue()
    view: TMazeView = TMazeView()

    @property
    def horizon(self) -> float:
        return 2.0
