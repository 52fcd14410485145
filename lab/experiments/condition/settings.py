"""The keys of a `condition` scene."""

from typing import Literal

from lab.scene.continuous import EndScene
from lab.scene.dynamics import DynamicScene, DynamicWorld
from lab.scene.tables import RejectionSampling
from lab.scene.view import Layers, Panels, ViewSettings


class ConditionView(ViewSettings):
    optional = {"layers": ("exposure", "arrows", "passive")}
    layers: Layers = ("potential", "noise", "drift", "cost", "steered", "kept")
    panels: Panels = ("same-law", "variance", "about")


class ConditionScene(EndScene, DynamicScene):
    """A passive diffusion, and the event that it is conditioned on."""

    experiment: Literal["condition"] = "condition"
    world: DynamicWorld
    sampling: RejectionSampling = RejectionSampling()
    view: ConditionView = ConditionView()
