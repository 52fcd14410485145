"""The pages of the manual that follow from the code. `python -m lab.cli.manual_pages docs` writes them."""

import json
import sys
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from lab.cli.options import SUMMARIES, WINDOW, parser_of
from lab.scene.experiment_list import EXPERIMENTS
from lab.scene.keys import in_file_order, is_ignored, keys_of, table_in
from lab.scene.model import Scene
from lab.scene.schema import all_names_on_view, scene_type

KEYS = """# Preset keys

Look up any key of a [preset](reference.md#presets) here. For example, `cost.lambda` is `lambda` under `[cost]`. An
experiment refuses the keys that it does not have, and a default is that of the first one that has the key. This page is
derived from the models by `python -m lab.cli.manual_pages docs`.

| Key | Default | Meaning | Experiments |
|---|---|---|---|"""


COMMANDS = """# Commands

Bad input exits with 2. [The reference](reference.md#settings) has more on `--set`. This page is derived from the
command line's own options by `python -m lab.cli.manual_pages docs`."""


def pages() -> dict[str, str]:
    """The text of each derived page, by its file's name."""
    keys = [KEYS, *_rows()]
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


def _rows() -> Iterator[str]:
    """A row for each key, as the first experiment that has it declares it."""
    fields: dict[str, dict[str, FieldInfo]] = {}
    for experiment in EXPERIMENTS:
        for key, field in _leaves(scene_type(experiment), ""):
            fields.setdefault(key, {})[experiment] = field
    tables = in_file_order({key.partition(".")[0]: None for key in fields})
    for key in sorted(fields, key=lambda key: tables.index(key.partition(".")[0])):
        field = Scene.model_fields[key] if key == "experiment" else next(iter(fields[key].values()))
        meaning = f"{field.description}{_choices(key, field)}{_bounds(field)}".replace("|", r"\|")
        yield f"| `{key}` | {_default(field)} | {meaning} | {_users(fields[key])} |"


def _leaves(table: type[BaseModel], prefix: str) -> Iterator[tuple[str, FieldInfo]]:
    for key, name in keys_of(table).items():
        field = table.model_fields[name]
        if inner := table_in(field.annotation):
            yield from _leaves(inner, f"{prefix}{key}.{'NAME.' * (get_origin(field.annotation) is dict)}")
        elif not is_ignored(field):
            yield f"{prefix}{key}", field


def _users(experiments: Collection[str]) -> str:
    others = [name for name in EXPERIMENTS if name not in experiments]
    if len(others) < len(experiments):
        return f"all but {', '.join(others)}" if others else "all"
    return ", ".join(experiments)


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


def _choices(key: str, field: FieldInfo) -> str:
    if key in ("view.layers", "view.panels"):
        return f" From: {', '.join(f'`{name}`' for name in dict.fromkeys(all_names_on_view(key.partition('.')[2])))}."
    kinds = [each for each in (field.annotation, *get_args(field.annotation)) if get_origin(each) is Literal]
    return "".join(f" From: {', '.join(f'`{choice}`' for choice in get_args(each))}." for each in kinds)


if __name__ == "__main__":
    for name, text in pages().items():
        (Path(sys.argv[1]) / name).write_text(text, encoding="utf-8")
