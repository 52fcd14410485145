"""The settings of a scene. Validation, forms and the reference page all derive from these models."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_serializer, field_validator, model_validator

from lab.errors import suggestion
from lab.scene.formula import Formula
from lab.scene.types import (
    LARGEST,
    ONE_OR_MORE,
    Count,
    FormulaText,
    Interval,
    Number,
    PathText,
    Point,
    Positive,
    Switch,
    Table,
)

FORMAT = 1
MOST_STROKES = 50_000
MOST_CELLS = {1: 65_536, 2: 2048}
MOST_PARTICLES = 500_000
MOST_KEPT = 100_000
MOST_TRIALS = 1_000_000_000

FieldName = Literal["cost.running", "cost.terminal", "cost.walls", "world.potential", "world.drift"]
Shading = Literal["value", "desirability", "density", "cost", "none"]
LayerName = Literal["cost", "contours", "arrows", "rollouts", "kept", "passive", "steered"]
PanelName = Literal["same-law", "rollouts", "ledger", "about"]


class World(Table):
    """Where the particle moves, and how it moves when left alone."""

    x: Interval = Field(title="x range", description="The ends of the x axis. The edges reflect.")
    y: Interval | None = Field(
        default=None, title="y range", description="The ends of the y axis; leave out for a line."
    )
    noise: Positive = Field(title="Noise T", description="Each step has variance 2T·dt.")
    horizon: Positive = Field(title="Horizon", description="The time at which the terminal cost is paid.")
    potential: FormulaText | None = Field(
        default=None, title="Potential", description="The drift is minus its gradient."
    )
    drift: Annotated[tuple[FormulaText, ...], ONE_OR_MORE] | None = Field(
        default=None, title="Drift", description="One formula for each axis, added to the potential's drift."
    )
    cells: Count | None = Field(
        default=None, ge=16, title="Cells", description="Cells along the longer side; leave out and the solver chooses."
    )

    @property
    def dimensions(self) -> int:
        return 1 if self.y is None else 2


class Cost(Table):
    """What a path pays."""

    lambda_: Positive = Field(alias="lambda", title="λ", description="The price of effort: α = λ/2T.")
    running: FormulaText | None = Field(default=None, title="Running cost q", description="Paid per unit of time.")
    terminal: FormulaText | None = Field(default=None, title="Terminal cost Φ", description="Paid at the horizon.")
    walls: FormulaText | None = Field(
        default=None, title="Walls", description="Infinite cost wherever this is not zero."
    )


class Start(Table):
    """Where the crowd begins."""

    at: Point = Field(title="Start", description="One coordinate for each axis.")
    spread: Number = Field(default=0, ge=0, title="Spread", description="The standard deviation of a Gaussian start.")


class Target(Table):
    """A place to end near. It adds weight·|x − at|² to Φ."""

    at: Point = Field(title="Target", description="One coordinate for each axis.")
    weight: Number = Field(default=1, ge=0, title="Weight", description="The price of a miss, per squared distance.")


class Stroke(Table):
    """Paint on a field. Strokes apply in order, over the formula."""

    on: Annotated[tuple[FieldName, ...], ONE_OR_MORE] = Field(
        min_length=1, title="Field", description="The field to paint on, or a list of them."
    )
    value: Number | tuple[Number, Number] | None = Field(
        default=None,
        title="Value",
        description="Added under the stroke; a pair for a drift in the plane. Walls need none.",
    )
    erase: Switch = Field(
        default=False, title="Erase", description="Clear the field under the stroke, formula and all."
    )
    radius: Positive = Field(title="Radius", description="Half the stroke's width, in the units of x.")
    path: PathText = Field(title="Path", description='Points "x y, x y, …"; on a line, "t x, t x, …".')

    @model_validator(mode="after")
    def _paints_or_erases(self) -> Self:
        if self.erase and self.value is not None:
            raise ValueError("give a value or erase = true, not both")
        if not self.erase and self.value is None and self.on != ("cost.walls",):
            raise ValueError("give a value, or erase = true")
        return self

    @field_serializer("on")
    def _one_field_needs_no_list(self, on: tuple[str, ...]) -> str | list[str]:
        return on[0] if len(on) == 1 else list(on)


class Sampling(Table):
    """How many paths the window draws."""

    crowd: Count = Field(default=10_000, ge=1, le=MOST_PARTICLES, title="Crowd", description="Particles in each crowd.")
    rollouts: Count = Field(
        default=300, ge=1, le=MOST_KEPT, title="Rollouts", description="Passive paths that are weighed."
    )
    kept: Count = Field(
        default=2000, ge=1, le=MOST_KEPT, title="Kept", description="Rejection stops at this many survivors…"
    )
    trials: Count = Field(
        default=500_000, ge=1, le=MOST_TRIALS, title="Trials", description="…or after this many trials."
    )


class View(Table):
    """What is on show. Changing it solves nothing, and is no undo step."""

    field: Shading = Field(default="value", title="Field", description="What shades the canvas.")
    layers: Annotated[tuple[LayerName, ...], ONE_OR_MORE] = Field(
        default=("cost", "passive", "steered"), title="Layers", description="What is drawn over the field."
    )
    panels: Annotated[tuple[PanelName, ...], ONE_OR_MORE] = Field(
        default=("same-law", "rollouts", "ledger", "about"), title="Panels", description="The panels beside the canvas."
    )
    time: Number = Field(
        default=0, ge=0, title="Time", description="The time on show when the scene opens or is rendered."
    )
    window: tuple[Interval, Interval] | None = Field(
        default=None,
        title="Window",
        description="The ranges across and up that the canvas shows; leave out to fit the world.",
    )


class Suggestion(Table):
    """Something to try with one click."""

    label: str = Field(max_length=80, title="Label", description="The words on the button.")
    set: tuple[str, ...] = Field(title="Changes", description="KEY=VALUE for each change, as for --set.")


class Scene(Table):
    """A whole preset."""

    format: Count = Field(default=FORMAT, title="Format", description="The version of the preset format.")
    title: str = Field(
        default="Untitled", max_length=200, title="Title", description="Shown in the browser and the window."
    )
    about: str = Field(
        default="", max_length=2000, title="About", description="Two or three sentences on what is on show."
    )
    experiment: Literal["steer"] = Field(
        default="steer", title="Experiment", description="Which experiment runs the scene."
    )
    seed: Count = Field(default=0, ge=0, lt=2**63, title="Seed", description="Selects all the noise.")
    world: World
    cost: Cost
    start: Start
    target: Target | None = None
    sampling: Sampling = Sampling()
    view: View = View()
    suggestions: tuple[Suggestion, ...] = Field(default=(), alias="try", max_length=12)
    paint: tuple[Stroke, ...] = Field(default=(), max_length=MOST_STROKES)

    @field_validator("format")
    @classmethod
    def _known_format(cls, version: int) -> int:
        if version > FORMAT:
            raise ValueError(f"format {version} is from a newer psilab, and this one reads {FORMAT}; upgrade psilab")
        if version < 1:
            raise ValueError(f"write format = {FORMAT}")
        return version

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        faults = [*self._faults_of_place(), *self._faults_of_formulas(), *self._faults_of_paint()]
        if faults:
            raise ValueError("\n".join(faults))
        return self

    @property
    def formulas(self) -> dict[str, Formula]:
        """Every formula that is set, by its key."""
        every = {f"cost.{name}": getattr(self.cost, name) for name in ("running", "terminal", "walls")}
        every["world.potential"] = self.world.potential
        every |= {f"world.drift[{axis}]": formula for axis, formula in enumerate(self.world.drift or ())}
        return {key: formula for key, formula in every.items() if formula is not None}

    def _faults_of_place(self) -> Iterator[str]:
        world = self.world
        lists: dict[str, Any] = {"start.at": self.start.at, "target.at": self.target and self.target.at}
        for key, items in (lists | {"world.drift": world.drift}).items():
            if items is not None and len(items) != world.dimensions:
                axes = "two axes, so give [x, y]" if world.y else "one axis, so give [x], or add world.y"
                yield f"{key}: the world has {axes}"
        for name, ends, at in zip("xy", (world.x, world.y), self.start.at, strict=False):
            if ends and not ends[0] <= at <= ends[1]:
                yield f"start.at: {name} = {at:g} is outside world.{name}; move it between {ends[0]:g} and {ends[1]:g}"
        if self.cost.lambda_ < 1 / LARGEST:
            yield f"cost.lambda: should be at least {1 / LARGEST:g}; give the costs in smaller units"
        if world.cells and world.cells > MOST_CELLS[world.dimensions]:
            yield f"world.cells: the limit is {MOST_CELLS[world.dimensions]:,} in this many dimensions"
        width, height = world.x[1] - world.x[0], world.y[1] - world.y[0] if world.y else None
        if height and not 1e-3 <= width / height <= 1e3:
            yield "world.y: one side of the world is over 1,000 times the other; leave out y for a line"
        elif not 1e-12 <= world.noise * world.horizon / max(width, height or 0) ** 2 <= 1e6:
            yield "world.noise: noise × horizon should be between 1e-12 and 1e6 times the world's longer side squared"

    def _faults_of_formulas(self) -> Iterator[str]:
        known = ["x", "y", "t"] if self.world.y else ["x", "t"]
        for key, formula in self.formulas.items():
            for name in sorted(formula.variables.difference(known)):
                mend = "add world.y for a second axis" if name == "y" else suggestion(name, known)
                yield f"{key}: there is no variable {name}; {mend}"

    def _faults_of_paint(self) -> Iterator[str]:
        planar = self.world.y is not None
        for number, stroke in enumerate(self.paint):
            if planar and stroke.path.points.shape[1] != 2:
                yield f'paint[{number}].path: each point needs two coordinates, as in "0 0.5, 0.1 0.6"'
            if isinstance(stroke.value, tuple) != (planar and "world.drift" in stroke.on and not stroke.erase):
                yield f"paint[{number}].value: give a pair for a drift in the plane, and one number otherwise"
