"""The menus. Everything that the mouse can switch is here too, for the keyboard."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu

import presets
from widgets.canvas.choices import add_choices, add_colour_choices
from widgets.controls.basic import action
from widgets.drawing.theme import DARK, LIGHT
from widgets.panels.column import switch_panel
from widgets.render.decorations import Chip
from widgets.render.picture import legend, side_by_side_choices
from widgets.shell.shortcuts import ShortcutsDialog
from widgets.shell.sidebar import EDIT, SCENES, TOUR
from widgets.shell.window import Window

Key = QKeySequence.StandardKey


def build_menus(window: Window) -> None:
    library, bar, presentation = window.library, window.menuBar(), window.presentation
    file = bar.addMenu("&File")
    file.addAction(action(window, "&New", library.new, [Key.New]))
    file.addAction(action(window, "New on a &Line", partial(library.new, presets.BLANK_LINE)))
    file.addAction(action(window, "&Open…", library.ask_to_open, [Key.Open]))
    recent = file.addMenu("Open &Recent")
    recent.aboutToShow.connect(lambda: _list_recent(window, recent))
    file.addAction(action(window, "&Import…", library.ask_to_import, ["Ctrl+I"]))
    file.addAction(action(window, "Import as a &Grid World…", partial(library.ask_to_import, "grid")))
    file.addSeparator()
    file.addAction(action(window, "&Save", library.save, [Key.Save]))
    file.addAction(action(window, "Save &As…", library.ask_to_save, ["Ctrl+Shift+S"]))
    file.addActions([window.exports.picture, window.exports.video, window.sweeps.ask])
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
    shortcuts = action(window, "&Shortcuts", lambda: ShortcutsDialog(window).open(), [Key.HelpContents])
    bar.addMenu("&Help").addActions([window.guide.switch, shortcuts])
    # So that they work while a presentation hides the menus.
    window.addActions([each for menu in bar.findChildren(QMenu) for each in menu.actions() if each.shortcuts()])


def _search(window: Window) -> None:
    window.turn_to(SCENES)
    window.sidebar.browser.search.setFocus()
    window.sidebar.browser.search.selectAll()


def _fill_view_menu(window: Window, view: QMenu) -> None:
    session = window.session
    fields, layers, panels, terms = (view.addMenu(name) for name in ("&Field", "&Layers", "&Panels", "&Dictionary"))
    shown: list[object] = []

    def switch(menu: QMenu, text: str, act: Callable[[], object], is_on: Callable[[], bool], key: str = "") -> None:
        made = action(menu, text, act, [key] if key else [])
        made.setCheckable(True)
        made.setData(is_on)
        menu.addAction(made)
        window.addAction(made)

    def tick(menu: QMenu) -> None:
        for each in menu.actions():
            if callable(each.data()):
                each.setChecked(each.data()())

    def chip(number: int) -> Chip:
        return legend(session.render_state(0))[number]

    def light(name: str) -> None:
        session.editing.edit({"view.term": None if session.editing.scene.view.term == name else name})

    def follow_experiment() -> None:
        scene = session.editing.scene
        if shown == (offered := [scene.experiment, *(each.applies(scene) for each in session.view.layers.values())]):
            return
        shown[:] = offered
        for menu in (fields, layers, panels, terms):
            for old in menu.actions():
                window.removeAction(old)
            menu.clear()
        for number, each in enumerate(legend(session.render_state(0))):
            menu = layers if each.style else fields
            key = f"{'' if each.style else 'Ctrl+'}{len(menu.actions()) + 1}" * (len(menu.actions()) < 9)
            text = each.label[0].upper() + each.label[1:] if len(each.label) > 1 else each.label
            switch(
                menu,
                text,
                partial(lambda n: session.editing.edit(chip(n).changes), number),
                partial(lambda n: chip(n).on, number),
                key,
            )
        for name, title in (
            {name: each.title for name, each in session.view.panels.items()} | {"about": "What you see"}
        ).items():
            switch(
                panels,
                title,
                partial(switch_panel, session, name),
                partial(lambda n: n in session.editing.scene.view.panels, name),
            )
        for name, term in session.view.terms.items():
            switch(
                terms,
                term.in_inference.capitalize(),
                partial(light, name),
                partial(lambda n: n == session.editing.scene.view.term, name),
            )
        terms.menuAction().setVisible(bool(session.view.terms))

    session.editing.scene_changed.connect(follow_experiment)
    follow_experiment()
    for menu in (view, fields, layers, panels, terms):
        menu.aboutToShow.connect(partial(tick, menu))
    colours, pairs = view.addMenu("&Colours"), view.addMenu("&Side by Side")
    plots = view.addMenu("E&xplore a Plot")
    for menu in (colours, pairs, plots):
        menu.aboutToShow.connect(partial(QMenu.clear, menu))
    plots.aboutToShow.connect(lambda: _list_plots(window, plots))
    colours.aboutToShow.connect(lambda: add_colour_choices(colours, session))
    pairs.aboutToShow.connect(lambda: add_choices(pairs, session, side_by_side_choices(session.editing.scene)))
    view.aboutToShow.connect(lambda: colours.setEnabled(bool(session.view.shadings)))
    view.aboutToShow.connect(lambda: pairs.setEnabled(bool(session.view.pairs(session.editing.scene))))
    view.addActions([window.comparison.switch, window.fold])
    view.addSeparator()
    view.addAction(action(window, "Zoom &In", lambda: window.canvas.zoom(1.4), [Key.ZoomIn, "Ctrl+="]))
    view.addAction(action(window, "Zoom &Out", lambda: window.canvas.zoom(1 / 1.4), [Key.ZoomOut]))
    view.addAction(window.fit)
    view.addSeparator()
    switch(
        view,
        "Light &Theme",
        lambda: session.display.set_theme(DARK if session.display.theme is LIGHT else LIGHT),
        lambda: session.display.theme is LIGHT,
    )


def _list_plots(window: Window, menu: QMenu) -> None:
    for card in window.panels.cards.values():
        for number, plot in enumerate(() if card.isHidden() else card.card.plots):
            words = f"{card.panel.title}: {plot.y.label}" + f" against {plot.x.label}" * bool(plot.x.label)
            menu.addAction(action(menu, words.replace("&", "&&"), partial(card.explore, number)))


def _list_recent(window: Window, menu: QMenu) -> None:
    menu.clear()
    for path in window.library.recent:
        menu.addAction(action(menu, str(path).replace("&", "&&"), partial(window.library.open, path)))
    menu.addSeparator()
    menu.addAction(clear := action(menu, "Clear the List", window.library.clear_recent))
    clear.setEnabled(bool(window.library.recent))
