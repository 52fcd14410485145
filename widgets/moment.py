"""All that a picture depends on."""

from dataclasses import dataclass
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
    """`time` is a share of the horizon. `problem` is the scene's own, which the result may not have caught up with.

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
        frame, horizon = self.problem.frame, self.result.horizon
        return frame.lasting(horizon) if horizon and self.scene.world.horizon is None else frame
