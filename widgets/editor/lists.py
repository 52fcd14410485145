"""A list of tables, or tables by name, with a form for the one that is chosen."""

from typing import Any

from pydantic import BaseModel
from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QListView, QWidget

from lab.scene.formula import naming_fault
from lab.scene.keys import read_key
from widgets.controls.basic import action, button, describe
from widgets.editor.drafts import Drafts
from widgets.editor.form import Form, Part, column_of, fault_label, show_faults
from widgets.editor.new_items import new_item, summary

Index = QModelIndex | QPersistentModelIndex


class _Lines(QAbstractListModel):
    """Only the lines in view are worded, so a list of thousands costs nothing."""

    def __init__(self) -> None:
        super().__init__()
        self.items: Any = ()

    def place(self, row: int) -> str:
        return list(self.items)[row] if isinstance(self.items, dict) else str(row)

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return len(self.items)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        place = self.place(index.row())
        return summary(place, self.items[place if isinstance(self.items, dict) else index.row()])


class ListEditor(Part):
    picked = Signal(int)

    def __init__(self, drafts: Drafts, key: str, table: type[BaseModel], rows: int = 5) -> None:
        super().__init__()
        self._drafts, self._key, self._rows, self._lines = drafts, key, rows, _Lines()
        self._following, self.row = False, 0
        self.view = QListView()
        self.view.setModel(self._lines)
        self.view.setUniformItemSizes(True)
        self.view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        describe(self.view, key, "Choose one to edit it")
        self.view.selectionModel().currentRowChanged.connect(self._choose)
        self.view.clicked.connect(lambda index: self.picked.emit(index.row()))
        self.form = Form(drafts, lambda: f"{key}.{self._lines.place(self.row)}", table)
        self._fault = fault_label()

        self._named = isinstance(read_key(drafts.scene, key), dict)
        self.name = QLineEdit(placeholderText="a new name")
        describe(self.name, "New name", "Type a name, and press Return to add it")
        self.name.returnPressed.connect(self._add)
        self.add, self.remove = action(self, "Add", self._add), action(self, "Remove", self._remove)
        self.earlier = action(self, "Move Up", lambda: self._move(-1))
        self.later = action(self, "Move Down", lambda: self._move(1))
        buttons = QHBoxLayout(bar := QWidget())
        buttons.setContentsMargins(0, 0, 0, 0)
        buttons.setSpacing(0)
        buttons.addWidget(self.name, 1)
        self.name.setVisible(self._named)
        pictures = {self.add: "add", self.remove: "remove"} | (
            {} if self._named else {self.earlier: "up", self.later: "down"}
        )
        for does, picture in pictures.items():
            buttons.addWidget(button(drafts.session.display, does, picture))
        buttons.addStretch()
        column_of(self, self.view, *((self.form, bar) if self._named else (bar, self.form)), self._fault)

    def follow(self, faults: dict[str, str]) -> None:
        items, self._following = read_key(self._drafts.scene, self._key), True
        if len(items) != len(self._lines.items):
            self._lines.beginResetModel()
            self._lines.items = items
            self._lines.endResetModel()
        self._lines.items, self.row = items, max(min(self.row, len(items) - 1), 0)
        self.view.setCurrentIndex(self._lines.index(self.row))
        self.view.viewport().update()
        self.view.setFixedHeight(min(len(items), self._rows) * (self.view.sizeHintForRow(0) if items else 0) + 2)
        self._following = False
        self.form.setVisible(bool(items))
        self.remove.setEnabled(bool(items))
        self.earlier.setEnabled(self.row > 0)
        self.later.setEnabled(self.row < len(items) - 1)
        if items:
            self.form.follow(faults)
        show_faults(self._fault, faults, self._key)

    def _choose(self, index: QModelIndex) -> None:
        if not self._following and index.isValid():
            self.row = index.row()
            self._drafts.drop(self._key)
            self.picked.emit(self.row)

    def _add(self) -> None:
        items, name = self._lines.items, self.name.text().strip()
        fresh = new_item(self._key, self._drafts.scene)
        if not self._named:
            self._replace([*items[: self.row + 1], fresh, *items[self.row + 1 :]], self.row + 1)
        elif fault := naming_fault(name) or (name in items and f"there is a {name} already"):
            show_faults(self._fault, {self._key: fault}, self._key)
        else:
            self.name.clear()
            self._replace(items | {name: fresh}, len(items))

    def _remove(self) -> None:
        self._drafts.drop(self._key)
        self._drafts.session.editing.edit({f"{self._key}.{self._lines.place(self.row)}": None})

    def _move(self, by: int) -> None:
        items = list(self._lines.items)
        items.insert(self.row + by, items.pop(self.row))
        self._replace(items, self.row + by)

    def _replace(self, items: Any, row: int) -> None:
        self._drafts.drop(self._key)
        self.row = row
        self._drafts.enter({self._key: items})
