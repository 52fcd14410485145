"""The pages of the manual that follow from the code. `python -m lab.reference docs` writes them."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from lab.options import SUMMARIES, WINDOW, parser_of
from lab.scene.keys import keys_of, table_in
from lab.scene.model import Scene

KEYS = """# Preset keys

Every key of a [preset](reference.md#presets). An experiment refuses those that it has no use for. This page is derived
from the models by `python -m lab.reference docs`.

| Key | Default | Meaning |
|---|---|---|"""


COMMANDS = """# Commands

Bad input exits with 2. [The reference](reference.md#settings) has more on `--set`. This page is derived from the
command line's own options by `python -m lab.reference docs`."""


def pages() -> dict[str, str]:
    keys = [KEYS, *_rows(Scene, "")]
    commands = [COMMANDS, *(line for command in (WINDOW, *SUMMARIES) for line in _section(command))]
    return {"keys.md": "\n".join(keys) + "\n", "commands.md": "\n".join(commands) + "\n"}


def _section(command: str) -> Iterator[str]:
    parser = parser_of(command)
    yield f"\n## `{parser.prog}`\n\n{parser.description}"
    if command != "presets":
        yield "\n| Argument | Meaning |\n|---|---|"
        for each in parser._actions[1:]:
            words = " ".join([*each.option_strings[:1], str(each.metavar or ",".join(each.choices or ()))]).strip()
            optional = not each.required or each.nargs == "*"
            yield f"| `{f'[{words}]' if optional else words}` | {each.help} |"


def _rows(table: type[BaseModel], prefix: str) -> Iterator[str]:
    for key, name in keys_of(table).items():
        field = table.model_fields[name]
        if inner := table_in(field.annotation):
            yield from _rows(inner, f"{prefix}{key}.{'NAME.' * (get_origin(field.annotation) is dict)}")
        else:
            meaning = f"{field.description}{_choices(field)}{_bounds(field)}".replace("|", r"\|")
            yield f"| `{prefix}{key}` | {_default(field)} | {meaning} |"


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    return "" if field.default in (None, "", ()) else f"`{json.dumps(field.default)}`"


def _bounds(field: FieldInfo) -> str:
    words = {"gt": "above", "ge": "at least", "lt": "below", "le": "at most"}
    bounds = {name: getattr(each, name) for each in field.metadata for name in words if hasattr(each, name)}
    if "ge" in bounds:
        bounds.pop("gt", None)
    said = " and ".join(f"{word} {bounds[name]:,.15g}" for name, word in words.items() if name in bounds)
    return f" {said.capitalize()}." if said else ""


def _choices(field: FieldInfo) -> str:
    kinds = [each for each in (field.annotation, *get_args(field.annotation)) if get_origin(each) is Literal]
    return "".join(f" From: {', '.join(f'`{choice}`' for choice in get_args(each))}." for each in kinds)


if __name__ == "__main__":
    for name, text in pages().items():
        (Path(sys.argv[1]) / name).write_text(text, encoding="utf-8")
