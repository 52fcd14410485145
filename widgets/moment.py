"""All that a picture depends on."""

from dataclasses import dataclass

from lab.experiments.steer.ghost import Ghost
from lab.experiments.steer.problem import Problem
from lab.experiments.steer.run import Result
from lab.scene.frame import Frame
from lab.scene.model import Scene, Stroke
from widgets.theme import Theme


@dataclass(frozen=True)
class Moment:
    """`time` is a share of the horizon. `problem` is the scene's own, which the result may not have caught up with."""

    scene: Scene
    problem: Problem
    result: Result
    time: float
    theme: Theme
    ghost: Ghost | None = None
    caption: str = ""
    brush: Stroke | None = None
    """The stroke that a tour is drawing."""

    @property
    def frame(self) -> Frame:
        return self.problem.frame
