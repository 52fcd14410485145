"""The window: sidebar, canvas with its bars, and panels."""

import logging
from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QMimeData, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QApplication, QFrame, QHBoxLayout, QMainWindow, QVBoxLayout, QWidget

from lab.clock import pace_of
from lab.document import Document
from widgets.canvas.canvas import Canvas
from widgets.panels.column import PanelColumn
from widgets.shell.autosave import Autosave
from widgets.shell.comparison import Comparison
from widgets.shell.controls import action, button
from widgets.shell.deck import Deck
from widgets.shell.exports import Exports
from widgets.shell.guide import Guide
from widgets.shell.keyboard import Presser, order_as_read
from widgets.shell.library import Library
from widgets.shell.menus import build_menus
from widgets.shell.messages import MessageLine
from widgets.shell.pickers import Pickers
from widgets.shell.playback import Playback
from widgets.shell.presentation import Presentation
from widgets.shell.recorder import Recorder
from widgets.shell.replay import Replay
from widgets.shell.session import Session
from widgets.shell.sidebar import SCENES, TOUR, Sidebar
from widgets.shell.sliders import DialBars, LambdaBar
from widgets.shell.style import palette, style_sheet
from widgets.shell.toolbox import Toolbox
from widgets.shell.tour_bar import TourBar
from widgets.shell.transport import Transport
from widgets.shell.watcher import FileWatcher
from widgets.sweep.command import Sweeps
from widgets.theme import DARK, THEMES

GAP = 8
Key = QKeySequence.StandardKey


class Window(QMainWindow):
    """Unsaved work is kept beside the `settings`."""

    def __init__(self, documents: list[Document], settings: QSettings) -> None:
        super().__init__()
        self._settings, self.message = settings, MessageLine()
        _check(settings)
        self.session = session = Session(documents[0], self)
        self.playback = playback = Playback(self)
        playback.moved.connect(lambda: self.session.follow_clock(playback.time))
        self.session.scene_changed.connect(lambda: setattr(playback, "scene_pace", pace_of(self.session.scene)))
        self.library = library = Library(documents, session, playback, settings, self)
        self.comparison = Comparison(session)
        self.replay = Replay(session, playback, self.comparison)
        self.recorder = Recorder(session, playback, self.replay, self.comparison)
        self.autosave = Autosave(session, library, self.recorder, Path(settings.fileName()).parent / "unsaved")
        self.watcher = FileWatcher(session, library, self.recorder)
        library.saving.connect(self.recorder.stop)
        self.exports, self.presentation = Exports(self, session, playback, library), Presentation(self, session)
        self.sweeps = Sweeps(self, session, library)
        self.toolbox = Toolbox(session, playback)
        self.canvas = Canvas(session, playback, self.toolbox)
        self.transport, self.lambda_bar = Transport(session, playback), LambdaBar(session)
        self.dials, self.pickers = DialBars(session), Pickers(session)
        self.tour_bar = TourBar(session, playback, self.replay, self.recorder, self.exports.video)
        self.sidebar, self.panels = Sidebar(session, library, self.replay), PanelColumn(session, playback)
        self.deck = Deck(session, library) if len(documents) > 1 else self.sidebar.browser
        self.guide = Guide(session, library, settings)
        self.guide.switch.toggled.connect(self.canvas.hold_invitation)
        self._view_time = session.scene.view.time

        self.undo = action(self, "&Undo", lambda: session.change(session.document.undo), [Key.Undo])
        self.redo = action(self, "&Redo", lambda: session.change(session.document.redo), [Key.Redo, "Ctrl+Y"])
        tip = "Restore the scene as it was opened"
        self.reset = action(self, "Reset &Scene", lambda: session.change(session.document.reset), ["Ctrl+R"], tip)
        self.fit = action(self, "Fi&t", lambda: session.edit({"view.window": None}), ["Ctrl+0"], "Show the whole world")
        self.fold = action(self, "Side&bar", self._arrange, ["Ctrl+B"], "Show or fold away the sidebar")
        self.fold.setCheckable(True)
        self.fold.setChecked(True)
        self._lay_out()
        build_menus(self)
        Presser(self)
        self.setAcceptDrops(True)

        session.refused.connect(self.message.complain)
        session.noted.connect(self.message.note)
        session.scene_changed.connect(self._follow_scene)
        session.opened.connect(self._start_playing)
        session.result_changed.connect(self._follow_result)
        session.theme_changed.connect(self._follow_theme)
        self.panels.export_asked.connect(lambda panel: self.exports.ask(".png", panel))
        for signal in (self.sidebar.turned, self.presentation.changed, self.recorder.changed):
            signal.connect(self._arrange)
        session.set_theme(THEMES.get(str(settings.value("theme")), DARK))
        session.scene_changed.emit()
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
            return [button(self.session, does, picture) for does, picture in pairs]

        fold = button(self.session, self.fold, "browser", "muted")
        history = buttons((self.undo, "undo"), (self.redo, "redo"), (self.reset, "reset"))
        viewing = buttons((self.fit, "fit"))
        record = button(self.session, self.recorder.switch, "record", "penalty")
        compare = button(self.session, self.comparison.switch, "pin", "ghost")
        sweep = button(self.session, self.sweeps.ask, "sweep", "exact")
        sweep.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._extras = [fold, *history, *viewing, record, sweep, self.menuBar(), *self.lambda_bar.extras]
        self._extras += [*self.transport.extras, *self.tour_bar.extras]
        self.sidebar.offer(self.guide.switch)
        stage = self._stage = QFrame()
        stage.setObjectName("card")
        middle = QVBoxLayout(stage)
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
        central.setLayout(row := _row(stage, self.sidebar, stage, self.panels))
        row.setContentsMargins(GAP, 2, GAP, GAP)
        row.setSpacing(GAP)

    def _arrange(self) -> None:
        presenting, editing = self.presentation.active, self.sidebar.tabs.currentIndex() != SCENES
        self.sidebar.setVisible(self.fold.isChecked() and not presenting)
        self.sidebar.setFixedWidth(
            min(max(round(self.width() * (0.19 if editing else 0.15)), 260 if editing else 210), 340)
        )
        self.sidebar.tabs.setTabEnabled(TOUR, not self.recorder.recording)
        self.panels.setFixedWidth(
            round(self.session.scale * min(max(self.width() / self.session.scale * 0.215, 284), 440))
        )
        self.autosave.hold(presenting)
        for widget in self._extras:
            widget.setVisible(not presenting)

    def _start_playing(self) -> None:
        scene = self.session.scene
        self.message.hide()
        self._follow_result()
        self.playback.seek(scene.view.time / scene.world.span)
        self.playback.play(1)

    def _follow_result(self) -> None:
        session = self.session
        self.playback.hold("nothing to play", not (session.plays and session.scene.kind.timed))
        self.playback.rests_from = session.result.rests_from

    def _follow_scene(self) -> None:
        document = self.session.document
        scene = document.scene
        # Qt reads [*] in a title as the mark of unsaved work, and [*][*] as those characters.
        self.setWindowTitle(f"{scene.title.replace('[*]', '[*][*]')}[*] – psilab")
        self.setWindowModified(document.modified)
        self.undo.setEnabled(document.can_undo)
        self.redo.setEnabled(document.can_redo)
        self.fit.setEnabled(self.session.scene.view.window is not None)
        if scene.view.time != self._view_time:
            self._view_time = scene.view.time
            self.playback.seek(scene.view.time / scene.world.span)

    def _follow_theme(self) -> None:
        self._settings.setValue("theme", self.session.theme.name)
        QApplication.setPalette(palette(self.session.theme))
        self.setStyleSheet(style_sheet(self.session.theme, self.session.scale))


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
