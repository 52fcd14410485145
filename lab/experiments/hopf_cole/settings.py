"""The keys of a `hopf-cole` scene."""

from collections.abc import Iterator
from typing import Literal, override

from pydantic import Field

from lab.scene.continuous import ControlScene
from lab.scene.tables import Start
from lab.scene.types import NotNegative, Number, Table
from lab.scene.view import Layers, Panels, ViewSettings


class Channel(Table):
    """Ways to break the condition under which the logarithm works."""

    bound: NotNegative | None = Field(default=None, title="Bound", description="The most that |u| may be.")
    power: Number = Field(default=2, ge=1.2, le=8, title="Power", description="Effort costs α·|u|^power/power.")
    noise_y: Number = Field(
        default=1,
        ge=0,
        le=1,
        title="Noise along y",
        description="As a share of world.noise; control there is free of it.",
    )


class HopfColeView(ViewSettings):
    optional = {
        "layers": (
            "exposure",
            "passive",
        )
    }
    layers: Layers = ("potential", "noise", "drift", "cost", "contours", "direct", "steered", "linear")
    panels: Panels = ("terms", "ledger", "about")


class HopfColeScene(ControlScene):
    """A control problem whose channel may differ from the noise's."""

    experiment: Literal["hopf-cole"] = "hopf-cole"
    start: Start
    channel: Channel = Channel()
    view: HopfColeView = HopfColeView()

    @override
    def faults(self) -> Iterator[str]:
        if self.channel.noise_y != 1 and not self.world.y:
            yield "channel.noise_y: the world has no y axis; add world.y"
        yield from super().faults()
