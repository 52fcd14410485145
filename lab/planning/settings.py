"""The keys that the two MPPI experiments share."""

from collections.abc import Sequence

from pydantic import Field

from lab.scene.continuous import BoxScene
from lab.scene.tables import CrowdSampling, GoalTarget, Start
from lab.scene.types import Count, NotNegative, Number, Point, Positive, Switch, Table

MOST_SAMPLES = 200_000
MOST_SHOVES = 5000


class PlannerSettings(Table):
    """The planner. None of this changes V."""

    samples: Count = Field(default=2048, ge=1, le=MOST_SAMPLES, title="Samples", description="Rollouts in each plan.")
    look_ahead: Positive | None = Field(
        default=None, title="Look-ahead", description="The time that a rollout lasts; leave out for 50 steps."
    )
    step: Positive | None = Field(
        default=None,
        title="Step",
        description="The time between plans, and between a rollout's controls. Left out, it suits the scene.",
    )
    temperature: Positive | None = Field(
        default=None, title="Temperature", description="Weights are exp(−cost/temperature); leave out for λ."
    )
    exploration: Positive | None = Field(
        default=None,
        title="Exploration",
        description="Rollouts vary each control with variance 2·exploration/step. Left out, it is the scene's noise, "
        "or for a vehicle 0.0025.",
    )
    episodes: Count = Field(default=20, ge=1, le=5000, title="Episodes", description="Runs that the readouts cover.")
    warm_start: Switch = Field(default=True, title="Warm start", description="Begin each plan from the last one.")
    smoothing: NotNegative | None = Field(
        default=None,
        le=1,
        title="Smoothing",
        description="The share of the look-ahead that smooths a warm start; 0.1, or for a vehicle 0.02.",
    )
    correlation: NotNegative | None = Field(
        default=None,
        title="Correlation",
        description="The time for which a rollout's noise persists; 0 for the particle, and 0.15 for a vehicle.",
    )
    ess: Number | None = Field(
        default=None, gt=0, lt=1, title="Hold ESS", description="Adapt the temperature to keep this share of samples."
    )
    margin: NotNegative | None = Field(
        default=None,
        title="Margin",
        description="Rollouts pay for coming this near a wall; left out, it suits the step.",
    )


class Shove(Table):
    """A push that the planner does not expect."""

    time: NotNegative = Field(title="Time", description="When it begins.")
    by: Point = Field(title="By", description="How far it moves the vehicle along each axis.")


class PlannerScene(BoxScene):
    """A scene that MPPI drives through."""

    start: Start
    target: GoalTarget | None = None
    mppi: PlannerSettings = Field(default=PlannerSettings(), title="MPPI")
    shove: tuple[Shove, ...] = Field(default=(), max_length=MOST_SHOVES, title="Shoves")
    sampling: CrowdSampling = CrowdSampling()

    @property
    def per_axis(self) -> dict[str, Sequence[object] | None]:
        return super().per_axis | {f"shove[{number}].by": shove.by for number, shove in enumerate(self.shove)}
