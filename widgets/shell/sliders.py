"""The λ slider, which reprices effort at fixed noise, and a slider for each of the scene's parameters."""

import math

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QWidget

from lab.scene.text import parse_value
from widgets.canvas.brushes import rounded
from widgets.drawing import elided
from widgets.numerals import number
from widgets.shell.controls import Entry, LogSlider, Slider, action, button, fix_size, label
from widgets.shell.session import Session

REACH = 1000
"""The λ slider runs from this many times below the opened scene's λ to as many above."""
PLACES = 1000


class _Bar(QWidget):
    """A slider and a typed value for one key. One drag is one undo step."""

    def __init__(self, session: Session, key: str, slider: Slider, entry: Entry) -> None:
        super().__init__()
        self._session, self._key, self.slider, self.entry = session, key, slider, entry
        self._gesture: object = None
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(6, 0, 0, 0)
        slider.sliderPressed.connect(lambda: setattr(self, "_gesture", object()))
        slider.sliderReleased.connect(self._let_go)
        entry.entered.connect(self._type)

    def refresh(self) -> None:
        raise NotImplementedError

    def _slide(self, value: float) -> None:
        (self._session.edit_soon if self._gesture else self._session.edit)({self._key: value}, self._gesture)

    def _let_go(self) -> None:
        self._gesture = None
        self._session.send_edits()

    def _type(self, text: str) -> None:
        self._session.edit({self._key: parse_value(text)})
        self.refresh()


class LambdaBar(_Bar):
    slider: LogSlider

    def __init__(self, session: Session) -> None:
        slider = LogSlider("λ", "The price of effort. Cold is sharp and greedy; warm is lazy")
        super().__init__(session, "cost.lambda", slider, Entry("λ, typed", "Type a value of λ", 72))
        tip = "Back to the λ that the scene opened with"
        self.reset = action(self, "Reset λ", lambda: session.edit({self._key: self._opened}), tip=tip)
        self._alpha = label()
        fix_size(self._alpha, 92)
        self._alpha.setToolTip("The price of effort is α|u|²/2, where α = λ/2T")
        self.extras = [button(session, self.reset, "reset"), self._alpha]
        for widget in (label("sharp"), slider, label("lazy"), label("  λ =", "figure"), self.entry, *self.extras):
            self._row.addWidget(widget, int(widget is slider))
        slider.picked.connect(self._slide)
        session.scene_changed.connect(self.refresh)
        self.refresh()

    @property
    def _opened(self) -> float:
        return self._session.document.opened.cost.lambda_

    def refresh(self) -> None:
        scene = self._session.scene
        self.slider.show_value(scene.cost.lambda_, self._opened / REACH, self._opened * REACH)
        self.entry.show_text(f"{scene.cost.lambda_:.{3 if self._session.cue else 6}g}")
        self._alpha.setText(f"α = {number(scene.cost.lambda_ / (2 * scene.world.noise))}")
        self.reset.setEnabled(scene.cost.lambda_ != self._opened)


class ParameterBar(_Bar):
    def __init__(self, session: Session, name: str) -> None:
        slider, entry = Slider(name, f"The parameter {name}"), Entry(f"{name}, typed", f"Type a value of {name}", 62)
        super().__init__(session, f"parameters.{name}.value", slider, entry)
        self._name, self._usual = name, session.scene.parameters[name].value
        self._ends = 0.0, 1.0
        slider.setMaximum(PLACES)
        slider.setSingleStep(PLACES // 100)
        slider.setPageStep(PLACES // 10)
        slider.valueChanged.connect(self._pick)
        for widget in (label(elided(name, 110, 13), "figure"), slider, entry):
            self._row.addWidget(widget, int(widget is slider))

    def refresh(self) -> None:
        parameter = self._session.scene.parameters[self._name]
        self.entry.show_text(f"{parameter.value:.{3 if self._session.cue else 6}g}")
        if not self.slider.isSliderDown():
            ends = (*(parameter.range or (0, 2 * self._usual or 1)), parameter.value)
            low, high = self._ends = min(ends), max(ends)
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(PLACES * (parameter.value - low) / (high - low)))

    def _pick(self, place: int) -> None:
        low, high = self._ends
        self._slide(min(max(rounded(low + (high - low) * place / PLACES, (high - low) / 200), low), high))


class ParameterBars(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.bars: dict[str, ParameterBar] = {}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(2)
        session.scene_changed.connect(self._follow_scene)
        session.opened.connect(self._rebuild)

    def _follow_scene(self) -> None:
        if list(self.bars) != list(self._session.scene.parameters):
            self._rebuild()
        self.setVisible(bool(self.bars))
        for bar in self.bars.values():
            bar.refresh()

    def _rebuild(self) -> None:
        for bar in self.bars.values():
            bar.hide()
            bar.deleteLater()
        self.bars = {name: ParameterBar(self._session, name) for name in self._session.scene.parameters}
        columns = min(math.ceil(math.sqrt(len(self.bars))), 3)
        for place, bar in enumerate(self.bars.values()):
            self._grid.addWidget(bar, *divmod(place, columns))
            bar.refresh()
