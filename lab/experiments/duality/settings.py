"""The keys of a `duality` scene."""

from typing import Literal

from lab.scene.dynamics import DynamicScene
from lab.scene.tables import Lambda, Start, StateCost, Target
from lab.scene.view import Layers, Panels, ViewSettings


class DualityCost(StateCost):
    """The payoff Φ, and what ends a path early: walls, and q/λ as a rate."""

    lambda_: Lambda = 1.0


class DualityView(ViewSettings):
    optional = {"layers": ("passive",)}
    layers: Layers = ("potential", "noise", "drift", "cost", "profiles")
    panels: Panels = ("overlap", "ledger", "about")


class DualityScene(DynamicScene):
    """A start, and a payoff Φ whose expectation is wanted."""

    experiment: Literal["duality"] = "duality"
    cost: DualityCost = DualityCost()
    start: Start
    target: Target | None = None
    view: DualityView = DualityView()
