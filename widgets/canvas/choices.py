"""Menus of changes to the view: what stands side by side, and the field's colours."""

from collections.abc import Mapping
from functools import partial
from typing import get_args

from PySide6.QtWidgets import QInputDialog, QMenu

from lab.scene.edits import Changes
from lab.scene.keys import read_key
from lab.scene.text import parse_value
from lab.scene.view import ColourMapName
from widgets.controls.basic import action
from widgets.state.session import Session


def add_choices(menu: QMenu, session: Session, choices: Mapping[str, Changes]) -> None:
    """One that would change nothing is ticked."""
    for words, changes in choices.items():
        menu.addAction(made := action(menu, words, partial(session.editing.edit, changes)))
        made.setCheckable(True)
        made.setChecked(all(_same(read_key(session.editing.scene, key), value) for key, value in changes.items()))


def add_colour_choices(menu: QMenu, session: Session) -> None:
    maps = {name.capitalize(): {"view.colours": name} for name in get_args(ColourMapName)}
    add_choices(menu, session, {"The Theme's Colours": {"view.colours": None}, **maps})
    menu.addSeparator()
    add_choices(menu, session, {"Fit the Range": {"view.range": None}})
    menu.addAction(action(menu, "Set the &Range…", lambda: _ask_for_range(menu, session)))


def _same(held: object, wanted: object) -> bool:
    return held == (tuple(wanted) if isinstance(wanted, list) else wanted)


def _ask_for_range(menu: QMenu, session: Session) -> None:
    dialog = QInputDialog(menu.parentWidget())
    dialog.setWindowTitle("Colour Range")
    dialog.setLabelText("The least and the greatest value, as in 0, 10")
    dialog.setTextValue(", ".join(f"{end:g}" for end in session.editing.scene.view.range or ()))
    dialog.textValueSelected.connect(
        lambda text: session.editing.edit({"view.range": parse_value(f"[{text.replace('−', '-')}]") or None})
    )
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
