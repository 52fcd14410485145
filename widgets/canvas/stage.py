"""What a layer draws with, and how a view lists its layers."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from PySide6.QtGui import QPainter

from solvers.jit import Array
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

    @property
    def looks(self) -> Hashable:
        """What an image depends on, apart from what it shows."""
        return self.viewport, self.scale, self.moment.theme

    def scale_within(self, pixels: float) -> float:
        """The scale for an image of the plot that, when hurried, should have about this many pixels at most."""
        area = self.viewport.box[2] * self.viewport.box[3]
        return min(self.scale, (pixels / area) ** 0.5) if self.hurried else self.scale

    def scratch(self, scale: float) -> Array:
        """Pixels for an image of the plot that is drawn at once, and need not last."""
        shape = self.viewport.pixels(scale)
        return self.memory.recall(f"scratch {scale == self.scale}", None, shape, lambda: np.empty(shape, np.int32))


@dataclass(frozen=True)
class Layer:
    """`colour` names one of the theme's, and `reads` the parts of the result that it shows, beyond the answer."""

    label: str
    help: str
    colour: str
    style: Style
    draw: Callable[[Stage], None]
    reads: tuple[str, ...] = ()
