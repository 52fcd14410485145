"""The scenes in which a state moves continuously, through fields that are given by formulas and paint."""

from collections.abc import Iterator, Sequence
from typing import override

from lab.scene.frame import Axis
from lab.scene.keys import field_at
from lab.scene.model import Scene
from lab.scene.paint import ImportedPicture, Stroke
from lab.scene.tables import (
    Cost,
    DriftingBox,
    End,
    GoalTarget,
    KillingCost,
    Paint,
    Parameters,
    PointStart,
    Start,
    StateCost,
    Target,
    World,
)
from lab.scene.types import LARGEST
from lab.scene.validation import box_faults, formula_faults, paint_faults, point_faults

MOST_CELLS = {1: 65_536, 2: 2048}


class ContinuousScene(Scene):
    """Any scene that poses a `lab.diffusion.problem.Problem`."""

    parameters: Parameters = {}
    cost: Cost
    start: PointStart
    paint: Paint = ()

    @property
    def cells(self) -> int | None:
        """Along the longer side of the grid that the user asked for, if any."""
        return None

    @property
    def aim(self) -> Target | None:
        """Its [target], if the experiment has that table."""
        return getattr(self, "target", None)

    @property
    def theta(self) -> float:
        """The aversion to risk."""
        return 0.0

    @property
    def per_axis(self) -> dict[str, Sequence[object] | None]:
        """By key, the lists that have an item for each axis."""
        return {"start.at": self.start.at, "target.at": self.aim.at if self.aim else None}

    @override
    def strokes_on(self, field: str) -> tuple[Stroke, ...]:
        strokes, target = super().strokes_on(field), self.aim
        if field == "cost.goal" and isinstance(target, GoalTarget) and target.radius:
            path = " ".join(map(str, target.at))
            strokes += (Stroke.model_validate({"on": field, "radius": target.radius, "path": path}),)
        return strokes

    def horizon_faults(self) -> Iterator[str]:
        """A line if the scene needs a horizon, and has none."""
        if self.horizon is not None:
            return
        if not field_at(type(self), "cost.goal"):
            yield "world.horizon: is missing; add it"
        elif "cost.goal" not in self.formulas and all(stroke.erase for stroke in self.strokes_on("cost.goal")):
            yield "world.horizon: is missing; add it, or a cost.goal"

    @override
    def faults(self) -> Iterator[str]:
        lists = self.per_axis
        yield from point_faults(self, lists, [key for key in ("start.at", "end.at") if key in lists])
        if self.cost.lambda_ < 1 / LARGEST:
            yield f"cost.lambda: should be at least {1 / LARGEST:g}; give the costs in smaller units"
        yield from [*self.horizon_faults()] or [*formula_faults(self), *paint_faults(self)]


class BoxScene(ContinuousScene):
    """A scene on a line or in a rectangle that the user gives."""

    world: DriftingBox
    picture: ImportedPicture | None = None

    @property
    def axes(self) -> tuple[Axis, ...]:
        return self.world.axes

    @property
    def horizon(self) -> float | None:
        return self.world.horizon

    @property
    def cells(self) -> int | None:
        return self.world.cells

    @property
    def per_axis(self) -> dict[str, Sequence[object] | None]:
        world = self.world
        lists = {"world.drift": world.drift, "world.names": world.names or None, "world.units": world.units or None}
        return super().per_axis | lists

    @property
    def axis_names(self) -> Sequence[str]:
        return self.world.names

    @override
    def faults(self) -> Iterator[str]:
        if self.picture and not self.world.y:
            yield "world.y: a scene with a picture needs two axes"
        if self.cells and self.cells > (most := MOST_CELLS[len(self.axes)]):
            yield f"world.cells: the limit is {most:,} in this many dimensions"
        yield from box_faults(self)
        yield from super().faults()


class ControlScene(BoxScene):
    """A diffusion that is steered, at a price for effort."""

    world: World
    cost: StateCost
    target: Target | None = None

    @property
    def temperature(self) -> float:
        return self.cost.lambda_


class EndScene(BoxScene):
    """A diffusion whose paths must end in a given way."""

    world: World
    cost: KillingCost = KillingCost()
    start: Start
    end: End = End()

    @property
    def per_axis(self) -> dict[str, Sequence[object] | None]:
        return super().per_axis | {"end.at": self.end.at}
