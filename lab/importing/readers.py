"""Pictures and arrays, read as levels on a rectangle of the plane."""

import io
import math
import struct
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
lazy from PIL import Image, ImageOps, TiffImagePlugin, UnidentifiedImageError

from lab.errors import InputError
from lab.scene.raster import LONGEST_SIDE, Raster
from lab.scene.types import LARGEST
from solvers.jit import Array

MOST_CELLS = 64_000_000
LONGEST_SHADED = 1024
"""A picture of costs is kept no finer than particles read it."""
FORMATS = ("PNG", "JPEG", "PPM", "BMP", "TIFF", "GIF")
LUMA = (299, 587, 114)
"""The weights of red, green and blue in Rec. 601, in thousandths."""
PICTURE_LENGTH = 10
TWO_TONE = 0.9
"""A picture with this share of its pixels near black or white is a drawing of walls."""


@dataclass(frozen=True)
class Reading:
    """`picture` is the preset's table. `in_metres` marks a robot's map, and `priced` says that levels are costs."""

    picture: dict[str, Any]
    notes: list[str] = field(default_factory=list)
    in_metres: bool = False
    priced: bool = False


def read_picture(path: Path) -> Reading:
    """Dark is costly, or wall. What is transparent counts as white paper."""
    shade, opacity = read_image(path, upright=True)
    darkness = (1 - shade) * (1 if opacity is None else opacity)
    drawn = np.mean(np.abs(darkness - 0.5) > 0.3) > TWO_TONE and darkness.max() > 0.5
    cell = PICTURE_LENGTH / max(darkness.shape)
    longest, wall_level = (LONGEST_SIDE, 0.5) if drawn else (LONGEST_SHADED, None)
    picture, notes = placed(darkness, (0, 0), cell, longest, wall_level)
    if drawn:
        return Reading(
            picture | {"wall_level": wall_level}, [*notes, "Dark is wall. Empty picture.wall_level to make it cost."]
        )
    return Reading(picture, [*notes, "Dark is costly. Set picture.wall_level, such as to 0.5, to make it wall."])


def read_array(path: Path) -> Reading:
    """Costs as an image would show them: row 0 is the top. A cell is one unit wide."""
    try:
        costs = np.lib.format.open_memmap(path, "r")
    except ValueError, EOFError, OverflowError, SyntaxError, TokenError, TypeError:
        raise InputError("it is not a whole array of numbers; write it with numpy.save") from None
    if costs.ndim != 2 or not costs.size or costs.dtype.kind not in "buif":
        raise InputError(f"it holds {costs.dtype} in the shape {costs.shape}; give real numbers in two dimensions")
    _check_size(*costs.shape)
    if ((np.abs(costs, dtype=np.float64) > LARGEST) & (costs != np.inf)).any():
        raise InputError(f"it holds a cost beyond ±{LARGEST:g}; use inf for a wall")
    picture, notes = placed(np.array(costs[::-1], np.float32), (0, 0), 1.0, LONGEST_SIDE, math.inf)
    return Reading(picture | {"cost": 1.0}, notes, priced=True)


def read_image(path: Path, upright: bool) -> tuple[Array, Array | None]:
    """The luma, and the opacity if there is any: from 0 to 1, with rows from the bottom up."""
    try:
        # Pillow warns of damaged tags, which do not matter, and of a large picture, which is judged here.
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=FORMATS) as opened:
            _check_size(*opened.size)
            image = _with_unlabelled_alpha(opened, path)
            image = (ImageOps.exif_transpose(image) if upright else None) or image
            if image.mode.startswith(("I", "F")):  # converting would clip 16 bits to 8
                deep, clear = np.asarray(image, np.float32)[::-1], image.info.get("transparency")
                shade = np.clip(np.nan_to_num(deep / (1 if image.mode == "F" else 65_535)), 0, 1)
                return shade, None if clear is None else (deep != clear).astype(np.float32)
            pixels = np.asarray(image.convert("RGBA"))[::-1]
            opacity = pixels[:, :, 3] / np.float32(255) if image.has_transparency_data else None
            luma = sum(pixels[:, :, colour] * np.uint32(weight) for colour, weight in enumerate(LUMA))
            # Rounded to 16 bits and then cut to 8, as by GraphicsMagick, which reads Nav2's maps.
            return np.asarray((luma * 257 + 500) // 257_000, np.float32) / 255, opacity
    except Image.DecompressionBombError:
        raise InputError(f"it has more than the limit of {MOST_CELLS:,} cells") from None
    except UnidentifiedImageError, ValueError, SyntaxError, TypeError:
        raise InputError("it is not a whole PNG, JPEG, PGM, BMP, TIFF or GIF picture") from None


def _with_unlabelled_alpha(image: Image.Image, path: Path) -> Image.Image:
    """GraphicsMagick, and so Nav2, labels a TIFF's alpha as unspecified data, which Pillow would drop."""
    tag = TiffImagePlugin.EXTRASAMPLES
    if not isinstance(image, TiffImagePlugin.TiffImageFile) or image.tag_v2.get(tag) != (0,):
        return image
    content = path.read_bytes()
    unspecified, alpha = (struct.pack(f"{'<' if content[:2] == b'II' else '>'}HHIH", tag, 3, 1, it) for it in (0, 2))
    return Image.open(io.BytesIO(content.replace(unspecified, alpha)), formats=("TIFF",))


def placed(
    levels: Array, origin: tuple[float, float], cell: float, longest: int, wall_level: float | None
) -> tuple[dict[str, Any], list[str]]:
    """The table for levels whose lower left corner is at `origin`. Too many are merged: by their mean, or if
    there is a `wall_level` by the worst of them, so that no thin wall or strip of unknown ground is lost."""
    merged, notes = math.ceil(max(levels.shape) / longest), []
    up, across = (min(merged, side) for side in levels.shape)  # or a thin strip would be padded to a vast size
    if merged > 1:
        notes.append(f"It is over {longest:,} cells long, so each {across} × {up} were merged into one.")
        levels = np.pad(levels, [(0, -levels.shape[0] % up), (0, -levels.shape[1] % across)], mode="edge")
        blocks = levels.reshape(levels.shape[0] // up, up, -1, across)
        if wall_level is None:
            levels = np.round(blocks.mean(axis=(1, 3)) * 255) / 255
        else:
            known = np.fmax.reduce(blocks, axis=(1, 3))
            levels = np.where(known >= wall_level, known, blocks.max(axis=(1, 3)))
    x, y = (
        [float(f"{end:.12g}") for end in (low, low + count * cell * block)]
        for low, count, block in zip(origin, levels.shape[::-1], (across, up), strict=True)
    )
    return {"x": x, "y": y, "data": Raster.of(levels)}, notes


def _check_size(*sides: int) -> None:
    if math.prod(sides) > MOST_CELLS:
        raise InputError(f"it has {math.prod(sides):,} cells, and the limit is {MOST_CELLS:,}")
