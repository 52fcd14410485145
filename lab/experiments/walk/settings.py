"""The keys of a `walk` scene."""

from typing import Annotated, Literal

from lab.scene.continuous import ControlScene
from lab.scene.tables import Y_RANGE, CrowdSampling, World
from lab.scene.types import Interval
from lab.scene.view import Layers, Panels, ViewSettings


class PlanarWorld(World):
    """Where the walker moves, and how it moves when left alone."""

    y: Annotated[Interval, Y_RANGE]


class WalkView(ViewSettings):
    layers: Layers = ("potential", "noise", "drift", "cost", "steered")
    panels: Panels = ("iterations", "ledger", "about")


class WalkScene(ControlScene):
    """A scene of `steer` in the plane, with a horizon and a start at one point."""

    experiment: Literal["walk"] = "walk"
    world: PlanarWorld
    sampling: CrowdSampling = CrowdSampling()
    view: WalkView = WalkView()

    @property
    def is_steady(self) -> bool:
        return True
