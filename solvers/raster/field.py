"""A field of levels, enlarged smoothly and then coloured, with relief and contour lines."""

from typing import NamedTuple

import numpy as np
from numpy import float32 as single

from solvers.elementary import greater, lesser
from solvers.jit import Array, helper, inline, kernel
from solvers.mesh import between_centres
from solvers.raster.compositing import Surface
from solvers.raster.splat import Placement

TONES, LEVELS = 64, 256
"""The shape of a table of colours."""
DARKEST, LIGHTEST = -0.5, 1.5
"""The range of its tones, in which level ground is 0, and a contour line adds 1."""
SLOPE_TONE = 0.45
CLOSEST_LINES = 3.5
"""In line widths. Contours that lie closer fade out."""
_LEVEL, _TONE, _SPACING = range(3)


class Relief(NamedTuple):
    """A line `width` pixels wide lies wherever level·lines + offset is whole. Level 1 stands `height` pixels high."""

    height: float = 0.0
    lines: float = 0.0
    offset: float = 0.5
    width: float = 1.0


def shade_field(
    levels: Array, table: Array, place: Placement, relief: Relief, shape: tuple[int, int], stride: int, surface: Surface
) -> None:
    """Colour `levels` (row, column), from 0 to 1, over a `shape` of pixels. NaN marks a cell that has none.

    `place` takes the unit square that they cover to pixels. Only one row in `stride` is worked out.
    """
    levels, (rows, columns) = np.ascontiguousarray(levels, np.float32), shape
    filled = np.empty((len(levels) + 2, levels.shape[1] + 2), np.float32)
    room = np.empty((3, levels.shape[1]), np.float32), np.empty((7, columns), np.float32)
    _shade(
        levels,
        filled,
        table.reshape(-1),
        place,
        relief,
        *room,
        np.empty((3, columns), np.uint32),
        rows,
        stride,
        surface,
    )


@helper
def _fill_gaps(levels: Array, filled: Array) -> None:
    """A cell with no level takes its neighbours' mean, so that the edge of a wall does not show the grid."""
    ny, nx = levels.shape
    for j in range(ny + 2):
        row, out = levels[min(max(j - 1, 0), ny - 1)], filled[j, 1:]
        below, above, gaps = levels[max(j - 2, 0)], levels[min(j, ny - 1)], 0
        for i in range(nx):
            out[i] = row[i]
            gaps += row[i] != row[i]
        for i in range(nx if gaps else 0):
            if row[i] != row[i]:
                total = count = single(0)
                for each in (below[i], above[i], row[max(i - 1, 0)], row[min(i + 1, nx - 1)]):
                    if each == each:
                        total, count = total + each, count + single(1)
                out[i] = total / count
        filled[j, 0], out[nx] = out[0], out[nx - 1]


@inline
def _or(level: single, otherwise: single) -> single:
    return level if level == level else otherwise


@helper
def _survey(filled: Array, j: int, per_x: single, per_y: single, relief: Relief, out: Array) -> None:
    """For each cell of a row: its level, how it is lit from the upper left, and how far apart its contours lie."""
    left, row, right, below, above = (
        filled[j + 1],
        filled[j + 1, 1:],
        filled[j + 1, 2:],
        filled[j, 1:],
        filled[j + 2, 1:],
    )
    levels, tones, spacings = out[_LEVEL], out[_TONE], out[_SPACING]
    height, density = single(relief.height), single(relief.lines * relief.width)
    for i in range(len(levels)):
        own = _or(row[i], single(0))
        across, up = (_or(right[i], own) - _or(left[i], own)) * per_x, (_or(above[i], own) - _or(below[i], own)) * per_y
        light = (across - up) * height
        levels[i], tones[i] = own, single(SLOPE_TONE) * light / (single(1) + abs(light))
        spacings[i] = single(1) / (np.sqrt(across * across + up * up) * density + single(1e-3))


@kernel
def _shade(
    levels: Array,
    filled: Array,
    table: Array,
    place: Placement,
    relief: Relief,
    surveyed: Array,
    widened: Array,
    indices: Array,
    rows: int,
    stride: int,
    surface: Surface,
) -> None:
    (ny, nx), lefts, rights, shades, shares = levels.shape, indices[0], indices[1], indices[2], widened[6]
    columns, per_x, per_y = len(shades), single(0.5 * nx / place.across), single(-0.5 * ny / place.down)
    lines, offset, per_tone = (
        single(relief.lines),
        single(relief.offset + 2e-3),
        single((TONES - 1) / (LIGHTEST - DARKEST)),
    )
    _fill_gaps(levels, filled)
    for i in range(columns):
        lefts[i], rights[i], shares[i] = between_centres((i + 0.5 - place.left) * (1 / place.across), nx, nx)
    held = (-1, -1)  # the even row and the odd one that are widened
    for j in range(rows):
        out = surface.pixels[surface.top + j, surface.left :]
        if j % stride:
            above = surface.pixels[surface.top + j - 1, surface.left :]
            for i in range(columns):
                out[i] = above[i]
            continue
        j0, j1, up = between_centres((j + 0.5 - place.top) / place.down, ny, ny)
        for row in (int(np.int64(j0)), int(np.int64(j1))):
            if held[row & 1] != row:
                held = (held[0], row) if row & 1 else (row, held[1])
                _survey(filled, row, per_x, per_y, relief, surveyed)
                for part in range(3):
                    coarse, wide = surveyed[part], widened[3 * (row & 1) + part]
                    for i in range(columns):
                        wide[i] = coarse[lefts[i]] + shares[i] * (coarse[rights[i]] - coarse[lefts[i]])
        lower, upper = widened[3 * (j0 & 1) :], widened[3 * (j1 & 1) :]
        for i in range(columns):
            level = lower[_LEVEL, i] + up * (upper[_LEVEL, i] - lower[_LEVEL, i])
            tone = lower[_TONE, i] + up * (upper[_TONE, i] - lower[_TONE, i])
            spacing = lower[_SPACING, i] + up * (upper[_SPACING, i] - lower[_SPACING, i])
            phase = level * lines + offset
            line = greater(single(1) - abs(phase - np.floor(phase + single(0.5))) * spacing, single(0))
            tone += line * lesser(greater(spacing * single(1 / CLOSEST_LINES) - single(1), single(0)), single(1))
            row_start = np.int32(np.int32((tone - single(DARKEST)) * per_tone + single(0.5)) * np.int32(LEVELS))
            column = np.int32(lesser(greater(level, single(0)), single(1)) * single(LEVELS - 1))
            shades[i] = lesser(np.uint32(row_start + column), np.uint32(TONES * LEVELS - 1))
        for i in range(columns):
            out[i] = table[shades[i]]
