"""Choosing what to export, with a preview drawn by the code that writes the file."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QGuiApplication, QPixmap
from PySide6.QtWidgets import QCheckBox, QDialog, QDoubleSpinBox, QFormLayout, QHBoxLayout, QVBoxLayout, QWidget

from lab.errors import InputError
from lab.runtime import kernels
from lab.scene.view import LONGEST_TOUR
from widgets.controls.basic import describe, label, push_button
from widgets.controls.inputs import Choice, Choices
from widgets.controls.progress import see_through
from widgets.controls.questions import tell
from widgets.drawing.theme import THEMES
from widgets.files.library import Library
from widgets.render.export import CLIPS, Export, with_exposure
from widgets.render.figure import Figure
from widgets.render.picture import Picture
from widgets.render.size import LEAST_POINTS, MOST_PIXELS, MOST_POINTS, Size
from widgets.state.session import Session

PREVIEW = QSize(640, 440)
KINDS = {
    "PNG picture": ".png",
    "PDF figure": ".pdf",
    "MP4 video": ".mp4",
    "GIF animation": ".gif",
    "CSV of the plots": ".csv",
    "NumPy fields": ".npz",
}
USUAL_SIZES = {".pdf": (85, 0, True), ".gif": (960, 540, False)}


def copy_picture(parent: QWidget, export: Export) -> None:
    _, state = see_through(parent, "Waiting for the answer to converge…", export.state())
    if state:
        figure = export.still_figure
        QGuiApplication.clipboard().setImage(figure.image(figure.sheet(state.scene), state, Picture()))


def _spin(low: float, high: float, places: int, suffix: str = "") -> QDoubleSpinBox:
    box = QDoubleSpinBox(minimum=low, maximum=high, decimals=places, suffix=suffix)
    box.setKeyboardTracking(False)
    box.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
    return box


def _row(*widgets: QWidget) -> QWidget:
    row = QHBoxLayout(holder := QWidget())
    row.setContentsMargins(0, 0, 0, 0)
    for widget in widgets:
        row.addWidget(widget)
    return holder


class ExportDialog(QDialog):
    """`panel` starts it with that one alone. `time` is a share of the horizon."""

    def __init__(
        self, parent: QWidget, session: Session, library: Library, time: float, kind: str, panel: str | None = None
    ) -> None:
        super().__init__(parent)
        self._session, self._library, self._picture = session, library, Picture()
        view, horizon = session.editing.scene.view, session.editing.scene.end_time
        self.setWindowTitle("Export")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.kind, self.theme = Choice(KINDS), Choice({name: name for name in THEMES})
        self.unit = Choice({"pixels": False, "mm": True})
        self.canvas, self.title = QCheckBox("Canvas"), QCheckBox("Title and λ")
        scene, layers = session.editing.scene, reversed(list(session.view.layers.items()))
        self.panels = Choices(
            {each.title: name for name, each in session.view.panels.items()} | {"What you see": "about"}
        )
        self.layers = Choices({each.label: name for name, each in layers if each.applies(scene)})
        self.across, self.up = _spin(1, MOST_PIXELS, 0), _spin(0, MOST_PIXELS, 0)
        self.up.setSpecialValueText("to suit")
        self.points, self.seconds = _spin(LEAST_POINTS, MOST_POINTS, 1, " pt"), _spin(0, LONGEST_TOUR, 1, " s")
        self.seconds.setSpecialValueText("its own")
        self.time = _spin(0, horizon, max(3 - int(f"{horizon:e}".partition("e")[2]), 0))
        self.time.setSingleStep(horizon / 50)
        self.kind.show_value(kind)
        self.canvas.setChecked(panel is None)
        self.title.setChecked(True)
        self.panels.show_value([panel] if panel else view.panels)
        self.layers.show_value(view.layers)
        self.points.setValue(8)
        self.time.setValue(time * horizon)
        self._as_shown = {"view.panels": [] if panel else self.panels.value(), "view.layers": self.layers.value()}
        if kind not in CLIPS:
            self.layers.show_value(with_exposure(scene).view.layers)
        self.preview, self.status = label(), label()
        self.preview.setFixedSize(PREVIEW)
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.preview.setWordWrap(True)
        self.copy = push_button("Copy", "Copy the picture to the clipboard")
        self.save, cancel = push_button("Export…", "Choose a file, and write it"), push_button("Close", "Write nothing")
        self.copy.setAutoDefault(False)
        cancel.setAutoDefault(False)
        self.save.setDefault(True)
        self._lay_out(cancel)

        for each in (self.theme, self.panels, self.layers):
            each.edited.connect(self._refresh)
        for box in (self.across, self.up, self.points, self.seconds, self.time):
            box.valueChanged.connect(self._refresh)
        for signal in (self.canvas.clicked, self.title.clicked, session.results.changed):
            signal.connect(self._refresh)
        self.kind.edited.connect(self._take_usual_size)
        self.unit.edited.connect(
            lambda: self._resize(*USUAL_SIZES[".pdf"] if self.unit.value() else (1920, 1080, False))
        )
        self.copy.clicked.connect(self._copy)
        self.save.clicked.connect(self._ask_to_write)
        cancel.clicked.connect(self.reject)
        self._take_usual_size()

    @property
    def export(self) -> Export:
        """Raises InputError if the size is out of range."""
        session, clip = self._session, self.kind.value() in CLIPS
        size = Size(self.across.value(), self.up.value() or None, self.points.value() if self.unit.value() else None)
        view = {"view.panels": self.panels.value(), "view.layers": self.layers.value()}
        if self.kind.value() == ".csv":
            view["view.panels"] = [
                name for name in view["view.panels"] if name != "about" and session.view.panels[name].has_plots
            ]
        if clip:  # what is left as it was stays the tour's to change
            view = {key: names for key, names in view.items() if names != self._as_shown[key]}
        figure = Figure(size, THEMES[self.theme.value()], view, self.canvas.isChecked(), self.title.isChecked())
        if clip:
            scene = session.editing.document.scene
            return Export(
                scene, figure, None, self.seconds.value() or None, None if scene.tour else session.display.ghost
            )
        time = None if self.kind.value() == ".npz" else min(self.time.value(), session.editing.scene.end_time)
        return Export(
            session.editing.scene,
            figure,
            time,
            None,
            session.display.ghost,
            None if session.results.busy else session.results.result,
        )

    def write(self, path: Path) -> bool:
        try:
            finished = see_through(self, f"Writing {path.name}…", self.export.write(path))[0]
        except InputError as error:
            tell(self, "Nothing was exported.", _without_flags(error))
            return False
        if finished:
            self._session.editing.noted.emit(f"Exported {path}")
        return finished

    def _lay_out(self, cancel: QWidget) -> None:
        self._form = form = QFormLayout()
        self._size = _row(self.across, label("×"), self.up, self.unit)
        self._show = _row(self.canvas, self.title)
        rows = {
            "Format": (self.kind, "The kind of file"),
            "Show": (self._show, "Whether the canvas, and its title, are drawn"),
            "Panels": (self.panels, "The panels beside the canvas"),
            "Layers": (self.layers, "What is drawn over the field"),
            "Theme": (self.theme, "Dark for a screen, light for paper"),
            "Size": (self._size, "Width and height. A height of 0 suits what is shown"),
            "Type": (self.points, "The size of ordinary text on paper"),
            "Time": (self.time, "The time on show"),
            "Length": (self.seconds, "Stretch the clip to this many seconds"),
        }
        for name, (widget, tip) in rows.items():
            describe(widget.focusProxy() or widget, name, "")
            widget.setToolTip(tip)
            form.addRow(label(name), widget)
        for part, name in ((self.across, "Width"), (self.up, "Height"), (self.unit.menu, "Unit")):
            part.setAccessibleName(name)
        left, right, whole = QVBoxLayout(), QVBoxLayout(), QHBoxLayout(self)
        left.addWidget(self.preview)
        left.addWidget(self.status, 0, Qt.AlignmentFlag.AlignCenter)
        right.addLayout(form)
        right.addStretch()
        right.addWidget(_row(self.copy, cancel, self.save))
        whole.setSpacing(18)
        whole.addLayout(left)
        whole.addLayout(right)

    def _take_usual_size(self) -> None:
        self.theme.show_value("light" if self.kind.value() == ".pdf" else self._session.display.theme.name)
        self._resize(*USUAL_SIZES.get(self.kind.value(), (1920, 1080, False)))

    def _resize(self, width: int, height: int, printed: bool) -> None:
        self.unit.show_value(printed)
        self.across.setValue(width)
        self.up.setValue(height)
        self._refresh()

    def _refresh(self) -> None:
        kind = self.kind.value()
        clip, drawn = kind in CLIPS, kind not in (".csv", ".npz")
        shown = dict.fromkeys((self._show, self.layers, self.theme, self._size), drawn)
        shown |= {self.panels: kind != ".npz", self.points: drawn and self.unit.value(), self.seconds: clip}
        for widget, visible in (shown | {self.time: not clip and kind != ".npz"}).items():
            self._form.setRowVisible(widget, visible)
        self.unit.setVisible(not clip)
        self.copy.setVisible(drawn and not clip)
        try:
            self.status.setText(self._draw_preview(kind))
            sound = True
        except InputError as error:
            self.preview.setText(_without_flags(error))
            self.status.clear()
            sound = False
        self.save.setEnabled(sound)
        self.copy.setEnabled(sound)

    def _draw_preview(self, kind: str) -> str:
        """Gives a line on what the file will hold."""
        export, session = self.export, self._session
        if kind == ".npz":
            self.preview.setText("t, x, y, and the experiment's fields at each stored time")
            return ""
        if session.results.fault or not kernels.loaded.is_set():
            raise InputError(session.results.fault or "Starting the solver…")
        figure = (
            replace(export.figure, canvas=False, size=Size(1200, None))
            if kind == ".csv"
            else export.figure
            if kind in CLIPS
            else export.still_figure
        )
        share = min(self.time.value() / session.editing.scene.end_time, 1.0)
        state = session.render_state(share)
        state = replace(state, scene=figure.viewed(state.scene), ghost=export.ghost, newest=None, newer_scene=None)
        state = state if kind in CLIPS else replace(state, caption="", brush=None)
        sheet, ratio = figure.sheet(state.scene), self.devicePixelRatioF()
        scale = ratio * min(PREVIEW.width() / sheet.area.width(), PREVIEW.height() / sheet.area.height())
        picture = QPixmap.fromImage(figure.image(sheet._replace(scale=scale), state, self._picture))
        picture.setDevicePixelRatio(ratio)
        self.preview.setPixmap(picture)
        if kind in CLIPS:
            what = "The tour" if export.scene.tour else "One sweep of time"
            return f"{what}, in {export.seconds or export.tour.seconds:.1f} s"
        if kind == ".csv":
            return "A row for each point of these plots"
        width, height = (side * sheet.millimetres for side in (sheet.area.width(), sheet.area.height()))
        return f"{width:.0f} × {height:.0f} mm" if self.unit.value() else "{} × {} pixels".format(*sheet.pixels)

    def _copy(self) -> None:
        try:
            copy_picture(self, self.export)
            self.status.setText("Copied")
        except InputError as error:
            tell(self, "Nothing was copied.", str(error))

    def _ask_to_write(self) -> None:
        path = self._library.ask_for_name(self, "Export", self.kind.menu.currentText(), self.kind.value())
        if path and self.write(path):
            self.accept()


def _without_flags(error: InputError) -> str:
    """The dialog has rows where the command line has options."""
    words = str(error)
    return words.partition(": ")[2].capitalize() if words.startswith("--") else words
