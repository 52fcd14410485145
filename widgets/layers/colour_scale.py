"""From a field's values to the levels, ticks and contours that show it. The user may choose the colours and range."""

import functools
from dataclasses import dataclass

import numpy as np
lazy import pyqtgraph

from solvers.jit import Array
from solvers.raster.field import DARKEST, LEVELS, LIGHTEST, TONES
from widgets.drawing import numerals
from widgets.drawing.primitives import colour_table, rgb
from widgets.drawing.render_state import RenderState
from widgets.drawing.theme import Theme

CONTOURS = 26
"""At most, across the colour bar."""
BEYOND = 0.6
"""Contours go on past its dim end for this many times its length."""

Ticks = list[tuple[float, str]]


@dataclass(frozen=True)
class Shade:
    """levels: (b, a) over the whole plane, from the bottom up; the ramp covers 0 to 1, and NaN marks a wall.

    ticks: a level and its label, for the colour bar. contours: the gap between them in levels, and one's level.
    blocky: whether its cells are drawn as they are, and not smoothed.
    """

    levels: Array
    ramp: tuple[str, ...]
    title: str
    ticks: Ticks
    contours: tuple[float, float] | None = None
    blocky: bool = False


def shade_of(
    state: RenderState,
    values: Array,
    title: str,
    ramp: tuple[str, ...],
    ends: tuple[float, float],
    *,
    base: float = 0.0,
    peaked: bool = False,
    falling: bool = False,
    blocky: bool = False,
) -> Shade:
    """A field that is `base` + `values`, between two `ends`. One that is `peaked` is shaded by its root, and one that
    is `falling` is brightest where it is least."""
    low, high = chosen_range(state) or ends
    span, ramp = high - low if high > low else 1.0, chosen_ramp(state, ramp)
    with np.errstate(invalid="ignore", over="ignore"):
        shares = (values + (base - low)) * (1 / span) + 0 * values  # the last term makes NaN of infinities
    if peaked:
        places = [tick for share in (1, 0.2) for tick in numerals.even_ticks(low, low + span * share, 4)]
        ticks = spaced([(max((place - low) / span, 0) ** 0.5, label) for place, label in places])
        return Shade(np.sqrt(np.clip(shares, 0, 1)), ramp, title, ticks, blocky=blocky)

    def level(share: Array | float) -> Array:
        return 1 - share if falling else share  # type: ignore[return-value]

    ticks = [(float(level((place - low) / span)), label) for place, label in numerals.even_ticks(low, low + span, 6)]
    lines = [float(level((place - low) / span)) for place, _ in numerals.even_ticks(low, low + span, CONTOURS)]
    contours = (abs(lines[1] - lines[0]), lines[0]) if len(lines) > 1 and lines[0] != lines[1] else None
    return Shade(np.clip(level(shares), -BEYOND, 1 + BEYOND), ramp, title, ticks, contours, blocky)


def chosen_range(state: RenderState) -> tuple[float, float] | None:
    """It belongs to `view.field`, and not to another field in a pane beside that."""
    return state.scene.view.range if state.field == state.scene.view.field else None


def chosen_ramp(state: RenderState, usual: tuple[str, ...]) -> tuple[str, ...]:
    return _colour_map(name) if (name := state.scene.view.colours) else usual


@functools.cache
def _colour_map(name: str) -> tuple[str, ...]:
    if name == "grey":
        return "#101010", "#a0a0a0"
    return tuple(colour.name() for colour in pyqtgraph.colormap.get(name).map(np.linspace(0, 1, 33), "qcolor"))


def spaced(ticks: Ticks) -> Ticks:
    """Without those that would crowd an earlier one."""
    kept: Ticks = []
    for level, label in ticks:
        if 0 <= level <= 1 and all(abs(level - other) > 0.12 for other, _ in kept):
            kept.append((level, label))
    return kept


def _tones() -> Array:
    return np.linspace(DARKEST, LIGHTEST, TONES)[:, None, None]


def _packed(alpha: Array, colours: Array) -> Array:
    red, green, blue = np.moveaxis(np.rint(colours).astype(np.uint32), -1, 0)
    return np.rint(255 * alpha).astype(np.uint32) << 24 | red << 16 | green << 8 | blue


@functools.lru_cache(maxsize=16)
def relief_table(ramp: tuple[str, ...], theme: Theme) -> Array:
    """(tone, level) opaque colours. Contours and one side of each slope go toward the text's colour."""
    plain = colour_table(ramp)[np.linspace(0, 1023, LEVELS).astype(int), None] >> np.array([16, 8, 0]) & 255
    tones = _tones()
    toward, share = np.where(tones > 0, rgb(theme.text), rgb(theme.field[0])), np.where(tones > 0, 0.2, -0.75) * tones
    return _packed(np.ones((TONES, LEVELS)), plain + share * (toward - plain))


@functools.lru_cache(maxsize=4)
def terrain_table(theme: Theme) -> Array:
    """(tone, level) premultiplied colours that lie over a field: grey on high ground and lit slopes, and shadows."""
    tones, levels = _tones(), np.linspace(0, 1, LEVELS)[:, None]
    grey, shadow = np.clip(0.13 * levels + 0.2 * tones, 0, 1), np.clip(-0.8 * tones, 0, 1)
    return _packed(
        (grey + shadow * (1 - grey))[..., 0], grey * rgb(theme.passive) + shadow * (1 - grey) * rgb(theme.field[0])
    )


@functools.lru_cache(maxsize=8)
def glow_table(colour: str) -> Array:
    """(tone, level) one premultiplied colour, which is the more opaque the higher the level."""
    alpha = np.tile(np.linspace(0, 0.42, LEVELS), (TONES, 1))
    return _packed(alpha, alpha[..., None] * rgb(colour))
