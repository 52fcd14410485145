"""The documents that are open, and the user's files. Switching between documents keeps each one's edits."""

import os
import re
from functools import partial
from itertools import compress, count
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

import presets
from lab.errors import InputError
from lab.files.document import Conflict, ConflictError, Document, same_but_for_view
from lab.files.preset_file import PresetFile, read_preset
from lab.runtime.tasks import in_background
from widgets.controls.progress import see_through
from widgets.controls.questions import Checklist, Choice, tell
from widgets.state.session import Session
lazy from lab.importing import READERS, import_file, keeps_its_experiment

MOST_RECENT, MOST_KNOWN = 10, 200
OVERWRITE, SAVE_AS, RELOAD = Choice.Yes, Choice.Save, Choice.Discard


class Library(QObject):
    changed = Signal()
    saving = Signal()

    def __init__(self, documents: list[Document], session: Session, settings: QSettings, window: QWidget) -> None:
        super().__init__(window)
        self.documents = documents
        self._session, self._playback, self._settings, self._window = session, session.playback, settings, window
        for document in documents:
            self._remember(document)
        session.editing.forked.connect(self._follow_fork)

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
            each
            for each in self.documents
            if each.path != path or each.modified or each is self._session.editing.document
        ]
        self.changed.emit()

    def show(self, document: Document) -> None:
        if document not in self.documents:
            self.documents.append(document)
        if document is not self._session.editing.document:
            self._note_time()
            self._session.editing.show(document)
        self._remember(document)

    def adopt(self, document: Document) -> None:
        """Show recovered work, in place of its file if that is open and untouched."""
        for place, other in enumerate(self.documents):
            if document.source and other.source == document.source and other.modified:
                document.path = document.source = None
            elif document.source and other.source == document.source:
                self.documents[place] = document
        self.show(document)

    def new(self, blank: Path = presets.BLANK) -> None:
        self.show(Document(read_preset(blank)))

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

    def open_afresh(self, path: Path) -> None:
        """A shipped preset as it came. Any edited copy of it stays open."""
        self.documents[:] = [each for each in self.documents if each.source != path.resolve() or each.modified]
        self.show(Document.open(path))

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

        try:
            scene = self._session.editing.scene
            keeps = keeps_its_experiment(scene)
            changes = {"experiment": experiment or scene.experiment} if experiment or keeps else {}
            _, imported = see_through(
                self._window, f"Importing {path.name}…", in_background(partial(import_file, path, changes))
            )
        except InputError as error:
            tell(self._window, "That file could not be imported. The scene on show is as it was.", str(error))
            return
        if imported:
            self.show(Document.unsaved(imported.scene, before=self._session.editing.document.scene))
            self._session.editing.noted.emit(" ".join([f"Imported {path.name}.", *imported.notes]))

    def ask_to_open(self) -> None:
        names, _ = QFileDialog.getOpenFileNames(self._window, "Open", str(self._folder()), "psilab presets (*.toml)")
        for name in names:
            self.open(Path(name))

    def ask_to_import(self, experiment: str | None = None) -> None:

        kinds = f"Pictures, arrays and maps ({' '.join(f'*{suffix}' for suffix in READERS)})"
        if name := QFileDialog.getOpenFileName(self._window, "Import", str(self._folder()), kinds)[0]:
            self.import_file(Path(name), experiment)

    def ask_for_name(
        self, parent: QWidget, heading: str, kind: str, suffix: str, document: Document | None = None
    ) -> Path | None:
        document = document or self._session.editing.document
        folder = document.path.parent if document.path else self._folder()
        dialog = QFileDialog(parent, heading, str(folder / f"{_stem(document)}{suffix}"), f"{kind} (*{suffix})")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(suffix)
        chosen = dialog.selectedFiles() if dialog.exec() else []
        dialog.deleteLater()
        return Path(chosen[0]) if chosen else None

    def save(self) -> bool:
        path = self._session.editing.document.path
        return self.save_to(path) if path else self.ask_to_save()

    def ask_to_save(self) -> bool:
        return self._save_as(self._session.editing.document)

    def save_to(self, path: Path, document: Document | None = None) -> bool:
        """Whether the document, by default the one on show, is now safe on disk."""
        document, overwriting = document or self._session.editing.document, None
        if document is self._session.editing.document:
            self.saving.emit()
            self._note_time()
        while True:
            try:
                self._session.editing.change(partial(document.save, path, overwriting))
                break
            except ConflictError as error:
                overwriting = error.conflict
            except InputError as error:
                tell(self._window, "The scene was not saved. It is still open here.", str(error))
                return False
            if overwriting.file and not document.edited:
                self._reload(document, overwriting.file)
                return True
            choice = self._ask_about(document, path, overwriting)
            if choice == SAVE_AS:
                return self._save_as(document)
            if choice == RELOAD and overwriting.file:
                self._reload(document, overwriting.file)
            if choice != OVERWRITE:
                return False
        # Another document that stood for this file no longer does.
        for other in self.documents:
            if other is not document and other.source == document.source:
                other.path = other.source = None
        self._remember(document)
        return True

    def follow_file(self, document: Document) -> None:
        """Its file has been touched. Reload it if nothing would be lost, and otherwise say what has happened."""
        self._session.editing.send_edits()
        before, conflict = (document.modified, document.base), document.check_file()
        if conflict and conflict.file and not document.edited:
            self._reload(document, conflict.file)
            return
        if conflict and document.path and document is self._session.editing.document:
            self._session.editing.refused.emit(
                f"{_has_changed(document)} Your unsaved edits stay, and Save will ask which to keep."
                if conflict.file
                else f"{conflict.fault}\nThe scene on show is as it was."
            )
        if before != (document.modified, document.base):  # which the title and the journal show
            self._session.editing.scene_changed.emit()
            self.changed.emit()

    def may_close(self) -> bool:
        """Ask once about all the unsaved work."""
        self._session.editing.send_edits()
        unsaved = [each for each in self.documents if each.modified]
        if not unsaved:
            return True
        choices = Choice.Save | Choice.Discard | Choice.Cancel
        if len(unsaved) == 1:
            self.show(unsaved[0])
            headline = f"Save the changes to “{unsaved[0].scene.title}”?"
            choice = tell(self._window, headline, "Otherwise they will be lost.", choices)
        else:
            listing = Checklist([_listed(each) for each in unsaved])
            details = "Changes that you do not save will be lost."
            if sum(each.path is None for each in unsaved) > 1:
                details += " Scenes with no file yet go into one folder, which you choose next."
            labels = {Choice.Save: "&Save Ticked", Choice.Discard: "&Discard All"}
            choice = tell(
                self._window, f"{len(unsaved)} scenes have unsaved changes.", details, choices, labels, listing
            )
            unsaved = list(compress(unsaved, listing.ticks))
        return choice == Choice.Discard or (choice == Choice.Save and self._save_all(unsaved))

    def _save_all(self, documents: list[Document]) -> bool:
        nameless = [each for each in documents if each.path is None]
        if not all(self.save_to(each.path, each) for each in documents if each.path):
            return False
        if len(nameless) < 2:
            return all(map(self._save_as, nameless))
        heading = f"Choose a Folder for {len(nameless)} Scenes"
        folder = QFileDialog.getExistingDirectory(self._window, heading, str(self._folder()))
        return bool(folder) and all(self.save_to(_unused(Path(folder), _stem(each)), each) for each in nameless)

    def _save_as(self, document: Document) -> bool:
        path = self.ask_for_name(self._window, "Save the Preset", "psilab presets", ".toml", document)
        return path is not None and self.save_to(path, document)

    def _ask_about(self, document: Document, path: Path, conflict: Conflict) -> Choice:
        choices, labels = OVERWRITE | SAVE_AS | Choice.Cancel, {OVERWRITE: "&Overwrite", SAVE_AS: "Save &As…"}
        headline = _has_changed(document)
        if conflict.file:
            choices, labels[RELOAD] = choices | RELOAD, "&Reload"
            details = "Overwrite replaces those changes with your scene. Reload shows them, and Undo brings yours back."
        elif os.path.lexists(path):
            details = f"It cannot be opened as it is, and Overwrite replaces it with your scene.\n\n{conflict.fault}"
        else:
            headline, details = f"{path.name} has been deleted or moved.", f"Write it again in {path.parent.resolve()}?"
            labels[OVERWRITE] = "&Write Again"
        return tell(self._window, headline, details, choices, labels)

    def _reload(self, document: Document, file: PresetFile) -> None:
        before = document.scene
        self._session.editing.change(partial(document.reload, file))
        if document.path and document is self._session.editing.document:
            undo = "" if same_but_for_view(before, document.scene) else " Undo goes back."
            self._session.editing.noted.emit(f"Reloaded {document.path.name}, which changed on disk.{undo}")
        self.changed.emit()

    def _follow_fork(self, toured: Document) -> None:
        self.documents.insert(self.documents.index(toured) + 1, self._session.editing.document)
        self.changed.emit()

    def _folder(self) -> Path:
        return self.recent[0].parent if self.recent else Path.cwd()

    def _note_time(self) -> None:
        if not self._session.editing.stand_in:
            time = self._playback.time * self._session.editing.scene.end_time
            self._session.editing.edit({"view.time": float(f"{time:.6g}")})

    def _remember(self, document: Document) -> None:
        if document.path and document.source:
            names = dict.fromkeys(map(str, [document.source, *self.known]))
            self._settings.setValue("recent", list(names)[:MOST_KNOWN])
        self.changed.emit()


def _stem(document: Document) -> str:
    words = re.findall(r"\w+", document.scene.title.lower())
    return document.source.stem if document.source else "-".join(words)[:60] or "untitled"


def _unused(folder: Path, stem: str) -> Path:
    names = (f"{stem}-{number}.toml" if number > 1 else f"{stem}.toml" for number in count(1))
    return next(folder / name for name in names if not os.path.lexists(folder / name))


def _has_changed(document: Document) -> str:
    """Restored work may not know what its file held."""
    return f"{document.path and document.path.name} {'has' if document.base else 'may have'} changed on disk."


def _listed(document: Document) -> str:
    return f"{document.scene.title}  ({document.path.name if document.path else 'no file yet'})"
