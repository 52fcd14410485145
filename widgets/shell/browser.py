"""The presets, in the order of the argument, and then the user's own."""

from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

import presets
from lab.document import Document
from widgets.shell.library import Library
from widgets.shell.session import Session
from widgets.theme import font


class Browser(QListWidget):
    def __init__(self, session: Session, library: Library) -> None:
        super().__init__()
        self._session, self._library = session, library
        self._entries: list[Path | Document | None] = []
        self.setAccessibleName("Presets")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.currentRowChanged.connect(self._choose, Qt.ConnectionType.QueuedConnection)
        library.changed.connect(self._fill)
        self._fill()

    def _fill(self) -> None:
        documents, shown = self._library.documents, self._session.document
        shipped = {presets.path_of(name).resolve() for name in presets.names()}
        own = [document for document in documents if document.source not in shipped]
        closed = [path for path in self._library.recent if all(path != document.source for document in own)]
        with QSignalBlocker(self):
            self.clear()
            self._entries = []
            for group, names in presets.GROUPS.items():
                self._add(group, None)
                for name in names:
                    self._add(presets.title_of(name), presets.path_of(name).resolve())
            if own or closed:
                self._add("My scenes", None)
            for document in own:
                self._add(document.path.stem if document.path else document.scene.title, document)
            for path in closed:
                self._add(path.stem, path)
            self.setCurrentRow(self._entries.index(shown if shown in own else shown.source))

    def _add(self, text: str, entry: Path | Document | None) -> None:
        item = QListWidgetItem(text if entry else text.upper(), self)
        self._entries.append(entry)
        if entry is None:
            item.setFlags(Qt.ItemFlag.NoItemFlags)
            item.setFont(font(10, bold=True))

    def _choose(self, row: int) -> None:
        entry = self._entries[row]
        if isinstance(entry, Document):
            self._library.show(entry)
        elif entry:
            self._library.open(entry)
        self._fill()
