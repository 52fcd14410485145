"""Frames into an MP4 or a GIF, one at a time, so that memory does not grow with the clip."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
lazy import av
lazy from PIL import Image
lazy from scipy.spatial import KDTree

from solvers.jit import Array

Encode = Callable[[Array], None]
"""Takes a frame of opaque ARGB pixels (row, column)."""

BT709 = 1
X264 = {"preset": "superfast", "crf": "19", "threads": "2"}
"""The number of threads is fixed, because it changes the bytes."""
COLOURS = 255
"""The last of a GIF's 256 is left for the pixels that are as in the frame before."""


@contextmanager
def mp4(path: Path, size: tuple[int, int], rate: int) -> Iterator[Encode]:
    with av.open(str(path), "w", "mp4", options={"movflags": "+faststart"}) as container:
        stream = container.add_stream("libx264", rate, options=X264)
        stream.cctx.width, stream.cctx.height, stream.cctx.pix_fmt = *size, "yuv420p"
        tags = stream.cctx
        tags.colorspace = tags.color_primaries = tags.color_trc = BT709
        converter = av.video.reformatter.VideoReformatter()

        def encode(pixels: Array) -> None:
            frame = av.VideoFrame.from_numpy_buffer(pixels.view(np.uint8).reshape(*pixels.shape, 4), "bgra")
            container.mux(stream.encode(converter.reformat(frame, format="yuv420p", dst_colorspace=BT709)))

        yield encode
        container.mux(stream.encode())


@contextmanager
def gif(path: Path, size: tuple[int, int], rate: int, samples: Sequence[Array], inks: Array) -> Iterator[Encode]:
    """One palette, of the `inks` (n, 3) and colours from the `samples`, serves every frame. So nothing flickers."""

    palette = np.concatenate([inks.astype(np.uint8), _palette(samples, COLOURS - len(inks))])
    nearest, places = KDTree(palette), np.full(2**24, COLOURS, np.uint8)
    table = np.pad(palette, [(0, 256 - len(palette)), (1, 0)], constant_values=255)
    with av.open(str(path), "w", "gif", options={"loop": "0"}) as container:
        stream: Any = container.add_stream("gif", rate)
        stream.cctx.width, stream.cctx.height, stream.cctx.pix_fmt = *size, "pal8"

        def encode(pixels: Array) -> None:
            colours = pixels & 0xFFFFFF
            fresh = np.unique(colours[places[colours] == COLOURS])
            places[fresh] = nearest.query(_channels(fresh))[1]
            container.mux(stream.encode(av.VideoFrame.from_ndarray((places[colours], table), "pal8")))

        yield encode
        container.mux(stream.encode())


def _channels(colours: Array) -> Array:
    return np.column_stack([colours >> 16 & 255, colours >> 8 & 255, colours & 255]).astype(np.uint8)


def _palette(samples: Sequence[Array], count: int) -> Array:
    """A common colour counts for more than a rare one, but not in proportion, or the background would take all."""
    colours, counts = np.unique(np.concatenate([sample.ravel() for sample in samples]), return_counts=True)
    weighted = _channels(colours).repeat(np.ceil(counts**0.45).astype(int), axis=0)
    chosen = Image.fromarray(weighted[None]).quantize(count, Image.Quantize.MEDIANCUT, dither=Image.Dither.NONE)
    return np.array(chosen.getpalette(), np.uint8).reshape(-1, 3)[:count]
