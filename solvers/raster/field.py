"""A field of levels, enlarged smoothly and then coloured."""

import numpy as np
from numpy import float32 as single

from solvers.elementary import greater, lesser
from solvers.jit import Array, kernel
from solvers.mesh import between_centres
from solvers.raster.compositing import Surface
from solvers.raster.splat import Placement


@kernel
def shade_field(
    levels: Array,
    table: Array,
    place: Placement,
    widened: Array,
    shades: Array,
    rows: int,
    stride: int,
    surface: Surface,
) -> None:
    """Colour `levels` (row, column), from 0 to 1, by a table. `place` takes the unit square that they cover to pixels.

    `widened` is room for two rows of pixels, and `shades` for one of indices. Only one row in `stride` is worked out.
    """
    (ny, nx), columns, top = levels.shape, len(shades), single(len(table) - 1)
    held = (np.uint32(ny), np.uint32(ny))
    lower, upper = widened[0], widened[1]
    for j in range(rows):
        out = surface.pixels[surface.top + j, surface.left :]
        if j % stride:
            above = surface.pixels[surface.top + j - 1, surface.left :]
            for i in range(columns):
                out[i] = above[i]
            continue
        j0, j1, up = between_centres((j + 0.5 - place.top) / place.down, ny, ny)
        if held != (j0, j1):
            held = j0, j1
            for i in range(columns):
                i0, i1, across = between_centres((i + 0.5 - place.left) * (1 / place.across), nx, nx)
                lower[i] = (levels[j0, i0] + across * (levels[j0, i1] - levels[j0, i0])) * top
                upper[i] = (levels[j1, i0] + across * (levels[j1, i1] - levels[j1, i0])) * top
        for i in range(columns):
            shades[i] = np.int32(lesser(greater(lower[i] + up * (upper[i] - lower[i]), single(0)), top))
        for i in range(columns):
            out[i] = table[shades[i]]
