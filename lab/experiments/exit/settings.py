"""The keys of a `exit` scene."""

from collections.abc import Iterator
from typing import Literal, override

from lab.scene.dynamics import DynamicScene
from lab.scene.tables import Cost, Goal, GoalTarget, Lambda, Start, Walls
from lab.scene.view import Layers, Panels, ViewSettings


class ExitCost(Cost):
    """Where a path ends: the walls are ruin."""

    lambda_: Lambda = 1.0
    walls: Walls = None
    goal: Goal = None


class ExitView(ViewSettings):
    optional = {"layers": ("contours", "exposure"), "panels": ("arrhenius",)}
    layers: Layers = ("potential", "noise", "drift", "cost", "passive", "kept")
    panels: Panels = ("exits", "ledger", "about")


class ExitScene(DynamicScene):
    """A passive diffusion between a goal and ruin."""

    experiment: Literal["exit"] = "exit"
    cost: ExitCost = ExitCost()
    start: Start
    target: GoalTarget | None = None
    view: ExitView = ExitView()

    @property
    def is_steady(self) -> bool:
        return True

    @override
    def horizon_faults(self) -> Iterator[str]:
        return iter(())
