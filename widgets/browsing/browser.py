"""A shelf of the best presets, the rest folded by topic, and then the user's own."""

import functools
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QPoint, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QIcon, QPixmap, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QMenu, QVBoxLayout, QWidget

import presets
from lab.files.document import Document
from widgets.browsing.thumbnails import SIZE, Thumbnails
from widgets.controls.basic import action, describe
from widgets.drawing.theme import font
from widgets.files.library import Library
from widgets.state.session import Session

SHELF, OWN = "Start here", "My scenes"


class Entry(NamedTuple):
    """`words` are what a search looks through. `document` is there once the entry has been opened."""

    group: str
    title: str
    words: str
    path: Path | None
    document: Document | None


@functools.cache
def _shipped() -> list[Entry]:
    topics = {name: group for group, names in presets.GROUPS.items() for name in names}
    groups = dict.fromkeys(presets.SHELF, SHELF) | {name: topics[name] for name in topics if name not in presets.SHELF}
    return [
        Entry(group, title, f"{topics[name]} {name} {about}", presets.path_of(name).resolve(), None)
        for name, group in groups.items()
        for title, about in [presets.heading_of(name)]
    ]


class Browser(QWidget):
    def __init__(self, session: Session, library: Library) -> None:
        super().__init__()
        self._session, self._library, self._thumbnails = session, library, Thumbnails(session)
        self._rows: list[Entry | None] = []
        self._drawn, self._unfolded = 0, {SHELF, OWN}
        self._opened: Document | None = None
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        describe(self.search, "Search", "Find a scene by any words of its name, title or description  (Ctrl+F)")
        self.search.textChanged.connect(self._fill)
        self.search.returnPressed.connect(self._open_first)
        self.list = QListWidget()
        self.list.setAccessibleName("Presets")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.list.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.list.setIconSize(SIZE)
        self.list.setWordWrap(True)
        self.list.setFont(font(12))
        self.list.currentRowChanged.connect(lambda row: self._open(self._rows[row]), Qt.ConnectionType.QueuedConnection)
        self.list.clicked.connect(lambda index: self._fold(index.row()))
        self.list.addAction(
            unfold := action(self.list, "Fold or Unfold", lambda: self._fold(self.list.currentRow()), ["Return"])
        )
        unfold.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.list.customContextMenuRequested.connect(self._offer_to_forget)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.search)
        column.addWidget(self.list)
        library.changed.connect(self._fill)
        self._thumbnails.changed.connect(self._dress)
        session.results.changed.connect(self._follow_result)

    def entries(self) -> list[Entry]:
        """The user's own come last. A shipped one that is open stands for its document."""
        documents, shipped = self._library.documents, {entry.path for entry in _shipped()}
        latest = {document.source: document for document in documents}
        own = [
            Entry(
                OWN,
                each.path.stem if each.path else each.scene.title,
                f"{each.scene.title} {each.scene.about}",
                each.path,
                each,
            )
            for each in documents
            if each.source not in shipped or latest[each.source] is not each
        ]
        own += [Entry(OWN, path.stem, "", path, None) for path in self._library.known if path not in latest]
        opened = [entry._replace(document=latest.get(entry.path)) for entry in _shipped()]
        return opened + sorted(own, key=lambda entry: entry.title.casefold())

    def step(self, by: int) -> None:
        entries = self.entries()
        here = [entry.document for entry in entries].index(self._session.editing.document) + by
        if 0 <= here < len(entries):
            self._open(entries[here])

    def showEvent(self, event: QShowEvent) -> None:
        self._fill()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.list.scrollTo(self.list.currentIndex())

    def _fill(self) -> None:
        if not self.isVisible():
            return
        wanted, scrolled = self.search.text().casefold().split(), self.list.verticalScrollBar().value()
        with QSignalBlocker(self.list):
            self.list.clear()
            self._rows = []
            found = [
                entry
                for entry in self.entries()
                if all(word in f"{entry.group} {entry.title} {entry.words}".casefold() for word in wanted)
            ]
            if self._opened is not (document := self._session.editing.document):
                self._opened = document
                self._unfolded |= {entry.group for entry in found if entry.document is document}
            for group, some in groupby(found, lambda entry: entry.group):
                entries, unfolded = list(some), bool(wanted) or group in self._unfolded
                self._add_heading(
                    f"{'▾' if unfolded else '▸'}  {group}" + f"  ({len(entries)})" * (not unfolded), group
                )
                for entry in entries * unfolded:
                    self._rows.append(entry)
                    QListWidgetItem(self.list).setSizeHint(QSize(0, SIZE.height() + 8))
            if not self._rows:
                self._add_heading("Nothing matches")
            self._dress()
            self.list.doItemsLayout()
            self.list.verticalScrollBar().setValue(scrolled)
            shown = [entry and entry.document for entry in self._rows]
            if self._session.editing.document in shown:
                self.list.setCurrentRow(shown.index(self._session.editing.document))

    def _fold(self, row: int) -> None:
        if (item := self.list.item(row)) and (group := item.data(Qt.ItemDataRole.UserRole)):
            bar = self.list.verticalScrollBar()
            scrolled = bar.value()
            self._unfolded ^= {group}
            self._fill()
            with QSignalBlocker(self.list):
                self.list.setCurrentRow(row)
            bar.setValue(scrolled)

    def _add_heading(self, text: str, group: str = "") -> None:
        self._rows.append(None)
        heading = QListWidgetItem(text, self.list)
        heading.setData(Qt.ItemDataRole.UserRole, group)
        heading.setFlags(Qt.ItemFlag.ItemIsEnabled if group else Qt.ItemFlag.NoItemFlags)
        heading.setFont(font(11, bold=True))

    def _dress(self) -> None:
        for row, entry in enumerate(self._rows):
            if entry:
                edited = entry.document is not None and entry.document.modified
                subject = entry.document if edited or not entry.path else entry.path
                assert subject is not None
                picture, icon = QPixmap.fromImage(self._thumbnails.of(subject)), QIcon()
                for mode in (QIcon.Mode.Normal, QIcon.Mode.Selected):
                    icon.addPixmap(picture, mode)
                self.list.item(row).setIcon(icon)
                self.list.item(row).setText(entry.title + "\u00a0•" * edited)

    def _follow_result(self) -> None:
        if not self._session.results.busy and self._drawn != self._session.results.revision and self.isVisible():
            self._drawn = self._session.results.revision
            self._dress()

    def _open(self, entry: Entry | None) -> None:
        if entry is None:
            return
        if entry.document and (entry.document.modified or not entry.document.path):
            self._library.show(entry.document)
        elif entry.path:
            self._library.open(entry.path)
        self._fill()

    def _open_first(self) -> None:
        self._open(next(filter(None, self._rows), None))
        self.search.clearFocus()

    def _offer_to_forget(self, point: QPoint) -> None:
        row = self.list.indexAt(point).row()
        if row >= 0 and (entry := self._rows[row]) and entry.group == OWN and (path := entry.path):
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addAction(action(menu, "Remove from the List", lambda: self._library.forget(path)))
            menu.popup(self.list.mapToGlobal(point))
