"""The bar that plays and scrubs a tour, or says that one is being recorded."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QWidget

from widgets.controls.basic import Slider, action, button, fix_size, label, set_picture
from widgets.presenting.recorder import Recorder
from widgets.presenting.replay import Replay
from widgets.state.session import Session

PLACES = 1000


class TourBar(QWidget):
    def __init__(self, session: Session, replay: Replay, recorder: Recorder, export: QAction) -> None:
        super().__init__()
        self._session, self._replay, self._recorder = session, replay, recorder
        self.play = action(self, "&Play the Tour", replay.play_or_pause, ["F6"], "Play or pause the tour")
        self.leave = action(self, "&Leave the Tour", replay.leave, ["Shift+F6"], "Go back to the preset's own scene")
        self.scrubber = Slider("Tour", "Scrub through the tour")
        self.scrubber.setMaximum(PLACES)
        self.scrubber.valueChanged.connect(self._scrub)
        self.scrubber.sliderPressed.connect(lambda: session.playback.hold("scrubbing", True))
        self.scrubber.sliderReleased.connect(lambda: session.playback.hold("scrubbing", False))
        self._figure, self._recording = label(role="figure"), label(role="fault")
        fix_size(self._figure, 92)
        play = button(session.display, self.play, "play", "exact")
        self.play.setIconText("Tour")
        play.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.extras = [button(session.display, export, "film")]
        self._controls = QWidget()
        controls = QHBoxLayout(self._controls)
        controls.setContentsMargins(0, 0, 0, 0)
        for widget in (play, self.scrubber, self._figure, button(session.display, self.leave, "close"), *self.extras):
            controls.addWidget(widget, int(widget is self.scrubber))
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self._controls)
        row.addWidget(self._recording, 0, Qt.AlignmentFlag.AlignCenter)
        for signal in (session.editing.scene_changed, replay.changed, recorder.changed):
            signal.connect(self._refresh)

    def _scrub(self, place: int) -> None:
        if tour := self._replay.tour:
            self._replay.seek(tour.seconds * place / PLACES)

    def _refresh(self) -> None:
        session, replay, recorder = self._session, self._replay, self._recorder
        steps = session.editing.document.scene.tour
        toured = bool(steps) and not recorder.recording
        self.setVisible(toured or recorder.recording)
        self._controls.setVisible(toured)
        self._recording.setVisible(recorder.recording)
        self.play.setEnabled(toured)
        recorder.more.setEnabled(toured)
        self.leave.setEnabled(session.editing.stand_in is not None)
        if recorder.recording:
            self._recording.setText(f"●  Recording  {int(recorder.seconds) // 60}:{int(recorder.seconds) % 60:02}")
        elif toured:
            length = sum(step.seconds for step in steps)
            self._figure.setText(f"{replay.seconds:.1f} / {length:.1f} s")
            set_picture(session.display, self.play, "pause" if replay.playing else "play", "exact")
            with QSignalBlocker(self.scrubber):
                self.scrubber.setValue(round(PLACES * replay.seconds / (length or 1)))
