"""A grid of numbers as text, so that a preset can carry an imported picture."""

import base64
import re
import zlib
from typing import Any

import numpy as np

LONGEST_SIDE = 2048


class Raster(str):
    """ "COLUMNSxROWS", then little-endian float32 rows from the bottom up, deflated and in base 64.

    `levels` is (row, column): ∞ is a wall, and NaN is unknown.
    """

    levels: Any

    def __init__(self, text: str) -> None:
        shape = re.match(r"\s*(\d{1,9})x(\d{1,9})\s", text)
        if not shape:
            raise ValueError("should be a raster that `psilab import` wrote")
        columns, rows = int(shape[1]), int(shape[2])
        if not (1 <= columns <= LONGEST_SIDE and 1 <= rows <= LONGEST_SIDE):
            raise ValueError(f"each side of the raster should be from 1 to {LONGEST_SIDE:,} cells")
        try:
            inflater = zlib.decompressobj()
            content = inflater.decompress(base64.b64decode(text[shape.end() :]), 4 * rows * columns + 1)
            self.levels = np.frombuffer(content, "<f4").reshape(rows, columns)
            whole = inflater.eof
        except ValueError, zlib.error:
            whole = False
        if not whole:
            raise ValueError("the raster is cut short or damaged; import its file again")

    @classmethod
    def of(cls, levels: Any) -> Raster:
        """The text that holds `levels` (row, column)."""
        packed = base64.encodebytes(zlib.compress(np.ascontiguousarray(levels, "<f4").tobytes()))
        return cls(f"{levels.shape[1]}x{levels.shape[0]}\n{packed.decode()}")
