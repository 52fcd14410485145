"""A take: what the user does while recording, as the few steps of a tour that do the same."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from lab.presenting.tour import BY_FACTORS, TIME
from lab.scene.difference import difference
from lab.scene.model import Scene
from lab.scene.paint import Stroke
from lab.scene.text import setting_text
from lab.scene.view import TourStep

PAUSE = 0.25
"""Changes to one number that are closer together than this are one movement."""
TOLERANCE, BRIEFEST = 0.02, 0.08
"""A movement becomes straight ramps that stay within this share of its extent, and last at least this long."""


@dataclass
class _Event:
    """`until` is when a stroke last grew. `speed` is that of the clock from this event on."""

    seconds: float
    changes: dict[str, Any]
    speed: float
    pin: bool | None = None
    stroke: Stroke | None = None
    until: float = 0.0


class Recording:
    def __init__(self, scene: Scene, time: float, speed: float) -> None:
        self._scene, self._gesture = scene, object()
        self._events = [_Event(0.0, {TIME: time}, speed)]

    def note_scene(self, seconds: float, scene: Scene, gesture: object) -> None:
        """`gesture` is the drag that made the latest edit, if one did."""
        changes, last = difference(self._scene, scene), self._events[-1]
        changes = {key: value for key, value in changes.items() if key != TIME and key.split(".")[0] != "tour"}
        newest = f"paint.{len(scene.strokes) - 1}"
        if gesture is self._gesture and list(changes) == [f"{newest}.path"]:
            drawing = next(event for event in reversed(self._events) if event.stroke)
            drawing.stroke, drawing.until = scene.strokes[-1], seconds
        elif gesture and list(changes) == [newest] and len(scene.strokes) > len(self._scene.strokes):
            self._events.append(_Event(seconds, {}, last.speed, stroke=scene.strokes[-1], until=seconds))
            self._gesture = gesture
        elif changes:
            self._events.append(_Event(seconds, changes, last.speed))
        self._scene = scene

    def note_clock(self, seconds: float, time: float, speed: float) -> None:
        """The clock was moved, started or stopped."""
        self._events.append(_Event(seconds, {TIME: time}, speed))

    def note_pin(self, seconds: float, pinned: bool) -> None:
        """Record that the answer was pinned, or let go, so many seconds in."""
        self._events.append(_Event(seconds, {}, self._events[-1].speed, pin=pinned))

    def steps(self, seconds: float, time: float) -> list[TourStep]:
        """The take, ended now with the clock at `time`."""
        steps: list[dict[str, Any]] = []
        now = 0.0
        for run in _runs([*self._events, _Event(seconds, {TIME: time}, 0.0, pin=None, until=-1)]):
            first = run[0]
            if steps:
                _wait(steps, first.seconds - now)
            now = max(now, first.seconds)
            opening = {"set": _settings(first.changes), "play": first.speed, "pin": first.pin, "seconds": 0.0}
            if first.stroke:
                steps.append(opening | {"paint": first.stroke, "seconds": max(first.until - now, 0.0)})
            elif len(run) == 1:
                steps.append(opening)
            for before, after in pairwise(_corners(run)):
                ramp = {"ramp": _settings(after.changes), "seconds": after.seconds - before.seconds}
                steps.append(opening | ramp | ({} if before is first else {"set": ()}))
            now += max(first.until - now, run[-1].seconds - first.seconds)
        return [TourStep(**step | {"seconds": round(step["seconds"], 2)}) for step in steps]


def _settings(changes: dict[str, Any]) -> tuple[str, ...]:
    return tuple(setting_text(key, value) for key, value in changes.items())


def _wait(steps: list[dict[str, Any]], seconds: float) -> None:
    """A step that only sets something lasts until the next; after any other comes a hold."""
    if not steps[-1].keys() & {"ramp", "paint"}:
        steps[-1]["seconds"] += max(seconds, 0.0)
    elif seconds >= 0.01:
        steps.append({"seconds": seconds, "play": steps[-1]["play"]})


def _numbers(event: _Event) -> Any:
    """What an event sets, as one list, if it is all numbers."""
    parts = [np.ravel(np.array(value, object)) for value in event.changes.values()]
    if not parts or event.until < 0 or any(type(item) not in (int, float) for part in parts for item in part):
        return None
    scaled = [
        np.log(part.astype(float)) if key in BY_FACTORS else part
        for key, part in zip(event.changes, parts, strict=True)
    ]
    return np.concatenate(scaled).astype(float)


def _runs(events: list[_Event]) -> list[list[_Event]]:
    """Each movement of the same numbers is one run, and any other event is a run of its own."""
    runs = [[events[0]]]
    for before, event in pairwise(events):
        alike = (event.changes.keys(), event.speed) == (before.changes.keys(), before.speed)
        ends = _numbers(before), _numbers(event)
        if alike and event.seconds - before.seconds < PAUSE and all(end is not None for end in ends):
            runs[-1].append(event)
        else:
            runs.append([event])
    return runs


def _corners(run: list[_Event]) -> list[_Event]:
    """The events between which straight ramps follow a movement, by Douglas and Peucker's method."""
    if len(run) < 3:
        return run
    times, values = np.array([event.seconds for event in run]), np.array([_numbers(event) for event in run])
    allowed, kept = TOLERANCE * np.ptp(values, axis=0).max(), [0, len(run) - 1]
    while True:
        straight = np.column_stack([np.interp(times, times[kept], column[kept]) for column in values.T])
        misses = np.abs(values - straight).max(axis=1)
        misses[np.abs(times[:, None] - times[kept]).min(axis=1) <= BRIEFEST] = 0
        if misses.max() <= allowed:
            return [run[k] for k in kept]
        kept = sorted([*kept, int(misses.argmax())])
