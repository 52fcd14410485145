"""The keys of a `cures` scene."""

from typing import Literal

from pydantic import Field

from lab.scene.continuous import ControlScene
from lab.scene.dynamics import DynamicScene, DynamicWorld
from lab.scene.tables import CrowdSampling, GoalCost, GoalTarget, Start
from lab.scene.types import Count, Table
from lab.scene.view import Layers, Panels, ViewSettings


class Cures(Table):
    """The race between estimates of V."""

    budget: Count = Field(
        default=12_000_000, ge=200_000, le=10**9, title="Budget", description="The steps that each may simulate."
    )
    law: Literal["feedback", "open-loop"] = Field(
        default="feedback", title="Law", description="What `iterated` fits: u(x, t), or a plan u(t)."
    )


class CuresView(ViewSettings):
    optional = {"layers": ("annealed", "resampled", "exact")}
    layers: Layers = ("potential", "noise", "drift", "cost", "plain", "iterated")
    panels: Panels = ("race", "weights", "ledger", "about")


class CuresScene(ControlScene, DynamicScene):
    """A control problem whose V is estimated by five samplers."""

    experiment: Literal["cures"] = "cures"
    world: DynamicWorld
    cost: GoalCost
    start: Start
    target: GoalTarget | None = None
    cures: Cures = Cures()
    sampling: CrowdSampling = CrowdSampling()
    view: CuresView = CuresView()
