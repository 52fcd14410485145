"""The menus. Everything that the mouse can switch is here too, for the keyboard."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox

from widgets.canvas.picture import legend
from widgets.panels.column import switch_panel
from widgets.shell.controls import action
from widgets.shell.sidebar import EDIT, SCENES, TOUR
from widgets.theme import DARK, LIGHT
from widgets.views.steer import PANELS

if TYPE_CHECKING:
    from widgets.shell.window import Window

Key = QKeySequence.StandardKey
MOUSE = {
    "Paint": "drag; hold Shift for a straight line, a square or a circle",
    "Move the start or the target": "drag its ring",
    "Zoom": "wheel, or pinch",
    "Pan": "right button, or two fingers",
}


def build_menus(window: "Window") -> None:
    library, bar, presentation = window.library, window.menuBar(), window.presentation
    file = bar.addMenu("&File")
    file.addAction(action(window, "&New", library.new, [Key.New]))
    file.addAction(action(window, "&Open…", library.ask_to_open, [Key.Open]))
    recent = file.addMenu("Open &Recent")
    recent.aboutToShow.connect(lambda: _list_recent(window, recent))
    file.addAction(action(window, "&Import…", library.ask_to_import, ["Ctrl+I"]))
    file.addSeparator()
    file.addAction(action(window, "&Save", library.save, [Key.Save]))
    file.addAction(action(window, "Save &As…", library.ask_to_save, ["Ctrl+Shift+S"]))
    file.addActions([window.exports.picture, window.exports.video])
    file.addSeparator()
    file.addAction(action(window, "&Quit", window.close, ["Ctrl+Q"]))

    edit = bar.addMenu("&Edit")
    edit.addActions([window.undo, window.redo])
    edit.addSeparator()
    edit.addAction(action(window, "&Edit the Scene", lambda: window.turn_to(EDIT), ["F2"]))
    edit.addActions([window.reset, window.lambda_bar.reset])
    edit.addSeparator()
    edit.addAction(window.exports.copy)
    edit.addAction(action(window, "&Find a Scene", lambda: _search(window), [Key.Find]))

    brush = bar.addMenu("&Brush")
    for group in (window.toolbox.tools.actions(), window.toolbox.shapes.actions(), window.toolbox.resizers):
        brush.addActions(group)
        brush.addSeparator()
    brush.addMenu(window.toolbox.span)
    bar.addMenu("&Time").addActions(window.transport.commands)
    tour = bar.addMenu("T&our")
    tour.addActions([window.recorder.switch, window.recorder.more, window.tour_bar.play, window.tour_bar.leave])
    tour.addAction(action(window, "Edit the &Steps", lambda: window.turn_to(TOUR)))
    _fill_view_menu(window, bar.addMenu("&View"))
    present = bar.addMenu("&Present")
    present.addActions([presentation.switch, *presentation.sizes, presentation.end])
    present.addSeparator()
    present.addAction(action(window, "&Next Preset", lambda: window.deck.step(1), ["PgDown"]))
    present.addAction(action(window, "&Previous Preset", lambda: window.deck.step(-1), ["PgUp"]))
    bar.addMenu("&Help").addAction(action(window, "&Shortcuts", lambda: _list_shortcuts(window), [Key.HelpContents]))
    window.addActions(_with_shortcuts(window))  # so that they work while a presentation hides the menus


def _with_shortcuts(window: "Window") -> list[QAction]:
    return [each for menu in window.menuBar().findChildren(QMenu) for each in menu.actions() if each.shortcuts()]


def _search(window: "Window") -> None:
    window.turn_to(SCENES)
    window.sidebar.browser.search.setFocus()
    window.sidebar.browser.search.selectAll()


def _fill_view_menu(window: "Window", view: QMenu) -> None:
    session = window.session

    def switch(menu: QMenu, text: str, act: Callable[[], object], is_on: Callable[[], bool], key: str = "") -> None:
        made = action(window, text, act, [key] if key else [])
        made.setCheckable(True)
        menu.addAction(made)
        menu.aboutToShow.connect(lambda: made.setChecked(is_on()))

    def press(number: int) -> None:
        session.edit(legend(session.scene.view, session.theme)[number].changes)

    def is_lit(number: int) -> bool:
        return legend(session.scene.view, session.theme)[number].on

    fields, layers, panels = (view.addMenu(name) for name in ("&Field", "&Layers", "&Panels"))
    for number, chip in enumerate(legend(session.scene.view, session.theme)):
        menu = layers if chip.style else fields
        key = f"{'' if chip.style else 'Ctrl+'}{len(menu.actions()) + 1}"
        text = chip.label.capitalize() if len(chip.label) > 1 else chip.label
        switch(menu, text, partial(press, number), partial(is_lit, number), key)
    for name, title in ({name: panel.title for name, panel in PANELS.items()} | {"about": "What you see"}).items():
        switch(
            panels, title, partial(switch_panel, session, name), partial(lambda n: n in session.scene.view.panels, name)
        )
    view.addActions([window.comparison.switch, window.fold])
    view.addSeparator()
    view.addAction(action(window, "Zoom &In", lambda: window.canvas.zoom(1.4), [Key.ZoomIn, "Ctrl+="]))
    view.addAction(action(window, "Zoom &Out", lambda: window.canvas.zoom(1 / 1.4), [Key.ZoomOut]))
    view.addAction(window.fit)
    view.addSeparator()
    switch(
        view,
        "Light &Theme",
        lambda: session.set_theme(DARK if session.theme is LIGHT else LIGHT),
        lambda: session.theme is LIGHT,
    )


def _list_recent(window: "Window", menu: QMenu) -> None:
    menu.clear()
    for path in window.library.recent:
        menu.addAction(action(menu, str(path).replace("&", "&&"), partial(window.library.open, path)))
    menu.addSeparator()
    menu.addAction(clear := action(menu, "Clear the List", window.library.clear_recent))
    clear.setEnabled(bool(window.library.recent))


def _list_shortcuts(window: "Window") -> None:
    keys = [
        (each.text().replace("&", ""), each.shortcut().toString(QKeySequence.SequenceFormat.NativeText))
        for each in _with_shortcuts(window)
    ]
    cells = [f"<td>{name}&nbsp;&nbsp;</td><td><b>{key}</b>&nbsp;&nbsp;&nbsp;&nbsp;</td>" for name, key in keys]
    third = (len(cells) + 2) // 3
    rows = "".join(f"<tr>{''.join(cells[row::third])}</tr>" for row in range(third))
    mouse = "".join(f"<tr><td>{name}&nbsp;&nbsp;</td><td><b>{how}</b></td></tr>" for name, how in MOUSE.items())
    QMessageBox.about(window, "Shortcuts", f"<table>{mouse}</table><br><table>{rows}</table>")
