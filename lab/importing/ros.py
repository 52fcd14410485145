"""A ROS occupancy map, by the rules of Nav2's map_server."""

import math
import os
import re
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
lazy import yaml

from lab.errors import InputError
from lab.importing.readers import Reading, placed, read_image
from lab.scene.raster import LONGEST_SIDE
from solvers.jit import Array

LARGEST_FILE = 2**16
_Place = Annotated[float, Field(ge=-1e9, le=1e9)]
_Yaw = Annotated[
    float,
    Field(allow_inf_nan=True),
    # ROS 1's map_saver writes whatever printf makes of the yaw of an unset quaternion.
    BeforeValidator(lambda text: "nan" if re.fullmatch(r"(?i)[-+]?\.?nan(\(\w*\))?", str(text)) else text),
]
_Flag = Annotated[
    bool, BeforeValidator(lambda text: bool(str(text).strip("+-0")) if re.fullmatch(r"[-+]?\d+", str(text)) else text)
]


class _Description(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    image: str = Field(min_length=1)
    resolution: float = Field(ge=1e-6, le=1e6)
    origin: tuple[_Place, _Place, _Yaw]
    negate: _Flag
    occupied_thresh: float = Field(ge=0, le=1)
    free_thresh: float = Field(ge=0, le=1)
    mode: Annotated[
        Literal["trinary", "scale", "raw"], BeforeValidator(lambda name: name.lower() if isinstance(name, str) else "")
    ] = "trinary"


def read_map(path: Path) -> Reading:
    """The picture that a map's YAML file describes, in metres."""
    described = _describe(path)
    image, notes = _find_image(path.parent, described.image)
    try:
        if image.exists() and not image.is_file():  # a pipe or a terminal would be waited on for ever
            raise InputError("it is not a file")
        levels = _occupancy(described, *read_image(image, upright=False))
    except (OSError, ValueError, InputError) as error:
        raise InputError(f"image: {image}: {getattr(error, 'strerror', None) or error}") from None
    rows, columns = (np.flatnonzero(np.isfinite(levels).any(axis=axis)) for axis in (1, 0))
    if not len(rows):
        raise InputError("every cell is unknown; look at negate, mode and the thresholds")
    x, y, yaw = described.origin
    cell = described.resolution
    known = levels[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    picture, merging = placed(known, (x + columns[0] * cell, y + rows[0] * cell), cell, LONGEST_SIDE, 1.0)
    if yaw and not math.isnan(yaw):
        notes.append(f"The origin's yaw of {yaw:g} rad was ignored.")
    if described.mode != "raw" and described.free_thresh > described.occupied_thresh:
        notes.append("free_thresh is above occupied_thresh. As in Nav2, a pixel that meets both is free.")
    return Reading(picture | {"wall_level": 1.0, "outside": "wall"}, notes + merging, in_metres=True)


def _find_image(folder: Path, written: str) -> tuple[Path, list[str]]:
    """ROS 1's map_saver writes the path that it was given, which means nothing once the map is moved."""
    image = folder / os.path.expanduser(written)  # noqa: PTH111 (Path's raises for an unknown user)
    beside = folder / PureWindowsPath(written).name
    if not image.exists() and beside.is_file():
        return beside, [f"There is no {written}, so the {beside.name} beside the description was read."]
    return image, []


def _describe(path: Path) -> _Description:
    with path.open("rb") as file:
        content = file.read(LARGEST_FILE + 1)
    if len(content) > LARGEST_FILE:
        raise InputError(f"it is larger than the limit of {LARGEST_FILE >> 10} kB for a map's description")
    try:
        return _Description.model_validate(_first_document(content))
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"it is not valid YAML: {' '.join(str(error).split())[:300]}") from None
    except ValidationError as error:
        faults = [(".".join(map(str, fault["loc"])), fault) for fault in error.errors(include_input=False)]
        if not faults[0][0]:
            raise InputError(
                "it is not a ROS map; one has image, resolution, origin, negate and two thresholds"
            ) from None
        words = [f"{key}: {'is missing; add it' if it['type'] == 'missing' else it['msg']}" for key, it in faults]
        raise InputError("\n".join(words).replace(": Input ", ": ")) from None


def _first_document(content: bytes) -> Any:
    """As yaml-cpp reads it, which takes tabs for spaces and passes over OpenCV's `%YAML:1.0`."""
    content = re.sub(rb"(?m)^(\xef\xbb\xbf)?%YAML[^\r\n]*", b"", content.replace(b"\t", b" "))
    # This loader leaves every value as text and builds no objects. The model then reads the numbers.
    return next(yaml.load_all(content, yaml.BaseLoader), None)


def _occupancy(described: _Description, shade: Array, opacity: Array | None) -> Array:
    """From 0 for free to 1 for occupied, in hundredths; NaN where it is unknown."""
    grey = (shade * 255 + 1e-3).astype(np.uint8)
    values = np.arange(256)
    if described.mode == "raw":
        return np.where(values <= 100, values / 100, np.nan).astype(np.float32)[grey]
    dark, free, occupied = (
        (values if described.negate else 255 - values) / 255,
        described.free_thresh,
        described.occupied_thresh,
    )
    between = (
        np.nan if described.mode == "trinary" else np.floor((dark - free) / (occupied - free or 1) * 100 + 0.5) / 100
    )
    levels = np.where(dark <= free, 0, np.where(dark >= occupied, 1, between)).astype(np.float32)[grey]
    return levels if opacity is None else np.where(opacity < 1, np.float32(np.nan), levels)
