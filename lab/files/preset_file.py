"""Presets on disk: one TOML file each."""

import hashlib
import os
import re
import tomllib
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import presets
from lab.errors import InputError, suggestion
from lab.files.atomic import replacing
from lab.files.sections import comments_in
from lab.files.spelling import Tables, in_order, respelled, tables_of
from lab.scene.edits import Changes, build
from lab.scene.model import Scene
from lab.scene.text import tables_text
lazy from lab.files.patching import patched

LARGEST_FILE = 64 * 2**20


def locate(preset: str) -> Path:
    """The file of a shipped name or a path. A shipped name wins; write ./name for a file that is called the same."""
    if preset in presets.names():
        return presets.path_of(preset)
    path = Path(os.path.expanduser(preset))  # noqa: PTH111 (Path's raises for an unknown user)
    if re.fullmatch(r"[\w-]+", preset) and not path.is_file():
        raise InputError(f"{preset}: there is no such preset or file; {suggestion(preset, presets.names())}")
    return path


@dataclass(frozen=True, eq=False)
class PresetFile:
    """What a file held when it was read or written."""

    content: bytes
    tables: Tables
    scene: Scene | None
    """None if the tables are no valid scene."""

    @cached_property
    def digest(self) -> str:
        return digest_of(self.content)

    @classmethod
    def parse(cls, path: Path, content: bytes) -> PresetFile:
        """Raises InputError, naming the file, unless it holds a valid scene."""
        with _naming(path, content):
            tables = tomllib.loads(content.decode("utf-8-sig"))
            return cls(content, tables, build(tables))

    @classmethod
    def of(cls, scene: Scene) -> PresetFile:
        """A new file that holds a scene."""
        return cls(tables_text(tables := tables_of(scene)).encode(), tables, scene)

    def holding(self, scene: Scene) -> PresetFile:
        """This file with another scene in it. Its comments, its order and each line that still holds are kept."""

        text = self.content.decode("utf-8-sig")
        mark = BOM_UTF8 if self.content.startswith(BOM_UTF8) else b""
        for explicit in (False, True):
            wanted, origins = (
                respelled(self.tables, self.scene, scene, explicit) if self.scene else in_order(self.tables, scene)
            )
            # Tables that are no valid scene may have any shape.
            with suppress(InputError, ValueError, LookupError, TypeError):
                tables = tomllib.loads(edited := patched(text, self.tables, wanted, origins))
                # Strokes and rasters are slow to validate, and mean the same whatever else the file says.
                bulk = {
                    key: getattr(scene, key)
                    for key in ("paint", "picture")
                    if key in tables and tables[key] == wanted.get(key)
                }
                if build(tables | bulk) == scene:
                    return PresetFile(mark + edited.encode(), tables, scene)
        fresh = PresetFile.of(scene)
        return replace(fresh, content="".join(f"{each}\n" for each in comments_in(text)).encode() + fresh.content)


def digest_of(content: bytes) -> str:
    """A hash that tells one content from another."""
    return hashlib.sha256(content).hexdigest()


def read_content(path: Path) -> bytes:
    """The bytes of a preset. Raises InputError if it cannot be read or is too large."""
    with _naming(path), path.open("rb") as file:
        content = file.read(LARGEST_FILE + 1)
        if len(content) > LARGEST_FILE:
            raise InputError(f"it is larger than the limit of {LARGEST_FILE >> 20} MB")
        return content


def read_preset(path: Path, changes: Changes | None = None) -> Scene:
    """The scene in a file, after some changes. Every fault that is raised names the file."""
    content = read_content(path)
    with _naming(path, content):
        return build(tomllib.loads(content.decode("utf-8-sig")), changes)


def open_preset(path: Path, changes: Changes | None = None) -> tuple[PresetFile, Scene]:
    """The file, and its scene after some changes. It may be that only they make it valid."""
    content = read_content(path)
    with _naming(path, content):
        tables = tomllib.loads(content.decode("utf-8-sig"))
        scene = build(tables, changes)
    with suppress(InputError):
        return PresetFile(content, tables, build(tables) if changes else scene), scene
    return PresetFile(content, tables, None), scene


@contextmanager
def _naming(path: Path, content: bytes = b"") -> Iterator[None]:
    try:
        yield
        return
    except OSError as error:
        fault = f"cannot read it: {error.strerror}"
    except UnicodeDecodeError:
        fault = "it is not UTF-8 text; if it is a preset, save it with that encoding"
    except (ValueError, RecursionError) as error:
        fault = f"it is not valid TOML: {error}{_quoted_line(content, str(error))}"
    except InputError as error:
        fault = str(error)
    name = path.stem if path.parent == presets.FOLDER else path
    raise InputError("\n".join(f"{name}: {line}" for line in fault.splitlines()))


def _quoted_line(content: bytes, fault: str) -> str:
    """In escapes, since the cause is often a character that cannot be seen."""
    place = re.search(r"at line (\d+), column (\d+)", fault)
    if not place:
        return ""
    line, column = content.decode("utf-8-sig").split("\n")[int(place[1]) - 1], int(place[2])
    return f", in {line.removesuffix(chr(13))[max(column - 40, 0) : column + 20]!r}"


def write_preset(scene: Scene, path: Path) -> None:
    """Write a scene as a new file, whole or not at all."""
    with replacing(path) as draft:
        draft.write_bytes(as_text(scene).encode())


def as_text(scene: Scene) -> str:
    """A scene as TOML, with defaults left out."""
    return tables_text(tables_of(scene))
