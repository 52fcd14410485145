"""The view of `duality`."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt

from lab.experiments.duality.run import DualityResult, Pairing
from lab.experiments.duality.settings import DualityScene
from lab.results.field_series import FieldSeries
from widgets.drawing.context import DrawCache, DrawContext, Layer
from widgets.drawing.numerals import clock, number
from widgets.drawing.primitives import pen, polyline
from widgets.drawing.render_state import RenderState
from widgets.drawing.theme import faded
from widgets.layers import fields, hover, shading
from widgets.layers.colour_scale import Shade
from widgets.layers.shading import Shading
from widgets.layers.strip import payoff_strip
from widgets.plots.card import Card, Key, Panel, Row
from widgets.plots.plot import Axis, Plot, ReferenceLine, Series
from widgets.views import common
from widgets.views.figures import along_x, figure, fitted
from widgets.views.view import NOISE, View

State = RenderState[DualityScene, DualityResult]
Context = DrawContext[DualityScene, DualityResult]
REACH = 70
"""How far a profile stands from the line of the present, at the field's usual peak."""


def expectation(state: State, cache: DrawCache) -> Shade | None:
    answer = state.result.answer
    return shading.of_series(state, cache, answer.expectation, "u", state.theme.payoff) if answer else None


def density(state: State, cache: DrawCache) -> Shade | None:
    answer = state.result.answer
    return shading.of_series(state, cache, answer.density, "ρ", state.theme.density, peaked=True) if answer else None


def draw_profiles(context: Context) -> None:
    """On a line the density fills the past, and both stand on the present as curves. In the plane it is contours."""
    state, painter, viewport = context.state, context.painter, context.viewport
    answer: Pairing | None = state.result.answer
    if not answer or state.frame.planar:
        fields.contours(density, opacity=0.8)(context)
        return
    now, plot = viewport.to_canvas(state.time, 0)[0], viewport.plot
    if state.field == "value":
        painter.save()
        painter.setClipRect(
            QRectF(plot.topLeft(), QPointF(max(now, plot.left()), plot.bottom())), Qt.ClipOperation.IntersectClip
        )
        fields.draw_shade(context, density(state, context.cache))
        painter.restore()
    for field_series, way, colour in (
        (answer.density, -1, state.theme.exact_dense),
        (answer.expectation, 1, state.theme.terminal),
    ):
        peak = context.cache.recall(f"peak {way}", field_series, None, lambda: _usual_peak(field_series))  # noqa: B023
        widths = 2 * REACH * np.tanh(field_series.at(state.time)[0] / peak / 2)
        outline = polyline(
            now + way * np.pad(widths, 1), np.pad(viewport.to_canvas(0, field_series.mesh.xs)[1], 1, mode="edge")
        )
        painter.fillPath(outline, faded(colour, 0.25))
        painter.strokePath(outline, pen(colour, 1.6))


def _usual_peak(field_series: FieldSeries) -> float:
    return float(np.median(np.abs(field_series.values).max(axis=(1, 2)))) or 1.0


def overlap(state: State) -> Card:
    answer: Pairing | None = state.result.answer
    if not answer:
        return Card()
    theme, frame, times = state.theme, state.frame, answer.density.times
    nearest = int(np.abs(times - state.time).argmin())
    product = FieldSeries.still(
        answer.density.mesh, answer.density.values[nearest] * answer.expectation.values[nearest]
    )
    across = frame.length * frame.height / product.mesh.ny if frame.planar else 1.0
    (xs, mass), (_, both) = (along_x(state, field_series, summed=True) for field_series in (answer.density, product))
    factors = [
        Series("ρ", xs, mass * across, theme.exact, "line"),
        Series("u", *along_x(state, answer.expectation), theme.terminal, "dashed"),
    ]
    now, value = state.time * frame.horizon, float(answer.overlaps[nearest])
    level = Series("overlap", times * frame.horizon, answer.overlaps, theme.text, "line")
    low, high = sorted((0.0, 1.5 * value or 1.0))
    plots = [
        fitted(state.scene.axes[0].label, "the two factors", factors, zero=True),
        fitted(
            state.scene.axes[0].label,
            "their product",
            [Series("ρ·u", xs, both * across, theme.text, "fill")],
            zero=True,
        ),
        Plot(
            Axis("t", 0, frame.horizon),
            Axis("its area", low, high),
            [level],
            [ReferenceLine("", now, theme.text, value)],
        ),
    ]
    key: list[Key] = [("density ρ", theme.exact, "line"), ("expectation u", theme.terminal, "dashed")]
    rows = [
        Row(f"∫ρu at t = {clock(now, frame.horizon)}", f"{value:#.13g}".replace("-", "−"), theme.text),
        Row("Its largest change, relative", "–" if answer.drift is None else number(answer.drift, 2)),
    ]
    return Card(rows, plots, key)


def ledger(state: State) -> Card:
    result, theme = state.result, state.theme
    exact = result.headline.estimate if result.headline else None
    return Card(
        [
            Row("Expected payoff", figure(exact), theme.exact, "line"),
            Row("Particles got", figure(result.sampled), theme.passive, "dots"),
        ]
    )


def readout(state: State, a: float, b: float) -> list[str]:
    answer = state.result.answer
    return hover.of_fields(state, a, b, {"ρ": answer.density, "u": answer.expectation} if answer else {})


VIEW = View[DualityScene, DualityResult](
    equations=(r"\partial_t\rho = L^{*}\rho \qquad \partial_t u + Lu = 0", r"\frac{d}{dt}\,\langle\rho, u\rangle = 0"),
    shadings={
        "value": Shading("expectation", "Shade by the payoff to be expected from each place and time", expectation),
        "density": Shading("density", "Shade by the density", density),
    },
    layers={
        "profiles": Layer(
            "density and expectation",
            "The density and the expectation at the time on show",
            "exact",
            "outline",
            draw_profiles,
        ),
        **common.WORLD,
        "cost": common.PAINT,
        "passive": common.PASSIVE,
    },
    panels={
        "overlap": Panel(
            "Overlap",
            "The product of the two changes shape, and keeps its area.",
            overlap,
            reads=("answer",),
            rows=2,
            follows_time=True,
        ),
        "ledger": Panel(
            "Ledger",
            "The overlap is the expected payoff, which particles check.",
            ledger,
            reads=("answer", "sampled"),
            rows=2,
            has_plots=False,
        ),
    },
    brushes=("payoff", "hill", "wall", "start"),
    invitation="Draw a payoff on the strip at the right",
    readout=readout,
    dials=(NOISE,),
    strip=payoff_strip,
)
