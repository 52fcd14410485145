"""What lies over a field's formula: an imported picture, and paint."""

from typing import Annotated, Literal

from pydantic import Field, field_serializer

from lab.scene.types import (
    ONE_OR_MORE,
    Interval,
    NotNegative,
    Number,
    PathText,
    Positive,
    RasterText,
    Switch,
    Table,
)

FieldName = Literal[
    "cost.running",
    "cost.terminal",
    "cost.walls",
    "cost.goal",
    "world.potential",
    "world.drift",
    "world.noise",
    "start.region",
    "end.region",
    "world.ice",
    "cost.pit",
]
REGIONS = ("cost.walls", "cost.goal", "start.region", "end.region", "world.ice", "cost.pit")
"""The fields that are only on or off."""
TIMELESS = {
    "cost.terminal": 1.0,
    "end.region": 1.0,
    "start.region": 0.0,
    "cost.goal": 0.5,
    "world.ice": 0.5,
    "cost.pit": 0.5,
}
"""The fields that do not change, each with the share of the horizon at which it is read."""


class Stroke(Table):
    """Paint on a field. Strokes apply in order, over the formula."""

    on: Annotated[tuple[FieldName, ...], ONE_OR_MORE] = Field(
        min_length=1, title="Field", description="The field to paint on, or a list of them."
    )
    value: Number | tuple[Number, Number] | None = Field(
        default=None,
        title="Value",
        description="Added under the stroke; a pair for a planar drift, a factor for the noise. Regions need none.",
    )
    erase: Switch = Field(
        default=False, title="Erase", description="Clear the field under the stroke, formula and all."
    )
    shape: Literal["stroke", "rectangle", "ellipse", "curve"] = Field(
        default="stroke",
        title="Shape",
        description="A rectangle or an ellipse fills the box between two points. "
        'On a line, a curve "x Φ, x Φ, …" redraws Φ.',
    )
    radius: Positive | None = Field(
        default=None, title="Radius", description="Half a stroke's width, in the units of x. Other shapes need none."
    )
    during: Interval | None = Field(
        default=None, title="During", description="In the plane, the span of time in which it stands; or else always."
    )
    path: PathText = Field(title="Path", description='Points "x y, x y, …"; on a line, "t x, t x, …".')

    def model_post_init(self, _: object) -> None:
        """Unlike a validator, this does not run again each time that the stroke passes into an edited scene."""
        if self.shape == "curve":
            if self.on != ("cost.terminal",) or self.path.points.shape[1] != 2 or self.erase or self.value is not None:
                raise ValueError('a curve is on cost.terminal, and has only a path of points "x Φ, x Φ"')
            return
        if self.erase and self.value is not None:
            raise ValueError("give a value or erase = true, not both")
        if not self.erase and self.value is None and not set(self.on) <= set(REGIONS):
            raise ValueError("give a value, or erase = true")
        if "world.noise" in self.on and isinstance(self.value, float) and not 1e-6 <= self.value <= 1e6:
            raise ValueError("the value on world.noise multiplies it, so give one between 1e-6 and 1e6")
        if self.shape == "stroke" and self.radius is None:
            raise ValueError("give a radius")
        if self.shape != "stroke" and len(self.path.points) != 2:
            raise ValueError(f"give the {self.shape} a path of two points, at opposite corners")
        if self.during and set(self.on) <= set(TIMELESS):
            raise ValueError(f"{self.on[0]} does not change with time, so leave out during")

    @field_serializer("on")
    def _one_field_needs_no_list(self, on: tuple[str, ...]) -> str | list[str]:
        return on[0] if len(on) == 1 else list(on)


class ImportedPicture(Table):
    """An imported picture, array or map. It lies over the formulas and under the paint."""

    x: Interval = Field(title="x range", description="Where its left and right edges lie.")
    y: Interval = Field(title="y range", description="Where its bottom and top edges lie.")
    cost: Number = Field(default=0, title="Cost", description="The running cost of a cell at level 1, such as black.")
    wall_level: Number | None = Field(
        default=None, title="Wall level", description="Cells at this level or above are walls, as infinite ones are."
    )
    unknown: Literal["wall", "free"] = Field(default="wall", title="Unknown", description="What an unknown cell is.")
    outside: Literal["free", "wall"] = Field(
        default="free", title="Outside", description="What lies beyond its edges. Beyond an imported map is wall."
    )
    robot_radius: NotNegative = Field(default=0, title="Robot radius", description="Its walls grow by this distance.")
    inflation: NotNegative = Field(default=0, title="Inflation", description="A running cost at the grown walls…")
    falloff: Positive = Field(default=1, title="Falloff", description="…which falls by a factor e in this distance.")
    data: RasterText = Field(title="Raster", description="The levels, compressed. `psilab import` writes this.")
