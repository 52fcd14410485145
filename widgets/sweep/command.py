"""The command that opens the Sweep dialog, of which there is at most one."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from widgets.controls.basic import action
from widgets.files.library import Library
from widgets.state.session import Session
from widgets.sweep.dialog import SweepDialog


class Sweeps(QObject):
    def __init__(self, window: QWidget, session: Session, library: Library) -> None:
        super().__init__(window)
        self._window, self._session, self._library = window, session, library
        self.dialog: SweepDialog | None = None
        self.ask = action(self, "S&weep…", self._open, ["Ctrl+G"], "Plot any readout against any key")
        self.ask.setIconText("Sweep…")

    def _open(self) -> None:
        if self.dialog is None:
            self.dialog = SweepDialog(self._window, self._session, self._library)
            self.dialog.finished.connect(lambda: setattr(self, "dialog", None))
        elif self.dialog.stale:
            self.dialog.start()
        self.dialog.show()
        self.dialog.raise_()
        self.dialog.activateWindow()
