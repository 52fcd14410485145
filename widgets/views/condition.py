"""The view of `condition`."""

import numpy as np

from lab.experiments.condition.run import ConditionResult
from lab.experiments.condition.settings import ConditionScene
from solvers.jit import Array
from solvers.paths.time_steps import TIMES
from widgets.drawing.numerals import number
from widgets.drawing.render_state import RenderState
from widgets.plots.card import Card, Key, Panel, Row
from widgets.plots.plot import Series
from widgets.views import common, ends
from widgets.views.figures import figure, fitted
from widgets.views.view import NOISE, View

State = RenderState[ConditionScene, ConditionResult]
EVERY = 10


def variance(state: State) -> Card:
    result = state.result
    theme, frame, exact = state.theme, state.frame, result.density
    if not exact:
        return Card()
    series = [
        Series("exact", exact.times * frame.horizon, exact.variance(0) * frame.length**2, theme.exact_dense, "dashed")
    ]
    samples: list[tuple[str, Array | None, Array | None, int]] = [
        ("steered", result.crowds.steered if result.crowds else None, None, 0)
    ]
    if result.kept and result.kept.count > 10:
        samples.append(("kept", result.kept.paths, result.kept.weights, EVERY // 2))
    for label, paths, weights, first in samples:
        if paths is not None:
            xs = paths[first::EVERY, 0, np.isfinite(paths[-1, 0])].astype(np.float64) * frame.length
            spreads = np.average((xs - np.average(xs, 1, weights, keepdims=True)) ** 2, 1, weights)
            series.append(
                Series(
                    label, TIMES[first::EVERY] * frame.horizon, spreads, theme.exact if first else theme.steered, "dots"
                )
            )
    key: list[Key] = [
        ("steered", theme.steered, "dots"),
        ("kept", theme.exact, "dots"),
        ("exact", theme.exact_dense, "dashed"),
    ]
    rows = [Row("At half the horizon", figure(result.midway), theme.exact)]
    rows += [Row("Kept if they end within about", number(result.window, 2))] if result.window else []
    return Card(rows, [fitted("t", "variance of x", series, zero=True)], key)


VIEW = View[ConditionScene, ConditionResult](
    equations=(r"\partial_t h + Lh = 0", r"dX = (b + 2T\,\nabla\log h)\,dt + \sqrt{2T}\,dW"),
    shadings=ends.SHADINGS,
    layers={
        **common.WORLD,
        "arrows": common.ARROWS,
        "cost": common.PAINT,
        "exposure": common.EXPOSURE,
        "passive": common.PASSIVE,
        "steered": common.STEERED,
        "kept": common.KEPT,
    },
    panels={
        "same-law": common.SAME_LAW,
        "variance": Panel(
            "Spread", "The variance of x through time.", variance, reads=("density", "midway", "crowds", "kept"), rows=2
        ),
    },
    brushes=("end", "wall", "start"),
    invitation="Drag the pin, or paint where paths must end",
    readout=ends.readout,
    dials=(NOISE, ends.END_SPREAD),
    strip=ends.end_strip,
)
