"""The whole picture of the canvas, for the window and for files alike."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from widgets.canvas import diagram, furniture, overlays, panes, strip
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
    panes: list[Viewport]
    chips: list[Chip]
    chip_boxes: list[QRectF]
    strip: object
    """What the strip's label depends on."""
    headed: bool

    @property
    def viewport(self) -> Viewport:
        return self.panes[0]

    @property
    def plot(self) -> QRectF:
        return self.panes[0].plot.united(self.panes[-1].plot)

    @property
    def lively(self) -> QRectF:
        return self.panes[0].lively.united(self.panes[-1].lively).adjusted(0, -panes.HEADING * self.headed, 0, 0)

    def pane_at(self, point: QPointF) -> int:
        """The nearest one."""
        return min(range(len(self.panes)), key=lambda k: QLineF(self.panes[k].plot.center(), point).length())


@dataclass
class Picture:
    """A `live` picture is the window's: its legend also offers what is off, and it may trade pixels for time."""

    live: bool = False
    memory: Memory = field(default_factory=Memory)

    def lay_out(self, moment: Moment, area: QRectF, scale: float) -> Layout:
        scene, shown, view = moment.scene, self._strip(moment), view_of(moment.scene)
        painted = None if self.live else tuple(each.name for each in painted_fields(moment) if not each.is_zero)
        label, count = shown and (shown.label, shown.ends), view.panes.count(scene) if view.panes else 0

        def arrange() -> Layout:
            chips = legend(moment) if painted is None else _key(moment, painted)
            boxes, frame, window = furniture.lay_out_chips(chips, area), moment.frame, scene.view.window
            top = max(TOP, boxes[-1].bottom() - area.top() + 8) if boxes else 14
            if view.diagram:
                viewports = [Viewport.filling(frame, area.adjusted(12, top, -12, -8))]
            elif count:
                viewports = panes.arrange(frame, area, window, scale, top, count)
            else:
                viewports = [Viewport.fitted(frame, area, window, scale, top, strip.WIDE if shown else strip.NARROW)]
            drop = viewports[0].box[1] - area.top() - top - panes.HEADING * bool(count)
            return Layout(viewports, chips, [box.translated(0, drop) for box in boxes], label, bool(count))

        key = (scene.view, scene.experiment, moment.frame, moment.theme, area.getRect(), scale, painted, label, count)
        return self.memory.recall("layout", None, key, arrange)

    def draw_surround(self, painter: QPainter, layout: Layout, moment: Moment, scale: float) -> None:
        """The axes and the legend, which depend on the layout alone."""
        view, first, last = view_of(moment.scene), layout.panes[0].plot, layout.panes[-1].plot
        furniture.draw_chips(painter, layout.chips, layout.chip_boxes, moment.theme)
        for stage in () if view.diagram else self._stages(painter, layout, moment, scale):
            plot = stage.viewport.plot
            furniture.draw_axes(stage, view.axis, plot.bottom() == last.bottom(), plot.left() == first.left())
            if not moment.frame.planar:
                strip.draw_strip_label(stage, self._strip(moment))

    def draw(self, painter: QPainter, layout: Layout, moment: Moment, scale: float) -> None:
        """The lively part, over a background and its surround."""
        view, answer, shade = view_of(moment.scene), moment.result.answer, None
        stages = list(self._stages(painter, layout, moment, scale))
        for stage in stages:
            shade = draw_plot(stage) or shade
            if not view.diagram:
                self._furnish(stage)
        if shade:
            furniture.draw_colour_bar(stages[-1], shade)
        overlays.draw_comparison(stages[0])
        if term := view.lit(moment.scene.view):
            moment = replace(moment, caption=moment.caption or term.sentence)
        overlays.draw_tour(replace(stages[0], moment=moment), layout.plot)
        if answer and answer.notice:
            furniture.draw_banner(painter, layout.plot, answer.notice, moment.theme.terminal, moment.theme, 0)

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

    def _stages(self, painter: QPainter, layout: Layout, moment: Moment, scale: float) -> Iterator[Stage]:
        yield Stage(painter, layout.viewport, moment, self.memory, scale, self.live)
        for pane, viewport in enumerate(layout.panes[1:], 1):
            memory = self.memory.recall(f"pane {pane}", None, None, Memory)
            yield Stage(painter, viewport, replace(moment, pane=pane), memory, scale, self.live)

    def _furnish(self, stage: Stage) -> None:
        painter, plot, moment, view = stage.painter, stage.viewport.plot, stage.moment, view_of(stage.moment.scene)
        if view.panes:
            panes.draw_heading(stage, view.panes)
        painter.save()
        painter.setClipRect(plot)
        if not view.panes:
            furniture.draw_present(stage)
        painter.restore()
        painter.setPen(pen(moment.theme.line))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(plot.adjusted(-0.5, -0.5, 0.5, 0.5))
        edited = replace(stage, moment=moment.as_edited)
        if not moment.frame.planar:
            strip.draw_strip(edited, self._strip(moment))
        draw_handles(edited, view.handles(edited.moment))

    def _strip(self, moment: Moment) -> strip.Strip | None:
        make = view_of(moment.scene).strip
        if moment.frame.planar or not make:
            return None
        moment = moment.as_edited
        return self.memory.recall("strip's curve", moment.result.answer, moment.scene, lambda: make(moment))


def draw_plot(stage: Stage) -> Shade | None:
    """The field and the layers, with nothing written on them. Gives the shade, for its colour bar."""
    painter, plot, moment, chosen = stage.painter, stage.viewport.plot, stage.moment, stage.moment.scene.view
    view = view_of(moment.scene)
    term = view.lit(chosen)
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
    if view.diagram:
        with diagram.scaled(painter, plot.topLeft(), plot.width() / diagram.WIDTH):
            layers = [layer.draw for name, layer in view.layers.items() if name in chosen.layers]
            for draw in (view.diagram, *layers) if moment.result.answer else ():
                draw(stage)
        return None
    shading = view.shadings.get(term.field if term and term.field else chosen.field)
    # What needs only the answer does not wait for the crowds, unless the two are being compared.
    together = view.compares_fields or view.panes or (shading and shading.reads)
    answered = stage if together else replace(stage, moment=moment.as_answered)
    shade = shading.make(answered.moment, stage.memory) if shading else None
    painter.save()
    painter.setClipRect(plot)
    draw_shade(stage, shade)
    if term and not term.field:
        painter.fillRect(plot, faded(moment.theme.field[0], 1 - 2 * UNLIT))
    elif shading and shading.rolls_in and not (moment.frame.planar or moment.scene.is_steady or term):
        dim_the_past(stage)
    draw_ghost(stage)
    for name, layer in view.layers.items():
        lit = term is not None and name in term.layers
        if lit or name in chosen.layers:
            painter.setOpacity(UNLIT if term and not lit else 1.0)
            layer.draw(
                replace(stage, moment=moment.as_edited) if layer.is_paint else stage if layer.reads else answered
            )
    painter.restore()
    return shade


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
        if chip.on and paint and chip.label == paint.label and not moment.scene.kind.finite:
            chips += [replace(chip, label=names[name][0], colour=names[name][1]) for name in painted if name in names]
        elif chip.on and chip.style:
            chips.append(chip)
    return chips
