"""What has been typed but not accepted. The last good scene runs on, and each fault is shown at its key."""

import re
from typing import Any

from PySide6.QtCore import QObject, Signal

from lab.errors import InputError
from lab.scene.continuous import BoxScene
from lab.scene.edits import Changes
from lab.scene.model import Scene
from widgets.state.session import Session


class Drafts(QObject):
    """Refused changes wait, and are tried again with each later one, since some keys can only change together."""

    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session = session
        self.waiting: dict[str, Any] = {}
        self.faults: dict[str, str] = {}
        self._trial: tuple[Scene, Scene, Changes, object] | None = None
        session.editing.opened.connect(self.drop)
        session.results.changed.connect(self._follow_solver)

    @property
    def scene(self) -> Scene:
        return self.session.editing.document.scene

    def enter(self, changes: Changes, gesture: object = None) -> None:
        key, everything = next(iter(changes)), {**self.waiting, **changes}
        others = everything.keys() - changes.keys()
        if (fault := self._try(everything, gesture)) is None:
            self.waiting, self.faults = {}, {}
        elif others and (own_fault := self._try(changes, gesture)) is None:
            self.waiting, self.faults = {other: everything[other] for other in others}, _by_key(fault, key)
        else:
            self.waiting = everything
            self.faults = _by_key(fault, key) | (_by_key(own_fault, key) if others and own_fault else {})
        self.changed.emit()

    def drop(self, under: str = "") -> None:
        """Forget what was typed at a key and within it."""
        self.waiting = {key: value for key, value in self.waiting.items() if not is_within(key, under)}
        self.faults = {key: words for key, words in self.faults.items() if self.waiting and not is_within(key, under)}
        self.changed.emit()

    def _try(self, changes: Changes, gesture: object) -> str | None:
        good = self._trial[0] if self._trial and self._trial[1] is self.scene else self.scene
        try:
            self.session.editing.apply({**self._companions(changes), **changes}, gesture)
        except InputError as error:
            return str(error)
        self._trial = good, self.scene, changes, gesture
        return None

    def _follow_solver(self) -> None:
        """Some faults show only on a fine grid. Then the edit is taken back, and marked like any other."""
        session = self.session
        if self._trial and (self._trial[1] is not self.scene or not session.results.busy):
            (good, tried, changes, gesture), self._trial = self._trial, None
            if session.results.fault and tried is self.scene:
                self.waiting, self.faults = (
                    self.waiting | dict(changes),
                    _by_key(session.results.fault, next(iter(changes))),
                )
                session.editing.change(lambda: session.editing.document.become(good, gesture))
                self.changed.emit()

    def _companions(self, changes: Changes) -> dict[str, Any]:
        """A world that gains or loses its y axis does so in every point too. Another experiment brings its own view."""
        scene, ends = self.scene, changes.get("world.y")
        if changes.get("experiment", scene.experiment) != scene.experiment:
            return {"view": None}
        if "world.y" not in changes or not isinstance(scene, BoxScene) or (ends is None) == (scene.world.y is None):
            return {}
        middle = sum(ends) / 2 if isinstance(ends, list) and all(isinstance(end, int | float) for end in ends) else 0
        lists = {
            key: [items[0], middle if key.endswith(".at") else 0][: 1 + (ends is not None)]
            for key, items in scene.per_axis.items()
            if items
        }
        return lists | {"view.window": None}


def is_within(key: str, outer: str) -> bool:
    return f"{key}.".startswith(f"{outer}.".lstrip("."))


def _by_key(fault: str, otherwise: str) -> dict[str, str]:
    faults: dict[str, str] = {}
    for line in (
        fault.replace(", without quotes", "")
        .replace(" (or add it to [parameters])", "")
        .replace("a list in square brackets", "several, with commas between")
        .splitlines()
    ):
        named = re.match(r"([\w.\[\]]+): (.*)", line)
        key, words = (re.sub(r"\[(\d+)\]", r".\1", named[1]), named[2]) if named else (otherwise, line)
        faults.setdefault(key, words)
    return faults
