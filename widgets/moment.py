"""All that a picture depends on."""

from dataclasses import dataclass, replace
from typing import Any

from lab.diffusion.problem import Problem
from lab.ghost import Ghost
from lab.scene.frame import Frame
from lab.scene.marks import Stroke
from lab.scene.model import Scene
from widgets import numerals
from widgets.theme import Theme


@dataclass(frozen=True)
class Moment:
    """`time` is a share of the horizon. `scene`, `problem` and `result` all belong to one revision.

    `result` is of the kind that the scene's experiment gives, and `brush` is the stroke that a tour is drawing.
    """

    scene: Scene
    problem: Problem
    result: Any
    time: float
    theme: Theme
    ghost: Ghost | None = None
    caption: str = ""
    brush: Stroke | None = None
    pane: int = 0
    newest: "Moment | None" = None
    newer_scene: tuple[Scene, Problem] | None = None
    """These two are set in the window, while the crowds have yet to catch up with an edit."""
    horizon: float | None = None
    """Stands in until the result has its own."""

    @property
    def as_answered(self) -> "Moment":
        """The newest revision with an answer, for the field behind the crowds."""
        return replace(self.newest, theme=self.theme) if self.newest else self

    @property
    def as_edited(self) -> "Moment":
        """The scene as the user has it now, for what they paint and drag. Its result may be an earlier scene's."""
        if not self.newer_scene:
            return self
        scene, problem = self.newer_scene
        return replace(self, scene=scene, problem=problem, newer_scene=None)

    @property
    def clock(self) -> str:
        """The time on show, as it is written."""
        horizon = self.frame.horizon
        now = self.time * horizon
        if not self.scene.kind.finite or horizon <= 2:  # in which a whole step takes seconds
            return numerals.clock(now, horizon)
        return str(int(now + 1e-6)) if now < 10_000 else f"{now / 1000:.0f}k"

    @property
    def frame(self) -> Frame:
        """With no horizon, the time on show is as long as the crowd takes."""
        frame, horizon = self.problem.frame, self.result.horizon or self.horizon
        return frame.lasting(horizon) if horizon and self.scene.world.horizon is None else frame
