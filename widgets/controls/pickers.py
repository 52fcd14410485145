"""The experiment's menus, under the canvas."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QWidget

from lab.scene.keys import read_key
from widgets.controls.basic import describe, label
from widgets.controls.inputs import Choice
from widgets.state.session import Session
from widgets.views.view import Picker


class Pickers(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._pickers: Sequence[Picker] = ()
        self.menus: dict[str, Choice] = {}
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(6, 2, 0, 0)
        session.editing.scene_changed.connect(self._follow_scene)

    def _follow_scene(self) -> None:
        if self._pickers is not self._session.view.pickers:
            self._pickers = self._session.view.pickers
            for old in self.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly):
                old.hide()
                old.deleteLater()
            self.menus = {picker.key: self._add(picker) for picker in self._pickers}
        self.setVisible(bool(self.menus))
        for key, menu in self.menus.items():
            menu.show_value(read_key(self._session.editing.scene, key))

    def _add(self, picker: Picker) -> Choice:
        made = Choice(dict(picker.choices))
        describe(made.menu, picker.label, picker.help)
        made.menu.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        made.edited.connect(lambda: self._session.editing.edit({picker.key: made.value()}))
        self._row.addWidget(label(picker.label, "figure"))
        self._row.addWidget(made, 1)
        return made
