"""The keys of a `mppi` scene."""

from typing import Literal

from pydantic import Field

from lab.planning.settings import PlannerScene, PlannerSettings
from lab.scene.dynamics import DynamicScene, DynamicWorld
from lab.scene.tables import GoalCost
from lab.scene.types import Switch
from lab.scene.view import Layers, Panels, ViewSettings


class ParticlePlanner(PlannerSettings):
    """The planner. None of this changes V."""

    ending: Literal["terminal", "way", "oracle"] | None = Field(
        default=None,
        title="Ending",
        description="What a rollout pays where it stops short: Φ, the shortest way round the walls, or the exact V. "
        "Left out, it is the way on a map or with no horizon, and otherwise Φ.",
    )
    learn: Switch = Field(
        default=False, title="Learn the drift", description="Plan on a drift that is fitted to the episodes so far."
    )


class MppiView(ViewSettings):
    optional = {"layers": ("exposure", "contours", "wind", "model", "episodes")}
    layers: Layers = ("potential", "noise", "drift", "cost", "exact", "rollouts", "plan", "arrows", "steered")
    panels: Panels = ("ess", "episodes", "ledger", "about")


class MppiScene(PlannerScene, DynamicScene):
    """A scene of `steer`, and the planner that drives its particle."""

    experiment: Literal["mppi"] = "mppi"
    world: DynamicWorld
    cost: GoalCost
    mppi: ParticlePlanner = Field(default=ParticlePlanner(), title="MPPI")
    view: MppiView = MppiView()

    @property
    def temperature(self) -> float:
        return self.cost.lambda_
