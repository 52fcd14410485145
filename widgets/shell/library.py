"""The documents that are open, and the user's files. Switching between documents keeps each one's edits."""

import re
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Qt, Signal
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

import presets
from lab.document import Document
from lab.errors import InputError
from lab.experiments.results import Result
from lab.files.preset_file import read_preset
from lab.work import aside
from widgets.shell.playback import Playback
from widgets.shell.progress import see_through
from widgets.shell.session import Session

MOST_RECENT, MOST_KNOWN = 10, 200
Choice = QMessageBox.StandardButton


def tell(parent: QWidget, headline: str, details: str, choices: Choice = Choice.Ok) -> Choice:
    box = QMessageBox(QMessageBox.Icon.Warning, "psilab", f"{headline}\n\n{details}", choices, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return Choice(box.exec())


class Library(QObject):
    changed = Signal()
    saving = Signal()

    def __init__(
        self, documents: list[Document], session: Session, playback: Playback, settings: QSettings, window: QWidget
    ) -> None:
        super().__init__(window)
        self.documents = documents
        self._session, self._playback, self._settings, self._window = session, playback, settings, window
        for document in documents:
            self._remember(document)
        session.forked.connect(self._follow_fork)

    @property
    def known(self) -> list[Path]:
        """The user's presets that have been opened or saved, the latest first."""
        names = self._settings.value("recent")
        listed = names if isinstance(names, list) else [names]  # a list of one is read back bare
        return [Path(name) for name in listed if isinstance(name, str) and name and "\0" not in name]

    @property
    def recent(self) -> list[Path]:
        return self.known[:MOST_RECENT]

    def clear_recent(self) -> None:
        self._settings.remove("recent")
        self.changed.emit()

    def forget(self, path: Path) -> None:
        """Take a file off the list. It stays on disk, and stays open if it is on show or has unsaved edits."""
        self._settings.setValue("recent", [str(other) for other in self.known if other != path.resolve()])
        self.documents[:] = [
            each for each in self.documents if each.path != path or each.modified or each is self._session.document
        ]
        self.changed.emit()

    def show(self, document: Document, result: Result | None = None) -> None:
        if document not in self.documents:
            self.documents.append(document)
        if document is not self._session.document:
            self._note_time()
            self._session.show(document, result)
        self._remember(document)

    def adopt(self, document: Document) -> None:
        """Show recovered work, in place of its file if that is open and untouched."""
        for place, other in enumerate(self.documents):
            if document.source and other.source == document.source and other.modified:
                document.path = document.source = None
            elif document.source and other.source == document.source:
                self.documents[place] = document
        self.show(document)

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

    def take_in(self, paths: list[Path]) -> None:
        """Open presets, and import anything else. A map that comes with its image is imported once."""
        described = {path.with_suffix("") for path in paths if path.suffix.lower() in (".yaml", ".yml")}
        for path in paths:
            if path.suffix.lower() == ".toml":
                self.open(path)
            elif path.suffix.lower() in (".yaml", ".yml") or path.with_suffix("") not in described:
                self.import_file(path)

    def import_file(self, path: Path, experiment: str | None = None) -> None:
        """The scene gets a document of its own, so that Save cannot put it over another's file."""
        from lab.importing import import_file  # slow to import, and seldom needed

        try:
            scene = self._session.scene
            keeps = scene.kind.reads("mppi") or scene.kind.reads("grid")
            changes = {"experiment": experiment or scene.experiment} if experiment or keeps else {}
            _, imported = see_through(
                self._window, f"Importing {path.name}…", aside(partial(import_file, path, changes))
            )
        except InputError as error:
            tell(self._window, "That file could not be imported. The scene on show is as it was.", str(error))
            return
        if imported:
            self.show(Document.unsaved(imported.scene, before=self._session.document.scene))
            self._session.noted.emit(" ".join([f"Imported {path.name}.", *imported.notes]))

    def ask_to_open(self) -> None:
        names, _ = QFileDialog.getOpenFileNames(self._window, "Open", str(self._folder()), "psilab presets (*.toml)")
        for name in names:
            self.open(Path(name))

    def ask_to_import(self, experiment: str | None = None) -> None:
        from lab.importing import READERS

        kinds = f"Pictures, arrays and maps ({' '.join(f'*{suffix}' for suffix in READERS)})"
        if name := QFileDialog.getOpenFileName(self._window, "Import", str(self._folder()), kinds)[0]:
            self.import_file(Path(name), experiment)

    def ask_for_name(self, parent: QWidget, heading: str, kind: str, suffix: str) -> Path | None:
        document = self._session.document
        stem = document.source.stem if document.source else "-".join(re.findall(r"\w+", document.scene.title.lower()))
        folder = document.path.parent if document.path else self._folder()
        dialog = QFileDialog(parent, heading, str(folder / f"{stem or 'untitled'}{suffix}"), f"{kind} (*{suffix})")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(suffix)
        chosen = dialog.selectedFiles() if dialog.exec() else []
        dialog.deleteLater()
        return Path(chosen[0]) if chosen else None

    def save(self) -> bool:
        path = self._session.document.path
        return self.save_to(path) if path else self.ask_to_save()

    def ask_to_save(self) -> bool:
        path = self.ask_for_name(self._window, "Save the Preset", "psilab presets", ".toml")
        return path is not None and self.save_to(path)

    def save_to(self, path: Path) -> bool:
        self.saving.emit()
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

    def _follow_fork(self, toured: Document) -> None:
        self.documents.insert(self.documents.index(toured) + 1, self._session.document)
        self.changed.emit()

    def _folder(self) -> Path:
        return self.recent[0].parent if self.recent else Path.cwd()

    def _note_time(self) -> None:
        if not self._session.cue:
            time = self._playback.time * self._session.scene.world.span
            self._session.edit({"view.time": float(f"{time:.6g}")})

    def _remember(self, document: Document) -> None:
        if document.path and document.source:
            names = dict.fromkeys(map(str, [document.source, *self.known]))
            self._settings.setValue("recent", list(names)[:MOST_KNOWN])
        self.changed.emit()
