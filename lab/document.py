"""An open scene, with its history and its file. Every change goes through here."""

from operator import attrgetter
from pathlib import Path

import presets
from lab.files.preset_file import read_preset, write_preset
from lab.scene.edits import Changes, build
from lab.scene.model import Scene

_UNSOLVED = ("view", "title", "about", "suggestions", "tour")
_but_for_view = attrgetter(*(name for name in Scene.model_fields if name != "view"))
_solved = attrgetter(*(name for name in Scene.model_fields if name not in _UNSOLVED))


def same_but_for_view(one: Scene, other: Scene) -> bool:
    return _but_for_view(one) == _but_for_view(other)


def same_answer(one: Scene, other: Scene) -> bool:
    return _solved(one) == _solved(other)


class Document:
    """`path` is None until the scene has a file of the user's, and `source` is the file that it stands for, shipped
    or not. The view belongs to no step of the history."""

    def __init__(self, scene: Scene, path: Path | None = None) -> None:
        self.scene = self.opened = scene
        self._saved: Scene | None = scene
        self.path = self.source = path
        self._past: list[Scene] = []
        self._future: list[Scene] = []
        self.gesture: object = None
        """The drag that made the latest edit, if one did."""

    @classmethod
    def open(cls, path: Path, changes: Changes | None = None) -> "Document":
        """Open a preset. A shipped one is never saved over."""
        document = cls(read_preset(path, changes), None if path.resolve().parent == presets.FOLDER.resolve() else path)
        document.source = path.resolve()
        return document

    @classmethod
    def unsaved(cls, scene: Scene, before: Scene | None = None) -> "Document":
        """Work that has no file yet. Undoing it all leads back to the scene `before`."""
        document = cls(before or scene)
        document.become(scene)
        document.opened, document._saved = scene, before
        return document

    @property
    def modified(self) -> bool:
        return self._saved is None or not same_but_for_view(self.scene, self._saved)

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def edit(self, changes: Changes, gesture: object = None) -> None:
        """Apply changes, or raise InputError and change nothing. Edits in a row with one `gesture` undo together."""
        self.become(build(self.scene, changes), gesture)

    def reset(self) -> None:
        """Go back to the scene as it was opened. This too can be undone."""
        self.become(self.opened)

    def undo(self) -> None:
        self._travel(self._past, self._future)

    def redo(self) -> None:
        self._travel(self._future, self._past)

    def save(self, path: Path) -> None:
        write_preset(self.scene, path)
        self._saved, self.path, self.source = self.scene, path, path.resolve()

    def become(self, scene: Scene, gesture: object = None) -> None:
        if not same_but_for_view(scene, self.scene):
            if gesture is None or gesture is not self.gesture:
                self._past.append(self.scene)
            self._future.clear()
            self.gesture = gesture
        self.scene = scene

    def _travel(self, source: list[Scene], destination: list[Scene]) -> None:
        if source:
            destination.append(self.scene)
            scene, view = source.pop(), self.scene.view
            # A window on one world means nothing in another.
            self.scene = (
                scene.model_copy(update={"view": view}) if scene.world.ranges == self.scene.world.ranges else scene
            )
            self.gesture = None
