"""The keys of one table as rows, each with its label, its input and a place for its fault."""

import inspect
import re
from collections.abc import Callable, Iterable
from typing import Any

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLabel, QSizePolicy, QVBoxLayout, QWidget

from lab.scene.formula import naming_fault
from lab.scene.keys import is_ignored, keys_of, read_key, table_in
from lab.scene.text import plain
from widgets.controls.basic import describe, label, push_button, restyle
from widgets.controls.inputs import Choices, Input, input_for
from widgets.editor.drafts import Drafts, is_within
from widgets.editor.new_items import new_item
from widgets.views import view_of

LABEL_WIDTH = 84
Key = Callable[[], str]
"""A form in a list stands for whichever item is chosen, so its key is asked for each time."""


class Part(QWidget):
    """A piece of the editor. `follow` shows the scene, and takes the faults that are its own out of `faults`."""

    def follow(self, faults: dict[str, str]) -> None:
        raise NotImplementedError


def column_of(parent: QWidget, *widgets: QWidget, spacing: int = 4) -> QVBoxLayout:
    column = QVBoxLayout(parent)
    column.setContentsMargins(0, 0, 0, 0)
    column.setSpacing(spacing)
    for widget in widgets:
        column.addWidget(widget)
    return column


def fault_label() -> QLabel:
    made = label(role="fault")
    made.setWordWrap(True)
    made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    made.hide()
    return made


def show_faults(place: QLabel, faults: dict[str, str], key: str) -> str:
    words = "\n".join([faults.pop(each) for each in list(faults) if is_within(each, key)])
    place.setText(words)
    place.setVisible(bool(words))
    return words


def _input_of(drafts: Drafts, field: FieldInfo) -> Input:
    view = view_of(drafts.scene)
    offered = {"Layers": [*view.layers], "Panels": [*view.panels, "about"]}
    if field.title in offered:
        return Choices({name: name for name in offered[field.title]})
    return input_for(field.annotation, lambda: len(drafts.scene.axes))


class Row(Part):
    def __init__(self, drafts: Drafts, key: Key, field: FieldInfo) -> None:
        super().__init__()
        self._drafts, self.key = drafts, key
        self.input = _input_of(drafts, field)
        self.fault, self.offer, self._missing = fault_label(), push_button("", "Make it a parameter of the scene"), ""
        name = label(field.title or "")
        name.setBuddy(self.input)
        name.setFixedWidth(LABEL_WIDTH * (1 + self.input.wide))
        describe(self.input.focusProxy() or self.input, field.title or "", "")
        self.setToolTip(field.description or "")
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(2)
        grid.setColumnStretch(1, 1)
        grid.addWidget(name, 0, 0)
        grid.addWidget(self.input, *((1, 0, 1, 2) if self.input.wide else (0, 1, 1, 1)))
        grid.addWidget(self.fault, 2, 0, 1, 2)
        grid.addWidget(self.offer, 3, 0, 1, 2)
        self.input.edited.connect(lambda: drafts.enter({key(): self.input.value()}, self.input.gesture))
        self.input.cancelled.connect(lambda: drafts.drop(key()))
        self.offer.clicked.connect(self._add_parameter)

    def follow(self, faults: dict[str, str]) -> None:
        key = self.key()
        if key not in self._drafts.waiting and not self.input.pause.isActive():
            value = plain(read_key(self._drafts.scene, key))
            if value not in (typed := self.input.value(), [typed]):
                self.input.show_value(value)
        words = show_faults(self.fault, faults, key)
        restyle(self.input, "faulty", bool(words))
        missing = re.match(r"there is no variable (\w+);", words)
        self._missing = missing[1] if missing and not naming_fault(missing[1]) else ""
        self.offer.setText(f"Add a slider for {self._missing}")
        self.offer.setVisible(bool(self._missing))

    def _add_parameter(self) -> None:
        key = f"parameters.{self._missing}"
        self._drafts.enter({key: new_item(key, self._drafts.scene)})


class Form(Part):
    """`names` picks some of the table's keys. A fault of the table as a whole stands at the bottom."""

    def __init__(self, drafts: Drafts, key: Key, table: type[BaseModel], names: Iterable[str] | None = None) -> None:
        super().__init__()
        self._key, self._whole = key, names is None
        self.parts: dict[str, Part] = {}
        for name in keys_of(table) if names is None else names:
            field = table.model_fields[keys_of(table)[name]]
            inner = table_in(field.annotation)
            if is_ignored(field):
                continue

            def within(name: str = name) -> str:
                return f"{key()}.{name}".lstrip(".")

            self.parts[name] = OptionalForm(drafts, within, inner, name) if inner else Row(drafts, within, field)
        self._fault = fault_label()
        column_of(self, *self.parts.values(), self._fault)

    def follow(self, faults: dict[str, str]) -> None:
        for part in self.parts.values():
            part.follow(faults)
        if self._whole:
            show_faults(self._fault, faults, self._key())


class OptionalForm(Part):
    """A table that may be left out. Switched off and on again, it comes back as it was."""

    def __init__(self, drafts: Drafts, key: Key, table: type[BaseModel], title: str) -> None:
        super().__init__()
        self._drafts, self._key = drafts, key
        self._former: tuple[object, str, Any] | None = None
        self.switch, self.form = QCheckBox(f"With {title.lower()}"), Form(drafts, key, table)
        self.switch.setToolTip(inspect.getdoc(table) or "")
        self.switch.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.switch.clicked.connect(self._switch)
        column_of(self, self.switch, self.form)

    def follow(self, faults: dict[str, str]) -> None:
        present = read_key(self._drafts.scene, self._key()) is not None
        self.switch.setChecked(present)
        self.form.setVisible(present)
        if present:
            self.form.follow(faults)

    def _switch(self, on: bool) -> None:
        drafts, key = self._drafts, self._key()
        here, table = (drafts.session.editing.document, key), read_key(drafts.scene, key)
        if on:
            table = self._former[2] if self._former and self._former[:2] == here else new_item(key, drafts.scene)
        self._former = (*here, table)
        drafts.drop(key)
        drafts.enter({key: table if on else None})
