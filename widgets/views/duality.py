"""The view of `duality`."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt

from lab.estimate import Estimate
from lab.experiments.duality import Pairing
from lab.movie import Movie
from widgets.canvas import fields, hover, shading
from widgets.canvas.shading import Shade, Shading
from widgets.canvas.stage import Layer, Memory, Stage
from widgets.canvas.strip import payoff_strip
from widgets.drawing import pen, polyline
from widgets.moment import Moment
from widgets.numerals import clock, number
from widgets.panels.card import Card, Key, Panel, Row
from widgets.panels.plot import Axis, Mark, Plot, Series
from widgets.theme import faded
from widgets.views import steer
from widgets.views.figures import along_x, figure, fitted
from widgets.views.view import NOISE, View

REACH = 70
"""How far a profile stands from the line of the present, at the field's usual peak."""


def expectation(moment: Moment, memory: Memory) -> Shade | None:
    answer = moment.result.answer
    return answer and shading.of_movie(moment, memory, answer.expectation, "u", moment.theme.payoff)


def density(moment: Moment, memory: Memory) -> Shade | None:
    answer = moment.result.answer
    return answer and shading.of_movie(moment, memory, answer.density, "ρ", moment.theme.density, peaked=True)


def draw_profiles(stage: Stage) -> None:
    """On a line the density fills the past, and both stand on the present as curves. In the plane it is contours."""
    moment, painter, viewport = stage.moment, stage.painter, stage.viewport
    answer: Pairing | None = moment.result.answer
    if not answer or moment.frame.planar:
        fields.contours(density, opacity=0.8)(stage)
        return
    now, plot = viewport.to_canvas(moment.time, 0)[0], viewport.plot
    if moment.scene.view.field == "value":
        painter.save()
        painter.setClipRect(
            QRectF(plot.topLeft(), QPointF(max(now, plot.left()), plot.bottom())), Qt.ClipOperation.IntersectClip
        )
        fields.draw_shade(stage, density(moment, stage.memory))
        painter.restore()
    for movie, way, colour in (
        (answer.density, -1, moment.theme.exact_dense),
        (answer.expectation, 1, moment.theme.terminal),
    ):
        peak = stage.memory.recall(f"peak {way}", movie, None, lambda: _usual_peak(movie))  # noqa: B023
        widths = 2 * REACH * np.tanh(movie.at(moment.time)[0] / peak / 2)
        outline = polyline(
            now + way * np.pad(widths, 1), np.pad(viewport.to_canvas(0, movie.mesh.xs)[1], 1, mode="edge")
        )
        painter.fillPath(outline, faded(colour, 0.25))
        painter.strokePath(outline, pen(colour, 1.6))


def _usual_peak(movie: Movie) -> float:
    return float(np.median(np.abs(movie.values).max(axis=(1, 2)))) or 1.0


def overlap(moment: Moment) -> Card:
    answer: Pairing | None = moment.result.answer
    if not answer:
        return Card()
    theme, frame, times = moment.theme, moment.frame, answer.density.times
    nearest = int(np.abs(times - moment.time).argmin())
    product = Movie.still(answer.density.mesh, answer.density.values[nearest] * answer.expectation.values[nearest])
    across = frame.length * frame.height / product.mesh.ny if frame.planar else 1.0
    (xs, mass), (_, both) = (along_x(moment, movie, summed=True) for movie in (answer.density, product))
    factors = [
        Series("ρ", xs, mass * across, theme.exact, "line"),
        Series("u", *along_x(moment, answer.expectation), theme.terminal, "dashed"),
    ]
    now, value = moment.time * frame.horizon, float(answer.overlaps[nearest])
    level = Series("overlap", times * frame.horizon, answer.overlaps, theme.text, "line")
    low, high = sorted((0.0, 1.5 * value or 1.0))
    plots = [
        fitted("x", "the two factors", factors, zero=True),
        fitted("x", "their product", [Series("ρ·u", xs, both * across, theme.text, "fill")], zero=True),
        Plot(Axis("t", 0, frame.horizon), Axis("its area", low, high), [level], [Mark("", now, theme.text, value)]),
    ]
    key: list[Key] = [("density ρ", theme.exact, "line"), ("expectation u", theme.terminal, "dashed")]
    rows = [
        Row(f"∫ρu at t = {clock(now, frame.horizon)}", f"{value:#.13g}".replace("-", "−"), theme.text),
        Row("Its largest change, relative", "–" if answer.drift is None else number(answer.drift, 2)),
    ]
    return Card(rows, plots, key)


def ledger(moment: Moment) -> Card:
    result, theme = moment.result, moment.theme
    exact = result.answer and Estimate(float(result.answer.overlaps[0]), result.answer.error)
    return Card(
        [
            Row("Expected payoff", figure(exact), theme.exact, "line"),
            Row("Particles got", figure(result.sampled), theme.passive, "dots"),
        ]
    )


def readout(moment: Moment, a: float, b: float) -> list[str]:
    answer = moment.result.answer
    return hover.of_movies(moment, a, b, {"ρ": answer.density, "u": answer.expectation} if answer else {})


VIEW = View(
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
        "cost": steer.LAYERS["cost"],
        "passive": steer.LAYERS["passive"],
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
