"""Drawing what the user painted. It is sampled at the pixels, so it is sharp at any zoom and needs no solve."""

from dataclasses import replace

import numpy as np

from lab.scene.fields import Field
from lab.scene.underlay import typical_cost
from solvers.jit import Array
from solvers.raster.paint import shade_paint
from widgets.canvas.stage import Stage
from widgets.drawing import rgb
from widgets.moment import Moment

MOST_PIXELS = 4_000_000
MOVING_PIXELS = 300_000
STRIPE_PERIOD = 7
REGION_WIDTH = 0.015
"""On a line, the start's region is a bar that takes this share of the horizon."""


def painted_fields(moment: Moment) -> list[Field]:
    """From the bottom up."""
    problem, terminal = moment.problem, moment.problem.terminal.field
    if not (terminal.formula and terminal.formula.jumps):
        terminal = replace(terminal, formula=None)  # a smooth Φ would hatch the whole plane
    running = problem.running
    if running.formula and not running.formula.variables:
        running = replace(running, formula=None)  # nor would an even rent say anything
    ends = [terminal, Field.of(moment.scene, "end.region")] if moment.frame.planar else []
    hills = replace(problem.motion.potential, formula=None)
    return [
        Field.of(moment.scene, "world.ice"),
        *ends,
        hills,
        running,
        problem.goal_field,
        problem.wall_field,
        problem.origin.region,
    ]


def draw_costs(stage: Stage) -> None:
    moment, viewport, fields = stage.moment, stage.viewport, painted_fields(stage.moment)
    standing = [field.at(moment.time) for field in fields]
    # The window outlines paint that stands at another time, or a stroke outside its span would seem to do nothing.
    waiting = [_waiting(field, now) for field, now in zip(fields, standing, strict=True) if stage.hurried]
    coats = [(field, on) for on, some in ((False, waiting), (True, standing)) for field in some if not field.is_zero]
    if not coats:
        return
    moving = moment.frame.planar and any(field.varies for field, _ in coats)
    scale = stage.scale_within(MOVING_PIXELS if moving else MOST_PIXELS)
    key = (tuple(coats), viewport, scale, moment.theme, moment.time * moving)
    pixels = stage.memory.recall("costs", None, key, lambda: _shade(stage, coats, scale))
    stage.lay(pixels)


def _waiting(field: Field, now: Field) -> Field:
    standing = set(map(id, now.strokes)) if now is not field else None
    strokes = tuple(stroke for stroke in field.strokes if id(stroke) not in standing) if standing is not None else ()
    return replace(field, formula=None, picture=None, strokes=strokes, span=-1)


def _shade(stage: Stage, coats: list[tuple[Field, bool]], scale: float) -> Array:
    moment, theme = stage.moment, stage.moment.theme
    across, up = stage.viewport.pixel_centres(scale)
    pixels = np.zeros((len(up), len(across)), np.int32)
    diagonal = np.arange(len(up) + len(across) + 4, dtype=np.float32)
    for field, stands in coats:
        if moment.frame.planar:
            samples = field.sample(across, up, np.array([moment.time]), np.float32)[0]
        else:
            samples = np.broadcast_to(field.sample(up, np.zeros(1), across, np.float32)[:, 0].T, pixels.shape).copy()
        stripes = np.ones_like(diagonal)
        if field.name == "cost.walls":
            everywhere = field.formula and not field.formula.variables  # then what counts is what has been cleared
            half, colours, fill = 1e-30, rgb(theme.wall, theme.wall), 0.3 if everywhere else 0.72
        elif field.name == "world.ice":
            half, colours, fill = 1e-30, rgb(theme.exact_dense, theme.exact_dense), 0.4
        elif field.name == "start.region":
            half, colours, fill = 1e-30, rgb(theme.text, theme.text), 0.12
            if not moment.frame.planar:
                samples *= across < REGION_WIDTH
        elif field.name in ("cost.goal", "end.region"):
            half, colours, fill = (
                1e-30,
                rgb(theme.terminal, theme.terminal),
                0.66 if field.name == "cost.goal" else 0.12,
            )
        elif field.name == "world.potential":
            half, colours, fill = _typical(field), rgb(theme.passive, theme.reward), 0.6
        elif field.name == "cost.terminal":
            half, colours, fill = _typical(field), rgb(theme.terminal, theme.reward), 0.75
            stripes = np.clip(np.cos(diagonal * np.float32(2 * np.pi / (STRIPE_PERIOD * scale))) * 1.4, 0.12, 1)
        else:
            half, colours, fill = _typical(field), rgb(theme.penalty, theme.reward), 0.7
        if not stands:
            colours, fill = 0.45 * colours + 0.55 * rgb(theme.field[0], theme.field[0]), 0.0
        shade_paint(samples, half, colours, fill, stripes, np.empty((3, len(across) + 2), np.float32), pixels)
    return pixels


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
