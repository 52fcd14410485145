"""The settings of a scene. Validation, forms and the reference page all derive from these models."""

from typing import Annotated, Any, Self

from pydantic import (
    Field,
    SerializerFunctionWrapHandler,
    field_validator,
    model_serializer,
    model_validator,
)

from lab.scene.agreement import faults_of
from lab.scene.discrete import Cue, Evidence, Game, Grid, Lottery, Wind
from lab.scene.extras import Channel, Component, End, Guidance, Mix, Option, Risk
from lab.scene.formula import Formula
from lab.scene.kind import Kind
from lab.scene.kinds import KINDS, ExperimentName
from lab.scene.marks import Stroke, Underlay
from lab.scene.planning import MOST_SHOVES, Cures, Mppi, Shove, Vehicle
from lab.scene.showing import Step, Suggestion, View
from lab.scene.types import (
    ONE_OR_MORE,
    Count,
    FormulaText,
    Interval,
    Number,
    Point,
    Positive,
    Table,
)

FORMAT = 1
MOST_STROKES = 50_000
MOST_PARAMETERS = 24
MOST_STEPS = 20_000
MOST_PARTICLES = 500_000
MOST_KEPT = 100_000
MOST_TRIALS = 1_000_000_000


class World(Table):
    """Where the particle moves, and how it moves when left alone."""

    x: Interval = Field(title="x range", description="The ends of the x axis. The edges reflect.")
    y: Interval | None = Field(
        default=None, title="y range", description="The ends of the y axis; leave out for a line."
    )
    noise: Positive = Field(title="Noise T", description="Each step has variance 2T·dt.")
    horizon: Positive | None = Field(
        default=None,
        title="Horizon",
        description="The time at which Φ is paid. With a goal it may be left out. A grid world counts steps.",
    )
    potential: FormulaText | None = Field(
        default=None, title="Potential", description="The drift is minus its gradient."
    )
    drift: Annotated[tuple[FormulaText, ...], ONE_OR_MORE] | None = Field(
        default=None, title="Drift", description="One formula for each axis, added to the potential's drift."
    )
    cells: Count | None = Field(
        default=None, ge=16, title="Cells", description="Cells along the longer side; leave out and the solver chooses."
    )
    ice: FormulaText | None = Field(
        default=None,
        title="Ice",
        description="Wherever this is not zero, a vehicle has little grip and a grid world slips.",
    )
    hidden_dimensions: Count | None = Field(
        default=None,
        alias="dimensions",
        ge=1,
        le=100_000,
        title="Dimensions",
        description="For `radial`, whose one axis is the distance r from the origin.",
    )

    @property
    def dimensions(self) -> int:
        """Those on show."""
        return 1 if self.y is None else 2

    @property
    def span(self) -> float:
        """What `view.time` is at the end. With no horizon, that time is a share of how long the crowd takes."""
        return self.horizon or 1.0

    @property
    def ranges(self) -> tuple[tuple[float, float], tuple[float, float]]:
        """What the canvas shows across and up, when it shows everything."""
        return (self.x, self.y) if self.y else ((0.0, self.span), self.x)


class Cost(Table):
    """What a path pays."""

    lambda_: Positive = Field(alias="lambda", title="λ", description="The price of effort: α = λ/2T.")
    running: FormulaText | None = Field(default=None, title="Running cost q", description="Paid per unit of time.")
    terminal: FormulaText | None = Field(default=None, title="Terminal cost Φ", description="Paid at the horizon.")
    walls: FormulaText | None = Field(
        default=None, title="Walls", description="Infinite cost wherever this is not zero."
    )
    goal: FormulaText | None = Field(
        default=None, title="Goal", description="A path ends on reaching where this is not zero, and pays Φ there."
    )
    pit: FormulaText | None = Field(
        default=None, title="Pits", description="A grid world has pits wherever this is not zero."
    )


class Start(Table):
    """Where the crowd begins."""

    at: Point = Field(title="At", description="One coordinate for each axis.")
    spread: Number = Field(default=0, ge=0, title="Spread", description="The standard deviation of a Gaussian start.")
    region: FormulaText | None = Field(
        default=None,
        title="Region",
        description="Start evenly wherever this is not zero. It, or paint on it, takes the place of point and spread.",
    )


class Target(Table):
    """A place to end near. It adds weight·|x − at|² to Φ."""

    at: Point = Field(title="At", description="One coordinate for each axis.")
    weight: Number = Field(default=1, ge=0, title="Weight", description="The price of a miss, per squared distance.")
    radius: Positive | None = Field(default=None, title="Radius", description="Makes it a goal of this radius too.")


class Parameter(Table):
    """A named constant for formulas, with a slider."""

    value: Number = Field(title="Value", description="What the name stands for. A bare number gives just this.")
    range: Interval | None = Field(
        default=None, title="Range", description="The ends of its slider; leave out for zero to twice the value."
    )

    @model_validator(mode="before")
    @classmethod
    def _may_be_a_bare_number(cls, given: Any) -> Any:
        return given if isinstance(given, dict | Parameter) else {"value": given}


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


class Scene(Table):
    """A whole preset."""

    format: Count = Field(default=FORMAT, title="Format", description="The version of the preset format.")
    title: str = Field(
        default="Untitled", max_length=200, title="Title", description="Shown in the browser and the window."
    )
    about: str = Field(
        default="", max_length=2000, title="About", description="Two or three sentences on what is on show."
    )
    experiment: ExperimentName = Field(
        default="steer", title="Experiment", description="Which experiment runs the scene."
    )
    seed: Count = Field(default=0, ge=0, lt=2**63, title="Seed", description="Selects all the noise.")
    parameters: dict[str, Parameter] = Field(default={}, max_length=MOST_PARAMETERS, title="Parameters")
    world: World = Field(title="World")
    cost: Cost = Field(title="Cost")
    start: Start = Field(title="Start")
    target: Target | None = Field(default=None, title="Target")
    end: End = Field(default=End(), title="End")
    risk: Risk | None = Field(default=None, title="Risk")
    channel: Channel = Field(default=Channel(), title="Channel")
    mix: Mix = Field(default=Mix(), title="Mix")
    option: Option = Field(default=Option(), title="Option")
    guidance: Guidance = Field(default=Guidance(), title="Guidance")
    component: tuple[Component, ...] = Field(default=(), max_length=24, title="Components")
    cures: Cures = Field(default=Cures(), title="Cures")
    vehicle: Vehicle = Field(default=Vehicle(), title="Vehicle")
    mppi: Mppi = Field(default=Mppi(), title="MPPI")
    grid: Grid = Field(default=Grid(), title="Grid world")
    lottery: Lottery = Field(default=Lottery(), title="Lottery")
    evidence: Evidence = Field(default=Evidence(), title="Evidence")
    wind: Wind = Field(default=Wind(), title="Wind")
    cue: Cue = Field(default=Cue(), title="Cue")
    game: Game = Field(default=Game(), title="Game")
    shove: tuple[Shove, ...] = Field(default=(), max_length=MOST_SHOVES, title="Shoves")
    sampling: Sampling = Field(default=Sampling(), title="Sampling")
    view: View = Field(default=View(), title="View")
    suggestions: tuple[Suggestion, ...] = Field(default=(), alias="try", max_length=12, title="Things to try")
    paint: tuple[Stroke, ...] = Field(default=(), max_length=MOST_STROKES, title="Paint")
    tour: tuple[Step, ...] = Field(default=(), max_length=MOST_STEPS, title="Tour")
    picture: Underlay | None = Field(default=None, title="Picture")

    @field_validator("format")
    @classmethod
    def _known_format(cls, version: int) -> int:
        if version > FORMAT:
            raise ValueError(f"format {version} is from a newer psilab, and this one reads {FORMAT}; upgrade psilab")
        if version < 1:
            raise ValueError(f"write format = {FORMAT}")
        return version

    @model_validator(mode="before")
    @classmethod
    def _completed_by_its_experiment(cls, given: Any) -> Any:
        kind = KINDS.get(str(given.get("experiment", "steer"))) if isinstance(given, dict) else None
        if kind is None:
            return given
        if set_anyway := [name for name in kind.derived if not isinstance(given.get(name), Table | None)]:
            raise ValueError(
                f"{set_anyway[0]}: the {given['experiment']} experiment works this out itself; leave it out"
            )
        defaults = {"view": kind.view}
        defaults |= {} if kind.priced else {"cost": {"lambda": 1}}
        defaults |= kind.defaults
        completed = {
            name: table | given.get(name, {})
            for name, table in defaults.items()
            if isinstance(given.get(name, {}), dict)
        }
        return given | completed | kind.derive(given | completed)

    @model_serializer(mode="wrap")
    def _without_derived_tables(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        tables = {name: table for name, table in dump(self).items() if name not in self.kind.derived}
        for key in self.kind.fitted:
            tables.get("world", {}).pop(key, None)
        return tables

    @property
    def kind(self) -> Kind:
        return KINDS[self.experiment]

    @property
    def is_steady(self) -> bool:
        """Whether nothing in it may change with time."""
        return self.world.horizon is None or self.kind.steady

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if faults := faults_of(self):
            raise ValueError("\n".join(faults))
        return self

    @property
    def formulas(self) -> dict[str, Formula]:
        """Every formula that is set, by its key, with the parameters given their values."""
        every = {f"cost.{name}": getattr(self.cost, name) for name in ("running", "terminal", "walls", "goal", "pit")}
        every |= {
            "world.potential": self.world.potential,
            "start.region": self.start.region,
            "end.region": self.end.region,
            "world.ice": self.world.ice,
        }
        every |= {f"world.drift[{axis}]": formula for axis, formula in enumerate(self.world.drift or ())}
        constants = {name: parameter.value for name, parameter in self.parameters.items()}
        return {key: formula.given(constants) for key, formula in every.items() if formula is not None}
