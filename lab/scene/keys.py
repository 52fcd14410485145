"""Finding the way about a scene by dotted keys."""

import re
from typing import Any, get_args

from pydantic import BaseModel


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


def keys_of(model: type[BaseModel]) -> dict[str, str]:
    """A table's keys as presets spell them, with the attribute of each."""
    return {field.alias or name: name for name, field in model.model_fields.items()}


def table_in(annotation: Any) -> type[BaseModel] | None:
    """The table that a key holds, alone, optionally or in a list."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(table_in, get_args(annotation))), None)


def is_place(part: str) -> bool:
    """Whether a part of a key is a place in a list."""
    return part.isdecimal() and len(part) < 10


def parts_of(key: str) -> list[str]:
    return re.findall(r"[^.\[\]]+", key)
