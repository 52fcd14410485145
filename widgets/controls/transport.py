"""The time scrubber and its buttons."""

import time

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QWidget

from lab.scene.discrete import DiscreteScene
from widgets.controls.basic import Slider, action, button, describe, fix_size, label, set_picture
from widgets.state.session import Session

PLACES = 1000
SHOWN_SECONDS = 0.04
"""While time plays, the handle moves a few pixels in this long, so it need not take every frame."""
SPEEDS = {"¼×": 0.25, "½×": 0.5, "1×": 1.0, "2×": 2.0, "4×": 4.0}


class Transport(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._playback = session, session.playback
        self._shown = 0.0
        self._back = action(
            self,
            "Play Backward",
            lambda: self._press(-1),
            ["Shift+Space"],
            "Play backward, so that V rolls in from the horizon",
        )
        self._play = action(
            self, "Play or Pause", lambda: session.playback.play(0 if session.playback.direction else 1), ["Space"]
        )
        self._loop = action(self, "Loop", lambda: session.playback.set_looping(not session.playback.looping), ["L"])
        previous = action(self, "Step Back", lambda: self._step(-1), [","])
        following = action(self, "Step Forward", lambda: self._step(1), ["."])
        ends = [
            action(self, "Go to Start", lambda: session.playback.seek(0), ["Home"]),
            action(self, "Go to Horizon", lambda: session.playback.seek(1), ["End"]),
        ]
        self.commands = [self._play, self._back, following, previous, *ends, self._loop]
        self._loop.setCheckable(True)
        self._back.setCheckable(True)

        self.scrubber = Slider("Time", "Scrub through time")
        self.scrubber.setObjectName("scrubber")
        self.scrubber.setMaximum(PLACES)
        self.scrubber.setSingleStep(PLACES // 200)
        self.scrubber.valueChanged.connect(lambda place: session.playback.seek(place / PLACES))
        self.scrubber.sliderPressed.connect(lambda: session.playback.hold("scrubbing", True))
        self.scrubber.sliderReleased.connect(lambda: session.playback.hold("scrubbing", False))
        self._time = label(role="figure")
        fix_size(self._time, 66)
        speed = QComboBox()
        speed.addItems(list(SPEEDS))
        speed.setCurrentText("1×")
        speed.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        describe(speed, "Speed", "How fast time plays")
        speed.currentTextChanged.connect(lambda text: session.playback.set_speed(SPEEDS[text]))

        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(2)
        pictures = {previous: "previous", self._back: "rewind", self._play: "play", following: "next"}
        buttons = {does: button(session.display, does, picture) for does, picture in pictures.items()}
        for each in buttons.values():
            row.addWidget(each)
        row.addSpacing(8)
        row.addWidget(self.scrubber, 1)
        row.addSpacing(10)
        loop = button(session.display, self._loop, "loop")
        for widget in (self._time, loop, speed):
            row.addWidget(widget)
        self.extras = [buttons[previous], buttons[following], loop, speed]
        """What a presentation does without."""
        session.playback.moved.connect(self._show_time)
        session.playback.state_changed.connect(self._show_state)
        session.editing.scene_changed.connect(self._show_time)
        session.editing.scene_changed.connect(lambda: self.setVisible(session.view.has_clock))
        session.results.changed.connect(self._show_time)
        self._show_state()

    def _step(self, count: int) -> None:
        session = self._session
        self._playback.step(
            count,
            int(session.render_state(0).frame.horizon) if isinstance(session.editing.scene, DiscreteScene) else None,
        )

    def _press(self, direction: int) -> None:
        self._playback.play(0 if self._playback.direction == direction else direction)

    def _show_time(self) -> None:
        if self._playback.running and time.monotonic() < self._shown + SHOWN_SECONDS:
            return
        self._shown = time.monotonic()
        share = self._playback.time
        with QSignalBlocker(self.scrubber):
            self.scrubber.setValue(round(share * PLACES))
        self._time.setText(f"t = {self._session.render_state(share).clock}")

    def _show_state(self) -> None:
        self._show_time()
        set_picture(self._session.display, self._play, "pause" if self._playback.direction else "play")
        self._back.setChecked(self._playback.direction < 0)
        self._loop.setChecked(self._playback.looping)
