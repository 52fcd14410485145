"""The whole picture of the canvas, for the window and for files alike."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from lab.scene.discrete import DiscreteScene
from lab.scene.edits import Changes
from lab.scene.model import Scene
from widgets.drawing.context import DrawCache, DrawContext
from widgets.drawing.primitives import draw_banner, pen
from widgets.drawing.render_state import RenderState
from widgets.drawing.theme import faded
from widgets.drawing.viewport import RIGHT, TOP, Viewport
from widgets.layers import diagram, mechanism, panes, strip
from widgets.layers.colour_scale import Shade
from widgets.layers.costs import paint_in
from widgets.layers.crowds import draw_ghost
from widgets.layers.fields import dim_the_past, draw_shade
from widgets.layers.handles import draw_handles
from widgets.render import decorations, overlays
from widgets.render.decorations import Chip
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
    mechanism: Viewport | None

    @property
    def viewport(self) -> Viewport:
        return self.panes[0]

    @property
    def plot(self) -> QRectF:
        return self.panes[0].plot.united(self.panes[-1].plot)

    @property
    def lively(self) -> QRectF:
        lively = self.panes[0].lively.united(self.panes[-1].lively).adjusted(0, -panes.HEADING * self.headed, 0, 0)
        return lively.united(self.mechanism.plot.adjusted(-1, -1, 1, 1)) if self.mechanism else lively

    def pane_at(self, point: QPointF) -> int:
        """The nearest one."""
        return min(range(len(self.panes)), key=lambda k: QLineF(self.panes[k].plot.center(), point).length())


@dataclass
class Picture:
    """A `live` picture is the window's: its legend also offers what is off, and it may trade pixels for time."""

    live: bool = False
    cache: DrawCache = field(default_factory=DrawCache)

    def lay_out(self, state: RenderState, area: QRectF, scale: float) -> Layout:
        scene, shown, view = state.scene, self._strip(state), view_of(state.scene)
        painted = None if self.live else self.cache.recall("paint", scene, None, lambda: paint_in(scene))
        label, split = shown and (shown.label, shown.ends), view.panes_in(scene.view)
        count, offered = split.count(scene) if split else 0, tuple(each.applies(scene) for each in view.layers.values())
        machine = mechanism.mechanism_of(scene)

        def arrange() -> Layout:
            chips = [*legend(state, True), *_offers(state)] if painted is None else _key(state, painted)
            boxes, frame, window = decorations.lay_out_chips(chips, area), state.frame, scene.view.window
            top = max(TOP, boxes[-1].bottom() - area.top() + 8) if boxes else 14
            room, beside = area.adjusted(0, 0, -mechanism.SHARE * area.width() * bool(machine), 0), None
            if machine:
                beside = mechanism.viewport_for(machine, area.adjusted(room.width(), 0, 0, 0), scale, top)
            if view.diagram:
                viewports = [Viewport.filling(frame, area.adjusted(12, top, -12, -8))]
            elif count:
                gap = RIGHT + 6 if _has_two_fields(scene) else panes.GAP
                viewports = panes.arrange(frame, room, window, scale, top, count, gap, strip.WIDE)
            else:
                viewports = [Viewport.fitted(frame, room, window, scale, top, strip.WIDE)]
            drop = viewports[0].box[1] - area.top() - top - panes.HEADING * bool(count)
            return Layout(viewports, chips, [box.translated(0, drop) for box in boxes], label, bool(count), beside)

        key = (
            scene.view,
            scene.experiment,
            state.frame,
            state.theme,
            area.getRect(),
            scale,
            painted,
            label,
            count,
            offered,
            machine,
            scene.axes,
        )
        return self.cache.recall("layout", None, key, arrange)

    def draw_surround(self, painter: QPainter, layout: Layout, state: RenderState, scale: float) -> None:
        """The axes and the legend, which depend on the layout alone."""
        view, first, last = view_of(state.scene), layout.panes[0].plot, layout.panes[-1].plot
        decorations.draw_chips(painter, layout.chips, layout.chip_boxes, state.theme)
        for context in () if view.diagram else self._contexts(painter, layout, state, scale):
            plot = context.viewport.plot
            decorations.draw_axes(context, plot.bottom() == last.bottom(), plot.left() == first.left())
            if context.viewport.strip_width and (shown := self._strip(state)):
                strip.draw_strip_label(context, shown)

    def draw(self, painter: QPainter, layout: Layout, state: RenderState, scale: float) -> None:
        """The lively part, over a background and its surround."""
        view, answer, shade = view_of(state.scene), state.result.answer, None
        contexts = list(self._contexts(painter, layout, state, scale))
        for context in contexts:
            shade = draw_plot(context) or shade
            if not view.diagram:
                self._decorate(context)
            if shade and (context is contexts[-1] or _has_two_fields(state.scene)):
                decorations.draw_colour_bar(context, shade)
        if layout.mechanism:
            mechanism.draw_mechanism(contexts[-1], layout.mechanism)
        overlays.draw_comparison(contexts[0])
        if term := view.lit(state.scene.view):
            state = replace(state, caption=state.caption or term.sentence)
        overlays.draw_tour(replace(contexts[0], state=state), layout.plot)
        if answer and answer.notice:
            draw_banner(painter, layout.plot, answer.notice, state.theme.terminal, state.theme, 0)

    def draw_translucent(
        self, painter: QPainter, layout: Layout, state: RenderState, scale: float, opacity: float
    ) -> None:
        """The plot alone, flattened and then laid over whatever is there."""
        rows, columns = layout.viewport.pixels(scale)
        image = self.cache.recall(
            "flat", None, (rows, columns), lambda: QImage(columns, rows, QImage.Format.Format_RGB32)
        )
        with QPainter(image) as flat:
            flat.scale(scale, scale)
            flat.translate(-layout.viewport.plot.topLeft())
            self.draw(flat, layout, state, scale)
        painter.setOpacity(opacity)
        painter.drawImage(layout.viewport.plot, image)
        painter.setOpacity(1)

    def _contexts(self, painter: QPainter, layout: Layout, state: RenderState, scale: float) -> Iterator[DrawContext]:
        yield DrawContext(painter, layout.viewport, state, self.cache, scale, self.live)
        for pane, viewport in enumerate(layout.panes[1:], 1):
            cache = self.cache.recall(f"pane {pane}", None, None, DrawCache)
            yield DrawContext(painter, viewport, replace(state, pane=pane), cache, scale, self.live)

    def _decorate(self, context: DrawContext) -> None:
        painter, plot, state, view = context.painter, context.viewport.plot, context.state, view_of(context.state.scene)
        if split := view.panes_in(state.scene.view):
            panes.draw_heading(context, split)
        painter.save()
        painter.setClipRect(plot)
        if not (split and state.frame.planar):
            decorations.draw_present(context)
        painter.restore()
        painter.setPen(pen(state.theme.line))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(plot.adjusted(-0.5, -0.5, 0.5, 0.5))
        edited = replace(context, state=state.as_edited)
        if context.viewport.strip_width and (shown := self._strip(state)):
            strip.draw_strip(edited, shown)
        draw_handles(edited, view.handles(edited.state))

    def _strip(self, state: RenderState) -> strip.Strip | None:
        make = view_of(state.scene).strip or strip.terminal_strip
        if state.frame.planar:
            return None
        state = state.as_edited
        return self.cache.recall("strip's curve", state.result.answer, state.scene, lambda: make(state))


def _has_two_fields(scene: Scene) -> bool:
    return scene.view.field_in(0) != scene.view.field_in(1) and not view_of(scene).panes


def draw_plot(context: DrawContext) -> Shade | None:
    """The field and the layers, with nothing written on them. Gives the shade, for its colour bar."""
    painter, plot, state, chosen = context.painter, context.viewport.plot, context.state, context.state.scene.view
    view = view_of(state.scene)
    term = view.lit(chosen)
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
    if view.diagram:
        with diagram.scaled(painter, plot.topLeft(), plot.width() / diagram.WIDTH):
            layers = [layer.draw for name, layer in view.layers.items() if name in chosen.layers]
            for draw in (view.diagram, *layers) if state.result.answer else ():
                draw(context)
        return None
    shading = view.shadings.get(term.field if term and term.field else state.field)
    # What needs only the answer does not wait for the crowds, unless the two are being compared.
    together = view.compares_fields or view.panes_in(chosen) or (shading and shading.reads)
    answered = context if together else replace(context, state=state.as_answered)
    shade = shading.make(answered.state, context.cache) if shading else None
    has_paths = state.rolling_in or any(layer.reads for name, layer in view.layers.items() if name in state.layers)
    painter.save()
    painter.setClipRect(plot)
    draw_shade(context, shade)
    if term and not term.field:
        painter.fillRect(plot, faded(state.theme.field[0], 1 - 2 * UNLIT))
    elif shading and shading.rolls_in and has_paths and not (state.frame.planar or state.scene.is_steady or term):
        dim_the_past(context)
    draw_ghost(context)
    for name, layer in view.layers.items():
        lit = term is not None and name in term.layers
        if (lit or name in state.layers) and not (state.rolling_in and layer.reads) and layer.applies(state.scene):
            painter.setOpacity(UNLIT if term and not lit else 1.0)
            layer.draw(
                replace(context, state=state.as_edited) if layer.is_paint else context if layer.reads else answered
            )
    painter.restore()
    return shade


def legend(state: RenderState, with_companions: bool = False) -> list[Chip]:
    """A chip for each field and each layer, on or off."""
    view, chosen, theme = view_of(state.scene), state.scene.view, state.theme
    paired = _has_two_fields(state.scene)
    unpaired = {"view.split": None} if paired else {}
    chips = [
        Chip(
            each.label,
            each.help,
            theme.text,
            None,
            name in map(chosen.field_in, (0, 1)),
            {"view.field": "none" if chosen.field == name and not paired else name, "view.range": None, **unpaired},
        )
        for name, each in view.shadings.items()
    ]
    for name, layer in reversed(list(view.layers.items())):
        if not layer.applies(state.scene):
            continue
        on, switched = name in (*chosen.layers_in(0), *chosen.layers_in(1)), dict[str, object]()
        if chosen.splits_layers and name in (chosen.split or ()):
            switched["view.split"] = None
        switched["view.layers"] = [
            other for other in view.layers if (not on if other == name else other in chosen.layers)
        ]
        entries = (layer.label, layer.colour, layer.style), *layer.companions * (on and with_companions)
        chips += [Chip(label, layer.help, getattr(theme, ink), style, on, switched) for label, ink, style in entries]
    return chips


def _offers(state: RenderState) -> list[Chip]:
    """The window's legend ends with a menu of what can stand side by side."""
    if not (choices := side_by_side_choices(state.scene)):
        return []
    tip = "Show two layers, or two fields, in panes that share the view and the clock"
    return [Chip("side by side", tip, state.theme.text, "outline", bool(state.scene.view.split), {}, choices)]


def side_by_side_choices(scene: Scene) -> dict[str, Changes]:
    """By the words for each."""
    choices = {words: {"view.split": list(pair)} for words, pair in view_of(scene).pairs(scene).items()}
    return {"One picture": {"view.split": None}, **choices} if choices else {}


def _key(state: RenderState, painted: tuple[str, ...]) -> list[Chip]:
    """The legend of a file, which names only what is there."""
    theme, paint = state.theme, view_of(state.scene).layers.get("cost")
    names = {
        "cost.running": ("cost", theme.penalty),
        "reward": ("reward", theme.reward),
        "cost.walls": ("ruin" if "ruin" in view_of(state.scene).brushes else "walls", theme.wall),
        "cost.goal": ("goal", theme.terminal),
        "world.ice": ("ice", theme.exact_dense),
    }
    chips = []
    for chip in legend(state, True):
        if chip.on and paint and chip.label == paint.label and not isinstance(state.scene, DiscreteScene):
            chips += [replace(chip, label=names[name][0], colour=names[name][1]) for name in painted if name in names]
        elif chip.on and chip.style:
            chips.append(chip)
    return chips
