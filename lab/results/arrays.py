"""A result as the arrays that `--out` writes."""

from collections.abc import Mapping

import numpy as np

from lab.diffusion.crowds import Crowds
from lab.diffusion.rejection import Kept
from lab.diffusion.steering import ended
from lab.results.field_series import FieldSeries, resampled
from lab.scene.frame import Frame
from lab.statistics.importance_weights import systematic_picks
from solvers.jit import Array
from solvers.paths.time_steps import TIMES


def paths_of(crowds: Crowds, kept: Kept | None) -> dict[str, Array]:
    """(time, 2, particle) of each crowd by name, in reduced units, with NaN from where a path met a wall."""
    paths = {"passive": ended(crowds.passive, crowds.last_tick)}
    if crowds.steered is not None:
        paths["steered"] = crowds.steered
    if kept:
        paths["kept"] = kept.paths[:, :, systematic_picks(kept.weights)]
    return paths


def arrays_of(frame: Frame, named_fields: Mapping[str, FieldSeries], paths: Mapping[str, Array]) -> dict[str, Array]:
    """Fields (time, x, y), all on the first one's grid, and paths (time, particle, dimension), all at the times `t`."""
    first = next(iter(named_fields.values()))
    # Paths exist only at the ticks of their clock, whereas fields can be read between their slices.
    times = TIMES if paths else max((field_series.times for field_series in named_fields.values()), key=len)
    arrays = {"t": times * frame.horizon, "x": frame.restore(0, first.mesh.xs)}
    if frame.planar:
        arrays["y"] = frame.restore(1, first.mesh.ys)
    arrays = {name: arrays[key] for name, key in zip(frame.names, "xy"[: frame.dimensions], strict=False)} | arrays
    for name, field_series in named_fields.items():
        field = np.stack([resampled(field_series.at(time), field_series.mesh, first.mesh) for time in times]).swapaxes(
            1, 2
        )
        arrays[name] = field if frame.planar else field[:, :, 0]
    axes = range(frame.dimensions)
    return arrays | {name: np.stack([frame.restore(k, each[:, k]) for k in axes], -1) for name, each in paths.items()}
