"""Presets on disk: one TOML file each."""

import os
import re
import tomllib
from pathlib import Path

import presets
from lab.errors import InputError, suggestion
from lab.files.atomic import replacing
from lab.scene.edits import Changes, build
from lab.scene.model import FORMAT, Scene
from lab.scene.text import plain, tables_text

LARGEST_FILE = 64 * 2**20


def locate(preset: str) -> Path:
    """The file of a shipped name or a path. A shipped name wins; write ./name for a file that is called the same."""
    if preset in presets.names():
        return presets.path_of(preset)
    path = Path(os.path.expanduser(preset))  # noqa: PTH111 (Path's raises for an unknown user)
    if re.fullmatch(r"[\w-]+", preset) and not path.is_file():
        raise InputError(f"{preset}: there is no such preset or file; {suggestion(preset, presets.names())}")
    return path


def read_preset(path: Path, changes: Changes | None = None) -> Scene:
    """The scene in a file, after some changes. Every fault that is raised names the file."""
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
        if len(content) > LARGEST_FILE:
            raise InputError(f"it is larger than the limit of {LARGEST_FILE >> 20} MB")
        return build(tomllib.loads(content.decode("utf-8-sig")), changes)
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
    with replacing(path) as draft:
        draft.write_bytes(as_text(scene).encode())


def as_text(scene: Scene) -> str:
    return tables_text({"format": FORMAT} | plain(scene))
