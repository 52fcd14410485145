"""All that a picture depends on."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from lab.caching import for_latest
from lab.diffusion.crowds import Crowds
from lab.diffusion.problem import Problem
from lab.presenting.pinned import PinnedAnswer
from lab.results.result import Result
from lab.scene.continuous import ContinuousScene
from lab.scene.discrete import DiscreteScene
from lab.scene.frame import Frame
from lab.scene.model import Scene
from lab.scene.paint import Stroke
from widgets.drawing import numerals
from widgets.drawing.theme import Theme

_problem_of = for_latest(6, Problem.of)


@dataclass(frozen=True)
class RenderState[S: Scene = Scene, R: Result = Result]:
    """`scene` and `result` belong to one revision. `time` is a share of the horizon.

    `brush` is the stroke that a tour is drawing, and `pane` says which of a view's pictures this is.
    """

    scene: S
    result: R
    time: float
    theme: Theme
    ghost: PinnedAnswer | None = None
    caption: str = ""
    brush: Stroke | None = None
    pane: int = 0
    newest: Self | None = None
    newer_scene: S | None = None
    """These two are set in the window, while the crowds have yet to catch up with an edit."""
    horizon: float | None = None
    crowds: Crowds | None = None
    """These two stand in until the result has its own."""
    rolling_in: bool = False
    """Whether V is rolling in from the horizon, before any crowd sets out."""

    @property
    def field(self) -> str:
        return self.scene.view.field_in(self.pane)

    @property
    def layers(self) -> tuple[str, ...]:
        return self.scene.view.layers_in(self.pane)

    @property
    def problem(self: RenderState[ContinuousScene]) -> Problem:
        return _problem_of(self.scene)

    @property
    def as_answered(self) -> Self:
        """The newest revision with an answer, for the field behind the crowds."""
        return replace(self.newest, theme=self.theme, pane=self.pane) if self.newest else self

    @property
    def as_edited(self) -> Self:
        """The scene as the user has it now, for what they paint and drag. Its result may be an earlier scene's."""
        return replace(self, scene=self.newer_scene, newer_scene=None) if self.newer_scene else self

    @property
    def clock(self) -> str:
        """The time on show, as it is written."""
        horizon = self.frame.horizon
        now = self.time * horizon
        if not isinstance(self.scene, DiscreteScene) or horizon <= 2:  # in which a whole step takes seconds
            return numerals.clock(now, horizon)
        return str(int(now + 1e-6)) if now < 10_000 else f"{now / 1000:.0f}k"

    @cached_property
    def frame(self) -> Frame:
        """With no horizon, the time on show is as long as the crowd takes."""
        frame, horizon = self.scene.frame, self.result.horizon or self.horizon
        return frame.lasting(horizon) if horizon and self.scene.horizon is None else frame
