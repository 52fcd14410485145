"""Recording what the user does, as a tour of the scene that the recording began with."""

import time
from contextlib import suppress

from PySide6.QtCore import QObject, QTimer, Signal

from lab.errors import InputError
from lab.presenting.recording import Recording
from lab.scene.edits import build
from lab.scene.model import Scene
from lab.scene.view import LONGEST_TOUR
from widgets.controls.basic import action
from widgets.drawing.numerals import number
from widgets.presenting.comparison import Comparison
from widgets.presenting.replay import Replay
from widgets.state.session import Session

SLIP_SECONDS = 1.0
"""A take this short is a slip of the finger, and replaces no tour."""


class Recorder(QObject):
    changed = Signal()

    def __init__(self, session: Session, replay: Replay, comparison: Comparison) -> None:
        super().__init__(session)
        self._session, self._playback, self._replay = session, session.playback, replay
        self._take: Recording | None = None
        self._base: Scene = session.editing.scene
        self._began, self._speed = 0.0, 0.0
        tip = "Record what you do as a tour, in place of any that the scene has"
        self.switch = action(self, "&Record", lambda: self.stop() if self._take else self.start(), ["F9"], tip)
        self.switch.setCheckable(True)
        self.more = action(
            self, "Record &More", lambda: self.start(more=True), ["Shift+F9"], "Go on from the tour's end"
        )
        self._ticker = QTimer(self, interval=250)
        self._ticker.timeout.connect(self._tick)
        session.editing.scene_changed.connect(self._note_scene)
        session.editing.leaving.connect(self.stop)
        session.playback.sought.connect(self._note_clock)
        session.playback.state_changed.connect(
            lambda: self._note_clock() if session.playback.pace != self._speed else None
        )
        comparison.switched.connect(lambda pinned: self._take and self._take.note_pin(self.seconds, pinned))

    @property
    def recording(self) -> bool:
        return self._take is not None

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    def start(self, more: bool = False) -> None:
        session, tour = self._session, self._replay.tour
        if self._take:
            return
        self._replay.leave()
        self._base = session.editing.scene
        if more and tour:
            session.editing.change(lambda: session.editing.document.become(tour.end.scene))
            self._playback.seek(tour.end.time)
        else:
            self._base = build(self._base, {"tour": None})
        self._began, self._speed = time.monotonic(), self._playback.pace
        self._take = Recording(session.editing.scene, self._clock, self._speed)
        self._ticker.start()
        self._tick()

    def so_far(self) -> Scene | None:
        """The scene where the take began, with the take as its tour. None if there is none, or it is too long."""
        with suppress(InputError):
            if self._take:
                return build(self._base, {"tour": [*self._base.tour, *self._take.steps(self.seconds, self._clock)]})
        return None

    def stop(self) -> None:
        session = self._session
        session.editing.send_edits()
        if not self._take:
            return
        toured, replaced = self.so_far(), session.editing.scene.tour and not self._base.tour
        slip = self.seconds < SLIP_SECONDS and session.editing.scene.strokes == self._base.strokes and replaced
        self._take = None
        self._ticker.stop()
        self._tick()
        if toured is None:
            session.editing.refused.emit("The take has too many steps for a tour. The scene keeps its edits.")
        elif not slip:
            session.editing.change(lambda: session.editing.document.become(toured))
            news = " It replaces the earlier tour, which Undo brings back." if replaced else ""
            session.editing.noted.emit(
                f"Recorded {number(self.seconds, 2)} s. The scene is back where the take began.{news}"
            )

    @property
    def _clock(self) -> float:
        return float(f"{self._playback.time * self._session.editing.scene.end_time:.5g}")

    def _note_scene(self) -> None:
        if self._take:
            self._take.note_scene(self.seconds, self._session.editing.scene, self._session.editing.document.gesture)

    def _note_clock(self) -> None:
        self._speed = self._playback.pace
        if self._take:
            self._take.note_clock(self.seconds, self._clock, self._speed)

    def _tick(self) -> None:
        self.switch.setChecked(self.recording)
        self.changed.emit()
        if self._take and self.seconds + sum(step.seconds for step in self._base.tour) > LONGEST_TOUR - 10:
            self.stop()
