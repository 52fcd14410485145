"""The commands that export what the window shows."""

from PySide6.QtCore import QObject
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from lab.errors import InputError
from widgets.render.export import Export
from widgets.render.figure import Figure
from widgets.render.size import Size
from widgets.shell.controls import action
from widgets.shell.export_dialog import ExportDialog, copy_picture
from widgets.shell.library import Library
from widgets.shell.playback import Playback
from widgets.shell.session import Session

COPIED = Size(1920, 1080)


class Exports(QObject):
    def __init__(self, window: QWidget, session: Session, playback: Playback, library: Library) -> None:
        super().__init__(window)
        self._window, self._session, self._playback, self._library = window, session, playback, library
        self.picture = action(self, "&Export…", lambda: self.ask(".png"), ["Ctrl+E"])
        self.video = action(self, "Export &Video…", lambda: self.ask(".mp4"), ["Ctrl+Shift+E"])
        self.copy = action(self, "Copy &Picture", self._copy, [QKeySequence.StandardKey.Copy])

    def ask(self, kind: str, panel: str | None = None) -> ExportDialog:
        dialog = ExportDialog(self._window, self._session, self._library, self._playback.time, kind, panel)
        self._playback.hold("exporting", True)
        dialog.finished.connect(lambda: self._playback.hold("exporting", False))
        dialog.open()
        return dialog

    def _copy(self) -> None:
        session = self._session
        time, result = self._playback.time * session.scene.world.span, None if session.busy else session.result
        try:
            copy_picture(
                self._window,
                Export(session.scene, Figure(COPIED, session.theme, {}), time, None, session.ghost, result),
            )
            session.noted.emit("The picture is on the clipboard.")
        except InputError as error:
            session.refused.emit(str(error))
