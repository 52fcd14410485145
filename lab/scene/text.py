"""Values and scenes as TOML that a person would write, and settings as KEY=VALUE."""

import json
import re
import tomllib
from typing import Any

from pydantic import BaseModel

from lab.errors import InputError

_PIECES = re.compile(r""""(?:[^"\\]|\\.)*"|'[^']*'|.""", re.DOTALL)


def parse_setting(text: str) -> tuple[str, Any]:
    """KEY=VALUE, with a TOML value. A shell takes the quotes off text, so whatever is not TOML counts as text."""
    key, equals, value = (part.strip() for part in text.partition("="))
    if not (key and equals):
        raise InputError(f"cannot read the setting {text[:80]!r}; write KEY=VALUE, such as cost.lambda=0.1")
    return key, parse_value(value)


def parse_value(text: str) -> Any:
    """The TOML value in a text; the text itself if it is none; None if it is empty."""
    try:
        return tomllib.loads(f"value = {text}")["value"] if text else None
    except ValueError, RecursionError:
        return float(text) if re.fullmatch(r"[-+]?(\.\d+|\d+\.)(e[-+]?\d+)?", text) else text


def split_items(text: str) -> tuple[list[str], bool]:
    """What stands between the commas that are not within brackets or quotes; and whether the brackets match."""
    items, depth = [""], 0
    for piece in _PIECES.findall(text):
        depth += (piece in "([{") - (piece in ")]}")
        if piece == "," and not depth:
            items.append("")
        else:
            items[-1] += piece
    return [item.strip() for item in items if item.strip()], not depth


def setting_text(key: str, value: Any) -> str:
    """KEY=VALUE, as `parse_setting` reads it."""
    return f"{key}={'' if value is None else value_text(value)}"


def plain(value: Any) -> Any:
    """A value of a scene as the lists, tables, numbers and text that a preset spells it with."""
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return str(value) if isinstance(value, str) else value


def value_text(value: Any) -> str:
    """A plain value on one line."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(value_text, value))}]"
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{key_text(key)} = {value_text(item)}' for key, item in value.items())} }}"
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e9:
        return str(int(value))
    if isinstance(value, str | bool):
        # TOML spells these as JSON does, but for one control character. tomlkit is too slow for thousands of strokes.
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    return str(value)


def tables_text(data: dict[str, Any]) -> str:
    """A table for each part, and short lists on one line."""
    blocks = [_keys({key: value for key, value in data.items() if not isinstance(value, dict | list)})]
    for name, value in data.items():
        if isinstance(value, dict) and value:
            blocks.append(f"[{name}]\n{_keys(value)}")
        elif isinstance(value, list):
            blocks += [f"[[{name}]]\n{_keys(item)}" for item in value]
    return "\n".join(blocks)


def key_text(*parts: str) -> str:
    """A dotted key, with quotes where TOML needs them."""
    return ".".join(part if re.fullmatch(r"[A-Za-z0-9_-]+", part) else value_text(part) for part in parts)


def block_text(value: Any) -> str:
    """As `value_text`, but base 64 keeps its lines, and needs no escapes."""
    is_block = isinstance(value, str) and value.endswith("\n") and re.fullmatch(r"[A-Za-z0-9+/=\n]+", value)
    return f"'''\n{value}'''" if is_block else value_text(value)


def _keys(table: dict[str, Any]) -> str:
    return "".join(f"{key_text(key)} = {block_text(value)}\n" for key, value in table.items())
