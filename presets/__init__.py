"""The shipped scenes, as data."""

import tomllib
from pathlib import Path

FOLDER = Path(__file__).parent
OPENING = "detour"
BLANK = FOLDER / "blank.toml"

GROUPS = {
    "Wanting": ("detour", "slot", "maze"),
    "Sampling": ("double-well", "double-slit"),
}
"""In the order of the argument."""


def names() -> list[str]:
    return [name for group in GROUPS.values() for name in group]


def path_of(name: str) -> Path:
    return FOLDER / f"{name}.toml"


def title_of(name: str) -> str:
    return str(tomllib.loads(path_of(name).read_text(encoding="utf-8"))["title"])
