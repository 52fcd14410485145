"""The edit that turns one scene into another. Recording and autosave keep these, and not whole scenes."""

from typing import Any

from pydantic import BaseModel

from lab.scene.edits import OWN_TO_AN_EXPERIMENT
from lab.scene.keys import keys_of, read_key
from lab.scene.text import plain

MOST_ITEMS = 64
"""A list in which more items than this differ is set whole."""


def difference(before: Any, after: Any, key: str = "") -> dict[str, Any]:
    """Plain values by dotted key, to be applied in order."""
    if before is after or before == after:
        return {}
    if isinstance(before, BaseModel) and isinstance(after, BaseModel):
        names = keys_of(type(before)) | keys_of(type(after))
        pairs = [(key, getattr(before, name, None), getattr(after, name, None)) for key, name in names.items()]
    elif isinstance(before, dict) and isinstance(after, dict):
        pairs = [(name, before.get(name), after.get(name)) for name in before | after]
    elif isinstance(after, tuple) and after and isinstance(after[0], BaseModel) and before is not None:
        pairs = _unlike_items(before, after)
    else:
        pairs = []
    if not 0 < len(pairs) <= MOST_ITEMS:
        return {key: plain(after)}
    changes = {
        inner: value
        for name, old, new in pairs
        for inner, value in difference(old, new, f"{key}.{name}".lstrip(".")).items()
    }
    if "experiment" in changes:
        changes |= {own: plain(read_key(after, own)) for own in OWN_TO_AN_EXPERIMENT}
    return changes


def _unlike_items(before: tuple[Any, ...], after: tuple[Any, ...]) -> list[tuple[str, Any, Any]]:
    shared = enumerate(zip(before, after, strict=False))
    changed = [(str(k), old, new) for k, (old, new) in shared if old is not new and old != new]
    added = [(str(k), None, after[k]) for k in range(len(before), len(after))]
    # From the end, so that a removal does not move those still to come.
    removed = [(str(k), before[k], None) for k in reversed(range(len(after), len(before)))]
    return changed + added + removed
