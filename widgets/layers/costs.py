"""Drawing what the user painted. It is read over each pixel, so it is sharp at any zoom and nothing is lost."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from lab.fields.field import ON_THE_LINE, Field
from lab.fields.footprints import Footprint
from lab.fields.picture import typical_cost
from lab.fields.tables import cost_table
from lab.scene.model import Scene
from lab.scene.paint import REGIONS
from solvers.jit import Array
from solvers.paths.time_steps import LONGEST_TICK
from solvers.raster.paint import shade_paint
from widgets.drawing.context import MOST_PIXELS, DrawContext
from widgets.drawing.primitives import rgb
from widgets.drawing.theme import Theme

MOVING_PIXELS = 300_000
STRIPE_PERIOD = 7
REGION_WIDTH = 0.015
"""On a line, the start's region is a bar that takes this share of the horizon."""


def painted_fields(scene: Scene) -> list[Field]:
    """From the bottom up."""
    names = "world.ice", "cost.terminal", "end.region", "world.potential", "cost.running"
    ice, terminal, end, hills, running = (Field.of(scene, name) for name in names)
    if not (terminal.formula and terminal.formula.jumps):
        terminal = replace(terminal, formula=None)  # a smooth Φ would hatch the whole plane
    if running.formula and not running.formula.variables:
        running = replace(running, formula=None)  # nor would an even cost say anything
    elif running.formula and scene.frame.is_phase_plane and not running.formula.jumps:
        running = replace(running, formula=None)  # and a smooth one would hide the whole of a phase portrait
    ends = [terminal, end] if len(scene.axes) == 2 else []
    regions = (Field.of(scene, name) for name in ("cost.goal", "cost.walls", "start.region"))
    return [ice, *ends, replace(hills, formula=None), running, *regions]


def paint_in(scene: Scene) -> tuple[str, ...]:
    """The names of the fields that show. A running cost that is somewhere negative shows as a "reward"."""
    names = []
    for field in painted_fields(scene):
        if field.name == "cost.running" and not field.is_zero:
            costs = cost_table(replace(field, coarse=True)).values
            names += [field.name] * bool(costs.max() > 0) + ["reward"] * bool(costs.min() < 0)
        elif not field.is_zero:
            names.append(field.name)
    return tuple(names)


def draw_costs(context: DrawContext) -> None:
    state, viewport = context.state, context.viewport
    fields = context.cache.recall("fields", state.scene, None, lambda: painted_fields(state.scene))
    standing = [field.at(state.time) for field in fields]
    # The window outlines paint that stands at another time, or a stroke outside its span would seem to do nothing.
    waiting = [_waiting(field, now) for field, now in zip(fields, standing, strict=True) if context.hurried]
    paint_layers = [
        (field, on) for on, some in ((False, waiting), (True, standing)) for field in some if not field.is_zero
    ]
    if not paint_layers:
        return
    moving = state.frame.planar and any(field.varies for field, _ in paint_layers)
    scale = context.scale_within(MOVING_PIXELS if moving else MOST_PIXELS)
    painting = context.cache.recall(
        "costs", None, (viewport, scale, state.theme), lambda: _Painting(viewport.pixels(scale), state.theme)
    )
    context.lay(painting.of(context, paint_layers, scale, state.time * moving))


def _waiting(field: Field, now: Field) -> Field:
    standing = set(map(id, now.strokes)) if now is not field else None
    strokes = tuple(stroke for stroke in field.strokes if id(stroke) not in standing) if standing is not None else ()
    return replace(field, formula=None, picture=None, strokes=strokes, span=-1)


class _PaintLayer(NamedTuple):
    """samples: (row, column) from the bottom up. `look` is the cost that is half opaque, the colours, the fill,
    and whether it stands now."""

    field: Field
    samples: Array
    look: tuple[Any, ...]


class _Painting:
    """The pixels of some coats of paint. While a stroke is drawn, only the rows that it changes are redone."""

    def __init__(self, shape: tuple[int, int], theme: Theme) -> None:
        self._solid = rgb(theme.solid, theme.solid)
        self._pixels, self._time = np.zeros(shape, np.int32), 0.0
        self._paint_layers: list[_PaintLayer] = []

    def of(self, context: DrawContext, fields: list[tuple[Field, bool]], scale: float, time: float) -> Array:
        former, paint_layers, changed = self._paint_layers, [], np.zeros(len(self._pixels), bool)
        for place, (field, stands) in enumerate(fields):
            old = former[place] if len(former) == len(fields) else None
            if old and (old.field, self._time) == (field, time) and old.look[-1] == stands:
                paint_layers.append(old)
                continue
            if old and old.look[-1] == stands and (grown := field.growth_from(old.field)):
                paint_layers.append(_grown(context, old, field, grown, scale, changed))
                continue
            look = (*_look(field, stands, context.state.theme), stands)
            paint_layers.append(new := _PaintLayer(field, _sample(context, field, scale), look))
            alike = old is not None and (old.field.name, old.look) == (field.name, new.look)
            changed |= (old.samples != new.samples).any(axis=1) if old and alike else True
        self._paint_layers, self._time = paint_layers, time
        if len(rows := np.flatnonzero(changed)):
            self._shade(max(rows[0] - 1, 0), min(rows[-1] + 2, len(changed)), scale)
        return self._pixels

    def _shade(self, low: int, high: int, scale: float) -> None:
        """An outline needs the rows on either side."""
        (height, width), first = self._pixels.shape, max(low - 1, 0)
        last = min(high + 1, height)
        pixels, diagonal = (
            np.zeros((last - first, width), np.int32),
            np.arange(height - last, height + width + 4, dtype=np.float32),
        )
        hatched = np.clip(np.cos(diagonal * np.float32(2 * np.pi / (STRIPE_PERIOD * scale))) * 1.4, 0.12, 1)
        for field, samples, (half, colours, fill, _) in self._paint_layers:
            stripes, room = (
                hatched if field.name == "cost.terminal" else np.ones_like(hatched),
                np.empty((3, width + 2), np.float32),
            )
            if field.name == "cost.walls" and fill:  # so that the field does not show through
                shade_paint(samples[first:last], half, self._solid, 1.0, stripes, room, pixels)
            shade_paint(samples[first:last], half, np.array(colours, np.float32), fill, stripes, room, pixels)
        self._pixels[height - high : height - low] = pixels[last - high : last - low]


def _grown(
    context: DrawContext, old: _PaintLayer, field: Field, span: tuple[float, float], scale: float, changed: Array
) -> _PaintLayer:
    """Sample again only the rows within a span, and mark them as `changed`. A thin stroke is widened past its own."""
    across, up = context.viewport.pixel_centres(scale)
    low, high = up.searchsorted(span)
    rows = slice(max(low - 3, 0), high + 3)
    if field.frame.planar:
        over = Footprint.sized(*_pixel_sides(across, up), "any")
        old.samples[rows] = field.sample_rows(across, up, rows, np.float32, over)[0]
    else:
        old.samples[rows] = field.sample_columns(up, across, rows, np.float32, _on_a_line(field, across, up))[:, 0].T
    changed[rows] = True
    return old._replace(field=field)


def _pixel_sides(across: Array, up: Array) -> tuple[float, float]:
    width, height = (float(each[1] - each[0]) if len(each) > 1 else 0.0 for each in (across, up))
    return width, height


def _sample(context: DrawContext, field: Field, scale: float) -> Array:
    across, up = context.viewport.pixel_centres(scale)
    width, height = _pixel_sides(across, up)
    timed = bool(field.formula and "t" in field.formula.variables)
    if field.frame.planar:
        # A wall that stands only for an instant shows for the tick that holds it.
        over = Footprint.sized(width, height, "any")._replace(
            durations=(LONGEST_TICK,) * (timed and field.name in REGIONS)
        )
        return field.sample(across, up, np.array([context.state.time]), np.float32, over)[0]
    samples = field.sample(up, ON_THE_LINE, across, np.float32, _on_a_line(field, across, up))[:, 0].T
    samples = np.broadcast_to(samples, (len(up), len(across)))
    return np.array(samples * (across < REGION_WIDTH) if field.name == "start.region" else samples, order="C")


def _on_a_line(field: Field, across: Array, up: Array) -> Footprint:
    (width, height), timed = _pixel_sides(across, up), bool(field.formula and "t" in field.formula.variables)
    return Footprint.sized(height, 0.0, "any")._replace(durations=(width,) * (len(across) * timed))


def _look(field: Field, stands: bool, theme: Theme) -> tuple[float, tuple[float, ...], float]:
    regions = {
        "cost.walls": (theme.wall, 0.1),
        "world.ice": (theme.exact_dense, 0.4),
        "start.region": (theme.text, 0.12),
        "cost.goal": (theme.terminal, 0.14),
        "end.region": (theme.terminal, 0.12),
    }
    graded = {"world.potential": (theme.passive, 0.6), "cost.terminal": (theme.terminal, 0.75)}
    colour, fill = (regions | graded).get(field.name, (theme.penalty, 0.7))
    half, colours = (
        (1e-30, rgb(colour, colour)) if field.name in regions else (_typical(field), rgb(colour, theme.reward))
    )
    if not stands:
        colours, fill = 0.45 * colours + 0.55 * rgb(theme.field[0], theme.field[0]), 0.0
    return half, tuple(colours), fill


def _typical(field: Field) -> float:
    """The cost that is drawn half opaque. It is that of what lies lowest, so painting leaves it alone."""
    if field.formula:
        places, frame = (np.arange(48) + 0.5) / 48, field.frame
        values = field.formula_at(places * frame.width, places[:, None] * frame.height, places[2::4, None, None])
        if largest := float(np.abs(np.float64(values)).max()):
            return largest / 1.5
    if field.picture:
        return typical_cost(field.picture) * 1.3
    return next(
        (abs(stroke.value) for stroke in field.strokes if isinstance(stroke.value, float) and stroke.value), 1.0
    )
