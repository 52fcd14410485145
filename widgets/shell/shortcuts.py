"""The list of every key, under the menu that has it."""

import html
from collections.abc import Iterator

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QMainWindow, QMenu, QTextBrowser, QVBoxLayout

from widgets.controls.basic import describe, push_button

COLUMNS = (("File", "Edit", "Time"), ("Brush", "Tour"), ("View", "Present", "Help"))
MOUSE = {
    "Paint": "drag, with Shift for a straight line, a square or a circle",
    "Move the start or the target": "drag its ring",
    "Zoom": "wheel, or pinch",
    "Pan": "right button, or two fingers",
}


class ShortcutsDialog(QDialog):
    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self.setWindowTitle("Shortcuts")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        # In PySide6 6.8, QAction.menu() takes over the menu and then deletes it.
        submenus = {menu.menuAction(): menu for menu in window.findChildren(QMenu)}
        menus = {
            menu.title().replace("&", ""): dict(_keys(menu, submenus)) for menu in window.menuBar().findChildren(QMenu)
        }
        cells = (f"<td width='33%'>{_table({name: menus[name] for name in column})}</td>" for column in COLUMNS)
        self.page, close = QTextBrowser(), push_button("Close", "Close this list")
        self.page.setHtml(f"{_table({'Mouse': MOUSE})}<table width='100%'><tr>{''.join(cells)}</tr></table>")
        self.page.setFrameShape(QTextBrowser.Shape.NoFrame)
        self.page.document().setDocumentMargin(12)
        describe(self.page, "Shortcuts", "A brush's key works in the experiments that have that brush")
        close.clicked.connect(self.accept)
        column = QVBoxLayout(self)
        column.addWidget(self.page)
        column.addWidget(close, 0, Qt.AlignmentFlag.AlignRight)
        self.resize((self.screen().availableSize() * 0.9).boundedTo(QSize(920, 780)))


def _keys(menu: QMenu, submenus: dict[QAction, QMenu]) -> Iterator[tuple[str, str]]:
    for each in menu.actions():
        if inner := submenus.get(each):
            yield from ((f"{each.text()}: {name}".replace("&", ""), key) for name, key in _keys(inner, submenus))
        elif each.shortcuts():
            yield each.text().replace("&", ""), each.shortcut().toString(QKeySequence.SequenceFormat.NativeText)


def _table(groups: dict[str, dict[str, str]]) -> str:
    rows = []
    for heading, keys in groups.items():
        rows.append(f"<tr><td colspan=2 style='padding-top: 8px'><b>{heading}</b></td></tr>")
        rows += [
            f"<tr><td style='white-space: nowrap; padding-right: 14px'>{html.escape(name)}</td>"
            f"<td style='white-space: nowrap'>{html.escape(key)}</td></tr>"
            for name, key in keys.items()
        ]
    return f"<table>{''.join(rows)}</table>"
