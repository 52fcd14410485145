"""A tour: timed edits that start from a preset's scene. What is on show is a function of the seconds gone by."""

import bisect
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

import numpy as np

from lab.errors import InputError
from lab.presenting.clock import REST_SECONDS, advanced, pace_of, share_at
from lab.scene.edits import Changes, build
from lab.scene.frame import PAINT_ASPECT
from lab.scene.keys import read_key
from lab.scene.model import PLAYING_SECONDS, Scene
from lab.scene.paint import Stroke
from lab.scene.text import parse_setting, plain, setting_text
from lab.scene.view import LONGEST_TOUR, TourStep

TIME = "view.time"
BY_FACTORS = ("cost.lambda",)


@dataclass(frozen=True)
class TourInstant:
    """What is on show at one instant of a step. `brush` is the stroke being drawn, and `ghost` the pinned scene."""

    scene: Scene
    phase: float
    step: int = 0
    caption: str = ""
    brush: Stroke | None = None
    ghost: Scene | None = None

    @property
    def time(self) -> float:
        """As a share of the horizon."""
        return share_at(self.phase)

    @property
    def timed_scene(self) -> Scene:
        return build(self.scene, {TIME: self.time * self.scene.end_time})


class Tour:
    """Raises InputError, naming the step, if one cannot be taken."""

    def __init__(self, scene: Scene, steps: Sequence[TourStep] | None = None) -> None:
        self.steps = scene.tour if steps is None else steps
        self.begins = [0.0, *accumulate(step.seconds for step in self.steps)]
        """When each step begins, and last when the tour ends."""
        if self.seconds > LONGEST_TOUR:
            raise InputError(f"tour: it lasts {self.seconds:,.0f} seconds, and the limit is {LONGEST_TOUR:,}")
        self._firsts: list[TourInstant] = []
        self.end = TourInstant(build(scene, {"tour": None}), share_at(scene.view.time / scene.end_time))
        for number, step in enumerate(self.steps):
            with _naming(number):
                self._firsts.append(_entered(self.end, step, number))
                self.end = _within(self._firsts[-1], step, 1.0)

    @classmethod
    def sweep(cls, scene: Scene, since: float = 0.0) -> Tour:
        """Time from `since` to the horizon, with a rest there."""
        horizon = scene.end_time
        seconds = PLAYING_SECONDS / pace_of(scene) * (1 - since / horizon)
        run = TourStep(seconds=seconds, set=(setting_text(TIME, since),), ramp=(setting_text(TIME, horizon),))
        return cls(scene, [run, TourStep(seconds=REST_SECONDS)])

    @property
    def seconds(self) -> float:
        return self.begins[-1]

    def at(self, seconds: float) -> TourInstant:
        """What is on show so many seconds in."""
        number = bisect.bisect_right(self.begins, max(seconds, 0)) - 1
        if number >= len(self.steps):
            return self.end
        return self.within(number, (max(seconds, 0) - self.begins[number]) / self.steps[number].seconds)

    def within(self, number: int, share: float) -> TourInstant:
        """What is on show a `share` of the way through a step."""
        with _naming(number):
            return _within(self._firsts[number], self.steps[number], share)


@contextmanager
def _naming(number: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError("\n".join(f"tour[{number}]: {line}" for line in str(error).splitlines())) from None


def _entered(before: TourInstant, step: TourStep, number: int) -> TourInstant:
    ghost = before.ghost if step.pin is None else before.scene if step.pin else None
    caption = before.caption if step.caption is None else step.caption
    return _edited(
        TourInstant(before.scene, before.phase, number, caption, None, ghost), dict(map(parse_setting, step.set))
    )


def _edited(cue: TourInstant, changes: Changes) -> TourInstant:
    if not changes:
        return cue
    scene = build(cue.scene, changes)
    if scene.tour:
        raise InputError("a step cannot change the tour")
    phase = share_at(scene.view.time / scene.end_time) if TIME in changes else cue.phase
    return replace(cue, scene=scene, phase=phase)


def _within(first: TourInstant, step: TourStep, share: float) -> TourInstant:
    changes = {key: _ramped(first, key, end, share) for key, end in map(parse_setting, step.ramp)}
    if step.paint:
        changes[f"paint.{len(first.scene.strokes)}"] = _drawn(step.paint, first.scene, share)
    cue = _edited(
        replace(first, phase=advanced(first.phase, step.play * pace_of(first.scene), share * step.seconds)), changes
    )
    return replace(cue, brush=cue.scene.strokes[-1]) if step.paint and share < 1 else cue


def _ramped(first: TourInstant, key: str, end: Any, share: float) -> Any:
    scene = first.scene
    begin = first.time * scene.end_time if key == TIME else plain(read_key(scene, key))
    if isinstance(begin, dict) and key.startswith("parameters."):
        begin = begin["value"]
    if key == "view.window" and begin is None:
        begin = scene.ranges
    try:
        begins, ends = np.atleast_1d(np.array(begin, float), np.array(end, float))
    except ValueError, TypeError:
        begins = ends = np.array([np.nan])
    if begins.shape != ends.shape or np.isnan(begins + ends).any():
        raise InputError(f"{key}: a ramp goes from a number, or a list of them, to another like it; or else use set")
    if share >= 1:
        return end
    now = begins * (ends / begins) ** share if key in BY_FACTORS else begins + (ends - begins) * share
    return round(now.item()) if isinstance(begin, int) else now.reshape(np.shape(begin)).tolist()


def _drawn(stroke: Stroke, scene: Scene, share: float) -> Stroke | dict[str, Any]:
    """The first part of a stroke, by its length on the canvas."""
    points, frame = stroke.path.points, scene.frame
    if share >= 1 or len(points) < 2:
        return stroke
    stretch = [1 if frame.planar else PAINT_ASPECT * frame.length / scene.end_time, 1][-points.shape[1] :]
    lengths = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(points, axis=0) * stretch, axis=1))])
    tip = [np.interp(share * lengths[-1], lengths, along) for along in points.T]
    drawn = [*points[: max(lengths.searchsorted(share * lengths[-1]), 1)], tip]
    return plain(stroke) | {"path": ", ".join(" ".join(f"{part:.15g}" for part in point) for point in drawn)}
