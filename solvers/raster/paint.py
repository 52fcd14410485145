"""Costs and walls, sampled at the pixels, as a premultiplied ARGB image with soft, outlined edges."""

import numpy as np
from numpy import float32 as single

from solvers.elementary import greater, lesser
from solvers.jit import Array, inline, kernel
from solvers.raster.compositing import argb, over

RIM = 1.1


@inline
def _smooth(above: Array, row: Array, below: Array, i: int) -> tuple[single, single]:
    """The mean around pixel i + 1, and how sharply it changes there."""
    left, right = above[i] + row[i] + row[i] + below[i], above[i + 2] + row[i + 2] + row[i + 2] + below[i + 2]
    top = above[i] + above[i + 1] + above[i + 1] + above[i + 2]
    bottom = below[i] + below[i + 1] + below[i + 1] + below[i + 2]
    middle = above[i + 1] + row[i + 1] + row[i + 1] + below[i + 1]
    across, down = right - left, bottom - top
    return (left + right + middle + middle) * single(1 / 16), np.sqrt(across * across + down * down) * single(0.25)


@kernel
def shade_paint(
    values: Array, scale: float, colours: Array, fill: float, stripes: Array, levels: Array, pixels: Array
) -> None:
    """Lay one field over `pixels`, whose rows run the other way from those of `values`.

    Opacity is fill·v/(v + scale). `colours` holds that of positive values, then of negative ones. The fill is
    multiplied by `stripes[row + column]`. `levels` is room for three rows with a border.
    """
    rows, columns = pixels.shape
    half, most = single(scale), single(fill)
    red, green, blue, other_red, other_green, other_blue = (
        colours[0],
        colours[1],
        colours[2],
        colours[3],
        colours[4],
        colours[5],
    )
    blank_rows = 0
    for j in range(rows + 2):
        level, source, marked = levels[j % 3], values[min(max(rows - j, 0), rows - 1)], 0
        inner = level[1:]
        for i in range(columns):
            inner[i] = source[i] / (abs(source[i]) + half)
            marked += source[i] != 0
        level[0], level[columns + 1] = level[1], level[columns]
        blank_rows = 0 if marked else blank_rows + 1
        if j < 2 or blank_rows > 2:
            continue
        above, row, out, hatch = levels[(j - 2) % 3], levels[(j - 1) % 3], pixels[j - 2], stripes[j:]
        for i in range(columns):
            mean, edge = _smooth(above, row, level, i)
            alpha = lesser(
                abs(mean) * most * hatch[i] + greater(edge - single(0.02), single(0)) * single(RIM), single(1)
            )
            r, g, b = (red, green, blue) if mean >= 0 else (other_red, other_green, other_blue)
            out[i] = over(argb(alpha, alpha * r, alpha * g, alpha * b), out[i])
