"""What to sweep: one or two keys with their values, and which readout to plot."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from lab.results.readout_names import in_words
from lab.scene.model import Scene
from lab.sweeps.keys import Span, offered_keys, usual_key, usual_values
from lab.sweeps.sweep import LEFT_OUT, Sweep, Varied, spelled
from widgets.controls.basic import describe, label
from widgets.controls.inputs import Choice
from widgets.render.sweep_plot import check_curves
from widgets.state.session import Session

NO_KEY = "no second key"


class Names(Choice):
    """A choice of names, which may change."""

    def __init__(self, name: str, tip: str, worded: Callable[[str], str] = str) -> None:
        super().__init__({})
        self._in_words = worded
        describe(self.menu, name, tip)
        self.menu.setMinimumWidth(210)

    def value(self) -> str:
        return self.menu.currentData() or ""

    def show_value(self, value: str) -> None:
        self.menu.setCurrentIndex(max(self.menu.findData(value), 0))

    def offer(self, names: Sequence[str], wanted: str) -> None:
        if list(names) != [self.menu.itemData(place) for place in range(self.menu.count())]:
            self.menu.clear()
            for name in names:
                self.menu.addItem(self._in_words(name), name)
        self.show_value(wanted)


class KeyRow:
    def __init__(self, name: str, tip: str) -> None:
        self.key, self.values = Names(name, tip), QLineEdit()
        describe(self.values, f"{name}: values", f"With commas between. {LEFT_OUT} leaves the key out")


class SweepForm(QWidget):
    """`edited` means that the sweep should start again."""

    edited = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._opened: Scene | None = None
        self.readout = Names("Readout", "Every readout is kept, so choosing another solves nothing", in_words)
        self.first = KeyRow("Key", "The key along the x axis")
        self.second = KeyRow("Second key", "Each of its values gets a curve")
        self.crowd = QCheckBox("Run a crowd at each point")
        self.crowd.setToolTip("Adds what sampling.crowd particles paid to the readouts, like --crowd")
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setColumnStretch(2, 1)
        rows = (
            (label("Plot"), self.readout, self.crowd),
            (label("against"), self.first.key, self.first.values),
            (label("for each"), self.second.key, self.second.values),
        )
        for place, widgets in enumerate(rows):
            for column, widget in enumerate(widgets):
                grid.addWidget(widget, place, column)
        self.first.key.edited.connect(lambda: self._choose(self.first))
        self.second.key.edited.connect(lambda: self._choose(self.second))
        self.crowd.clicked.connect(self.edited)

    def plan(self) -> Sweep:
        """Of the scene on show. Raises InputError."""
        scene, rows = (
            self._session.editing.scene,
            [row for row in (self.first, self.second) if row.key.value() != NO_KEY],
        )
        varied = [Varied.parse(f"{row.key.value()}={row.values.text()}") for row in rows]
        sweep = Sweep.plan(scene, varied, scene.sampling.crowd if self.crowd.isChecked() else None)
        check_curves(sweep)
        return sweep

    def follow_scene(self) -> None:
        """Choices stand while the scene is edited, as long as it has their keys."""
        scene, opened = self._session.editing.scene, self._session.editing.document.opened
        keys, afresh = list(offered_keys(scene)), opened is not self._opened
        dials = list(self._spans())
        keys, self._opened = list(dict.fromkeys([*dials, *keys])), opened
        for row, names, usual in (
            (self.first, keys, next(iter(dials), usual_key(scene))),
            (self.second, [NO_KEY, *keys], NO_KEY),
        ):
            stands = row.key.value() in names and not afresh
            row.key.offer(names, row.key.value() if stands else usual)
            if not stands:
                self._suggest(row, scene)

    def _spans(self) -> dict[str, Span]:
        session = self._session
        return {
            dial.key: Span(*ends, dial.logarithmic, dial.whole)
            for dial in session.view.dials
            if (ends := dial.ends(session.editing.document.opened, session.editing.scene))
        }

    def _choose(self, row: KeyRow) -> None:
        self._suggest(row, self._session.editing.scene)
        self.edited.emit()

    def _suggest(self, row: KeyRow, scene: Scene) -> None:
        key = row.key.value()
        values = [] if key == NO_KEY else usual_values(scene, key, self._spans().get(key))
        if row is self.second and len(values) > 4:
            values = [values[0], values[len(values) // 2], values[-1]]
        row.values.setText(", ".join(f'"{value}"' if value == LEFT_OUT else spelled(value) for value in values))
        row.values.setEnabled(key != NO_KEY)
