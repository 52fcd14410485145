"""Two pictures of one world, side by side or one above the other, each under a heading."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from PySide6.QtCore import QRectF

from lab.scene.frame import Frame
from lab.scene.model import Scene
from widgets.canvas.stage import Stage
from widgets.canvas.viewport import BOTTOM, LEFT, RIGHT, Viewport, Window
from widgets.drawing import elided, text_width, write
from widgets.moment import Moment

HEADING, GAP = 42, 18


class Panes(NamedTuple):
    """`heading` gives a pane's name, and some figures with the colour of each."""

    count: Callable[[Scene], int]
    heading: Callable[[Moment], tuple[str, Sequence[tuple[str, str]]]]


def arrange(frame: Frame, area: QRectF, wanted: Window | None, scale: float, top: float, count: int) -> list[Viewport]:
    """Whichever way shows the world larger."""
    width, height = area.width() - LEFT - RIGHT, area.height() - top - HEADING - BOTTOM
    ways = []
    for across, down in ((count - 1, 0), (0, count - 1)):
        less = (across * (width + GAP) / count, down * (height + GAP + HEADING) / count)
        first = Viewport.fitted(frame, area.adjusted(0, 0, -less[0], -less[1]), wanted, scale, top + HEADING, 0)
        left, upper, wide, high = first.box
        stride = (wide + GAP) * bool(across), (high + GAP + HEADING) * bool(down)
        left, upper = left + (less[0] - across * stride[0]) / 2, upper + (less[1] - down * stride[1]) / 2
        corners = [
            (round((left + k * stride[0]) * scale), round((upper + k * stride[1]) * scale)) for k in range(count)
        ]
        ways.append([replace(first, box=(x / scale, y / scale, wide, high)) for x, y in corners])
    return max(ways, key=lambda panes: panes[0].zoom[0])


def draw_heading(stage: Stage, panes: Panes) -> None:
    painter, plot, (name, figures) = stage.painter, stage.viewport.plot, panes.heading(stage.moment)
    write(
        painter,
        plot.left(),
        plot.top() - 30,
        elided(name, plot.width(), 14, True),
        stage.moment.theme.text,
        14,
        bold=True,
    )
    x = plot.left()
    if not stage.moment.pane and plot.width() > 280:
        write(painter, plot.right(), plot.top() - 12, f"t = {stage.moment.clock}", stage.moment.theme.muted, anchor=1)
    size = next(
        (each for each in (13, 11) if sum(text_width(words, each) + 10 for words, _ in figures) < plot.width()), 9
    )
    for words, colour in figures:
        x += write(painter, x, plot.top() - 12, words, colour, size) + size
