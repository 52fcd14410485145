"""A ROS occupancy map, by the rules of Nav2's map_server."""

import os
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from lab.errors import InputError
from lab.importing.readers import Reading, placed, read_image
from lab.scene.raster import LONGEST_SIDE
from solvers.jit import Array

LARGEST_FILE = 2**16
_Place = Annotated[float, Field(ge=-1e9, le=1e9)]


class _Description(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    image: str = Field(min_length=1)
    resolution: float = Field(ge=1e-6, le=1e6)
    origin: tuple[_Place, _Place, float]
    negate: bool
    occupied_thresh: float = Field(ge=0, le=1)
    free_thresh: float = Field(ge=0, le=1)
    mode: Annotated[
        Literal["trinary", "scale", "raw"], BeforeValidator(lambda name: name.lower() if isinstance(name, str) else "")
    ] = "trinary"


def read_map(path: Path) -> Reading:
    described = _describe(path)
    image = path.parent / os.path.expanduser(described.image)  # noqa: PTH111 (Path's raises for an unknown user)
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
    picture, notes = placed(known, (x + columns[0] * cell, y + rows[0] * cell), cell, LONGEST_SIDE, keep_thin=True)
    if yaw:
        notes.append(f"The origin's yaw of {yaw:g} rad was ignored.")
    return Reading(picture | {"wall_level": 1.0}, notes, in_metres=True)


def _describe(path: Path) -> _Description:
    with path.open("rb") as file:
        content = file.read(LARGEST_FILE + 1)
    if len(content) > LARGEST_FILE:
        raise InputError(f"it is larger than the limit of {LARGEST_FILE >> 10} kB for a map's description")
    try:
        # This loader leaves every value as text and builds no objects. The model then reads the numbers.
        described = _Description.model_validate(yaml.load(content, yaml.BaseLoader))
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
    if described.mode != "raw" and described.free_thresh > described.occupied_thresh:
        raise InputError("free_thresh: should be below occupied_thresh")
    return described


def _occupancy(described: _Description, shade: Array, opacity: Array | None) -> Array:
    """From 0 for free to 1 for occupied, in hundredths; NaN where it is unknown."""
    if described.mode == "raw":
        percent = np.round(shade * 255)
        return np.where(percent <= 100, percent / 100, np.nan)
    if described.mode == "trinary" and opacity is not None:
        shade = (3 * shade + opacity) / 4
    # Rounded, so that a shade right on a threshold falls on the same side at any precision.
    dark = np.round(np.asarray(shade if described.negate else 1 - shade, np.float64), 6)
    free, occupied = described.free_thresh, described.occupied_thresh
    between = np.nan if described.mode == "trinary" else np.rint((dark - free) / (occupied - free or 1) * 100) / 100
    levels = np.where(dark > occupied, 1, np.where(dark < free, 0, between))
    return np.where(opacity < 1, np.nan, levels) if described.mode == "scale" and opacity is not None else levels
