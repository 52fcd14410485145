"""The brush in hand, with its size and strength."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QActionGroup, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QMenu, QSizePolicy, QToolButton, QWidget

from widgets.canvas.brushes import BRUSHES, SHAPES, Brush, Tool
from widgets.numerals import number
from widgets.shell.controls import LogSlider, action, button, label, set_picture
from widgets.shell.playback import Playback
from widgets.shell.session import Session
from widgets.shell.span import SpanMenu

SIZES = (0.004, 0.025, 0.2)
"""The least, usual and greatest radius, as shares of the world's longer side."""
STRENGTHS = (0.03, 300)
"""The least and the greatest multiple of a brush's usual strength."""
ROOM_FOR_WORDS, ROOM_FOR_NAMES = 590, 940


class Toolbox(QWidget):
    changed = Signal()

    def __init__(self, session: Session, playback: Playback) -> None:
        super().__init__()
        self._session = session
        self.brush: Brush | None = BRUSHES["penalty"]
        """None is the tool that pans."""
        self.radius, self.shape = SIZES[1], "freehand"
        self._multiples = dict.fromkeys(BRUSHES.values(), 1.0)
        self._stake: float | None = None

        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(2)
        self.tools = QActionGroup(self)
        self._buttons: list[QToolButton] = []
        pan = Brush("Pan", "H", "Drag the view. The right button does this with any brush", "text", ())
        for name, brush in (BRUSHES | {"pan": pan}).items():
            pick = action(self.tools, brush.label, partial(self._take, BRUSHES.get(name)), [brush.shortcut], brush.help)
            pick.setCheckable(True)
            pick.setChecked(brush is self.brush)
            self._buttons.append(button(session, pick, name, brush.colour))
            row.addWidget(self._buttons[-1])
        self.shapes, self.span = QActionGroup(self), SpanMenu(session, playback, self)
        for name, key in SHAPES.items():
            pick = action(self.shapes, name.capitalize(), partial(self._take_shape, name), [key])
            pick.setCheckable(True)
            pick.setChecked(name == self.shape)
        (shapes := QMenu(self)).addActions(self.shapes.actions())
        self._shape = self._opener(shapes, "Shape", "Paint freehand, or a line, a rectangle or an ellipse", self.shape)
        self._span = self._opener(self.span, "Span", "Limit new paint to a span of time", "span")
        row.addSpacing(6)
        row.addWidget(self._shape)
        row.addWidget(self._span)
        self.resizers = [
            action(self, "Smaller Brush", lambda: self._resize(self.radius / 1.25), ["["]),
            action(self, "Larger Brush", lambda: self._resize(self.radius * 1.25), ["]"]),
        ]

        self._size = LogSlider("Brush size", "The brush's radius  ([ and ])")
        self._strength = LogSlider("Brush strength", "The cost that a stroke adds")
        self._size.picked.connect(self._resize)
        self._strength.picked.connect(self._strengthen)
        self._figure = label(role="figure")
        self._figure.setMinimumWidth(24)
        self._words = label(" size "), label("  strength ")
        for widget in (self._words[0], self._size, self._words[1], self._strength, self._figure):
            row.addSpacing(2)
            row.addWidget(widget)
        for slider in (self._size, self._strength):
            slider.setStyleSheet("QSlider { min-width: 2.5em; max-width: 4.5em; }")
        row.addStretch()
        for each in self._buttons:
            each.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setMinimumWidth(480)
        self.span.changed.connect(self._refresh)
        session.opened.connect(self._forget_stake)
        session.scene_changed.connect(self._follow_scene)
        session.result_changed.connect(self._learn_stake)
        self._refresh()

    @property
    def value(self) -> float | None:
        """What a stroke adds. It is scaled to what the scene had at stake when opened, so it matters in any units."""
        if self.brush is None or self.brush.strength is None:
            return None
        scene = self._session.document.opened
        usual = self.brush.strength * (self._stake or 3 * scene.cost.lambda_)
        per_time = scene.world.horizon if "cost.running" in self.brush.fields else 1
        return float(f"{usual / per_time * self._multiples[self.brush]:.2g}")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._name_brushes()
        self._refresh()

    @property
    def tool(self) -> Tool | None:
        return Tool(self.brush, self.value, self.radius, self.shape, self.span.during) if self.brush else None

    @property
    def is_round(self) -> bool:
        """Whether the brush has a radius."""
        return self.brush is not None and self.shape in ("freehand", "line")

    @property
    def _room(self) -> float:
        return self.width() / self._session.scale

    def _opener(self, menu: QMenu, name: str, tip: str, picture: str) -> QToolButton:
        made = button(self._session, action(self, name, lambda: None, tip=tip), picture)
        made.setMenu(menu)
        made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        return made

    def _take_shape(self, name: str) -> None:
        self.shape = name
        set_picture(self._session, self._shape.defaultAction(), name)
        self._refresh()

    def _follow_scene(self) -> None:
        self._span.setVisible(self._session.problem.frame.planar)
        self.span.menuAction().setVisible(self._session.problem.frame.planar)

    def _name_brushes(self) -> None:
        """Where there is no room for every name, the brush in hand keeps its own."""
        styles = Qt.ToolButtonStyle
        for each in self._buttons:
            named = self._room > ROOM_FOR_NAMES or (each.defaultAction().isChecked() and self._room > 540)
            each.setToolButtonStyle(styles.ToolButtonTextBesideIcon if named else styles.ToolButtonIconOnly)

    def _take(self, brush: Brush | None) -> None:
        self.brush = brush
        self._name_brushes()
        self._refresh()

    def _resize(self, radius: float) -> None:
        self.radius = min(max(radius, SIZES[0]), SIZES[2])
        self._refresh()

    def _strengthen(self, multiple: float) -> None:
        if self.brush:
            self._multiples[self.brush] = multiple
        self._refresh()

    def _forget_stake(self) -> None:
        self._stake = None

    def _learn_stake(self) -> None:
        answer = self._session.result.answer
        if self._stake is None and answer and answer.has_a_way:
            solution = answer.solution
            self._stake = max(solution.value - solution.problem.least_cost, solution.lam)
            self._refresh()

    def _refresh(self) -> None:
        self._size.show_value(self.radius, SIZES[0], SIZES[2])
        roomy, strong, during = self._room > ROOM_FOR_WORDS, self.value is not None, self.span.during
        shown = {self._size: self.is_round, self._words[0]: self.is_round and roomy, self._words[1]: strong and roomy}
        for widget, visible in (shown | {self._strength: strong, self._figure: strong}).items():
            widget.setVisible(visible)
        self._span.setStyleSheet(f"QToolButton {{ border-color: {self._session.theme.exact}; }}" if during else "")
        if self.brush and self.value is not None:
            self._strength.show_value(self._multiples[self.brush], *STRENGTHS)
            self._figure.setText(number(self.value, 2))
        self.changed.emit()
