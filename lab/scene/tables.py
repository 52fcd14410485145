"""The tables that several experiments' scenes are composed from."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, model_validator

from lab.scene.frame import Axis
from lab.scene.paint import Stroke
from lab.scene.types import (
    IGNORED,
    ONE_OR_MORE,
    Count,
    FormulaText,
    Interval,
    NotNegative,
    Number,
    Point,
    Positive,
    Range,
    Table,
)

MOST_STROKES = 50_000
MOST_PARAMETERS = 24
MOST_PARTICLES = 500_000
MOST_KEPT = 100_000
MOST_TRIALS = 1_000_000_000


def _one_number(noise: Any) -> Any:
    if isinstance(noise, str | list | tuple):
        raise ValueError("this experiment takes one number, without quotes, and no formula or list")
    return noise


Noise = Annotated[
    Positive, BeforeValidator(_one_number), Field(title="Noise T", description="Each step has variance 2T·dt.")
]
Words = Annotated[tuple[Annotated[str, Field(max_length=24)], ...], ONE_OR_MORE]
HORIZON = Field(
    title="Horizon",
    description="The time at which Φ is paid. With a goal it may be left out. A grid world counts steps.",
)
Horizon = Annotated[Positive | None, HORIZON]
Y_RANGE = Field(title="y range", description="The ends of the y axis; leave out for a line.")
Cells = Annotated[
    Count | None,
    Field(ge=16, title="Cells", description="Cells along the longer side; leave out and the solver chooses."),
]
Ice = Annotated[
    FormulaText | None,
    Field(title="Ice", description="Wherever this is not zero, a vehicle has little grip and a grid world slips."),
]
Lambda = Annotated[
    Positive, Field(alias="lambda", title="λ", description="The temperature. The price of effort is α = λ/2T.")
]
RunningCost = Annotated[FormulaText | None, Field(title="Running cost q", description="Paid per unit of time.")]
Walls = Annotated[FormulaText | None, Field(title="Walls", description="Infinite cost wherever this is not zero.")]
Goal = Annotated[
    FormulaText | None,
    Field(title="Goal", description="A path ends on reaching where this is not zero, and pays Φ there."),
]
Position = Annotated[Point, Field(title="At", description="One coordinate for each axis.")]
Weight = Annotated[NotNegative, Field(title="Weight", description="The price of a miss, per squared distance.")]
CrowdSize = Annotated[Count, Field(ge=1, le=MOST_PARTICLES, title="Crowd", description="Particles in each crowd.")]
Rollouts = Annotated[Count, Field(ge=1, le=MOST_KEPT, title="Rollouts", description="Passive paths that are weighed.")]
Survivors = Annotated[
    Count, Field(ge=1, le=MOST_KEPT, title="Kept", description="Rejection stops at this many survivors…")
]
Trials = Annotated[Count, Field(ge=1, le=MOST_TRIALS, title="Trials", description="…or after this many trials.")]


class Box(Table):
    """A line or a rectangle, with noise."""

    x: Range = Field(title="x range", description='The ends of the x axis, which may be written as in "-pi".')
    y: Annotated[Range | None, Y_RANGE] = None
    noise: Noise
    horizon: Horizon = None
    names: Words = Field(
        default=(), title="Axis names", description="One for each axis, which formulas may use beside x and y."
    )
    units: Words = Field(default=(), title="Axis units", description="One for each axis, shown beside its name.")

    def axes_with(self, noises: Sequence[float]) -> tuple[Axis, ...]:
        """With the noise of each."""
        names, units = (*self.names, *"xy"[len(self.names) :]), (*self.units, "", "")
        ends = filter(None, (self.x, self.y))
        return tuple(Axis(names[k], *each, noises[k], unit=units[k]) for k, each in enumerate(ends))

    @property
    def axes(self) -> tuple[Axis, ...]:
        return self.axes_with([self.noise] * 2)


class DriftingBox(Box):
    """A box with a drift."""

    drift: Annotated[tuple[FormulaText, ...], ONE_OR_MORE] | None = Field(
        default=None, title="Drift", description="One formula for each axis, added to the potential's drift."
    )
    cells: Cells = None


class World(DriftingBox):
    """Where the particle moves, and how it moves when left alone."""

    potential: FormulaText | None = Field(
        default=None, title="Potential", description="The drift is minus its gradient."
    )


class Cost(Table):
    """What a path pays."""

    lambda_: Lambda


class StateCost(Cost):
    """What a path pays on the way, and at the horizon."""

    running: RunningCost = None
    terminal: FormulaText | None = Field(default=None, title="Terminal cost Φ", description="Paid at the horizon.")
    walls: Walls = None


class GoalCost(StateCost):
    """What a path pays until the horizon, or until it reaches a goal."""

    goal: Goal = None


class KillingCost(Cost):
    """What ends a path early: walls, and q/λ as a rate."""

    lambda_: Lambda = 1.0
    running: RunningCost = None
    walls: Walls = None


class PointStart(Table):
    """Where the crowd begins."""

    at: Position


class Start(PointStart):
    """Where the crowd begins: at a point, around it, or in a region."""

    spread: Number = Field(default=0, ge=0, title="Spread", description="The standard deviation of a Gaussian start.")
    region: FormulaText | None = Field(
        default=None,
        title="Region",
        description="Start evenly wherever this is not zero. It, or paint on it, takes the place of point and spread.",
    )


class Target(Table):
    """A place to end near. It adds weight·|x − at|² to Φ."""

    at: Position
    weight: Weight = 1


class GoalTarget(Target):
    """A place to end near. It adds weight·|x − at|² to Φ, and with a radius it is a goal too."""

    radius: Positive | None = Field(default=None, title="Radius", description="Makes it a goal of this radius too.")


class End(Table):
    """Where paths end: what `condition` conditions on, and the law that `bridge` must reach."""

    at: Point | None = Field(default=None, title="At", description="One coordinate for each axis.")
    spread: NotNegative = Field(default=0, title="Spread", description="A standard deviation; 0 pins the end exactly.")
    region: FormulaText | None = Field(
        default=None,
        title="Region",
        description="Wherever this is not zero. It, or paint on it, takes the place of at.",
    )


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

    crowd: CrowdSize = 10_000


class RejectionSampling(Sampling):
    """How many paths the window draws, and how long rejection goes on."""

    kept: Survivors = 2000
    trials: Trials = 500_000


class CrowdSampling(Sampling):
    """How many paths the window draws. It accepts the other keys of `steer`, so that its scenes run as they are."""

    rollouts: Annotated[Rollouts, IGNORED] = 300
    kept: Annotated[Survivors, IGNORED] = 2000
    trials: Annotated[Trials, IGNORED] = 500_000


Parameters = Annotated[dict[str, Parameter], Field(max_length=MOST_PARAMETERS)]
Paint = Annotated[tuple[Stroke, ...], Field(max_length=MOST_STROKES)]
