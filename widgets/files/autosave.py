"""Keeping unsaved work on disk as it is done, and offering back what a killed psilab left."""

import logging
import shutil
import uuid
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile, QTimer
from PySide6.QtWidgets import QFrame, QHBoxLayout, QSizePolicy

from lab.errors import InputError
from lab.files.document import Document
from lab.files.journal import Journal, recover
from widgets.controls.basic import label, push_button
from widgets.files.library import Library
from widgets.presenting.recorder import Recorder
from widgets.state.session import Session

DRAG_MILLISECONDS = 200
"""A drag is written this often, and any other edit at once."""


class Autosave(QFrame):
    """Each running psilab has a folder of journals, which it holds by a lock. The bar shows only with an offer."""

    def __init__(self, session: Session, library: Library, recorder: Recorder, root: Path) -> None:
        super().__init__()
        self._session, self._library, self._recorder = session, library, recorder
        self._journals: dict[Document, Journal] = {}
        self._abandoned = {folder: lock for folder in sorted(root.glob("*/")) if (lock := _lock(folder))}
        self._folder = root / uuid.uuid4().hex
        self._lock: QLockFile | None = None
        self._failed = self._later = False
        self._due = QTimer(self, singleShot=True, interval=DRAG_MILLISECONDS)
        self._due.timeout.connect(self._write)
        session.editing.scene_changed.connect(self._follow_scene)
        session.editing.leaving.connect(self._write)
        library.changed.connect(self._write)

        found = {path: recover(path) for folder in self._abandoned for path in sorted(folder.glob("[!.]*.jsonl"))}
        self._uncopied = {path.parent for path, (_, whole) in found.items() if not (whole or _set_aside(path))}
        self.offered = [document for document, _ in found.values() if document and document.modified]
        self.setObjectName("offer")
        words = label(f"Unsaved work was found: {', '.join(map(_name, self.offered))}", "figure")
        words.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.restore, self.discard = push_button("Restore", "Open it"), push_button("Discard", "Delete it for good")
        later = push_button("Later", "Ask again at the next launch")
        self.restore.clicked.connect(self._restore)
        self.discard.clicked.connect(self._clear_abandoned)
        later.clicked.connect(self._put_off)
        row = QHBoxLayout(self)
        row.setContentsMargins(10, 4, 4, 4)
        for widget in (words, self.restore, self.discard, later):
            row.addWidget(widget, int(widget is words))
        if not self.offered:
            self._clear_abandoned()

    def finish(self) -> None:
        """The user has saved or given up all unsaved work. An offer that was not answered is made again next time."""
        self._due.stop()
        self._library.changed.disconnect(self._write)
        for lock in (self._lock, *self._abandoned.values()):
            if lock:
                lock.unlock()
        shutil.rmtree(self._folder, ignore_errors=True)

    def hold(self, held: bool) -> None:
        """An offer waits out a presentation."""
        self.setVisible(bool(self.offered) and not (held or self._later))

    def _put_off(self) -> None:
        self._later = True
        self.hide()

    def _follow_scene(self) -> None:
        if self._session.editing.document.gesture is None and not self._recorder.recording:
            self._write()
        elif not self._due.isActive():
            self._due.start()

    def _write(self) -> None:
        if self._session.closed:
            return
        try:
            for document in self._library.documents:
                if document not in self._journals and document.modified:
                    self._journals[document] = Journal(self._own_folder() / f"{len(self._journals):04}.jsonl")
            for document, journal in self._journals.items():
                journal.follow(
                    document, self._recorder.so_far() if document is self._session.editing.document else None
                )
            self._failed = False
        except (InputError, OSError) as error:
            if not self._failed:
                self._session.editing.refused.emit(
                    f"Unsaved work cannot be kept against a crash, so save it soon. {error}"
                )
            self._failed = True

    def _own_folder(self) -> Path:
        if not self._lock:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock = _lock(self._folder)
        return self._folder

    def _restore(self) -> None:
        for document in self.offered:
            self._library.adopt(document)
        self._write()
        if not self._failed:
            self._clear_abandoned()
        self._put_off()

    def _clear_abandoned(self) -> None:
        for folder, lock in self._abandoned.items():
            lock.unlock()
            if folder not in self._uncopied:
                with suppress(OSError):
                    shutil.rmtree(folder)
        self._abandoned, self.offered = {}, []
        self.hide()


def _set_aside(journal: Path) -> bool:
    """Keep a copy of one that is damaged, or from a newer psilab, and say whether that could be done."""
    copy = journal.parent.with_name(f"{journal.parent.name}-{journal.name}")
    try:
        kept = Path(shutil.copyfile(journal, copy))
    except OSError:
        kept = journal
    logging.getLogger(__name__).warning(f"Some unsaved work could not be read. It is kept in {kept}")
    return kept == copy


def _name(document: Document) -> str:
    return document.path.name if document.path else document.scene.title


def _lock(folder: Path) -> QLockFile | None:
    """The folder's lock, unless a living psilab holds it."""
    lock = QLockFile(str(folder / "lock"))
    lock.setStaleLockTime(0)
    return lock if lock.tryLock(0) else None
