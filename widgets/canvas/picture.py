"""The whole picture of the canvas, for the window and for files alike."""

from dataclasses import dataclass, field

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from lab.scene.model import View
from widgets.canvas import furniture, overlays
from widgets.canvas.costs import draw_terminal_strip, painted_fields
from widgets.canvas.fields import dim_the_past, draw_shade
from widgets.canvas.furniture import Chip
from widgets.canvas.shading import Shade
from widgets.canvas.stage import Memory, Stage
from widgets.canvas.viewport import TOP, Viewport
from widgets.drawing import pen
from widgets.moment import Moment
from widgets.theme import Theme
from widgets.views.steer import LAYERS, SHADINGS


@dataclass(frozen=True)
class Layout:
    viewport: Viewport
    chips: list[Chip]
    chip_boxes: list[QRectF]


@dataclass
class Picture:
    """A `live` picture is the window's: its legend also offers what is off, and it may trade pixels for time."""

    live: bool = False
    memory: Memory = field(default_factory=Memory)

    def lay_out(self, moment: Moment, area: QRectF, scale: float) -> Layout:
        view = moment.scene.view
        if not (self.live or any(not field.is_zero for field in painted_fields(moment))):
            view = view.model_copy(update={"layers": tuple(name for name in view.layers if name != "cost")})

        def arrange() -> Layout:
            chips = [chip for chip in legend(view, moment.theme) if self.live or (chip.on and chip.style)]
            boxes = furniture.lay_out_chips(chips, area)
            top = max(TOP, boxes[-1].bottom() - area.top() + 8) if boxes else 14
            viewport = Viewport.fitted(moment.frame, area, view.window, scale, top)
            return Layout(viewport, chips, [box.translated(0, viewport.box[1] - area.top() - top) for box in boxes])

        return self.memory.recall("layout", None, (view, moment.frame, moment.theme, area.getRect(), scale), arrange)

    def draw_surround(self, painter: QPainter, layout: Layout, moment: Moment, scale: float) -> None:
        """The axes and the legend, which depend on the layout alone."""
        furniture.draw_axes(Stage(painter, layout.viewport, moment, self.memory, scale, self.live))
        furniture.draw_chips(painter, layout.chips, layout.chip_boxes, moment.theme)

    def draw(self, painter: QPainter, layout: Layout, moment: Moment, scale: float) -> None:
        """The lively part, over a background and its surround."""
        stage = Stage(painter, layout.viewport, moment, self.memory, scale, self.live)
        answer, shade = moment.result.answer, self.draw_plot(painter, layout.viewport, moment, scale)
        painter.save()
        painter.setClipRect(layout.viewport.plot)
        furniture.draw_present(stage)
        painter.restore()
        painter.setPen(pen(moment.theme.line))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(layout.viewport.plot.adjusted(-0.5, -0.5, 0.5, 0.5))
        if not moment.frame.planar:
            draw_terminal_strip(stage)
        if shade:
            furniture.draw_colour_bar(stage, shade)
        furniture.draw_handles(stage)
        overlays.draw_comparison(stage)
        overlays.draw_tour(stage)
        if answer and answer.notice:
            furniture.draw_banner(painter, layout.viewport.plot, answer.notice, moment.theme.terminal, moment.theme, 0)

    def draw_plot(self, painter: QPainter, viewport: Viewport, moment: Moment, scale: float) -> Shade | None:
        """The field and the layers, with nothing written on them. Gives the shade, for its colour bar."""
        stage, view = Stage(painter, viewport, moment, self.memory, scale, self.live), moment.scene.view
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        shade = SHADINGS[view.field].make(moment, self.memory) if view.field in SHADINGS else None
        painter.save()
        painter.setClipRect(viewport.plot)
        draw_shade(stage, shade)
        if not moment.frame.planar and view.field in ("value", "desirability"):
            dim_the_past(stage)
        for name, layer in LAYERS.items():
            if name in view.layers:
                layer.draw(stage)
        painter.restore()
        return shade

    def draw_translucent(self, painter: QPainter, layout: Layout, moment: Moment, scale: float, opacity: float) -> None:
        """The plot alone, flattened and then laid over whatever is there."""
        rows, columns = layout.viewport.pixels(scale)
        image = self.memory.recall(
            "flat", None, (rows, columns), lambda: QImage(columns, rows, QImage.Format.Format_RGB32)
        )
        with QPainter(image) as flat:
            flat.scale(scale, scale)
            flat.translate(-layout.viewport.plot.topLeft())
            self.draw(flat, layout, moment, scale)
        painter.setOpacity(opacity)
        painter.drawImage(layout.viewport.plot, image)
        painter.setOpacity(1)


def legend(view: View, theme: Theme) -> list[Chip]:
    chips = [
        Chip(
            shading.label,
            shading.help,
            theme.text,
            None,
            view.field == name,
            {"view.field": "none" if view.field == name else name},
        )
        for name, shading in SHADINGS.items()
    ]
    for name, layer in reversed(LAYERS.items()):
        switched = [other for other in LAYERS if (other in view.layers) != (other == name)]
        chips.append(
            Chip(
                layer.label,
                layer.help,
                getattr(theme, layer.colour),
                layer.style,
                name in view.layers,
                {"view.layers": switched},
            )
        )
    return chips
