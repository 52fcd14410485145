"""Finding the way about a scene by dotted keys."""

import functools
import re
from collections.abc import Iterable
from typing import Any, get_args

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from lab.scene.types import IGNORED

_ORDER = (
    *("format", "title", "about", "experiment", "seed", "parameters", "world", "cost", "start", "target", ""),
    *("mechanism", "sampling", "view", "try", "paint", "tour", "picture"),
)


def read_key(scene: BaseModel, key: str) -> Any:
    """The value at a dotted key; None where there is none."""
    value: Any = scene
    for part in parts_of(key):
        if isinstance(value, BaseModel):
            names = keys_of(type(value))
            value = getattr(value, names[part]) if part in names else None
        elif isinstance(value, tuple):
            value = value[int(part)] if is_place(part) and int(part) < len(value) else None
        else:
            value = value.get(part) if isinstance(value, dict) else None
    return value


@functools.cache
def keys_of(model: type[BaseModel]) -> dict[str, str]:
    """A table's keys as presets spell them, with the attribute of each."""
    return {field.alias or name: name for name, field in model.model_fields.items()}


@functools.lru_cache(maxsize=1024)
def field_at(model: type[BaseModel], key: str) -> FieldInfo | None:
    """The declaration of a dotted key of a table; None if the table has no such key."""
    head, _, rest = key.partition(".")
    field = model.model_fields.get(keys_of(model).get(head, ""))
    if not (field and rest):
        return field
    inner = table_in(field.annotation)
    return field_at(inner, rest) if inner else None


def is_ignored(field: FieldInfo) -> bool:
    """Whether a key is accepted, but neither read nor offered."""
    return IGNORED in field.metadata


def in_file_order(keys: Iterable[str]) -> list[str]:
    """A scene's own keys as a preset gives them: first those that most scenes have, and last the long lists."""
    return sorted(keys, key=lambda key: _ORDER.index(key if key in _ORDER else ""))


def table_in(annotation: Any) -> type[BaseModel] | None:
    """The table that a key holds, alone, optionally or in a list."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(table_in, get_args(annotation))), None)


def is_place(part: str) -> bool:
    """Whether a part of a key is a place in a list."""
    return part.isdecimal() and len(part) < 10


def parts_of(key: str) -> list[str]:
    """ "paint[2].on" and "paint.2.on" both give ["paint", "2", "on"]."""
    return re.findall(r"[^.\[\]]+", key)
