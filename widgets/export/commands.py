"""The commands that export what the window shows."""

from PySide6.QtCore import QObject
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from lab.errors import InputError
from widgets.controls.basic import action
from widgets.export.dialog import ExportDialog, copy_picture
from widgets.files.library import Library
from widgets.render.export import Export
from widgets.render.figure import Figure
from widgets.render.size import Size
from widgets.state.session import Session

COPIED = Size(1920, 1080)


class Exports(QObject):
    def __init__(self, window: QWidget, session: Session, library: Library) -> None:
        super().__init__(window)
        self._window, self._session, self._playback, self._library = window, session, session.playback, library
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
        time, result = (
            self._playback.time * session.editing.scene.end_time,
            None if session.results.busy else session.results.result,
        )
        try:
            copy_picture(
                self._window,
                Export(
                    session.editing.scene,
                    Figure(COPIED, session.display.theme, {}),
                    time,
                    None,
                    session.display.ghost,
                    result,
                ),
            )
            session.editing.noted.emit("The picture is on the clipboard.")
        except InputError as error:
            session.editing.refused.emit(str(error))
