"""The keys of a `bridge` scene."""

from collections.abc import Iterator
from typing import Literal, override

from pydantic import Field

from lab.scene.continuous import EndScene
from lab.scene.tables import End
from lab.scene.types import Count
from lab.scene.view import Layers, Panels, ViewSettings

MOST_ITERATIONS = 3000


class BridgeEnd(End):
    """The law that the bridge must reach."""

    iterations: Count | None = Field(
        default=None,
        ge=0,
        le=MOST_ITERATIONS,
        title="Iterations",
        description="For `bridge`: stop after this many; leave out to converge.",
    )


class BridgeView(ViewSettings):
    optional = {"layers": ("exposure", "arrows", "passive")}
    layers: Layers = ("potential", "noise", "drift", "cost", "steered")
    panels: Panels = ("iterations", "coupling", "about")


class BridgeScene(EndScene):
    """A passive diffusion, and the laws that it must have at both ends."""

    experiment: Literal["bridge"] = "bridge"
    end: BridgeEnd = BridgeEnd()
    view: BridgeView = BridgeView()

    @override
    def faults(self) -> Iterator[str]:
        if not (self.end.at or self.end.region or self.strokes_on("end.region")):
            yield "end.at: is missing; the bridge experiment needs it"
        yield from super().faults()
