"""Two pictures of one world, side by side or one above the other, each under a heading."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QRectF

from lab.results.result import Result
from lab.scene.frame import Frame
from lab.scene.model import Scene
from widgets.drawing.context import DrawContext
from widgets.drawing.primitives import elided, text_width, write
from widgets.drawing.render_state import RenderState
from widgets.drawing.viewport import BOTTOM, LEFT, RIGHT, STRIP_GAP, Viewport, Window

HEADING, GAP = 42, 18


@dataclass(frozen=True)
class Panes[S: Scene = Scene, R: Result = Result]:
    """`heading` gives a pane's name, and some figures with the colour of each."""

    count: Callable[[S], int]
    heading: Callable[[RenderState[S, R]], tuple[str, Sequence[tuple[str, str]]]]


def arrange(
    frame: Frame, area: QRectF, wanted: Window | None, scale: float, top: float, count: int, gap: float, strip: float
) -> list[Viewport]:
    """Whichever way shows a plane larger. Lines stand side by side, and the last has the `strip`."""
    strip_room = 0 if frame.planar else strip + STRIP_GAP
    width, height = area.width() - LEFT - RIGHT - strip_room, area.height() - top - HEADING - BOTTOM
    ways = []
    for across, down in ((count - 1, 0), (0, count - 1))[: frame.dimensions]:
        less = (across * (width + gap) / count, down * (height + GAP + HEADING) / count)
        first = Viewport.fitted(frame, area.adjusted(0, 0, -less[0], -less[1]), wanted, scale, top + HEADING, strip)
        left, upper, wide, high = first.box
        stride = (wide + gap) * bool(across), (high + GAP + HEADING) * bool(down)
        left, upper = left + (less[0] - across * stride[0]) / 2, upper + (less[1] - down * stride[1]) / 2
        corners = [
            (round((left + k * stride[0]) * scale), round((upper + k * stride[1]) * scale)) for k in range(count)
        ]
        ways.append([replace(first, box=(x / scale, y / scale, wide, high), strip_width=0) for x, y in corners])
        ways[-1][-1] = replace(ways[-1][-1], strip_width=strip)
    return max(ways, key=lambda panes: panes[0].zoom[0])


def draw_heading(context: DrawContext, panes: Panes) -> None:
    painter, plot, (name, figures) = context.painter, context.viewport.plot, panes.heading(context.state)
    write(
        painter,
        plot.left(),
        plot.top() - (30 if figures or not context.state.scene.view.split else 13),
        elided(name, plot.width(), 14, True),
        context.state.theme.text,
        14,
        bold=True,
    )
    x = plot.left()
    if not context.state.pane and plot.width() > 280:
        write(painter, plot.right(), plot.top() - 12, f"t = {context.state.clock}", context.state.theme.muted, anchor=1)
    size = next(
        (each for each in (13, 11) if sum(text_width(words, each) + 10 for words, _ in figures) < plot.width()), 9
    )
    for words, colour in figures:
        x += write(painter, x, plot.top() - 12, words, colour, size) + size
