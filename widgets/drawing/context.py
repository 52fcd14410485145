"""What a layer draws with, and how a view lists its layers."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter, QPainterPath, QPen, QRegion

from lab.results.result import Result
from lab.scene.model import Scene
from solvers.jit import Array
from solvers.raster.compositing import Surface, lay_over
from widgets.drawing.primitives import Style, image_of
from widgets.drawing.render_state import RenderState
from widgets.drawing.viewport import Viewport

MOST_PIXELS = 4_000_000
_FORMATS = (QImage.Format.Format_RGB32, QImage.Format.Format_ARGB32_Premultiplied)


class DrawCache:
    """What a canvas worked out for its last frames. It only saves time: the picture is the same without it."""

    def __init__(self) -> None:
        self._slots: dict[str, tuple[object, object, Any]] = {}

    def recall[Value](self, slot: str, source: object, key: object, make: Callable[[], Value]) -> Value:
        """The result of `make`, which is called again only for another `source` object or an unequal `key`."""
        held = self._slots.get(slot)
        if held is None or held[0] is not source or held[1] != key:
            held = self._slots[slot] = source, key, make()
        return held[2]


@dataclass(frozen=True)
class DrawContext[S: Scene = Scene, R: Result = Result]:
    """`scale` is the number of pixels that an image should have in one unit of the painter.

    A `hurried` layer may use fewer, to keep up the frame rate.
    """

    painter: QPainter
    viewport: Viewport
    state: RenderState[S, R]
    cache: DrawCache
    scale: float
    hurried: bool
    drawing: object = field(default_factory=object)
    """The same for all the layers of one picture, and for no other."""

    @property
    def looks(self) -> Hashable:
        """What an image depends on, apart from what it shows."""
        return self.viewport, self.scale, self.state.theme

    def scale_within(self, pixels: float) -> float:
        """The scale for an image of the plot that, when hurried, should have about this many pixels at most."""
        area = self.viewport.box[2] * self.viewport.box[3]
        return min(self.scale, (pixels / area) ** 0.5) if self.hurried else self.scale

    def trace(self, path: QPainterPath, line: QPen) -> None:
        """Draw many thin lines. Where it looks the same they are one device pixel wide, which is many times faster."""
        line.setCosmetic(line.widthF() * self.scale < 1.6)
        self.painter.setPen(line)
        self.painter.setBrush(Qt.BrushStyle.NoBrush)
        self.painter.drawPath(path)

    @contextmanager
    def surface(self, shape: tuple[int, ...]) -> Iterator[Surface]:
        """So many rows and columns of pixels, over the plot, for kernels to draw on.

        Where they match the painter's own, they are those. That saves a copy, and leaves the interpreter free.
        """
        if own := self._own_pixels(shape):
            yield own
            return
        pixels = self.cache.recall(
            f"surface {shape == self.viewport.pixels(self.scale)}", None, shape, lambda: np.empty(shape, np.int32)
        )
        pixels.fill(0)
        yield Surface(pixels)
        self.painter.drawImage(self.viewport.plot, image_of(pixels))

    def lay(self, pixels: Array, share: float = 1.0) -> None:
        """Draw an image of the plot, or a `share` of its width."""
        with self.surface(pixels.shape) as surface:
            lay_over(pixels, round(min(max(share, 0), 1) * pixels.shape[1]), surface)

    def _own_pixels(self, shape: tuple[int, ...]) -> Surface | None:
        painter, engine = self.painter, self.painter.paintEngine()
        image, box = engine.paintDevice(), painter.deviceTransform().mapRect(self.viewport.plot).toRect()
        if not (isinstance(image, QImage) and image.format() in _FORMATS and painter.opacity() == 1):
            return None
        if painter.hasClipping() and not painter.clipBoundingRect().adjusted(-1, -1, 1, 1).contains(self.viewport.plot):
            return None
        allowed = QRegion(image.rect()) if engine.systemClip().isEmpty() else engine.systemClip()
        if (box.height(), box.width()) != shape or not QRegion(box).subtracted(allowed).isEmpty():
            return None
        return Surface(np.frombuffer(image.bits(), np.int32).reshape(image.height(), -1), box.top(), box.left())


@dataclass(frozen=True)
class Layer[S: Scene = Scene, R: Result = Result]:
    """`colour` names one of the theme's, and `reads` the parts of the result that it shows, beyond the answer.

    One that `is_paint` shows the scene itself, and so follows an edit at once. It is offered only where it `applies`.
    Its `companions` are further entries of the legend, each a label, a colour and a style.
    """

    label: str
    help: str
    colour: str
    style: Style
    draw: Callable[[DrawContext[S, R]], None]
    reads: tuple[str, ...] = ()
    is_paint: bool = False
    applies: Callable[[S], bool] = lambda _: True
    companions: tuple[tuple[str, str, Style], ...] = ()

    def drawn_by[OtherS: Scene, OtherR: Result](
        self, draw: Callable[[DrawContext[OtherS, OtherR]], None], **changes: Any
    ) -> Layer[OtherS, OtherR]:
        """The same entry of the legend, for an experiment that draws it in its own way."""
        parts: dict[str, Any] = vars(self) | changes | {"draw": draw}
        return Layer(**parts)
