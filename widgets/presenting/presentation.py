"""For a live talk or an outside recorder: large type, and only the canvas, brushes, sliders and chosen panels."""

from functools import partial

from PySide6.QtCore import QByteArray, QObject, QSize, Signal
from PySide6.QtWidgets import QMainWindow

from widgets.controls.basic import action
from widgets.state.session import Session

SIZES = ((1280, 720), (1600, 900), (1920, 1080))
LAID_OUT_AS = QSize(1100, 620)
"""Everything is enlarged from a window of this size."""
UNBOUNDED = 2**24 - 1


class Presentation(QObject):
    changed = Signal()

    def __init__(self, window: QMainWindow, session: Session) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        self._before: QByteArray | None = None
        self.switch = action(self, "&Full Screen", lambda: self.leave() if self.active else self.enter(None), ["F5"])
        self.sizes = [action(self, f"{w} × {h}", partial(self.enter, (w, h))) for w, h in SIZES]
        self.end = action(self, "&End the Presentation", self.leave, ["Esc"])
        self.end.setEnabled(False)

    @property
    def active(self) -> bool:
        return self._before is not None

    def enter(self, pixels: tuple[int, int] | None) -> None:
        """Full screen, or at exactly so many of the screen's own pixels."""
        window = self._window
        self.leave()
        self._before = window.saveGeometry()
        size = QSize(*pixels) / window.devicePixelRatioF() if pixels else window.screen().size()
        self._follow(max(min(size.width() / LAID_OUT_AS.width(), size.height() / LAID_OUT_AS.height()), 1))
        if pixels:
            window.showNormal()
            window.setFixedSize(size)
        else:
            window.setGeometry(window.screen().geometry())  # which is all there is without a window manager
            window.showFullScreen()

    def leave(self) -> None:
        if (before := self._before) is not None:
            self._before = None
            self._window.setMinimumSize(0, 0)
            self._window.setMaximumSize(UNBOUNDED, UNBOUNDED)
            self._follow(1.0)
            self._window.showNormal()
            self._window.restoreGeometry(before)

    def _follow(self, scale: float) -> None:
        self.end.setEnabled(self.active)
        self._session.display.set_scale(scale, presenting=self.active)
        self.changed.emit()
