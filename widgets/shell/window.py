"""The window: browser, canvas with its bars, and panels."""

from PySide6.QtCore import QByteArray, QEvent, QSettings, QSize, QTimer
from PySide6.QtGui import QCloseEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QApplication, QFrame, QHBoxLayout, QMainWindow, QVBoxLayout, QWidget

from lab.document import Document
from widgets.canvas.canvas import Canvas
from widgets.panels.about import About
from widgets.panels.column import PanelColumn
from widgets.shell.browser import Browser
from widgets.shell.controls import action, button, label
from widgets.shell.lambda_bar import LambdaBar
from widgets.shell.library import Library
from widgets.shell.menus import build_menus
from widgets.shell.playback import Playback
from widgets.shell.session import Session
from widgets.shell.toolbox import Toolbox
from widgets.shell.transport import Transport
from widgets.theme import DARK, THEMES, palette, style_sheet

GAP = 8
REFUSAL_SECONDS = 8


class Window(QMainWindow):
    def __init__(self, documents: list[Document], settings: QSettings) -> None:
        super().__init__()
        self._settings = settings
        self.session = session = Session(documents[0], self)
        self.playback = playback = Playback(self)
        self.library = Library(documents, session, playback, settings, self)
        self.toolbox = Toolbox(session)
        self.canvas = Canvas(session, playback, self.toolbox)
        self.transport, self.lambda_bar = Transport(session, playback), LambdaBar(session)
        self.browser, self.about = Browser(session, self.library), About(session)
        self.panels = PanelColumn(session, playback)
        self.refusal = label(role="fault")

        self.undo = action(
            self, "&Undo", lambda: session.change(session.document.undo), [QKeySequence.StandardKey.Undo]
        )
        self.redo = action(
            self, "&Redo", lambda: session.change(session.document.redo), [QKeySequence.StandardKey.Redo, "Ctrl+Y"]
        )
        self.reset = action(
            self,
            "Reset &Scene",
            lambda: session.change(session.document.reset),
            ["Ctrl+R"],
            "Restore the scene as it was opened",
        )
        self.fit = action(self, "Fi&t", lambda: session.edit({"view.window": None}), ["Ctrl+0"], "Show the whole world")
        self.fold = action(self, "&Browser", self._follow_scene, ["Ctrl+B"], "Show or fold away the browser")
        self.fold.setCheckable(True)
        self.fold.setChecked(True)
        self._lay_out()
        build_menus(self)

        self._refusal_timer = QTimer(self, singleShot=True, interval=1000 * REFUSAL_SECONDS)
        self._refusal_timer.timeout.connect(self.refusal.hide)
        session.refused.connect(self._refuse)
        session.scene_changed.connect(self._follow_scene)
        session.opened.connect(self._start_playing)
        session.result_changed.connect(lambda: playback.hold("no crowd yet", session.result.crowds is None))
        session.theme_changed.connect(self._follow_theme)
        session.set_theme(THEMES.get(str(settings.value("theme")), DARK))
        session.scene_changed.emit()
        self._start_playing()
        self.resize(self.screen().availableSize().boundedTo(QSize(1600, 900)))
        if isinstance(geometry := settings.value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        self.canvas.setFocus()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.library.may_close():
            event.ignore()
            return
        self._settings.setValue("geometry", self.saveGeometry())
        self.playback.hold("closed", True)
        self.session.close()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.WindowStateChange:
            self.playback.hold("minimised", self.isMinimized())
        super().changeEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._sidebar.setFixedWidth(min(max(round(self.width() * 0.15), 200), 280))
        self.panels.setFixedWidth(min(max(round(self.width() * 0.215), 284), 440))

    def _lay_out(self) -> None:
        self._sidebar = QWidget()
        sidebar = QVBoxLayout(self._sidebar)
        sidebar.setContentsMargins(0, 0, 0, 0)
        sidebar.addWidget(self.browser, 1)
        sidebar.addStretch()
        sidebar.addWidget(self.about)

        tools = QHBoxLayout()
        tools.setSpacing(2)
        tools.addWidget(button(self.session, self.fold, "browser", "muted"))
        tools.addSpacing(8)
        tools.addWidget(self.toolbox, 1)
        for does, picture in ((self.undo, "undo"), (self.redo, "redo"), (self.reset, "reset"), (self.fit, "fit")):
            tools.addWidget(button(self.session, does, picture))
        self.refusal.setWordWrap(True)
        self.refusal.hide()
        stage = QFrame()
        stage.setObjectName("card")
        middle = QVBoxLayout(stage)
        middle.setContentsMargins(GAP, GAP, GAP, GAP)
        middle.setSpacing(2)
        middle.addLayout(tools)
        middle.addWidget(self.canvas, 1)
        for widget in (self.refusal, self.transport, self.lambda_bar):
            middle.addWidget(widget)

        self.setCentralWidget(central := QWidget())
        row = QHBoxLayout(central)
        row.setContentsMargins(GAP, 2, GAP, GAP)
        row.setSpacing(GAP)
        row.addWidget(self._sidebar)
        row.addWidget(stage, 1)
        row.addWidget(self.panels)

    def _start_playing(self) -> None:
        scene = self.session.scene
        self.playback.hold("no crowd yet", True)
        self.playback.seek(scene.view.time / scene.world.horizon)
        self.playback.play(1)

    def _refuse(self, reason: str) -> None:
        self.refusal.setText(reason)
        self.refusal.show()
        self._refusal_timer.start()

    def _follow_scene(self) -> None:
        document, view = self.session.document, self.session.scene.view
        # Qt reads [*] in a title as the mark of unsaved work, and [*][*] as those characters.
        self.setWindowTitle(f"{document.scene.title.replace('[*]', '[*][*]')}[*] – psilab")
        self.setWindowModified(document.modified)
        self.undo.setEnabled(document.can_undo)
        self.redo.setEnabled(document.can_redo)
        self.fit.setEnabled(view.window is not None)
        self._sidebar.setVisible(self.fold.isChecked())

    def _follow_theme(self) -> None:
        self._settings.setValue("theme", self.session.theme.name)
        QApplication.setPalette(palette(self.session.theme))
        self.setStyleSheet(style_sheet(self.session.theme))
