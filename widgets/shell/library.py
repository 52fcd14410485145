"""The documents that are open, and the user's files. Switching between documents keeps each one's edits."""

from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Qt, Signal
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

import presets
from lab.document import Document
from lab.errors import InputError
from lab.files.preset_file import read_preset
from widgets.shell.playback import Playback
from widgets.shell.session import Session

MOST_RECENT = 10
PRESET_FILES = "psilab presets (*.toml)"
Choice = QMessageBox.StandardButton


def tell(parent: QWidget, headline: str, details: str, choices: Choice = Choice.Ok) -> Choice:
    box = QMessageBox(QMessageBox.Icon.Warning, "psilab", f"{headline}\n\n{details}", choices, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return Choice(box.exec())


class Library(QObject):
    changed = Signal()

    def __init__(
        self, documents: list[Document], session: Session, playback: Playback, settings: QSettings, window: QWidget
    ) -> None:
        super().__init__(window)
        self.documents = documents
        self._session, self._playback, self._settings, self._window = session, playback, settings, window
        for document in documents:
            self._remember(document)

    @property
    def recent(self) -> list[Path]:
        return [Path(name) for name in self._settings.value("recent", [], list)]  # type: ignore[attr-defined]

    def clear_recent(self) -> None:
        self._settings.remove("recent")
        self.changed.emit()

    def show(self, document: Document) -> None:
        if document not in self.documents:
            self.documents.append(document)
        if document is not self._session.document:
            self._note_time()
            self._session.show(document)
        self._remember(document)

    def new(self) -> None:
        self.show(Document(read_preset(presets.BLANK)))

    def open(self, path: Path) -> None:
        """A file that is open with unsaved edits is shown as it stands. Any other is read afresh."""
        known = next((document for document in self.documents if document.source == path.resolve()), None)
        if known and (known.modified or known.path is None):
            self.show(known)
            return
        try:
            document = Document.open(path)
        except InputError as error:
            tell(self._window, "That file could not be opened. The scene on show is as it was.", str(error))
            return
        if known:
            self.documents[self.documents.index(known)] = document
        self.show(document)

    def ask_to_open(self) -> None:
        name, _ = QFileDialog.getOpenFileName(self._window, "Open a Preset", str(self._folder()), PRESET_FILES)
        if name:
            self.open(Path(name))

    def save(self) -> bool:
        path = self._session.document.path
        return self.save_to(path) if path else self.ask_to_save()

    def ask_to_save(self) -> bool:
        document = self._session.document
        suggested = document.path or self._folder() / (document.source.name if document.source else "untitled.toml")
        dialog = QFileDialog(self._window, "Save the Preset", str(suggested), PRESET_FILES)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix("toml")
        chosen = dialog.selectedFiles() if dialog.exec() else []
        dialog.deleteLater()
        return bool(chosen) and self.save_to(Path(chosen[0]))

    def save_to(self, path: Path) -> bool:
        self._note_time()
        document = self._session.document
        try:
            self._session.change(lambda: document.save(path))
        except InputError as error:
            tell(self._window, "The scene was not saved. It is still open here.", str(error))
            return False
        # Another document that stood for this file no longer does.
        for other in self.documents:
            if other is not document and other.source == document.source:
                other.path = other.source = None
        self._remember(document)
        return True

    def may_close(self) -> bool:
        """Ask about each document with unsaved work."""
        for document in [each for each in self.documents if each.modified]:
            self.show(document)
            choices = Choice.Save | Choice.Discard | Choice.Cancel
            choice = tell(
                self._window, f"Save the changes to “{document.scene.title}”?", "Otherwise they will be lost.", choices
            )
            if not (choice == Choice.Discard or (choice == Choice.Save and self.save())):
                return False
        return True

    def _folder(self) -> Path:
        return self.recent[0].parent if self.recent else Path.cwd()

    def _note_time(self) -> None:
        self._session.edit({"view.time": float(f"{self._playback.time * self._session.scene.world.horizon:.6g}")})

    def _remember(self, document: Document) -> None:
        if document.path and document.source:
            names = dict.fromkeys(map(str, [document.source, *self.recent]))
            self._settings.setValue("recent", list(names)[:MOST_RECENT])
        self.changed.emit()
