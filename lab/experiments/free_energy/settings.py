"""The keys of a `free-energy` scene."""

from typing import Literal

from pydantic import Field

from lab.scene.discrete import Chance, DiagramScene
from lab.scene.types import Number, Table
from lab.scene.view import Panels, ViewSettings


class Evidence(Table):
    """A hidden coin z, and something seen."""

    posterior: Number = Field(default=0.75, gt=0, lt=1, title="Posterior", description="p(z = 1 | what was seen).")
    chance: Number = Field(default=0.4, gt=0, le=1, title="Evidence", description="p(what was seen).")
    q: Chance = Field(default=0.3, title="q", description="The guess at the posterior.")


class FreeEnergyView(ViewSettings):
    panels: Panels = ("section", "ledger", "about")


class FreeEnergyScene(DiagramScene):
    """A hidden coin, and a guess at it."""

    experiment: Literal["free-energy"] = "free-energy"
    evidence: Evidence = Evidence()
    view: FreeEnergyView = FreeEnergyView()
