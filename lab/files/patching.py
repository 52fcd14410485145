"""Changing the values in a TOML text, and nothing else. No comment is ever removed.

tomlkit edits each statement that changes. Given a whole file, it would take seconds over thousands of strokes, and
would regroup tables that stand out of order.
"""

import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

lazy import tomlkit
lazy from tomlkit.exceptions import TOMLKitError

from lab.files.sections import Key, Section, comments_in, key_of, sections_of
from lab.scene.text import block_text, key_text, tables_text, value_text

Tables = dict[str, Any]
Origins = Mapping[str, Sequence[int | None]]
"""For each entry of a list of tables, its place in the old list, if it had one."""


def patched(text: str, old: Tables, new: Tables, origins: Origins) -> str:
    """`text`, which reads as `old`, changed to read as `new`."""
    newline = "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"
    closing = "" if text.endswith("\n") else newline
    sections = sections_of(text + closing)
    patch = _Patch(old, {section.key for section in sections}, newline)
    entries = defaultdict[Key, list[Section]](list)
    for section in sections:
        if _is_entry(section.key):
            entries[section.key[:2]].append(section)
    slots = {name: _slots(origins.get(name, ())) for name in {key[0] for key in entries}}

    pieces: list[str] = []

    def add(tables: Tables) -> None:
        """With a blank line on each side where its neighbours have one."""
        spaced = not pieces or pieces[-1].endswith(("\n\n", "\n\r\n"))
        if block := tables_text(tables).lstrip("\n"):
            pieces.append((f"{block}\n" if spaced else f"\n{block}").replace("\n", newline))

    for section in sections:
        if not _is_entry(section.key):
            pieces.append(patch.section(section, _at(new, section.key)))
        elif len(section.key) == 2:
            name, slot = section.key
            if slot not in slots[name] or all(origins[name][place] is None for place in slots[name][slot]):
                pieces += [patch.section(each, None) for each in entries[section.key]]
            for place in slots[name].get(slot, ()):
                if (origin := origins[name][place]) is None:
                    add({name: [new[name][place]]})
                else:
                    pieces += [
                        patch.section(each, _at(new[name][place], each.key[2:])) for each in entries[name, origin]
                    ]
    add({name: value for name, value in new.items() if name not in old and isinstance(value, dict | list)})
    return "".join(pieces).removesuffix(closing)


class _Patch:
    def __init__(self, old: Tables, headers: set[Key], newline: str) -> None:
        self._old, self._headers, self._newline = old, headers, newline

    def section(self, section: Section, new: Tables | None) -> str:
        old = _at(self._old, section.key)
        if new is None:
            return self._comments(comments_in(section.text), spaced=True)
        if section.key and new == old:
            return section.text
        keys = [key_of(line) for line in section.lines]
        lines = [
            self._statement(line, key, _at(old, key), _at(new, key)) if key else line
            for line, key in zip(section.lines, keys, strict=True)
        ]
        lines.insert(0, section.header)
        for key, value in self._additions(section.key, (), old, new, keys):
            # After the last of its own table's statements; at the top of a file, after the opening comments.
            kin = [number for number, other in enumerate(keys, 1) if other and other[: len(key) - 1] == key[:-1]]
            after = kin[-1] if kin else 0 if section.key else len(keys)
            lines[after] += f"{key_text(*key)} = {block_text(value)}\n".replace("\n", self._newline)
        return "".join(lines)

    def _additions(self, base: Key, key: Key, old: Tables, new: Tables, stated: list[Key]) -> Iterator[tuple[Key, Any]]:
        """The new keys that belong in the section `base`, those of its dotted tables included."""
        for name, value in new.items():
            inner = (*key, name)
            if name not in old:
                if base or key or not isinstance(value, dict | list):
                    yield inner, value
            elif isinstance(value, dict) and inner not in stated and (*base, *inner) not in self._headers:
                yield from self._additions(base, inner, old[name], value, stated)

    def _statement(self, line: str, key: Key, old: Any, new: Any) -> str:
        if new == old:
            return line
        edited = "" if new is None else _with_value(line.replace("\r\n", "\n"), key, old, new)
        lost = Counter(comments_in(line)) - Counter(comments_in(edited))
        return self._comments(list(lost.elements())) + edited.replace("\n", "\r\n" if line.endswith("\r\n") else "\n")

    def _comments(self, comments: list[str], spaced: bool = False) -> str:
        return "".join(comment + self._newline for comment in comments) + self._newline * (spaced and bool(comments))


def _is_entry(key: Key) -> bool:
    return len(key) > 1 and isinstance(key[1], int)


def _slots(origins: Sequence[int | None]) -> dict[int, list[int]]:
    """The places in a new list, by the old entry where each is written. A new entry follows the one before it."""
    kept = sorted(origin for origin in origins if origin is not None)
    slots, slot, coming = defaultdict[int, list[int]](list), kept[0] if kept else 0, iter(kept)
    for place, origin in enumerate(origins):
        slot = slot if origin is None else next(coming)
        slots[slot].append(place)
    return dict(slots)


def _at(node: Any, key: Key) -> Any:
    for part in key:
        node = node[part] if isinstance(node, list) else node.get(part) if isinstance(node, dict) else None
    return node


def _with_value(statement: str, key: Key, old: Any, new: Any) -> str:
    with suppress(TOMLKitError, tomllib.TOMLDecodeError):
        document = tomlkit.parse(statement)
        _assign(_at(document, key[:-1]), key[-1], old, new)
        if _at(tomllib.loads(edited := document.as_string()), key) == new:
            return edited
    return f"{key_text(*key)} = {block_text(new)}\n"


def _assign(parent: Any, name: str | int, old: Any, new: Any) -> None:
    """Within inline tables and arrays too, only what differs is touched."""
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() >= new.keys():
        for key, value in old.items():
            if key not in new:
                del parent[name][key]
            elif value != new[key]:
                _assign(parent[name], key, value, new[key])
    elif isinstance(old, list) and isinstance(new, list):
        array, ends = parent[name], [len(old), len(new)]
        while min(ends) and old[ends[0] - 1] == new[ends[1] - 1]:
            ends = [end - 1 for end in ends]
        for place in range(min(ends)):
            if old[place] != new[place]:
                _assign(array, place, old[place], new[place])
        for place in reversed(range(ends[1], ends[0])):
            del array[place]
        for place in range(*ends):
            array.insert(place, tomlkit.value(value_text(new[place])))
    else:
        parent[name] = tomlkit.value(block_text(new))
