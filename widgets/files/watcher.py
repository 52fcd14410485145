"""Noticing that the file of an open document has been touched."""

from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication

from lab.files.document import Document
from widgets.files.library import Library
from widgets.presenting.recorder import Recorder
from widgets.state.session import Session

MILLISECONDS = 200
Stamp = tuple[int, ...]


class FileWatcher(QObject):
    """It polls, because QFileSystemWatcher loses a file that is saved by rename, and misses network drives."""

    def __init__(self, session: Session, library: Library, recorder: Recorder) -> None:
        super().__init__(session)
        self._library, self._recorder = library, recorder
        self._seen: dict[Document, Stamp] = {}
        self._followed: dict[Document, Stamp] = {}
        timer = QTimer(self, interval=MILLISECONDS)
        timer.timeout.connect(self.poll)
        timer.start()
        session.closing.connect(timer.stop)

    def poll(self) -> None:
        # A take ends by going back to the scene that it began with, and a dialog is about the scene that it opened on.
        if self._recorder.recording or QApplication.activeModalWidget():
            return
        before, self._seen = self._seen, {each: _stamp(each.path) for each in self._library.documents if each.path}
        self._followed = {each: stamp for each, stamp in self._followed.items() if each in self._seen}
        for document, stamp in self._seen.items():
            # Only once it has stood still, since an editor may write in several steps.
            if stamp == before.get(document) and stamp != self._followed.get(document):
                self._followed[document] = stamp
                self._library.follow_file(document)


def _stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
