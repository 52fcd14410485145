"""The keys of a `wind` scene."""

from collections.abc import Iterator
from typing import Annotated, Literal, override

from pydantic import Field

from lab.scene.discrete import Chance, DiagramScene, Payoff
from lab.scene.tables import HORIZON
from lab.scene.types import Number, Positive, Table
from lab.scene.view import Layers, Panels, ViewSettings

MOST_STEPS = 400


class WindWorld(Table):
    """How long the walk lasts."""

    horizon: Annotated[Positive, HORIZON] = 24.0


class Wind(Table):
    """A walk up or down a line, in a wind that is drawn once."""

    strength: Chance = Field(
        default=0.4, title="Strength", description="The chance that a step goes the wind's way regardless."
    )
    prior: Chance = Field(default=0.5, title="Prior", description="The chance that the wind blows up.")
    goal: Payoff = Field(default=6, title="Goal", description="The walk ends with the reward −((x − goal)/width)².")
    width: Number = Field(default=14, ge=1e-3, le=1e9, title="Width", description="How near the goal is near enough.")


class WindView(ViewSettings):
    layers: Layers = ("exact", "steered")
    panels: Panels = ("belief", "section", "ledger", "about")


class WindScene(DiagramScene):
    """A walk in an unknown wind."""

    experiment: Literal["wind"] = "wind"
    world: WindWorld = WindWorld()
    wind: Wind = Wind()
    view: WindView = WindView()

    @property
    def horizon(self) -> float:
        return self.world.horizon

    @override
    def faults(self) -> Iterator[str]:
        yield from self.step_faults(MOST_STEPS)
        yield from super().faults()
