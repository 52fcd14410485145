"""The keys of a `guidance` scene."""

from collections.abc import Iterator
from typing import Annotated, Literal, override

from pydantic import Field

from lab.scene.frame import Axis
from lab.scene.model import Scene
from lab.scene.tables import HORIZON, Y_RANGE, Box
from lab.scene.types import Count, Interval, Number, Positive, Table
from lab.scene.validation import box_faults, point_faults
from lab.scene.view import Layers, Panels, ViewSettings


class Plane(Box):
    """Where the samples lie, and how they are noised."""

    y: Annotated[Interval, Y_RANGE]
    horizon: Annotated[Positive, HORIZON]


class Guidance(Table):
    """Steering a diffusion model by a classifier."""

    label: Count = Field(default=0, ge=0, title="Class", description="The label of the components that are wanted.")
    scale: Number = Field(default=1, ge=0, le=20, title="Scale", description="The factor on the classifier's gradient.")


class Component(Table):
    """One Gaussian of the mixture that a diffusion model makes."""

    at: tuple[Number, Number] = Field(title="At", description="Its centre.")
    spread: Positive = Field(title="Spread", description="Its standard deviation.")
    weight: Positive = Field(default=1, title="Weight", description="Its share, before all are scaled to sum to 1.")
    label: Count = Field(default=0, ge=0, le=9, title="Class", description="The class that it belongs to.")


class GuidanceView(ViewSettings):
    optional = {"layers": ("contours", "kept")}
    layers: Layers = ("passive", "steered")
    panels: Panels = ("same-law", "ledger", "about")


class GuidanceScene(Scene):
    """A mixture of Gaussians, and the class that its samples are guided to."""

    experiment: Literal["guidance"] = "guidance"
    world: Plane
    guidance: Guidance = Guidance()
    component: tuple[Component, ...] = Field(min_length=1, max_length=24, title="Components")
    view: GuidanceView = GuidanceView()

    @property
    def axes(self) -> tuple[Axis, ...]:
        return self.world.axes

    @property
    def horizon(self) -> float:
        return self.world.horizon

    @override
    def faults(self) -> Iterator[str]:
        if all(each.label != self.guidance.label for each in self.component):
            yield f"guidance.label: no component has the label {self.guidance.label}"
        centres = {f"component[{k}].at": each.at for k, each in enumerate(self.component)}
        yield from point_faults(self, centres, centres)
        yield from box_faults(self)
