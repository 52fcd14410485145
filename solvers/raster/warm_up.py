"""A call to each drawing kernel, so that the window never waits for one to compile."""

import numpy as np

from solvers.raster.compositing import Surface, lay_over
from solvers.raster.field import LEVELS, TONES, Relief, shade_field
from solvers.raster.paint import shade_paint
from solvers.raster.splat import Placement, develop, ink_dots, ink_paths


def load_raster_kernels() -> None:
    """Call each drawing kernel once."""
    row, sheet, pixels = np.zeros(8, np.float32), np.zeros((3, 3), np.float32), np.zeros((3, 3), np.int32)
    place = Placement(0.0, 1.0, 0.0, 1.0)
    ink_dots(row, row, row, place, 1.0, False, sheet)
    ink_paths(sheet, sheet, row[:3], row, place, 1.0, (1.0, 1.0), sheet)
    develop(sheet, row, row, sheet.copy(), Surface(pixels))
    lay_over(pixels.copy(), 3, Surface(pixels))
    shade_field(sheet, np.zeros((TONES, LEVELS), np.uint32), place, Relief(), (3, 3), 1, Surface(pixels.copy()))
    shade_paint(sheet, 1.0, row, 1.0, row, np.zeros((3, 5), np.float32), pixels)
