"""The brush in hand, with its size and strength."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QActionGroup, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QToolButton, QWidget

from widgets.canvas.brushes import BRUSHES, Brush
from widgets.numerals import number
from widgets.shell.controls import LogSlider, action, button, label
from widgets.shell.session import Session

SIZES = (0.004, 0.025, 0.2)
"""The least, usual and greatest radius, as shares of the world's longer side."""
STRENGTHS = (0.03, 300)
"""The least and the greatest multiple of a brush's usual strength."""
ROOM_FOR_NAMES = 775


class Toolbox(QWidget):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.brush: Brush | None = BRUSHES["penalty"]
        """None is the tool that pans."""
        self.radius = SIZES[1]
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
        self._for_size, self._for_strength = (
            [label("size"), self._size],
            [label("strength"), self._strength, self._figure],
        )
        for widget in (*self._for_size, *self._for_strength):
            policy = widget.sizePolicy()
            policy.setRetainSizeWhenHidden(True)
            widget.setSizePolicy(policy)
            row.addSpacing(3 if widget in (self._size, self._strength, self._figure) else 8)
            row.addWidget(widget)
        for slider in (self._size, self._strength):
            slider.setMinimumWidth(40)
            slider.setMaximumWidth(72)
        row.addStretch()
        for each in self._buttons:
            each.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setMinimumWidth(555)
        session.opened.connect(self._forget_stake)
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

    def _name_brushes(self) -> None:
        """Where there is no room for every name, the brush in hand keeps its own."""
        styles = Qt.ToolButtonStyle
        for each in self._buttons:
            named = self.width() > ROOM_FOR_NAMES or each.defaultAction().isChecked()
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
        for widget in self._for_size:
            widget.setVisible(self.brush is not None)
        for widget in self._for_strength:
            widget.setVisible(self.value is not None)
        if self.brush and self.value is not None:
            self._strength.show_value(self._multiples[self.brush], *STRENGTHS)
            self._figure.setText(number(self.value, 2))
        self.changed.emit()
