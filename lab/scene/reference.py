"""The page of preset keys, from the models. `python -m lab.scene.reference > docs/keys.md` writes it."""

import json
from collections.abc import Iterator
from typing import Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from lab.scene.edits import keys_of, table_in
from lab.scene.model import Scene

HEADING = """# Preset keys

Every key of a [preset](reference.md#presets). An experiment refuses those that it has no use for. This page is derived
from the models by `python -m lab.scene.reference`.

| Key | Default | Meaning |
|---|---|---|"""


def page() -> str:
    return "\n".join([HEADING, *_rows(Scene, "")])


def _rows(table: type[BaseModel], prefix: str) -> Iterator[str]:
    for key, name in keys_of(table).items():
        field = table.model_fields[name]
        if inner := table_in(field.annotation):
            yield from _rows(inner, f"{prefix}{key}.{'NAME.' * (get_origin(field.annotation) is dict)}")
        else:
            meaning = f"{field.description}{_choices(field)}".replace("|", r"\|")
            yield f"| `{prefix}{key}` | {_default(field)} | {meaning} |"


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    return "" if field.default in (None, "", ()) else f"`{json.dumps(field.default)}`"


def _choices(field: FieldInfo) -> str:
    kinds = [each for each in (field.annotation, *get_args(field.annotation)) if get_origin(each) is Literal]
    return "".join(f" From: {', '.join(f'`{choice}`' for choice in get_args(each))}." for each in kinds)


if __name__ == "__main__":
    print(page())
