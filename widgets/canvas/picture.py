"""The whole picture of the canvas, for the window and for files alike."""

from dataclasses import dataclass, field, replace

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from widgets.canvas import furniture, overlays, strip
from widgets.canvas.costs import painted_fields
from widgets.canvas.crowds import draw_ghost
from widgets.canvas.fields import dim_the_past, draw_shade
from widgets.canvas.furniture import Chip
from widgets.canvas.handles import draw_handles
from widgets.canvas.shading import Shade
from widgets.canvas.stage import Memory, Stage
from widgets.canvas.viewport import TOP, Viewport
from widgets.drawing import pen
from widgets.moment import Moment
from widgets.theme import faded
from widgets.views import view_of

UNLIT = 0.14
"""The opacity of all but the term that the dictionary lights up."""


@dataclass(frozen=True)
class Layout:
    viewport: Viewport
    chips: list[Chip]
    chip_boxes: list[QRectF]
    strip: object
    """What the strip's label depends on."""


@dataclass
class Picture:
    """A `live` picture is the window's: its legend also offers what is off, and it may trade pixels for time."""

    live: bool = False
    memory: Memory = field(default_factory=Memory)

    def lay_out(self, moment: Moment, area: QRectF, scale: float) -> Layout:
        scene, shown = moment.scene, self._strip(moment)
        painted = None if self.live else tuple(each.name for each in painted_fields(moment) if not each.is_zero)
        label = shown and (shown.label, shown.ends)

        def arrange() -> Layout:
            chips = legend(moment) if painted is None else _key(moment, painted)
            boxes = furniture.lay_out_chips(chips, area)
            top = max(TOP, boxes[-1].bottom() - area.top() + 8) if boxes else 14
            viewport = Viewport.fitted(
                moment.frame, area, scene.view.window, scale, top, strip.WIDE if shown else strip.NARROW
            )
            return Layout(
                viewport, chips, [box.translated(0, viewport.box[1] - area.top() - top) for box in boxes], label
            )

        key = (scene.view, scene.experiment, moment.frame, moment.theme, area.getRect(), scale, painted, label)
        return self.memory.recall("layout", None, key, arrange)

    def draw_surround(self, painter: QPainter, layout: Layout, moment: Moment, scale: float) -> None:
        """The axes and the legend, which depend on the layout alone."""
        stage = Stage(painter, layout.viewport, moment, self.memory, scale, self.live)
        furniture.draw_axes(stage, view_of(moment.scene).axis)
        furniture.draw_chips(painter, layout.chips, layout.chip_boxes, moment.theme)
        if not moment.frame.planar:
            strip.draw_strip_label(stage, self._strip(moment))

    def draw(self, painter: QPainter, layout: Layout, moment: Moment, scale: float) -> None:
        """The lively part, over a background and its surround."""
        stage, view = Stage(painter, layout.viewport, moment, self.memory, scale, self.live), view_of(moment.scene)
        answer, shade = moment.result.answer, self.draw_plot(painter, layout.viewport, moment, scale)
        painter.save()
        painter.setClipRect(layout.viewport.plot)
        furniture.draw_present(stage)
        painter.restore()
        painter.setPen(pen(moment.theme.line))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(layout.viewport.plot.adjusted(-0.5, -0.5, 0.5, 0.5))
        if not moment.frame.planar:
            strip.draw_strip(stage, self._strip(moment))
        if shade:
            furniture.draw_colour_bar(stage, shade)
        draw_handles(stage, view.handles(moment))
        overlays.draw_comparison(stage)
        term = view.lit(moment.scene.view)
        overlays.draw_tour(
            replace(stage, moment=replace(moment, caption=moment.caption or term.sentence)) if term else stage
        )
        if answer and answer.notice:
            furniture.draw_banner(painter, layout.viewport.plot, answer.notice, moment.theme.terminal, moment.theme, 0)

    def draw_plot(self, painter: QPainter, viewport: Viewport, moment: Moment, scale: float) -> Shade | None:
        """The field and the layers, with nothing written on them. Gives the shade, for its colour bar."""
        stage, chosen = Stage(painter, viewport, moment, self.memory, scale, self.live), moment.scene.view
        view = view_of(moment.scene)
        term = view.lit(chosen)
        shading = view.shadings.get(term.field if term and term.field else chosen.field)
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        shade = shading.make(moment, self.memory) if shading else None
        painter.save()
        painter.setClipRect(viewport.plot)
        draw_shade(stage, shade)
        if term and not term.field:
            painter.fillRect(viewport.plot, faded(moment.theme.field[0], 1 - 2 * UNLIT))
        elif shading and shading.rolls_in and not (moment.frame.planar or moment.scene.is_steady or term):
            dim_the_past(stage)
        draw_ghost(stage)
        for name, layer in view.layers.items():
            lit = term is not None and name in term.layers
            if lit or name in chosen.layers:
                painter.setOpacity(UNLIT if term and not lit else 1.0)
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

    def _strip(self, moment: Moment) -> strip.Strip | None:
        make = view_of(moment.scene).strip
        if moment.frame.planar or not make:
            return None
        return self.memory.recall("strip's curve", moment.result.answer, moment.scene, lambda: make(moment))


def legend(moment: Moment) -> list[Chip]:
    """A chip for each field and each layer, on or off."""
    view, chosen, theme = view_of(moment.scene), moment.scene.view, moment.theme
    chips = [
        Chip(
            each.label,
            each.help,
            theme.text,
            None,
            chosen.field == name,
            {"view.field": "none" if chosen.field == name else name},
        )
        for name, each in view.shadings.items()
    ]
    for name, layer in reversed(list(view.layers.items())):
        switched = {"view.layers": [other for other in view.layers if (other in chosen.layers) != (other == name)]}
        chips.append(
            Chip(layer.label, layer.help, getattr(theme, layer.colour), layer.style, name in chosen.layers, switched)
        )
    return chips


def _key(moment: Moment, painted: tuple[str, ...]) -> list[Chip]:
    """The legend of a file, which names only what is there."""
    theme, paint = moment.theme, view_of(moment.scene).layers.get("cost")
    names = {
        "cost.running": ("cost", theme.penalty),
        "cost.walls": ("walls", theme.wall),
        "cost.goal": ("goal", theme.terminal),
        "world.ice": ("ice", theme.exact_dense),
    }
    chips = []
    for chip in legend(moment):
        if chip.on and paint and chip.label == paint.label:
            chips += [replace(chip, label=names[name][0], colour=names[name][1]) for name in painted if name in names]
        elif chip.on and chip.style:
            chips.append(chip)
    return chips
