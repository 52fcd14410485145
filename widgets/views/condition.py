"""The view of `condition`."""

from dataclasses import replace

import numpy as np

from lab.diffusion.ends import end_of
from lab.experiments.condition import Result
from lab.scene.fields import Field
from solvers.jit import Array
from solvers.paths.clock import TIMES
from widgets.canvas import hover, shading
from widgets.canvas.shading import Shade
from widgets.canvas.stage import Memory
from widgets.canvas.strip import Strip
from widgets.moment import Moment
from widgets.numerals import number
from widgets.panels.card import Card, Key, Panel, Row
from widgets.panels.plot import Series
from widgets.views import steer
from widgets.views.figures import figure, fitted
from widgets.views.view import NOISE, Dial, View

EVERY = 10


def end_strip(moment: Moment) -> Strip:
    end = end_of(moment.scene, moment.problem)

    def shape(xs: Array) -> Array:
        if end and end.is_region:
            return end.region.sample(xs, np.zeros(1), dtype=np.bool_)[0, 0].astype(float)
        return (
            np.exp(-0.5 * np.minimum(np.abs(xs - end.at[0]) / max(end.spread, xs[1] - xs[0]), 30) ** 2)
            if end
            else 0 * xs
        )

    return Strip("end", "terminal", shape)


def quiet_density(moment: Moment, memory: Memory) -> Shade | None:
    """It lies under the very paths whose law it is."""
    shade = shading.density(moment, memory)
    return replace(shade, ramp=moment.theme.field) if shade else None


def variance(moment: Moment) -> Card:
    result: Result = moment.result
    theme, frame, exact = moment.theme, moment.frame, result.density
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


def readout(moment: Moment, a: float, b: float) -> list[str]:
    return [part for part in hover.of_control(moment, a, b) if part.startswith(("u*", "wall"))]


END_SPREAD = Dial(
    "end.spread",
    "end’s spread",
    "A standard deviation",
    lambda _, scene: (
        (0, float(f"{(scene.world.x[1] - scene.world.x[0]) / 6:.2g}"))
        if Field.of(scene, "end.region").is_zero and scene.end.at
        else None
    ),
)

VIEW = View(
    equations=(r"\partial_t h + Lh = 0", r"dX = (b + 2T\,\nabla\log h)\,dt + \sqrt{2T}\,dW"),
    shadings={
        "value": replace(steer.SHADINGS["desirability"], label="h", help="Shade by the chance of the event ahead"),
        "density": replace(steer.SHADINGS["density"], make=quiet_density),
    },
    layers={name: steer.LAYERS[name] for name in ("arrows", "cost", "passive", "steered", "kept")},
    panels={
        "same-law": steer.SAME_LAW,
        "variance": Panel(
            "Spread", "The variance of x through time.", variance, reads=("density", "midway", "crowds", "kept"), rows=2
        ),
    },
    brushes=("end", "wall", "start"),
    invitation="Drag the pin, or paint where paths must end",
    readout=readout,
    dials=(NOISE, END_SPREAD),
    strip=end_strip,
)
