"""A sweep of the scene on show, plotted as its points finish. The window stays in use meanwhile."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QDialog, QHBoxLayout, QProgressBar, QVBoxLayout, QWidget

from lab.errors import InputError
from lab.files.atomic import replacing
from lab.files.document import same_answer
from lab.sweeps.sweep import plottable
from widgets.controls.basic import label, push_button
from widgets.drawing.theme import LIGHT
from widgets.files.library import Library
from widgets.render.size import Size
from widgets.render.sweep_figure import SweepFigure, sheet_of
from widgets.state.session import Session
from widgets.sweep.form import SweepForm
from widgets.sweep.runner import Runner
lazy from widgets.panels.explorer import Explorer

KINDS = {".csv": "CSV table", ".png": "PNG picture", ".pdf": "PDF figure"}
SAVED = Size(1920, 1080)


class _Chart(QWidget):
    clicked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.figure: SweepFigure | None = None
        self.setMinimumSize(520, 280)
        self.setAccessibleName("The sweep's plot")
        self.setToolTip("Click to explore it")
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.figure:
            sheet = sheet_of(Size(self.width(), self.height()))
            with QPainter(self) as painter:
                painter.scale(sheet.scale, sheet.scale)
                self.figure.draw(painter, sheet)


class SweepDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, library: Library) -> None:
        super().__init__(parent)
        self._session, self._library, self._wanted = session, library, ""
        self.setWindowTitle("Sweep")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.runner, self.form, self.chart = Runner(session, self), SweepForm(session), _Chart()
        self.status, self.fault, self.progress = label(), label(role="fault"), QProgressBar(textVisible=False)
        self.run = push_button("Run", "Sweep the scene as it is now  (Return)")
        self.cancel = push_button("Stop", "Stop, and keep the finished points")
        self.saves = {
            suffix: push_button(f"Save {suffix[1:].upper()}…", f"Write a {kind}") for suffix, kind in KINDS.items()
        }
        self._lay_out()

        self.run.clicked.connect(self.start)
        self.chart.clicked.connect(self.explore)
        self.form.edited.connect(self.start)
        self.cancel.clicked.connect(self.runner.cancel)
        for suffix, save in self.saves.items():
            save.clicked.connect(partial(self._ask_to_write, suffix))
        self.form.readout.edited.connect(self._choose_readout)
        self.runner.changed.connect(self._refresh)
        session.display.theme_changed.connect(self._refresh)
        session.editing.scene_changed.connect(self._follow_scene)
        session.closing.connect(self.reject)
        self.finished.connect(self.runner.close)
        self.form.follow_scene()
        self.start()

    @property
    def stale(self) -> bool:
        """Whether the scene on show is another than the one swept."""
        return not (self.runner.sweep and same_answer(self.runner.sweep.scene, self._session.editing.scene))

    def start(self) -> None:
        """If the form is at fault, the plot stays as it was."""
        try:
            sweep = self.form.plan()
        except InputError as error:
            self._refresh()
            self._complain(str(error))
        else:
            self._complain("")
            self.runner.start(sweep)

    def explore(self) -> Explorer:
        """Open the plot in a window of its own."""
        explorer = Explorer(
            self, self._session.display, "Sweep", lambda: figure.plot if (figure := self._figure()) else None
        )
        for signal in (self.runner.changed, self.form.readout.edited):
            signal.connect(explorer.refresh)
        explorer.show()
        return explorer

    def write(self, path: Path) -> None:
        """The finished points. A PDF is light, for paper."""
        figure, suffix = self._figure(), path.suffix.lower()
        try:
            if not figure or suffix not in KINDS:
                raise InputError(f"{path}: cannot write that kind of file; end its name in {', '.join(KINDS)}")
            with replacing(path) as draft:
                if suffix == ".csv":
                    figure.sweep.write_csv(draft, figure.points)
                else:
                    (replace(figure, theme=LIGHT) if suffix == ".pdf" else figure).write(draft, sheet_of(SAVED))
        except InputError as error:
            self._complain(str(error))
        else:
            self._complain("")
            self.status.setText(f"Saved {path.name}")

    def _lay_out(self) -> None:
        self.fault.setWordWrap(True)
        self.progress.setFixedHeight(4)
        self.progress.setAccessibleName("Points finished")
        self.status.setMinimumWidth(1)
        close = push_button("Close", "Close this dialog  (Esc)")
        close.clicked.connect(self.reject)
        foot, whole = QHBoxLayout(), QVBoxLayout(self)
        foot.addWidget(self.status, 1)
        for each in (self.run, self.cancel, *self.saves.values(), close):
            each.setAutoDefault(False)
            foot.addWidget(each)
        self.run.setDefault(True)
        whole.addWidget(self.form)
        whole.addWidget(self.fault)
        whole.addWidget(self.chart, 1)
        whole.addWidget(self.progress)
        whole.addLayout(foot)
        self.resize(self.screen().availableSize().boundedTo(QSize(880, 650)))

    def _figure(self) -> SweepFigure | None:
        sweep, points = self.runner.sweep, tuple(self.runner.points)
        return SweepFigure(sweep, points, self.form.readout.value(), self._session.display.theme) if sweep else None

    def _choose_readout(self) -> None:
        self._wanted = self.form.readout.value()
        self._refresh()

    def _follow_scene(self) -> None:
        self.form.follow_scene()
        self._show_status()

    def _refresh(self) -> None:
        runner, theme = self.runner, self._session.display.theme
        if names := plottable(runner.points):
            self.form.readout.offer(names, self._wanted)
        self.chart.figure = self._figure()
        self.chart.update()
        self.progress.setStyleSheet(
            f"QProgressBar {{ background: {theme.line}; border: none; }}"
            f"QProgressBar::chunk {{ background: {theme.exact}; }}"
        )
        self.progress.setMaximum(len(runner.sweep.stops) if runner.sweep else 1)
        self.progress.setValue(len(runner.points))
        self.cancel.setEnabled(runner.running)
        if runner.sweep and runner.points and runner.points[-1].fault and not self.fault.text():
            self._complain(runner.sweep.remarks(runner.points[-1:])[0])
        for save in self.saves.values():
            save.setEnabled(bool(names))
        self._show_status()

    def _show_status(self) -> None:
        runner, words = self.runner, ""
        done, count = len(runner.points), self.progress.maximum()
        if runner.running:
            words = f"Solving point {done + 1} of {count}…"
        elif runner.sweep:
            failed = sum(bool(point.fault) for point in runner.points)
            words = f"Stopped after {done} of {count} points." if done < count else f"Finished {done} of {count}."
            words += f" {failed} could not be solved." * bool(failed)
        self.status.setText(words + " The scene has changed since." * bool(runner.sweep and self.stale))

    def _complain(self, words: str) -> None:
        self.fault.setText(words)
        self.fault.setVisible(bool(words))

    def _ask_to_write(self, suffix: str) -> None:
        if path := self._library.ask_for_name(self, "Save the Sweep", KINDS[suffix], suffix):
            self.write(path)
