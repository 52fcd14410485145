"""Unsaved work on disk, so that it outlives a kill: a scene on the first line, and then one edit a line."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, TypeAdapter

from lab.errors import InputError
from lab.files.atomic import replacing
from lab.files.document import Document
from lab.files.spelling import tables_of
from lab.scene.difference import difference
from lab.scene.edits import build
from lab.scene.model import Scene

MOST_EDITS = 200
"""After this many the file is begun again, so that recovering it stays quick."""
_CHANGES = TypeAdapter(dict[str, Any])


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._written: tuple[Scene, Path | None, str | None] | None = None
        self._edits = 0

    def follow(self, document: Document, instead: Scene | None = None) -> None:
        """Bring the file up to date, or remove it if nothing is unsaved. Raises InputError if it cannot be written.

        A scene may be kept `instead` of the document's, such as the one that a take in progress would end as.
        """
        scene = instead or document.scene
        if not document.modified:
            self.remove()
            return
        written, self._written = self._written, None
        if written is None or written[1:] != (document.source, document.base) or self._edits >= MOST_EDITS:
            source = document.source and str(document.source)
            with replacing(self.path) as draft:
                draft.write_text(_line({"source": source, "base": document.base, "scene": tables_of(scene)}))
            self._edits = 0
        elif changes := difference(written[0], scene):
            try:
                with self.path.open("a") as file:
                    file.write(_line(changes))
            except OSError as error:
                raise InputError(f"{self.path}: cannot write it: {error.strerror}") from None
            self._edits += 1
        self._written = scene, document.source, document.base

    def remove(self) -> None:
        """Delete it from the disk."""
        self._written = None
        with suppress(OSError):
            self.path.unlink()


class Recovery(NamedTuple):
    """As much as could be read. It is `whole` even if the last line was cut short, as a kill may leave it."""

    document: Document | None
    whole: bool


class _Opening(BaseModel):
    source: Any
    base: str | None = None
    scene: dict[str, Any]


def recover(path: Path) -> Recovery:
    """The work in a journal, as an unsaved edit of the file that it came from.

    Unless the journal shows that the file is still the one that was edited, saving over it will ask first.
    """
    scene, whole = None, False
    with suppress(OSError, ValueError, RecursionError, InputError):
        first, *edits, _ = path.read_bytes().split(b"\n")
        opening = _Opening.model_validate(json.loads(first))
        scene = build(opening.scene)
        for edit in edits:
            scene = build(scene, _CHANGES.validate_python(json.loads(edit)))
        whole = True
    if scene is None:
        return Recovery(None, False)
    with suppress(InputError, ValueError, TypeError):
        if opening.source:
            document = Document.open(Path(opening.source))
            document.become(scene)
            document.base = opening.base
            return Recovery(document, whole)
    return Recovery(Document.unsaved(scene), whole)


def _line(content: object) -> str:
    return json.dumps(content) + "\n"
