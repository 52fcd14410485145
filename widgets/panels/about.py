"""What the scene shows, its equation, and things to try."""

import math
import textwrap

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QSizePolicy, QVBoxLayout, QWidget

from lab.errors import InputError
from lab.scene.text import parse_setting
from lab.scene.view import Suggestion
from widgets.controls.basic import action, button, label, push_button
from widgets.drawing import typeset
from widgets.drawing.primitives import text_width
from widgets.drawing.theme import font
from widgets.panels.column import switch_panel
from widgets.state.session import Session

GAP, TALLEST = 8, 420
NARROWEST_BUTTON = 168


def _wrapped(words: str) -> str:
    lines = math.ceil(text_width(words, 12) / NARROWEST_BUTTON)
    return textwrap.fill(words, len(words) // lines + 5) if lines > 1 else words


class Explanation(QWidget):
    """The scene's words and equations, typeset."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.words, self._equations = "", tuple[str, ...]()
        self.setAccessibleName("What you see")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        session.editing.scene_changed.connect(self._follow_scene)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        words, equations = self._typeset()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            words.draw(painter, QPointF())
            equations.draw(painter, QPointF(0, words.height + GAP))

    def _typeset(self) -> tuple[typeset.Paragraph, typeset.Paragraph]:
        theme, width = self._session.display.theme, max(self.width(), NARROWEST_BUTTON)
        return typeset.paragraph(self.words, width, 12, theme.muted, theme), typeset.equations(
            self._equations, width, 15, theme
        )

    def _fit(self) -> None:
        self.setFixedHeight(min(math.ceil(sum(each.height + GAP for each in self._typeset())), TALLEST))

    def _follow_scene(self) -> None:
        words, equations = self._session.view.explanation_of(self._session.editing.scene)
        if (words, tuple(equations)) != (self.words, self._equations):
            self.words, self._equations = words, tuple(equations)
            self.setAccessibleDescription(words)
            self._fit()
            self.update()


class About(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("card")
        self._session = session
        self._suggestions: tuple[Suggestion, ...] = ()
        self.buttons: list[QPushButton] = []
        heading = label("What you see", "heading")
        heading.setFont(font(13, bold=True))
        self.explanation = Explanation(session)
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
        self._column.addWidget(self.explanation)
        session.editing.scene_changed.connect(self._follow_scene)

    def _follow_scene(self) -> None:
        scene = self._session.editing.scene
        self.setVisible("about" in scene.view.panels)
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
