"""The clock on show. It belongs to the user: no edit moves it."""

import math
import time
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from lab.presenting.clock import REST_SECONDS, advanced, share_at
from lab.scene.model import PLAYING_SECONDS
from solvers.paths.time_steps import TICKS, TIMES, tick_at

FRAME_MILLISECONDS = 16
ROLLING_SECONDS = 2.5
LEEWAY_MILLISECONDS = 6
"""A frame comes so much early, or late, to show a preview as it arrives."""


class Playback(QObject):
    moved = Signal()
    sought = Signal()
    """The clock was moved by something other than its own running."""
    state_changed = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.driver: Callable[[float], None] | None = None
        """A tour takes the seconds as they pass, and moves the clock itself."""
        self.seconds_until_news: Callable[[], float] = lambda: math.inf
        self.direction, self.rolling_in = 0, False
        self.looping, self.speed, self.scene_pace = True, 1.0, 1.0
        self.rests_from = 1.0
        """A loop starts again soon after this share of the clock, from which nothing moves."""
        self._holds: set[str] = set()
        self._phase = self._last_frame = 0.0
        self._timer = QTimer(self, interval=FRAME_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._advance)

    @property
    def running(self) -> bool:
        return self._timer.isActive()

    @property
    def time(self) -> float:
        """A share of the horizon."""
        return share_at(self._phase)

    @property
    def pace(self) -> float:
        return self.direction * self.speed if self.running else 0.0

    def seek(self, share: float) -> None:
        self._phase, self.rolling_in = share_at(share), False
        self.sought.emit()
        self.moved.emit()

    def play(self, direction: int) -> None:
        """1 is forward, −1 backward, and 0 pauses. Playing from the end starts over."""
        self.direction, self.rolling_in = direction, False
        if direction and not self.driver and self.time == (direction > 0):
            self.seek(float(direction < 0))
        self._follow_state()

    def roll_in(self) -> None:
        """Run back from the horizon to the start, and then play."""
        self.play(1)
        self.seek(1.0)
        self.rolling_in = True

    def step(self, ticks: int, whole: int | None = None) -> None:
        """By ticks of the crowds' clock, or of one with a `whole` number of equal steps."""
        self.play(0)
        if whole:
            self.seek((round(self.time * whole) + ticks) / whole)
            return
        tick, share = tick_at(self.time)
        self.seek(float(TIMES[min(max(round(tick + share) + ticks, 0), TICKS)]))

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        self.state_changed.emit()

    def set_looping(self, looping: bool) -> None:
        self.looping = looping
        self.state_changed.emit()

    def hold(self, reason: str, held: bool) -> None:
        """Keep the clock still for a reason, such as a minimised window, without forgetting that it is playing."""
        if held != (reason in self._holds):
            self._holds ^= {reason}
            self._follow_state()

    def hurry(self) -> None:
        """There is news, so bring the next frame forward if it is nearly due."""
        if self.running and 1000 * (time.perf_counter() - self._last_frame) > FRAME_MILLISECONDS - LEEWAY_MILLISECONDS:
            self._timer.start(0)

    def _follow_state(self) -> None:
        if self.direction and not self._holds:
            self._last_frame = time.perf_counter()
            self._timer.start(FRAME_MILLISECONDS)
        else:
            self._timer.stop()
        self.state_changed.emit()

    def _advance(self) -> None:
        now = time.perf_counter()
        if self._timer.interval() == FRAME_MILLISECONDS and 1000 * self.seconds_until_news() < LEEWAY_MILLISECONDS:
            self._timer.start(LEEWAY_MILLISECONDS)
            return
        if self._timer.interval() != FRAME_MILLISECONDS:
            self._timer.start(FRAME_MILLISECONDS)
        elapsed, self._last_frame = min(now - self._last_frame, 0.1), now
        if self.driver:
            self.driver(self.pace * elapsed)
            return
        if self.rolling_in:
            self._phase = max(self._phase - elapsed / ROLLING_SECONDS, 0.0)
            self.rolling_in = self._phase > 0
            self.moved.emit()
            return
        pace = self.pace * self.scene_pace
        before, self._phase = self._phase, advanced(self._phase, pace, elapsed)
        if self.looping and before < self.rests_from + pace * REST_SECONDS / PLAYING_SECONDS <= self._phase:
            self._phase = 0.0
        self.moved.emit()
        if not self.looping and self.time == (self.direction > 0):
            self.play(0)
