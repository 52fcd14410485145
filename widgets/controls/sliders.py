"""The λ slider, and the sliders of an experiment and of a scene's parameters."""

import math

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QSizePolicy, QWidget

from lab.scene.keys import read_key
from lab.scene.model import Scene
from lab.scene.text import parse_value
from widgets.controls.basic import Entry, LogSlider, Slider, action, button, fix_size, label
from widgets.drawing.numerals import number, rounded
from widgets.drawing.primitives import elided
from widgets.layers.weather import has_uneven_noise
from widgets.state.session import Session
from widgets.views.view import Dial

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

    def _slide(self, value: float | None) -> None:
        (self._session.editing.edit_soon if self._gesture else self._session.editing.edit)(
            {self._key: value}, self._gesture
        )

    def _let_go(self) -> None:
        self._gesture = None
        self._session.editing.send_edits()

    def _type(self, text: str) -> None:
        self._session.editing.edit({self._key: parse_value(text)})
        self.refresh()


class LambdaBar(_Bar):
    slider: LogSlider

    def __init__(self, session: Session) -> None:
        slider = LogSlider("λ", "The temperature. Cold is sharp and greedy; warm is lazy")
        super().__init__(session, "cost.lambda", slider, Entry("λ, typed", "Type a value of λ", 72))
        tip = "Back to the λ that the scene opened with"
        self.reset = action(self, "Reset λ", lambda: session.editing.edit({self._key: self._opened}), tip=tip)
        self._alpha = label()
        fix_size(self._alpha, 124)
        self._alpha.setToolTip("The price of effort, α = λ/2T. Effort costs α|u|²/2")
        self.extras = [button(session.display, self.reset, "reset"), self._alpha]
        for widget in (label("sharp"), slider, label("lazy"), label("  λ =", "figure"), self.entry, *self.extras):
            self._row.addWidget(widget, int(widget is slider))
        slider.picked.connect(self._slide)
        session.editing.scene_changed.connect(self.refresh)

    @property
    def _opened(self) -> float:
        return self._session.editing.opened_scene.temperature or 1.0

    def refresh(self) -> None:
        scene = self._session.editing.scene
        self.setVisible(bool(lam := scene.temperature))
        self.reset.setVisible(bool(lam))
        if lam:
            self.slider.show_value(lam, self._opened / REACH, self._opened * REACH)
            self.entry.show_number(lam, 3 if self._session.editing.stand_in else 6)
            self._alpha.setText(f"α = {number(lam / (2 * scene.noise))}" if _has_one_price(scene) else "")
            self.reset.setEnabled(lam != self._opened)


def _has_one_price(scene: Scene) -> bool:
    """Whether effort costs the same wherever, and along whichever axis, there can be any."""
    return len({axis.noise for axis in scene.axes} - {0}) == 1 and not has_uneven_noise(scene)


class DialBar(_Bar):
    def __init__(self, session: Session, dial: Dial) -> None:
        slider, entry = (
            Slider(dial.label, dial.help),
            Entry(f"{dial.label}, typed", f"Type a value of {dial.label}", 72),
        )
        super().__init__(session, dial.key, slider, entry)
        self._dial, self._ends = dial, (0.0, 1.0)
        slider.setMaximum(PLACES)
        slider.setSingleStep(PLACES // (20 if dial.whole else 100))
        slider.setPageStep(PLACES // 10)
        slider.valueChanged.connect(self._pick)
        entry.setPlaceholderText("no limit" if dial.opens_at_top else "auto")
        self._name = label(role="figure")
        for widget in (self._name, slider, entry):
            self._row.addWidget(widget, int(widget is slider))

    def refresh(self) -> None:
        session, dial = self._session, self._dial
        value = read_key(session.editing.scene, dial.key)
        self._name.setText(elided(dial.label_in(session.editing.scene), 150 if dial.named else 110, 13))
        digits = 6 if dial.whole else 3 if session.editing.stand_in else 4
        self.entry.show_number(value, digits)
        if value is None and (value := dial.otherwise(session.render_state(0).as_edited)) is not None:
            self.entry.setPlaceholderText(f"{value:.3g}")
        if (usual := dial.ends(session.editing.opened_scene, session.editing.scene)) and not self.slider.isSliderDown():
            ends = [*usual, *([] if value is None else [value])]
            self._ends = min(ends), max(ends)
            low, place, high = map(
                math.log if dial.logarithmic else float, (min(ends), value or max(ends) * (value is None), max(ends))
            )
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(PLACES * (place - low) / (high - low or 1)))

    def _pick(self, place: int) -> None:
        (low, high), dial, share = self._ends, self._dial, place / PLACES
        if dial.opens_at_top and share > 0.97:
            self._slide(None)
        elif dial.logarithmic:
            value = float(f"{low * (high / low) ** share:.3g}")
            self._slide(round(value) if dial.whole else value)
        else:
            value = low + (high - low) * share
            self._slide(round(value) if dial.whole else min(max(rounded(value, (high - low) / 50), low), high))


def _parameter(name: str, usual: float) -> Dial:
    def ends(_: Scene, scene: Scene) -> tuple[float, float]:
        return scene.named_parameters[name].range or (0, 2 * usual or 1)

    return Dial(f"parameters.{name}.value", name, f"The parameter {name}", ends)


class DialBars(QWidget):
    """The experiment's sliders, and then the scene's own."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.bars: dict[str, DialBar] = {}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(2)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)  # so that they never widen the window
        session.editing.scene_changed.connect(self._follow_scene)
        session.editing.opened.connect(lambda: self._follow_scene(afresh=True))
        session.results.changed.connect(self._follow_result)

    def _follow_result(self) -> None:
        for bar in self.bars.values():
            if not (bar.entry.text() or bar.entry.hasFocus()):
                bar.refresh()

    def _follow_scene(self, afresh: bool = False) -> None:
        scene, opened = self._session.editing.scene, self._session.editing.opened_scene
        dials = [dial for dial in self._session.view.dials if dial.ends(opened, scene)]
        dials += [_parameter(name, parameter.value) for name, parameter in scene.named_parameters.items()]
        if afresh or list(self.bars) != [dial.key for dial in dials]:
            for bar in self.bars.values():
                bar.hide()
                bar.deleteLater()
            self.bars = {dial.key: DialBar(self._session, dial) for dial in dials}
            columns = 3 if len(dials) in (3, 5, 6) or len(dials) > 8 else 2
            for place, bar in enumerate(self.bars.values()):
                self._grid.addWidget(bar, *divmod(place, columns))
        self.setVisible(bool(self.bars))
        for bar in self.bars.values():
            bar.refresh()
