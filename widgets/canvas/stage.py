"""What a layer draws with, and how a view lists its layers."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

from PySide6.QtGui import QPainter

from widgets.canvas.viewport import Viewport
from widgets.drawing import Style
from widgets.moment import Moment

Kept = TypeVar("Kept")


class Memory:
    """What a canvas worked out for its last frames. It only saves time: the picture is the same without it."""

    def __init__(self) -> None:
        self._slots: dict[str, tuple[object, Hashable, Any]] = {}

    def recall(self, slot: str, source: object, key: Hashable, make: Callable[[], Kept]) -> Kept:
        """The result of `make`, which is called again only for another `source` object or an unequal `key`."""
        held = self._slots.get(slot)
        if held is None or held[0] is not source or held[1] != key:
            held = self._slots[slot] = source, key, make()
        return held[2]


@dataclass(frozen=True)
class Stage:
    """`scale` is the number of pixels that an image should have in one unit of the painter.

    A `hurried` layer may use fewer, to keep up the frame rate.
    """

    painter: QPainter
    viewport: Viewport
    moment: Moment
    memory: Memory
    scale: float
    hurried: bool


@dataclass(frozen=True)
class Layer:
    """`colour` names one of the theme's."""

    label: str
    help: str
    colour: str
    style: Style
    draw: Callable[[Stage], None]
