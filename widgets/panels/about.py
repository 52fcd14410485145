"""What the scene shows, its equation, and things to try."""

import functools
import math
import textwrap
from collections.abc import Sequence

from PySide6.QtCore import QByteArray, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QSizePolicy, QVBoxLayout, QWidget
lazy import ziamath

from lab.errors import InputError
from lab.scene.text import parse_setting
from lab.scene.view import Suggestion
from widgets.controls.basic import action, button, label, push_button
from widgets.drawing.primitives import text_width
from widgets.drawing.theme import font
from widgets.panels.column import switch_panel
from widgets.state.session import Session

LINE_HEIGHT = 32
NARROWEST_BUTTON = 168


@functools.cache
def _typeset(latex: str, colour: str) -> bytes:

    ziamath.config.svg2 = False  # QtSvg cannot follow SVG 2's references
    return str(ziamath.Latex(latex, size=15, color=colour).svg()).encode()


def _wrapped(words: str) -> str:
    lines = math.ceil(text_width(words, 12) / NARROWEST_BUTTON)
    return textwrap.fill(words, len(words) // lines + 5) if lines > 1 else words


class Equations(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setAccessibleName("Equations")
        self._shown: Sequence[str] = ()
        session.editing.scene_changed.connect(self._follow_scene)

    def _follow_scene(self) -> None:
        if self._shown is not self._session.view.equations_of(self._session.editing.scene):
            self._shown = self._session.view.equations_of(self._session.editing.scene)
            self.setFixedHeight(LINE_HEIGHT * len(self._shown) + 6)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        lines = [QSvgRenderer(QByteArray(_typeset(latex, self._session.display.theme.text))) for latex in self._shown]
        scale = min(1.0, self.width() / max(line.viewBoxF().width() for line in lines))
        with QPainter(self) as painter:
            for number, line in enumerate(lines):
                size = line.viewBoxF().size() * scale
                line.render(
                    painter,
                    QRectF(0, 3 + (number + 0.5) * LINE_HEIGHT - size.height() / 2, size.width(), size.height()),
                )


class About(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("card")
        self._session = session
        self._suggestions: tuple[Suggestion, ...] = ()
        self.buttons: list[QPushButton] = []
        heading = label("What you see", "heading")
        heading.setFont(font(13, bold=True))
        self.text = label()
        self.text.setWordWrap(True)
        self.text.setFont(font(12))
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.text.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.text.setMinimumSize(QSize(0, 16))
        top = QHBoxLayout()
        top.addWidget(heading, 1)
        top.addWidget(
            button(
                session.display, action(self, "Hide About", lambda: switch_panel(session, "about")), "close", "muted"
            )
        )
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(12, 5, 8, 10)
        self._column.setSpacing(4)
        self._column.addLayout(top)
        self._column.addWidget(self.text)
        self._column.addWidget(Equations(session))
        session.editing.scene_changed.connect(self._follow_scene)

    def _follow_scene(self) -> None:
        scene, invitation = self._session.editing.scene, self._session.view.invitation
        self.setVisible("about" in scene.view.panels)
        self.text.setText(scene.about or (f"{invitation}." if invitation else ""))
        if scene.suggestions == self._suggestions:
            return
        self._suggestions = scene.suggestions
        for old in self.buttons:
            old.deleteLater()
        self.buttons = [self._button(suggestion) for suggestion in scene.suggestions]

    def _button(self, suggestion: Suggestion) -> QPushButton:
        made = push_button(_wrapped(suggestion.label), "Try this")
        made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        made.clicked.connect(lambda: self._try(suggestion))
        self._column.addWidget(made)
        return made

    def _try(self, suggestion: Suggestion) -> None:
        try:
            self._session.editing.edit(dict(map(parse_setting, suggestion.set)))
        except InputError as error:
            self._session.editing.refused.emit(str(error))
