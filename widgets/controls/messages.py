"""The line under the canvas that says what was refused, what was done, and what went wrong unasked."""

import logging

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QLabel, QSizePolicy

from widgets.controls.basic import restyle

SECONDS = 10
LONGEST = 700


class _Listener(logging.Handler):
    def __init__(self, line: MessageLine) -> None:
        super().__init__(logging.WARNING)
        self._line = line

    def emit(self, record: logging.LogRecord) -> None:
        fault = record.exc_info and record.exc_info[1]
        self._line.logged.emit(record.getMessage() + (f" ({type(fault).__name__}: {fault})" if fault else ""))


class MessageLine(QLabel):
    """Until it is closed, it also shows what any thread logs as a warning."""

    logged = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(True)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.hide()
        self._timer = QTimer(self, singleShot=True, interval=1000 * SECONDS)
        self._timer.timeout.connect(self.hide)
        self.logged.connect(self._add_warning, Qt.ConnectionType.QueuedConnection)
        self._listener = _Listener(self)
        logging.getLogger().addHandler(self._listener)

    def stop_listening(self) -> None:
        logging.getLogger().removeHandler(self._listener)

    def complain(self, words: str) -> None:
        self._say(words, "fault")

    def note(self, words: str) -> None:
        self._say(words, "muted")

    def _add_warning(self, words: str) -> None:
        """One cause, such as a full disk, may bring several at once."""
        standing = [] if self.isHidden() else self.text().splitlines()[-2:]
        self.complain("\n".join(dict.fromkeys([*standing, words])))

    def _say(self, words: str, role: str) -> None:
        restyle(self, "role", role)
        self.setText(words[:LONGEST] + "…" * (len(words) > LONGEST))
        self.show()
        self._timer.start()
