"""The open document, and the edits that widgets make to it."""

from collections.abc import Callable
from time import monotonic
from typing import Protocol

from PySide6.QtCore import QObject, Signal

from lab.errors import InputError
from lab.files.document import Document
from lab.scene.edits import Changes
from lab.scene.model import Scene

PROMPT_SECONDS, LULL_SECONDS = 0.028, 0.08
"""After the first, a drag's edit does not wait for the next frame. After the second with no move, it is at rest."""


class StandIn(Protocol):
    """What puts a scene on show in place of the document's, as a tour does."""

    @property
    def scene(self) -> Scene: ...

    def absorbs(self, changes: Changes) -> bool:
        """Deal with an edit before the document sees it, and say whether that is all. May raise InputError."""


class Editing(QObject):
    leaving = Signal()
    replaced = Signal()
    opened = Signal()
    """Another document is about to be shown, has been put in place, and has been shown by all who follow the scene."""
    forked = Signal(Document)
    """The user has gone on from this document in a new one."""
    scene_changed = Signal()
    edit_waits = Signal()
    refused = Signal(str)
    noted = Signal(str)

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self.document = document
        self.stand_in: StandIn | None = None
        self._waiting: tuple[Changes, object] | None = None
        self._last_moved = self._last_sent = 0.0

    @property
    def scene(self) -> Scene:
        """The one on show."""
        return (self.stand_in or self.document).scene

    @property
    def opened_scene(self) -> Scene:
        """What the ranges of sliders and brushes are set by: the scene as it was opened, if of the same experiment."""
        opened, scene = self.document.opened, self.scene
        return opened if type(opened) is type(scene) else scene

    @property
    def is_being_edited(self) -> bool:
        return monotonic() < self._last_moved + LULL_SECONDS

    def show(self, document: Document) -> None:
        self.send_edits()
        self.leaving.emit()
        self.document = document
        for signal in (self.replaced, self.scene_changed, self.opened):
            signal.emit()

    def fork(self, document: Document) -> None:
        """Go on in another document, as if it were the one on show."""
        former, self.document, self.stand_in = self.document, document, None
        self.forked.emit(former)

    def show_stand_in(self, stand_in: StandIn | None) -> None:
        """With None, go back to the document's own scene."""
        self.stand_in = stand_in
        self.scene_changed.emit()

    def apply(self, changes: Changes, gesture: object = None) -> None:
        """Make changes, or raise InputError and leave the scene as it was."""
        if not (self.stand_in and self.stand_in.absorbs(changes)):
            self.change(lambda: self.document.edit(changes, gesture))

    def edit(self, changes: Changes, gesture: object = None) -> None:
        """As `apply`, but if the changes are refused, say why."""
        try:
            self.apply(changes, gesture)
        except InputError as error:
            self.refused.emit(str(error))

    def edit_soon(self, changes: Changes, gesture: object) -> None:
        """For a drag, whose every edit replaces the last: only the latest is made, once a frame at most."""
        self._waiting, self._last_moved = (changes, gesture), monotonic()
        self.edit_waits.emit()
        if self._last_moved > self._last_sent + PROMPT_SECONDS:
            self.send_edits()

    def send_edits(self) -> None:
        """Make the edit that waits, if one does."""
        waiting, self._waiting = self._waiting, None
        if waiting:
            self._last_sent = monotonic()
            self.edit(*waiting)

    def change(self, action: Callable[[], None]) -> None:
        """Do something to the document, such as an undo, and announce it."""
        self.send_edits()
        action()
        self.scene_changed.emit()
