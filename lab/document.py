"""An open scene, with its history and its file. Every change goes through here."""

from operator import attrgetter
from pathlib import Path

import presets
from lab.files.preset_file import read_preset, write_preset
from lab.scene.edits import Changes, build
from lab.scene.model import Scene

_but_for_view = attrgetter(*(name for name in Scene.model_fields if name != "view"))


def same_but_for_view(one: Scene, other: Scene) -> bool:
    return _but_for_view(one) == _but_for_view(other)


class Document:
    """`path` is None until the scene has a file of the user's, and `source` is the file that it stands for, shipped
    or not. The view belongs to no step of the history."""

    def __init__(self, scene: Scene, path: Path | None = None) -> None:
        self.scene = self.opened = self._saved = scene
        self.path = self.source = path
        self._past: list[Scene] = []
        self._future: list[Scene] = []
        self._gesture: object = None

    @classmethod
    def open(cls, path: Path, changes: Changes | None = None) -> "Document":
        """Open a preset. A shipped one is never saved over."""
        document = cls(read_preset(path, changes), None if path.resolve().parent == presets.FOLDER.resolve() else path)
        document.source = path.resolve()
        return document

    @property
    def modified(self) -> bool:
        return not same_but_for_view(self.scene, self._saved)

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def edit(self, changes: Changes, gesture: object = None) -> None:
        """Apply changes, or raise InputError and change nothing. Edits in a row with one `gesture` undo together."""
        self._become(build(self.scene, changes), gesture)

    def reset(self) -> None:
        """Go back to the scene as it was opened. This too can be undone."""
        self._become(self.opened, None)

    def undo(self) -> None:
        self._travel(self._past, self._future)

    def redo(self) -> None:
        self._travel(self._future, self._past)

    def save(self, path: Path) -> None:
        write_preset(self.scene, path)
        self._saved, self.path, self.source = self.scene, path, path.resolve()

    def _become(self, scene: Scene, gesture: object) -> None:
        if not same_but_for_view(scene, self.scene):
            if gesture is None or gesture is not self._gesture:
                self._past.append(self.scene)
            self._future.clear()
            self._gesture = gesture
        self.scene = scene

    def _travel(self, source: list[Scene], destination: list[Scene]) -> None:
        if source:
            destination.append(self.scene)
            self.scene = source.pop().model_copy(update={"view": self.scene.view})
            self._gesture = None
