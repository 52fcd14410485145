"""A scene as the tables of a preset: afresh, or spelled as an earlier file spelled them."""

from collections import defaultdict, deque
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from pydantic import BaseModel

from lab.scene.experiment_list import DEFAULT_EXPERIMENT
from lab.scene.keys import in_file_order, keys_of
from lab.scene.model import FORMAT, Scene
from lab.scene.tables import Parameter
from lab.scene.text import plain

Tables = dict[str, Any]
NEAR = 8


def tables_of(scene: Scene) -> Tables:
    """The tables of a preset for a scene, with defaults left out."""
    tables = {"format": FORMAT} | plain(scene)
    tables |= {} if scene.experiment == DEFAULT_EXPERIMENT else {"experiment": scene.experiment}
    return {key: tables[key] for key in in_file_order(tables)}


def respelled(
    tables: Tables, before: Scene, after: Scene, explicit: bool
) -> tuple[Tables, dict[str, list[int | None]]]:
    """`tables`, which read as `before`, with the changes that lead to `after`; and where each list's entries were.

    If `explicit`, they also gain what they left to the experiment, for when its defaults have changed.
    """
    names = keys_of(type(after))
    origins = {
        key: _origins(getattr(before, name, ()), entries)
        for key, name in names.items()
        if isinstance(entries := getattr(after, name), tuple)
    }
    needed = tables_of(after.model_copy(update={names[key]: () for key in origins}))
    changed: Tables = {}
    for key in in_file_order(names):
        old, new, spelled = getattr(before, names[key], None), getattr(after, names[key]), tables.get(key)
        if key in origins:
            entries = [
                plain(entry)
                if origin is None
                else _merged(tables[key][origin], getattr(before, names[key])[origin], entry)
                for origin, entry in zip(origins[key], new, strict=True)
            ]
            spelled = entries if entries or spelled == [] else None
        elif spelled is not None or old != new:
            spelled = _merged({} if spelled is None and old is not None else spelled, old, new)
        if explicit and key in needed:
            spelled = needed[key] | spelled if isinstance(spelled, dict) else needed[key]
        if spelled is not None and (spelled != {} or key in tables or old is None):
            changed[key] = spelled
    return changed, origins


def in_order(tables: Tables, scene: Scene) -> tuple[Tables, dict[str, list[int | None]]]:
    """As `respelled`, for tables that are no valid scene, so that entries can only be paired by their places."""
    fresh = tables_of(scene)
    return fresh, {
        key: [place if place < len(old) else None for place in range(len(fresh.get(key, ())))]
        for key, old in tables.items()
        if isinstance(old, list)
    }


def _merged(spelled: Any, old: Any, new: Any) -> Any:
    """None for a key that is to be left out."""
    if old is new or old == new:
        return spelled
    if isinstance(new, Parameter) and new.range is None and not isinstance(spelled, dict):
        return new.value
    if not (isinstance(spelled, dict) and isinstance(old, BaseModel | dict) and isinstance(new, BaseModel | dict)):
        return plain(new)
    olds, news = _by_key(old), _by_key(new)
    merged = {key: _merged(spelled.get(key), olds.get(key), news.get(key)) for key in spelled | news}
    return {key: value for key, value in merged.items() if value is not None}


def _by_key(table: BaseModel | Tables) -> Tables:
    if isinstance(table, dict):
        return table
    return {key: getattr(table, name) for key, name in keys_of(type(table)).items()}


def _origins(old: Sequence[BaseModel], new: Sequence[BaseModel]) -> list[int | None]:
    """An entry is found again wherever it has moved. One that has changed is the likest that stood about there."""
    origins: list[int | None] = [
        place if place < len(old) and (old[place] is entry or old[place] == entry) else None
        for place, entry in enumerate(new)
    ]
    free, places = set(range(len(old))) - set(origins), defaultdict[BaseModel, deque[int]](deque)
    for place in sorted(free):
        places[old[place]].append(place)
    for place, entry in enumerate(new):
        if origins[place] is None and places.get(entry):
            origins[place] = places[entry].popleft()
    free, following = free - set(origins), 0
    for place, origin in enumerate(origins):
        if origin is None and following in free:
            near = takewhile(free.__contains__, range(following, following + NEAR))
            free.remove(origin := max(near, key=lambda other: _likeness(old[other], new[place])))
            origins[place] = origin
        following = following if origin is None else origin + 1
    return origins


def _likeness(one: BaseModel, other: BaseModel) -> int:
    return sum(value == getattr(other, name) for name, value in one)
