"""Particles and paths as ink on a sheet of pixels, and ink as a premultiplied ARGB image."""

from typing import NamedTuple

import numpy as np
from numpy import float32 as single

from solvers.elementary import greater, lesser
from solvers.jit import Array, inline, kernel
from solvers.raster.compositing import Surface, argb, next_marked, over


class Placement(NamedTuple):
    """Pixel coordinates are left + across·a and top + down·b, for a point (a, b)."""

    left: float
    across: float
    top: float
    down: float


@kernel
def ink_dots(
    first: Array, second: Array, amounts: Array, place: Placement, radius: float, hollow: bool, sheet: Array
) -> None:
    """Add a soft dot or ring of this `radius` in pixels to the `sheet`, for each point and its amount."""
    rise, fall = single(5.7 if hollow else 1), single(8.1 * hollow)
    # Every dot covers a square of one size, so that no branch in these short loops is mispredicted.
    rows, columns = sheet.shape
    side, falloff, flat = min(int(np.ceil(2 * radius)), rows, columns), single(1 / radius**2), sheet.reshape(-1)
    for p in range(len(amounts)):
        x, y = place.left + place.across * first[p] - 0.5, place.top + place.down * second[p] - 0.5
        if not (amounts[p] > 0 and -radius < x < columns + radius and -radius < y < rows + radius):
            continue
        left, top = min(max(int(x - radius + 1), 0), columns - side), min(max(int(y - radius + 1), 0), rows - side)
        amount, up = amounts[p], single(top - y)
        for j in range(top, top + side):
            remaining, across, at = single(1) - up * up * falloff, single(left - x), np.uint64(j * columns + left)
            for i in range(side):
                depth = remaining - across * across * falloff
                flat[at + np.uint64(i)] += amount * greater(depth * (rise - fall * depth), single(0))
                across += single(1)
            up += single(1)


@inline
def _ink_segment(x: float, y: float, to_x: float, to_y: float, amount: float, width: float, sheet: Array) -> None:
    """Step along the longer axis a pixel at a time, and share the ink among the pixels across."""
    steep = abs(to_y - y) > abs(to_x - x)
    (start, end, offset, rise) = (y, to_y, x, to_x - x) if steep else (x, to_x, y, to_y - y)
    length, breadth = sheet.shape if steep else sheet.shape[::-1]
    if not abs(end - start) > 0:
        return
    slope = rise / (end - start)
    half = width * np.sqrt(1 + slope * slope) / 2
    for k in range(int(np.ceil(max(min(start, end), 0.0))), int(np.ceil(min(max(start, end), length)))):
        middle = offset + slope * (k - start)
        for n in range(int(max(middle - half + 0.5, 0.0)), int(min(middle + half + 1.5, breadth))):
            covered = min(middle + half, n + 0.5) - max(middle - half, n - 0.5)
            sheet[np.uint32(k if steep else n), np.uint32(n if steep else k)] += amount * max(covered, 0.0)


@kernel
def ink_paths(
    first: Array,
    second: Array,
    amounts: Array,
    fading: Array,
    place: Placement,
    width: float,
    longest: tuple[float, float],
    sheet: Array,
) -> None:
    """Polylines (time, path), each segment inked by its path's amount times its time's fading. NaN ends a path, and a
    segment that is not shorter than the `longest` across and up is left out."""
    for time in range(len(first) - 1):
        for p in range(len(amounts)):
            x, y = place.left + place.across * first[time, p], place.top + place.down * second[time, p]
            to_x, to_y = place.left + place.across * first[time + 1, p], place.top + place.down * second[time + 1, p]
            if amounts[p] > 0 and abs(to_x - x) < longest[0] and abs(to_y - y) < longest[1]:
                _ink_segment(x - 0.5, y - 0.5, to_x - 0.5, to_y - 0.5, amounts[p] * fading[time], width, sheet)


@kernel
def develop(sheet: Array, colour: Array, dense_colour: Array, rivals: Array, surface: Surface) -> None:
    """Ink saturates smoothly, and where it piles up it shifts toward a second colour. Leaves the sheet blank.

    `rivals` holds the most ink that any earlier sheet had at each pixel, and the one with more takes the pixel. So two
    crowds neither hide each other nor mix to a third colour. If it is a single row of zeros, there are no rivals.
    """
    remembered = single(len(rivals) > 1)
    red, green, blue, bits = colour[0], colour[1], colour[2], sheet.view(np.int32)
    more_red, more_green, more_blue = dense_colour[0] - red, dense_colour[1] - green, dense_colour[2] - blue
    for j in range(len(sheet)):
        last = 0
        while last < sheet.shape[1]:
            first, last = next_marked(bits[j], last)
            inks, out = sheet[j, first:last], surface.pixels[surface.top + j, surface.left + first :]
            others = rivals[j % len(rivals), first:]
            for k in range(len(inks)):
                ink, other = inks[k], others[k]
                alpha = single(1) - single(1) / (single(1) + ink * (single(1) + single(0.5) * ink))
                alpha = lesser(alpha + other, single(1)) if ink > other else single(0)
                others[k] = greater(ink, other) * remembered
                dense = ink * ink / (ink * ink + single(40))
                r, g, b = red + dense * more_red, green + dense * more_green, blue + dense * more_blue
                out[k], inks[k] = over(argb(alpha, alpha * r, alpha * g, alpha * b), out[k]), single(0)
