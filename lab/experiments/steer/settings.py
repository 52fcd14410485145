"""The keys of a `steer` scene."""

from typing import Literal

from pydantic import Field

from lab.scene.continuous import ControlScene
from lab.scene.dynamics import DynamicScene, DynamicWorld
from lab.scene.tables import GoalCost, GoalTarget, RejectionSampling, Rollouts, Start
from lab.scene.types import Number, Table
from lab.scene.view import Layers, Panels, ViewSettings


class Risk(Table):
    """Minimise (1/θ)·log E exp(θ·cost) in place of the mean cost."""

    theta: Number = Field(title="θ", description="Positive is averse to risk, and negative seeks it.")


class SteerSampling(RejectionSampling):
    """How many paths the window draws, weighs and tries."""

    rollouts: Rollouts = 300


class SteerView(ViewSettings):
    optional = {
        "layers": ("exposure", "discarded", "contours", "arrows", "rollouts", "kept"),
        "panels": ("dictionary", "risk"),
    }
    layers: Layers = ("potential", "noise", "drift", "cost", "passive", "steered")
    panels: Panels = ("same-law", "rollouts", "ledger", "about")


class SteerScene(ControlScene, DynamicScene):
    """Costs, walls and goals, and the optimal control through them."""

    experiment: Literal["steer"] = "steer"
    world: DynamicWorld
    cost: GoalCost
    start: Start
    target: GoalTarget | None = None
    risk: Risk | None = None
    sampling: SteerSampling = SteerSampling()
    view: SteerView = SteerView()

    @property
    def theta(self) -> float:
        return self.risk.theta if self.risk else 0.0
