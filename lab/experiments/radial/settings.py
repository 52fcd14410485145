"""The keys of a `radial` scene."""

import math
from collections.abc import Iterator
from typing import Annotated, Literal, override

from pydantic import Field

from lab.scene.continuous import ContinuousScene
from lab.scene.frame import Axis
from lab.scene.tables import HORIZON, Noise, PointStart, Position, StateCost
from lab.scene.types import LARGEST, Count, Positive, Table
from lab.scene.view import Layers, Panels, ViewSettings


class RadialWorld(Table):
    """Free space of any dimension."""

    dimensions: Count = Field(
        default=100,
        ge=1,
        le=100_000,
        title="Dimensions",
        description="For `radial`, whose one axis is the distance r from the origin.",
    )
    noise: Noise
    horizon: Annotated[Positive, HORIZON]


class RadialStart(PointStart):
    """How far from the origin the crowd begins."""

    at: Position = (0.0,)


class RadialView(ViewSettings):
    layers: Layers = ("cost", "contours", "passive", "steered")
    panels: Panels = ("projection", "dimensions", "ledger", "about")


class RadialScene(ContinuousScene):
    """A control problem in many dimensions, whose costs depend on the distance r from the origin alone."""

    experiment: Literal["radial"] = "radial"
    world: RadialWorld
    cost: StateCost
    start: RadialStart = RadialStart()
    view: RadialView = RadialView()

    @property
    def axes(self) -> tuple[Axis, ...]:
        """The distance r, up to a round number that holds all but the rarest paths."""
        world = self.world
        spread = math.sqrt(2 * world.noise * world.horizon)
        top = max(
            math.hypot(max(self.start.at, default=0), spread * math.sqrt(world.dimensions)) + 7 * spread, 1 / LARGEST
        )
        step = 10 ** math.floor(math.log10(top)) / 2
        return (Axis("r", 0.0, math.ceil(top / step) * step, world.noise),)

    @property
    def horizon(self) -> float:
        return self.world.horizon

    @property
    def temperature(self) -> float:
        return self.cost.lambda_

    @override
    def faults(self) -> Iterator[str]:
        if self.world.noise * self.horizon < 1e-12 * self.axes[0].length ** 2:
            yield "world.noise: noise × horizon should be at least 1e-12 times start.at squared"
        yield from super().faults()
