"""Pieces that the cards of several experiments share."""

from collections.abc import Sequence

import numpy as np

from lab.results.field_series import FieldSeries
from lab.scene.continuous import ContinuousScene
from lab.scene.model import Scene
from lab.statistics.estimate import Estimate
from solvers.jit import Array
from widgets.drawing.numerals import number, with_error
from widgets.drawing.render_state import RenderState
from widgets.plots.plot import Axis, Plot, ReferenceLine, Series

POINTS = 160


def figure(found: Estimate | None, trusted: bool = True) -> str:
    if found is None:
        return "–"
    value, error = found
    if not trusted or found.is_unsure:
        return f"{number(value)}, unsure"
    if not np.isfinite(value):
        return "–" if np.isnan(value) else "∞"
    if found.is_unconverged:
        return f"≈ {number(value)}, unconverged"
    if error is not None and error < 1e-12 * abs(value):
        return number(value, 6)
    return f"{'≈ ' * (error is None)}{with_error(value, error)}"


def along_x(state: RenderState, field_series: FieldSeries, summed: bool = False) -> tuple[Array, Array]:
    """A field at the time on show: along the line through the start, or `summed` over y."""
    values, mesh, frame = field_series.at(state.time), field_series.mesh, state.frame
    row = values.sum(axis=0) if summed else values[np.abs(mesh.ys - _start_height(state.scene)).argmin()]
    stride = max(mesh.nx // POINTS, 1)
    return frame.restore(0, mesh.xs[stride // 2 :: stride]), row[stride // 2 :: stride].astype(np.float64)


def _start_height(scene: Scene) -> float:
    return scene.frame.reduce(scene.start.at)[1] if isinstance(scene, ContinuousScene) else 0.0


def fitted(
    across: str,
    up: str,
    series: Sequence[Series],
    marks: Sequence[ReferenceLine] = (),
    ticks: bool = True,
    zero: bool = False,
) -> Plot:
    """A plot whose axes hold all that is finite in its series, and if asked, `zero`."""
    xs, ys = (np.concatenate([getattr(each, name) for each in series]) for name in "xy")
    ys = np.append(ys[np.isfinite(ys)], [0.0] * (zero or not np.isfinite(ys).any()))
    low, high = float(ys.min()), float(ys.max())
    margin = 0.06 * (high - low) or 0.1 * abs(high) or 1.0
    wide = float(np.nanmax(xs)) if np.nanmax(xs) > np.nanmin(xs) else float(np.nanmin(xs)) + 1
    return Plot(
        Axis(across, float(np.nanmin(xs)), wide),
        Axis(up, low - margin * (low != 0), high + margin, ticks=ticks),
        series,
        marks,
    )


def histogram(label: str, samples: Array, colour: str, reach: float = 0.99) -> Series:
    """The density of the finite samples, up to their quantile at `reach`."""
    samples = samples[np.isfinite(samples)]
    low, high = float(samples.min()), float(np.quantile(samples, reach))
    counts, edges = np.histogram(samples, 36, (low, max(high, low + 1e-6 * abs(low) + 1e-30)))
    return Series(label, edges, counts / len(samples) / np.diff(edges), colour, "fill")
