"""Cutting valid TOML into sections and statements, whose texts join up to the whole again."""

import functools
import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

Key = tuple[Any, ...]
"""The names of tables and keys, and places in lists."""

_STRING = r'"""(?:[^"\\]++|\\.|"(?!""))*+"{3,5}|' r"'''(?:[^']++|'(?!''))*+'{3,5}|" r'"(?:[^"\\]++|\\.)*+"|' r"'[^']*+'"
_TOKEN = re.compile(rf"{_STRING}|#[^\r\n]*+|[\[\]{{}}\n]", re.DOTALL)
_KEY = re.compile(rf"[ \t\[]*+((?:{_STRING}|[^=\]])++)")


@dataclass
class Section:
    """A header with the comments just above it, and what follows. The first section has no header.

    Each of the `lines` is a whole statement, which may take several lines of text, or a comment or a blank.
    """

    key: Key = ()
    header: str = ""
    lines: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return self.header + "".join(self.lines)


def sections_of(text: str) -> list[Section]:
    """The text must end in a newline."""
    sections, entries = [Section()], Counter[str]()
    for line in _lines(text):
        above = sections[-1].lines
        if not line.lstrip().startswith("["):
            above.append(line)
            continue
        name, *inner = key_of(line)
        if not inner and line.lstrip().startswith("[["):
            entries[name] += 1
        while above and above[-1].lstrip().startswith("#"):
            line = above.pop() + line
        sections.append(Section((name, entries[name] - 1, *inner) if entries[name] else (name, *inner), line))
    return sections


def key_of(line: str) -> Key:
    """That of a header or a statement. A comment or a blank has none."""
    found = _KEY.match(line) if line.lstrip()[:1] not in ("", "#") else None
    return _parts(found[1]) if found else ()


def comments_in(text: str) -> list[str]:
    """Each comment in a TOML text, with its #."""
    return [token.rstrip() for token in _TOKEN.findall(text) if token.startswith("#")]


def _lines(text: str) -> Iterator[str]:
    start = depth = 0
    for token in _TOKEN.finditer(text):
        first = text[token.start()]
        depth += (first in "[{") - (first in "]}")
        if first == "\n" and not depth:
            yield text[start : (start := token.end())]


@functools.lru_cache(maxsize=256)
def _parts(dotted: str) -> Key:
    parts, node = list[str](), tomllib.loads(f"{dotted} = 0")
    while node:
        ((name, node),) = node.items()
        parts.append(name)
    return tuple(parts)
