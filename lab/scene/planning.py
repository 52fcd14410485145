"""The tables of the experiments that plan by sampling."""

from typing import Literal

from pydantic import Field

from lab.scene.types import Count, NotNegative, Number, Point, Positive, Switch, Table

MOST_SAMPLES = 200_000
MOST_SHOVES = 5000


class Cures(Table):
    """The race between estimates of V."""

    budget: Count = Field(
        default=12_000_000, ge=200_000, le=10**9, title="Budget", description="The steps that each may simulate."
    )
    law: Literal["feedback", "open-loop"] = Field(
        default="feedback", title="Law", description="What `iterated` fits: u(x, t), or a plan u(t)."
    )


class Mppi(Table):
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
        description="Rollouts vary each control with variance 2·exploration/step. Leave out for the scene's noise.",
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
    ending: Literal["terminal", "way", "oracle"] | None = Field(
        default=None,
        title="Ending",
        description="What a rollout pays where it stops short: Φ, the shortest way round the walls, or the exact V. "
        "Left out, it is the way on a map or with no horizon, and otherwise Φ.",
    )
    margin: NotNegative | None = Field(
        default=None,
        title="Margin",
        description="Rollouts pay for coming this near a wall; left out, it suits the step.",
    )
    learn: Switch = Field(
        default=False, title="Learn the drift", description="Plan on a drift that is fitted to the episodes so far."
    )


class Vehicle(Table):
    """What MPPI drives. Lengths are in metres, and times in seconds."""

    kind: Literal["robot", "car", "quadrotor"] = Field(default="robot", title="Kind", description="Which vehicle.")
    speed: Positive | None = Field(
        default=None, ge=0.05, le=30, title="Speed", description="Its top speed; leave out for the usual one."
    )
    radius: NotNegative | None = Field(
        default=None, title="Radius", description="It collides this near a wall, picture.robot_radius included."
    )
    heading: Number | None = Field(
        default=None, title="Heading", description="At the start, in degrees from x. A lap sets off this way."
    )
    jitter: Number = Field(
        default=0.15, ge=0, le=2, title="Jitter", description="Noise in each control, as a share of its limit."
    )
    gusts: NotNegative = Field(
        default=0, le=50, title="Gusts", description="The speed of a drift that it cannot foresee."
    )


class Shove(Table):
    """A push that the planner does not expect."""

    time: NotNegative = Field(title="Time", description="When it begins.")
    by: Point = Field(title="By", description="How far it moves the vehicle along each axis.")
