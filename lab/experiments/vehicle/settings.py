"""The keys of a `vehicle` scene."""

from collections.abc import Iterator
from typing import Annotated, Literal, override

from pydantic import Field

from lab.planning.settings import PlannerScene
from lab.scene.model import PLAYING_SECONDS
from lab.scene.tables import Y_RANGE, Cells, DriftingBox, Goal, GoalTarget, Ice, KillingCost, Noise, Weight
from lab.scene.types import IGNORED, Interval, NotNegative, Number, Positive, Table
from lab.scene.view import Layers, Panels, ViewSettings


class Floor(DriftingBox):
    """Where the vehicle moves. It accepts the noise and the cells of a `steer` scene, so that one runs as it is."""

    y: Annotated[Interval, Y_RANGE]
    noise: Annotated[Noise, IGNORED] = 1.0
    cells: Annotated[Cells, IGNORED] = None
    ice: Ice = None


class VehicleCost(KillingCost):
    """What a rollout pays, and where an episode ends."""

    goal: Goal = None


class VehicleTarget(GoalTarget):
    """A place to reach."""

    weight: Annotated[Weight, IGNORED] = 1.0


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


class VehicleView(ViewSettings):
    optional = {"layers": ("episodes",)}
    layers: Layers = ("wind", "cost", "rollouts", "plan", "steered")
    panels: Panels = ("ess", "episodes", "ledger", "about")


class VehicleScene(PlannerScene):
    """A floor, a vehicle and its planner."""

    experiment: Literal["vehicle"] = "vehicle"
    world: Floor
    cost: VehicleCost = VehicleCost()
    target: VehicleTarget | None = None
    vehicle: Vehicle = Vehicle()
    view: VehicleView = VehicleView()

    @property
    def playing_seconds(self) -> float:
        """With a horizon it moves in real time."""
        return min(self.horizon or 3 * PLAYING_SECONDS, 600)

    @override
    def horizon_faults(self) -> Iterator[str]:
        return iter(())
