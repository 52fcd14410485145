"""The keys of a `superpose` scene."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from lab.scene.continuous import ControlScene
from lab.scene.tables import Position, Start, Target
from lab.scene.types import Number, Table
from lab.scene.view import Layers, Panels, ViewSettings


class Mix(Table):
    """A second target, of the first one's weight, and its share in ψ."""

    at: Position
    share: Number = Field(default=0.5, ge=0, le=1, title="Share", description="ψ = (1 − share)·ψ₁ + share·ψ₂.")


class SuperposeView(ViewSettings):
    optional = {"layers": ("exposure", "contours", "arrows", "passive")}
    layers: Layers = ("potential", "noise", "drift", "cost", "steered", "averaged")
    panels: Panels = ("section", "ledger", "about")


class SuperposeScene(ControlScene):
    """A control problem with two targets."""

    experiment: Literal["superpose"] = "superpose"
    start: Start
    target: Target
    mix: Mix
    view: SuperposeView = SuperposeView()

    @property
    def per_axis(self) -> dict[str, Sequence[object] | None]:
        return super().per_axis | {"mix.at": self.mix.at}
