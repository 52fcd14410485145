"""How things are shown, apart from any scene: the theme, the size, and what lies over the canvas."""

from PySide6.QtCore import QObject, Signal

from lab.presenting.pinned import PinnedAnswer
from lab.scene.paint import Stroke
from widgets.drawing.theme import DARK, Theme


class Display(QObject):
    """`caption` and `brush` are a tour's. `scale` enlarges everything, as a presentation does."""

    theme_changed = Signal()
    ghost_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.theme, self.scale, self.presenting, self.caption = DARK, 1.0, False, ""
        self.brush: Stroke | None = None
        self.ghost: PinnedAnswer | None = None

    def set_ghost(self, ghost: PinnedAnswer | None) -> None:
        self.ghost = ghost
        self.ghost_changed.emit()

    def set_scale(self, scale: float, presenting: bool) -> None:
        self.scale, self.presenting = scale, presenting
        self.theme_changed.emit()

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        self.theme_changed.emit()
