"""The λ slider, which reprices effort at fixed noise."""

from PySide6.QtWidgets import QHBoxLayout, QWidget

from lab.scene.text import parse_setting
from widgets.numerals import number
from widgets.shell.controls import Entry, LogSlider, action, button, label
from widgets.shell.session import Session

KEY = "cost.lambda"
REACH = 1000
"""The slider runs from this many times below the opened scene's λ to as many above."""


class LambdaBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._gesture: object = None
        self.slider = LogSlider("λ", "The price of effort. Cold is sharp and greedy; warm is lazy")
        self.entry = Entry("λ, typed", "Type a value of λ", 72)
        self.reset = action(
            self, "Reset λ", lambda: session.edit({KEY: self._opened}), tip="Back to the λ that the scene opened with"
        )
        self._alpha = label()
        self._alpha.setFixedSize(92, 22)
        self._alpha.setToolTip("The price of effort is α|u|²/2, where α = λ/2T")
        self.slider.sliderPressed.connect(lambda: setattr(self, "_gesture", object()))
        self.slider.sliderReleased.connect(self._let_go)
        self.slider.picked.connect(self._slide)
        self.entry.entered.connect(self._type)

        row = QHBoxLayout(self)
        row.setContentsMargins(6, 0, 0, 0)
        row.addWidget(label("sharp"))
        row.addWidget(self.slider, 1)
        for widget in (
            label("lazy"),
            label("  λ =", "figure"),
            self.entry,
            button(session, self.reset, "reset"),
            self._alpha,
        ):
            row.addWidget(widget)
        session.scene_changed.connect(self._refresh)
        self._refresh()

    @property
    def _opened(self) -> float:
        return self._session.document.opened.cost.lambda_

    def _slide(self, value: float) -> None:
        (self._session.edit_soon if self._gesture else self._session.edit)({KEY: value}, self._gesture)

    def _let_go(self) -> None:
        self._gesture = None
        self._session.send_edits()

    def _type(self, text: str) -> None:
        self._session.edit(dict([parse_setting(f"{KEY}={text}")]))
        self._refresh()

    def _refresh(self) -> None:
        scene = self._session.scene
        self.slider.show_value(scene.cost.lambda_, self._opened / REACH, self._opened * REACH)
        self.entry.show_text(f"{scene.cost.lambda_:.6g}")
        self._alpha.setText(f"α = {number(scene.cost.lambda_ / (2 * scene.world.noise))}")
        self.reset.setEnabled(scene.cost.lambda_ != self._opened)
