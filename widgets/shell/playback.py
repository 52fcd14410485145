"""The clock on show. It belongs to the user: no edit moves it."""

import time

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from solvers.paths.clock import TICKS, TIMES, tick_at

SWEEP_SECONDS = 7.0
REST_SECONDS = 0.8
"""A loop lingers this long at its end, so that the arrival can be seen."""
FRAME_MILLISECONDS = 16


class Playback(QObject):
    moved = Signal()
    state_changed = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.time = 0.0
        """A share of the horizon."""
        self.direction = 0
        self.looping, self.speed = True, 1.0
        self._holds: set[str] = set()
        self._rested = self._last_frame = 0.0
        self._timer = QTimer(self, interval=FRAME_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._advance)

    @property
    def running(self) -> bool:
        return self._timer.isActive()

    def seek(self, share: float) -> None:
        self.time, self._rested = min(max(share, 0.0), 1.0), 0.0
        self.moved.emit()

    def play(self, direction: int) -> None:
        """1 is forward, −1 backward, and 0 pauses. Playing from the end starts over."""
        self.direction = direction
        if direction and self.time == (direction > 0):
            self.seek(float(direction < 0))
        self._follow_state()

    def step(self, ticks: int) -> None:
        self.play(0)
        tick, share = tick_at(self.time)
        self.seek(float(TIMES[min(max(round(tick + share) + ticks, 0), TICKS)]))

    def set_looping(self, looping: bool) -> None:
        self.looping = looping
        self.state_changed.emit()

    def hold(self, reason: str, held: bool) -> None:
        """Keep the clock still for a reason, such as a minimised window, without forgetting that it is playing."""
        if held != (reason in self._holds):
            self._holds ^= {reason}
            self._follow_state()

    def _follow_state(self) -> None:
        if self.direction and not self._holds:
            self._last_frame = time.perf_counter()
            self._timer.start()
        else:
            self._timer.stop()
        self.state_changed.emit()

    def _advance(self) -> None:
        now = time.perf_counter()
        elapsed, self._last_frame = min(now - self._last_frame, 0.1), now
        if self.time != (self.direction > 0):
            self.seek(self.time + self.direction * self.speed * elapsed / SWEEP_SECONDS)
        elif not self.looping:
            self.play(0)
        elif self._rested < REST_SECONDS:
            self._rested += elapsed
            self.moved.emit()
        else:
            self.seek(float(self.direction < 0))
