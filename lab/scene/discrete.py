"""The scenes that count time in steps, and the values that their tables share."""

from collections.abc import Iterator
from typing import Annotated, override

from pydantic import Field

from lab.scene.frame import Axis
from lab.scene.model import Scene
from lab.scene.tables import Cost, CrowdSize, Lambda, Sampling
from lab.scene.types import Number

Payoff = Annotated[Number, Field(ge=-1e9, le=1e9)]
Chance = Annotated[Number, Field(ge=0, le=1)]
SHEET = Axis("x", 0.0, 1.6), Axis("y", 0.0, 1.0)


class DiscreteScene(Scene):
    """A finite decision problem, in which λ is the temperature of a soft choice."""

    cost: Cost

    @property
    def temperature(self) -> float:
        return self.cost.lambda_

    @override
    def faults(self) -> Iterator[str]:
        if not 1e-9 <= self.cost.lambda_ <= 1e9:
            yield "cost.lambda: give a λ from 1e-9 to 1e9"

    def step_faults(self, most: int) -> Iterator[str]:
        """A line unless the horizon is a whole number of steps, up to the `most`."""
        if not (float(self.end_time).is_integer() and self.end_time <= most):
            yield f"world.horizon: it counts actions, so give a whole number, which in this world may be up to {most:,}"


class Temperature(Cost):
    """How soft a choice is."""

    lambda_: Lambda = 1.0


class FewPaths(Sampling):
    """How many paths the window draws."""

    crowd: CrowdSize = 200


class DiagramScene(DiscreteScene):
    """A problem with no map. Its axes are those of the sheet that its diagram is drawn on."""

    cost: Temperature = Temperature()
    sampling: FewPaths = FewPaths()

    @property
    def axes(self) -> tuple[Axis, ...]:
        return SHEET

    @property
    def horizon(self) -> float:
        return 1.0
