"""The window: sidebar, canvas with its bars, and panels."""

import logging
from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QMimeData, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QHBoxLayout,
    QLineEdit,
    QMainWindow,
    QPlainTextEdit,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from lab.files.document import Document
from widgets.browsing.deck import Deck
from widgets.browsing.guided_path import GuidedPath
from widgets.canvas.canvas import Canvas
from widgets.canvas.toolbox import Toolbox
from widgets.controls.basic import action, button
from widgets.controls.messages import MessageLine
from widgets.controls.pickers import Pickers
from widgets.controls.sliders import DialBars, LambdaBar
from widgets.controls.transport import Transport
from widgets.drawing.theme import DARK, THEMES
from widgets.export.commands import Exports
from widgets.files.autosave import Autosave
from widgets.files.library import Library
from widgets.files.watcher import FileWatcher
from widgets.panels.column import PanelColumn
from widgets.presenting.comparison import Comparison
from widgets.presenting.presentation import Presentation
from widgets.presenting.recorder import Recorder
from widgets.presenting.replay import Replay
from widgets.presenting.tour_bar import TourBar
from widgets.shell.keyboard import Presser, order_as_read
from widgets.shell.sidebar import SCENES, TOUR, Sidebar
from widgets.shell.style import palette, style_sheet
from widgets.state.session import Session
from widgets.sweep.command import Sweeps

GAP = 8
Key = QKeySequence.StandardKey


class Window(QMainWindow):
    """Unsaved work is kept beside the `settings`."""

    def __init__(self, documents: list[Document], settings: QSettings) -> None:
        super().__init__()
        self._settings, self.message = settings, MessageLine()
        _check(settings)
        self.session = session = Session(documents[0], self)
        self.playback = session.playback
        self.library = library = Library(documents, session, settings, self)
        self.comparison = Comparison(session)
        self.replay = Replay(session, self.comparison)
        self.recorder = Recorder(session, self.replay, self.comparison)
        self.autosave = Autosave(session, library, self.recorder, Path(settings.fileName()).parent / "unsaved")
        self.watcher = FileWatcher(session, library, self.recorder)
        library.saving.connect(self.recorder.stop)
        self.exports, self.presentation = Exports(self, session, library), Presentation(self, session)
        self.sweeps = Sweeps(self, session, library)
        self.toolbox = Toolbox(session)
        self.canvas = Canvas(session, self.toolbox)
        self.transport, self.lambda_bar = Transport(session), LambdaBar(session)
        self.dials, self.pickers = DialBars(session), Pickers(session)
        self.tour_bar = TourBar(session, self.replay, self.recorder, self.exports.video)
        self.sidebar, self.panels = Sidebar(session, library, self.replay), PanelColumn(session)
        self.deck = Deck(session, library) if len(documents) > 1 else self.sidebar.browser
        self.guide = GuidedPath(session, library, settings)
        self.guide.switch.toggled.connect(self.canvas.hold_invitation)
        self._view_time = session.editing.scene.view.time

        self.undo = action(self, "&Undo", lambda: session.editing.change(session.editing.document.undo), [Key.Undo])
        self.redo = action(
            self, "&Redo", lambda: session.editing.change(session.editing.document.redo), [Key.Redo, "Ctrl+Y"]
        )
        tip = "Restore the scene as it was opened"
        self.reset = action(
            self, "Reset &Scene", lambda: session.editing.change(session.editing.document.reset), ["Ctrl+R"], tip
        )
        self.fit = action(
            self, "Fi&t", lambda: session.editing.edit({"view.window": None}), ["Ctrl+0"], "Show the whole world"
        )
        self.fold = action(self, "Side&bar", self._arrange, ["Ctrl+B"], "Show or fold away the sidebar")
        self.fold.setCheckable(True)
        self.fold.setChecked(True)
        self._lay_out()
        for tool in self.toolbox.findChildren(QToolButton):
            tool.pressed.connect(self._stop_typing)
        Presser(self)
        self.setAcceptDrops(True)

        session.editing.refused.connect(self.message.complain)
        session.editing.noted.connect(self.message.note)
        session.editing.scene_changed.connect(self._follow_scene)
        session.editing.opened.connect(self._start_playing)
        session.results.changed.connect(self._follow_result)
        session.display.theme_changed.connect(self._follow_theme)
        self.panels.export_asked.connect(lambda panel: self.exports.ask(".png", panel))
        for signal in (self.sidebar.turned, self.presentation.changed, self.recorder.changed):
            signal.connect(self._arrange)
        session.display.set_theme(THEMES.get(str(settings.value("theme")), DARK))
        session.editing.scene_changed.emit()
        self._start_playing()
        self.resize(self.screen().availableSize().boundedTo(QSize(1600, 900)))
        if isinstance(geometry := settings.value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        self.canvas.setFocus()

    def turn_to(self, page: int) -> None:
        self.presentation.leave()
        self.fold.setChecked(True)
        self.sidebar.tabs.setCurrentIndex(page)
        self._arrange()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.session.closed:
            return
        self.recorder.stop()
        if not self.library.may_close():
            event.ignore()
            return
        self.presentation.leave()
        self._settings.setValue("geometry", self.saveGeometry())
        self.playback.hold("closed", True)
        self.session.close()
        self.autosave.finish()
        self.message.stop_listening()

    def focusNextPrevChild(self, forward: bool) -> bool:
        order_as_read([self.sidebar, self._stage, self.panels])
        return super().focusNextPrevChild(forward)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.WindowStateChange:
            self.playback.hold("minimised", self.isMinimized())
        super().changeEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _files_in(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = _files_in(event.mimeData())
        event.acceptProposedAction()
        # Later, or the program that the files came from would hang until the import was over.
        QTimer.singleShot(0, self, lambda: self.library.take_in(paths))

    def _lay_out(self) -> None:
        def buttons(*pairs: tuple[QAction, str]) -> list[QWidget]:
            return [button(self.session.display, does, picture) for does, picture in pairs]

        fold = button(self.session.display, self.fold, "browser", "muted")
        history = buttons((self.undo, "undo"), (self.redo, "redo"), (self.reset, "reset"))
        viewing = buttons((self.fit, "fit"))
        record = button(self.session.display, self.recorder.switch, "record", "penalty")
        compare = button(self.session.display, self.comparison.switch, "pin", "ghost")
        sweep = button(self.session.display, self.sweeps.ask, "sweep", "exact")
        sweep.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._extras = [fold, *history, *viewing, record, sweep, self.menuBar(), *self.lambda_bar.extras]
        self._extras += [*self.transport.extras, *self.tour_bar.extras]
        self.sidebar.offer(self.guide.switch)
        context = self._stage = QFrame()
        context.setObjectName("card")
        middle = QVBoxLayout(context)
        middle.setContentsMargins(GAP, GAP, GAP, GAP)
        middle.setSpacing(2)
        middle.addWidget(self.autosave)
        middle.addWidget(self.guide)
        middle.addLayout(_row(self.toolbox, fold, self.toolbox, *history))
        middle.addWidget(self.canvas, 1)
        middle.addWidget(self.message)
        middle.addWidget(self.tour_bar)
        middle.addLayout(clock := _row(self.transport, self.transport, *viewing, compare, record, sweep))
        clock.insertStretch(0)  # for a scene with no time
        middle.addWidget(self.lambda_bar)
        middle.addWidget(self.dials)
        middle.addWidget(self.pickers)

        self.setCentralWidget(central := QWidget())
        central.setLayout(row := _row(context, self.sidebar, context, self.panels))
        row.setContentsMargins(GAP, 2, GAP, GAP)
        row.setSpacing(GAP)

    def _stop_typing(self) -> None:
        """Or the keys of the brushes would go into a formula."""
        if isinstance(self.focusWidget(), QLineEdit | QPlainTextEdit):
            self.canvas.setFocus()

    def _arrange(self) -> None:
        presenting, editing = self.presentation.active, self.sidebar.tabs.currentIndex() != SCENES
        self.sidebar.setVisible(self.fold.isChecked() and not presenting)
        self.sidebar.setFixedWidth(
            min(max(round(self.width() * (0.19 if editing else 0.15)), 260 if editing else 210), 340)
        )
        self.sidebar.tabs.setTabEnabled(TOUR, not self.recorder.recording)
        self.panels.setFixedWidth(
            round(self.session.display.scale * min(max(self.width() / self.session.display.scale * 0.215, 284), 440))
        )
        self.autosave.hold(presenting)
        for widget in self._extras:
            widget.setVisible(not presenting)

    def _start_playing(self) -> None:
        scene = self.session.editing.scene
        self.message.hide()
        self._follow_result()
        self.playback.seek(scene.view.time / scene.end_time)
        self.playback.play(1)
        if scene.view.roll_in:
            self.playback.roll_in()

    def _follow_result(self) -> None:
        session = self.session
        self.playback.hold("nothing to play", not (session.results.plays and session.view.has_clock))
        self.playback.rests_from = session.results.result.rests_from

    def _follow_scene(self) -> None:
        document = self.session.editing.document
        scene = document.scene
        # Qt reads [*] in a title as the mark of unsaved work, and [*][*] as those characters.
        if (title := f"{scene.title.replace('[*]', '[*][*]')}[*] – psilab") != self.windowTitle():
            self.setWindowTitle(title)
        if (modified := document.modified) != self.isWindowModified():
            self.setWindowModified(modified)
        self.undo.setEnabled(document.can_undo)
        self.redo.setEnabled(document.can_redo)
        self.fit.setEnabled(self.session.editing.scene.view.window is not None)
        if scene.view.time != self._view_time:
            self._view_time = scene.view.time
            self.playback.seek(scene.view.time / scene.end_time)

    def _follow_theme(self) -> None:
        self._settings.setValue("theme", self.session.display.theme.name)
        QApplication.setPalette(palette(self.session.display.theme))
        self.setStyleSheet(style_sheet(self.session.display.theme, self.session.display.scale))


def _check(settings: QSettings) -> None:
    settings.allKeys()  # which reads the whole file
    if settings.status() == QSettings.Status.FormatError:
        logging.getLogger(__name__).warning(f"{settings.fileName()} was damaged, so some settings are as new.")
    elif not settings.isWritable():
        logging.getLogger(__name__).warning(f"{settings.fileName()} cannot be written, so settings will not be kept.")


def _row(stretching: QWidget, *widgets: QWidget) -> QHBoxLayout:
    row = QHBoxLayout()
    row.setSpacing(2)
    for widget in widgets:
        row.addWidget(widget, int(widget is stretching))
    return row


def _files_in(dragged: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in dragged.urls() if url.isLocalFile()]
