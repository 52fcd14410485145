"""What lies over the plot for a while: the brush, a tour's caption, and the two values being compared."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from lab.scene.frame import PAINT_ASPECT
from lab.scene.paint import TIMELESS
from lab.statistics.estimate import Estimate
from widgets.drawing.context import DrawContext
from widgets.drawing.primitives import draw_banner, draw_swatch, fill_rounded, pen, text_width, write
from widgets.drawing.theme import Theme, faded
from widgets.drawing.viewport import Viewport
from widgets.layers.brushes import ON_STRIP, brush_of
from widgets.views import figures

CAPTION = 18
ROW = 18
POINTER = [(0, 0), (0, 17), (4.2, 13.2), (7, 19.5), (9.6, 18.3), (6.9, 12.2), (12.3, 12.2)]


def draw_brush(
    painter: QPainter, viewport: Viewport, point: QPointF, radius: float, on_strip: bool, colour: str, theme: Theme
) -> None:
    """The outline of what a brush covers. `radius` is a share of the world's longer side."""
    across, up = (radius * zoom for zoom in viewport.zoom)
    across /= 1 if viewport.frame.planar else PAINT_ASPECT
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for outline in (pen(faded(theme.field[0], 0.6), 3), pen(colour, 1.3)):
        painter.setPen(outline)
        if on_strip:
            painter.drawRect(QRectF(viewport.strip.left(), point.y() - up, viewport.strip.width(), 2 * up))
        else:
            painter.drawEllipse(point, across, up)


def draw_tour(context: DrawContext, plot: QRectF) -> None:
    """The brush and a pointer at the tip of the stroke that a tour is drawing, and the caption over the `plot`."""
    painter, viewport, state, theme = context.painter, context.viewport, context.state, context.state.theme
    if stroke := state.brush:
        frame, tip = state.frame, stroke.path.points[-1].tolist()
        if frame.planar:
            a, b = frame.reduce(tuple(tip))
        elif stroke.shape == "curve":
            a, b = 1.02, frame.reduce((tip[0],))[0]
        else:
            a, b = (
                tip[0] / frame.horizon if len(tip) == 2 else TIMELESS.get(stroke.on[0], 0.5),
                frame.reduce((tip[-1],))[0],
            )
        point, radius = QPointF(*viewport.to_canvas(a, b)), (stroke.radius or 0) / frame.length
        on_strip = not frame.planar and stroke.on in ON_STRIP
        painter.save()
        painter.setClipRect(viewport.lively)
        draw_brush(painter, viewport, point, radius, on_strip, getattr(theme, brush_of(stroke).colour), theme)
        painter.setPen(pen(theme.field[0], 1.2))
        painter.setBrush(faded(theme.text, 1))
        painter.drawPolygon([point + QPointF(*corner) for corner in POINTER])
        painter.restore()
    if state.caption.strip():
        size = CAPTION if plot.width() > 450 else 13
        draw_banner(painter, plot, state.caption, theme.text, theme, 1, size)


def draw_comparison(context: DrawContext) -> None:
    painter, plot, state, theme = context.painter, context.viewport.plot, context.state, context.state.theme
    ghost, headline = state.ghost, state.ghost and state.result.headline
    if not (ghost and headline):
        return
    rows = [
        ("pinned", _value(ghost.symbol, ghost.figure), theme.ghost),
        ("now", _value(*headline), theme.steered),
    ]
    labels, widest = text_width("pinned", 12) + 36, max(text_width(figure, 12, True) for _, figure, _ in rows)
    box = QRectF(plot.left() + 5, plot.top() + (28 if state.frame.planar else 5), labels + widest + 10, 2 * ROW + 8)
    fill_rounded(painter, box, faded(theme.card, 0.85), 6)
    for number, (label, figure, colour) in enumerate(rows):
        y = box.top() + 4 + (number + 0.5) * ROW
        draw_swatch(painter, box.left() + 7, y, colour, "dots")
        write(painter, box.left() + 27, y, label, theme.muted)
        write(painter, box.left() + labels, y, figure, colour, bold=True)


def _value(symbol: str, figure: Estimate) -> str:
    return f"{symbol} {'' if figure.error is None or figure.is_unconverged else '= '}{figures.figure(figure)}"
