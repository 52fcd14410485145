"""The brush in hand, with its size and strength."""

from functools import partial
from weakref import WeakKeyDictionary

from PySide6.QtCore import Signal
from PySide6.QtGui import QActionGroup, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QMenu, QSizePolicy, QToolButton, QWidget

from lab.diffusion.answer import ControlAnswer
from lab.fields.field import Field
from lab.files.document import Document
from lab.scene.continuous import ContinuousScene
from lab.scene.paint import REGIONS
from widgets.canvas.span import SpanMenu
from widgets.controls.basic import LogSlider, action, button, fix_size, label, set_picture
from widgets.drawing.numerals import number
from widgets.layers.brushes import BRUSHES, ERASER, INSPECT, PAYOFF, SHAPES, SHOVE, Brush, Tool
from widgets.layers.mechanism import mechanism_of
from widgets.state.session import Session
from widgets.views.view import View

SIZES = (0.004, 0.025, 0.2)
"""The least, usual and greatest radius, as shares of the world's longer side."""
STRENGTHS = (0.03, 300)
"""The least and the greatest multiple of a brush's usual strength."""


class Toolbox(QWidget):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.brush: Brush | None = BRUSHES["penalty"]
        """None is the tool that pans."""
        self.radius, self.shape = SIZES[1], "freehand"
        self._multiples = dict.fromkeys(BRUSHES.values(), 1.0)
        self._cost_scales = WeakKeyDictionary[Document, tuple[float, float]]()
        """V − S₀ of each document's first answer, and how long its crowd took."""

        row = self._row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(2)
        self.tools = QActionGroup(self)
        self._buttons: dict[str, QToolButton] = {}
        self._offered: tuple[View, list[str]] | None = None
        self._name = label(role="figure")
        fix_size(self._name, 58)
        pan = Brush("Pan", "H", "Drag the view. The right button does this with any brush", "text", ())
        for name, brush in (BRUSHES | {"pan": pan}).items():
            tip = f"{brush.label}: {brush.help[0].lower()}{brush.help[1:]}"
            pick = action(self.tools, brush.label, partial(self._take, BRUSHES.get(name)), [brush.shortcut], tip)
            pick.setCheckable(True)
            self._buttons[name] = button(session.display, pick, name, brush.colour)
            row.addWidget(self._buttons[name])
        row.addSpacing(4)
        row.addWidget(self._name)
        self.shapes, self.span = QActionGroup(self), SpanMenu(session, self)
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
        self._words = label(" size "), label("  strength ")
        for widget in (self._words[0], self._size, self._words[1], self._strength, self._figure):
            row.addSpacing(2)
            row.addWidget(widget)
        for slider in (self._size, self._strength):
            slider.setStyleSheet("QSlider { min-width: 2.5em; max-width: 4.5em; }")
        row.addStretch()
        for each in self._buttons.values():
            each.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setMinimumWidth(480)
        self.span.changed.connect(self._refresh)
        session.editing.opened.connect(self._refresh)
        session.editing.scene_changed.connect(self._follow_scene)
        session.results.changed.connect(self._learn_cost_scale)
        self._refresh()

    @property
    def value(self) -> float | None:
        """What a stroke adds. It is scaled to V − S₀ of the scene as it was opened, so it matters in any units."""
        if self.brush is None or self.brush.strength is None or self._draws_a_curve:
            return None
        editing, view, field = self._session.editing, self._session.view, self.brush.fields[0]
        scene = editing.opened_scene
        lam = scene.cost.lambda_ if isinstance(scene, ContinuousScene) else 1.0
        unit, lasts = self._cost_scales.get(editing.document, (3 * lam, scene.end_time))
        if field == "world.noise":
            unit = 1.0
        elif view.usual_cost:
            unit = view.usual_cost(scene)
        elif field == "cost.running":
            unit /= lasts
        elif field == "world.potential" or self.brush is PAYOFF:
            unit = 1.0 if self.brush is PAYOFF else scene.noise
        return float(f"{self.brush.strength * unit * self._multiples[self.brush]:.2g}")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refresh()

    @property
    def tool(self) -> Tool | None:
        fields = self._erasable() if self.brush is ERASER else self.brush.fields if self.brush else ()
        return Tool(self.brush, fields, self.value, self.radius, self.shape, self.span.during) if self.brush else None

    @property
    def is_round(self) -> bool:
        """Whether the brush has a radius."""
        return (
            self.brush not in (None, SHOVE, INSPECT) and self.shape in ("freehand", "line") and not self._draws_a_curve
        )

    def _opener(self, menu: QMenu, name: str, tip: str, picture: str) -> QToolButton:
        made = button(self._session.display, action(self, name, lambda: None, tip=tip), picture)
        made.setMenu(menu)
        made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        return made

    def _take_shape(self, name: str) -> None:
        self.shape = name
        set_picture(self._session.display, self._shape.defaultAction(), name)
        self._refresh()

    @property
    def _draws_a_curve(self) -> bool:
        return self.brush is PAYOFF and not self._session.editing.scene.frame.planar

    def _erasable(self) -> tuple[str, ...]:
        """What the view's brushes paint. A region that is not there is left out, and so is the potential."""
        scene, fields = (
            self._session.editing.scene,
            [field for name in self._session.view.brushes for field in BRUSHES[name].fields],
        )
        always = [name for name in fields if name in ("cost.running", "cost.walls", "cost.terminal")]
        others = [name for name in fields if name in REGIONS and not Field.of(scene, name).is_zero]
        others += ["world.noise"] * bool(scene.strokes_on("world.noise"))
        return tuple(dict.fromkeys([*always, *others])) or (fields[0],)

    def _follow_scene(self) -> None:
        session = self._session
        timed = (
            session.editing.scene.frame.planar and not session.editing.scene.is_steady and bool(session.view.brushes)
        )
        self._span.setVisible(timed)
        self.span.menuAction().setVisible(timed)
        picks = ["inspect"] * bool(mechanism_of(session.editing.scene))
        offered = [*session.view.brushes, *picks, *["eraser"] * bool(session.view.brushes), "pan"]
        if self._offered != (session.view, offered):
            self._offered = session.view, offered
            for name, each in self._buttons.items():
                each.defaultAction().setVisible(name in offered)
                each.setVisible(name in offered)
            self._buttons["pan"].setVisible(not session.view.diagram)
            self._buttons[offered[0]].defaultAction().trigger()

    def _take(self, brush: Brush | None) -> None:
        self.brush = brush
        self._name.setText(brush.label if brush else "Pan")
        self._refresh()

    def _resize(self, radius: float) -> None:
        self.radius = min(max(radius, SIZES[0]), SIZES[2])
        self._refresh()

    def _strengthen(self, multiple: float) -> None:
        if self.brush:
            self._multiples[self.brush] = multiple
        self._refresh()

    def _learn_cost_scale(self) -> None:
        session = self._session
        answer, crowds = session.results.result.answer, session.results.result.crowds
        if (
            session.editing.document not in self._cost_scales
            and crowds
            and session.editing.scene.temperature
            and isinstance(answer, ControlAnswer)
            and answer.has_a_way
        ):
            solution = answer.solution
            self._cost_scales[session.editing.document] = (
                max(solution.value - solution.problem.least_cost, solution.lam),
                crowds.horizon,
            )
            self._refresh()

    def _refresh(self) -> None:
        self._size.show_value(self.radius, SIZES[0], SIZES[2])
        strong, during = self.value is not None, self.span.during
        if self.brush and self.value is not None:
            self._strength.show_value(self._multiples[self.brush], *STRENGTHS)
            self._figure.setText(number(self.value, 2))
        self._shape.setVisible(self.brush not in (None, INSPECT) and not self._draws_a_curve)
        self._size.setVisible(self.is_round)
        self._strength.setVisible(strong)
        self._figure.setVisible(strong)
        # In a narrow row the brush's name goes first, and then those of its sliders.
        for named, worded in ((True, True), (False, True), (False, False)):
            self._name.setVisible(named and not self._session.view.diagram)
            self._words[0].setVisible(worded and self.is_round)
            self._words[1].setVisible(worded and strong)
            if self._row.minimumSize().width() <= self.width():
                break
        self._span.setStyleSheet(
            f"QToolButton {{ border-color: {self._session.display.theme.exact}; }}" if during else ""
        )
        self.changed.emit()
