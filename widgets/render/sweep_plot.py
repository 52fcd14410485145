"""One readout of a sweep as a plot, with a curve for each value of the second key."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtGui import QColor

from lab.errors import InputError
from lab.results.readouts import error_name
from lab.scene.model import Scene
from lab.sweeps.keys import round_values
from lab.sweeps.sweep import Point, Sweep, spelled
from solvers.jit import Array
from widgets.drawing.numerals import even_ticks, number
from widgets.drawing.primitives import Style, colour_table
from widgets.drawing.theme import Theme
from widgets.plots.markers import MARKERS
from widgets.plots.plot import Axis, Plot, Series
from widgets.views import view_of

LOGARITHMIC_ACROSS, LOGARITHMIC_UP = 20, 100
"""The ratio of greatest to least from which an axis is logarithmic."""
MARGIN = 0.06
MOST_OWN_TICKS, MOST_ROUND_TICKS = 9, 7


def check_curves(sweep: Sweep) -> None:
    for key, values in sweep.varied[1:]:
        if len(values) > MARKERS:
            raise InputError(f"{key}: a plot has room for {MARKERS} curves, not {len(values)}; give fewer values")


def key_label(scene: Scene, key: str) -> str:
    labels = {dial.key: dial.label for dial in view_of(scene).dials} | {"cost.lambda": "λ"}
    return labels.get(key, key.removeprefix("parameters."))


def plot_of(sweep: Sweep, points: Sequence[Point], readout: str, theme: Theme) -> Plot:
    """Points that are null, or still to come, are gaps. The axes are left for the figure to label."""
    across, curves = sweep.varied[0].values, sweep.varied[1].values if sweep.varied[1:] else ("",)
    x_axis, xs = _across(across)

    def column(values: Sequence[Any]) -> Array:
        padded = np.array([*values, *[None] * (len(sweep.stops) - len(values))], float)
        return padded.reshape(len(curves), -1)

    said = [point.readouts.get(readout) for point in points]
    errors = column([point.readouts.get(error_name(readout)) for point in points])
    if any(isinstance(each, str | bool) for each in said):
        words = sorted({spelled(each) for each in said if each is not None})
        ys = column([None if each is None else words.index(spelled(each)) for each in said])
        y_axis = _categories(words)
    else:
        ys = column(said)
        y_axis = _up(ys, np.nan_to_num(errors))
    order, series, worded = np.argsort(xs), [], not all(map(_is_number, across))
    for place, (value, colour) in enumerate(zip(curves, _shades(readout, len(curves), theme), strict=True)):
        style: Style = "dots" if worded else "dashed" if place % 2 else "line"
        aside = worded * (place - (len(curves) - 1) / 2) * min(0.1, 0.6 / len(curves))
        series.append(
            Series(_text(value), xs[order] + aside, ys[place, order], colour, style, errors[place, order], marker=place)
        )
    return Plot(x_axis, y_axis, series)


def _across(values: Sequence[Any]) -> tuple[Axis, Array]:
    if not all(map(_is_number, values)):
        return _categories([_text(value) for value in values]), np.arange(len(values), dtype=float)
    xs = np.array(values, float)
    rising = np.unique(xs)
    steps = np.diff(rising)
    even = len(steps) > 1 and np.ptp(steps) <= 0.2 * steps.max()
    logarithmic = not even and 0 < rising[0] <= rising[-1] / LOGARITHMIC_ACROSS
    own = len(rising) <= MOST_OWN_TICKS and (logarithmic or even or len(rising) < 3)
    return _around(rising[0], rising[-1], logarithmic, rising.tolist() if own else []), xs


def _up(ys: Array, errors: Array) -> Axis:
    known = np.isfinite(ys)
    if not known.any():
        return Axis("", 0, 1, ticks=False)
    ys, errors = ys[known], errors[known]
    if 0 < ys.min() <= ys.max() / LOGARITHMIC_UP:
        return _around(np.maximum(ys - errors, ys / 3).min(), (ys + errors).max(), True)
    return _around((ys - errors).min(), (ys + errors).max(), False)


def _around(low: float, high: float, logarithmic: bool, ticks: Sequence[float] = ()) -> Axis:
    named = [(tick, _text(tick)) for tick in ticks]
    if logarithmic:
        least, most = math.log10(low), math.log10(high)
        margin = MARGIN * (most - least)
        low, high = 10 ** max(least - margin, most + margin - 300, -300), 10 ** max(most + margin, -299)
        if not named and len(candidates := round_values(low, high)) <= MOST_OWN_TICKS:
            named = [(round_value, _text(round_value)) for round_value in candidates]
        return Axis("", low, high, True, named=named)
    flat = high - low <= 1e-9 * abs(high)
    margin = (MARGIN * abs(high) or 1) if flat else MARGIN * (high - low)
    named = named or even_ticks(low - margin, high + margin * 0.7, MOST_ROUND_TICKS)  # clear of the label above
    return Axis("", low - margin, high + margin, named=named)


def _categories(names: Sequence[str]) -> Axis:
    return Axis("", -0.5, len(names) - 0.5, named=list(enumerate(names)))


def _shades(readout: str, count: int, theme: Theme) -> list[str]:
    """Green for what a steered crowd did, and otherwise blue."""
    inks = (theme.steered, theme.steered_dense) if readout.startswith("crowd_") else (theme.exact, theme.exact_dense)
    if count == 1:
        return [inks[0]]
    ramp = colour_table((theme.card, *inks))
    return [QColor(int(ramp[int(share * len(ramp))])).name() for share in np.linspace(0.34, 0.94, count)]


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _text(value: Any) -> str:
    return number(value, 9) if _is_number(value) else " ".join(spelled(value).split())
