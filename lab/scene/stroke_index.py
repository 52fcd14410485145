"""A scene's strokes, sorted. A drag changes only the last one, so the work on the others is kept."""

import functools
from typing import NamedTuple

from lab.scene.paint import Stroke


class _EarlierStrokes(NamedTuple):
    """A key that is quick to hash, and to compare with one that holds the very same strokes."""

    strokes: tuple[Stroke, ...]

    def __hash__(self) -> int:
        return len(self.strokes)


def strokes_on(paint: tuple[Stroke, ...], field: str) -> tuple[Stroke, ...]:
    """Those of some strokes that lie on a field, in order."""
    return _on(_EarlierStrokes(paint[:-1]), field) + tuple(last for last in paint[-1:] if field in last.on)


def one_of_each_kind(paint: tuple[Stroke, ...]) -> list[tuple[int, Stroke]]:
    """With their numbers. Strokes of one kind suit the same scenes."""
    return [(number, paint[number]) for number in (*_firsts(_EarlierStrokes(paint[:-1])), *range(len(paint))[-1:])]


@functools.lru_cache(maxsize=64)
def _on(settled: _EarlierStrokes, field: str) -> tuple[Stroke, ...]:
    return tuple([stroke for stroke in settled.strokes if field in stroke.on])


@functools.lru_cache(maxsize=4)
def _firsts(settled: _EarlierStrokes) -> list[int]:
    firsts: dict[object, int] = {}
    for number, each in enumerate(settled.strokes):
        firsts.setdefault(
            (each.on, each.erase, each.shape, type(each.value), not each.during, each.path.points.shape[1]), number
        )
    return list(firsts.values())
