"""An open scene, with its history and its file. Every change goes through here."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import presets
from lab.errors import InputError
from lab.files.atomic import replacing
from lab.files.preset_file import PresetFile, digest_of, open_preset, read_content
from lab.scene.difference import difference
from lab.scene.edits import Changes, build
from lab.scene.model import Scene

_UNSOLVED = ("view", "title", "about", "suggestions", "tour")


def same_but_for_view(one: Scene, other: Scene) -> bool:
    """Whether two scenes differ at most in their [view]."""
    return _without(one, ("view",)) == _without(other, ("view",))


def same_answer(one: Scene, other: Scene) -> bool:
    """Whether two scenes differ only in what solves nothing, such as a title."""
    return _without(one, _UNSOLVED) == _without(other, _UNSOLVED)


def _without(scene: Scene, names: tuple[str, ...]) -> dict[str, object]:
    return {name: value for name, value in vars(scene).items() if name not in names}


def shown_as(solved: Scene, scene: Scene) -> Scene:
    """`solved`, with all that solves nothing taken from `scene`."""
    unsolved = {name: getattr(scene, name) for name in _UNSOLVED}
    return solved if unsolved.items() <= vars(solved).items() else solved.model_copy(update=unsolved)


class Conflict(NamedTuple):
    """What stands on disk in place of the file that a document was read from or last saved to.

    `digest` is None if nothing can be read there. If `file` is None, `fault` says why that is no scene.
    """

    digest: str | None
    file: PresetFile | None
    fault: str = ""


class ConflictError(InputError):
    def __init__(self, path: Path, conflict: Conflict) -> None:
        super().__init__(f"{path}: it has changed on disk")
        self.conflict = conflict


class Document:
    """`path` is None until the scene has a file of the user's, and `source` is the file that it stands for, shipped
    or not. The view belongs to no step of the history."""

    def __init__(self, scene: Scene, path: Path | None = None) -> None:
        self.scene = self.opened = scene
        self._saved: Scene | None = scene
        self.path = self.source = path
        self._file: PresetFile | None = None
        self.base: str | None = None
        """The digest of the file's content that the edits rest on. With any other, the file has changed since."""
        self._deleted = False
        self._past: list[Scene] = []
        self._future: list[Scene] = []
        self.gesture: object = None
        """The drag that made the latest edit, if one did."""

    @classmethod
    def open(cls, path: Path, changes: Changes | None = None) -> Document:
        """Open a preset. A shipped one is never saved over."""
        file, scene = open_preset(path, changes)
        document = cls(scene, None if path.resolve().parent == presets.FOLDER.resolve() else path)
        document.source, document._file, document.base = path.resolve(), file, file.digest
        return document

    @classmethod
    def unsaved(cls, scene: Scene, before: Scene | None = None) -> Document:
        """Work that has no file yet. Undoing it all leads back to the scene `before`."""
        document = cls(before or scene)
        document.become(scene)
        document.opened, document._saved = scene, before
        return document

    @property
    def edited(self) -> bool:
        return self._saved is None or not same_but_for_view(self.scene, self._saved)

    @property
    def modified(self) -> bool:
        """Whether closing would lose something."""
        return self._deleted or self.edited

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
        """Go back one step, if there is one."""
        self._travel(self._past, self._future)

    def redo(self) -> None:
        """Go forward one step that was undone, if there is one."""
        self._travel(self._future, self._past)

    def check_file(self) -> Conflict | None:
        """Look at the file. A change that leaves its scene as it was, such as a comment, is taken in at once."""
        if self.path is None:
            return None
        digest, self._deleted = None, not self.path.exists()
        try:
            content = read_content(self.path)
            if (digest := digest_of(content)) == self.base:
                return None
            file = PresetFile.parse(self.path, content)
        except InputError as error:
            return Conflict(digest, None, f"{self.path}: it has been deleted or moved" if self._deleted else str(error))
        if self._file and self._file.digest == self.base and file.scene == self._file.scene:
            self._file, self.base = file, digest
            return None
        return Conflict(digest, file)

    def reload(self, file: PresetFile) -> None:
        """Take the scene of a changed file, as one undo step.

        The view, and what was set on opening, stay as they are here wherever the file has not changed them.
        """
        assert file.scene
        scene, former = file.scene, self._file and self._file.scene
        if former and (former.experiment, former.ranges) == (scene.experiment, scene.ranges):
            view = (self.scene if self.scene.experiment == scene.experiment else former).view
            unedited = (self._saved or former).model_copy(update={"view": view})
            theirs = difference(former, scene)
            ours = {
                key: value
                for key, value in difference(former, unedited).items()
                if not any(f"{key}.".startswith(f"{other}.") or other.startswith(f"{key}.") for other in theirs)
            }
            with suppress(InputError):
                scene = build(scene, ours)
        self.become(scene)
        self._saved, self._file, self.base = scene, file, file.digest

    def save(self, path: Path, overwriting: Conflict | None = None) -> None:
        """Raises ConflictError if its own file has changed on disk, unless that is the change to be overwritten."""
        own = self.path is not None and path.resolve() == self.path.resolve()
        while True:
            conflict = self.check_file() if own else None
            if conflict and not (overwriting and overwriting.digest == conflict.digest):
                raise ConflictError(path, conflict)
            former = (conflict and conflict.file) or self._file
            file = former.holding(self.scene) if former else PresetFile.of(self.scene)
            # A large file takes a while to prepare, and may have changed meanwhile.
            if not own or _digest_at(path) == (conflict.digest if conflict else self.base):
                break
        with replacing(path) as draft:
            draft.write_bytes(file.content)
        self._saved, self.path, self.source = self.scene, path, path.resolve()
        self._file, self.base, self._deleted = file, file.digest, False

    def become(self, scene: Scene, gesture: object = None) -> None:
        """Take another scene as one step of the history. Those in a row with one `gesture` undo together."""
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
            # A view of one world means nothing in another.
            alike = (scene.experiment, scene.ranges) == (self.scene.experiment, self.scene.ranges)
            self.scene = scene.model_copy(update={"view": view}) if alike else scene
            self.gesture = None


def _digest_at(path: Path) -> str | None:
    try:
        return digest_of(read_content(path))
    except InputError:
        return None
