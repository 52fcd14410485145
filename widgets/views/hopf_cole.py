"""The view of `hopf-cole`."""

import math
from dataclasses import replace

import numpy as np

from lab.experiments.hopf_cole.run import HopfColeResult
from lab.experiments.hopf_cole.settings import HopfColeScene
from lab.results.field_series import FieldSeries, resampled
from solvers.grid.time_stepping import slice_at
from solvers.jit import Array
from widgets.drawing.context import DrawCache, DrawContext, Layer
from widgets.drawing.numerals import number, percent
from widgets.drawing.render_state import RenderState
from widgets.layers import crowds, fields, hover, routes, shading
from widgets.layers.colour_scale import Shade
from widgets.layers.shading import Shading
from widgets.plots.card import Card, Panel, Row, key_of
from widgets.plots.plot import Series
from widgets.views import common
from widgets.views.figures import along_x, figure, fitted
from widgets.views.view import Dial, View

State = RenderState[HopfColeScene, HopfColeResult]
Context = DrawContext[HopfColeScene, HopfColeResult]


def direct(state: State, cache: DrawCache) -> Shade | None:
    """On the linear answer's scale, so that equal values get the same contours."""
    found = state.result.direct
    return shading.value(state, cache, found.values) if found else None


def draw_linear(context: Context) -> None:
    if (paths := context.state.result.linear) is not None:
        crowds.draw_crowd(context, "exact", paths, None, 0.8, "outline")


def draw_routes(context: Context) -> None:
    if (paths := context.state.result.linear) is not None and "linear" in context.state.layers:
        routes.expose(context, "exact", paths)
    if "steered" in context.state.layers:
        routes.draw_exposure(context)


def terms(state: State) -> Card:
    result = state.result
    if not (result.answer and result.direct and result.answer.has_a_way):
        return Card()
    scene, theme, solution, nonlinear = state.scene, state.theme, result.answer.solution, result.direct.values
    mesh, slices, channel = nonlinear.mesh, solution.slices, scene.channel
    logs = slice_at(slices.times, slices.logs, state.time) + np.interp(state.time, slices.times, slices.tops)
    linear, values = resampled(-solution.lam * logs, solution.mesh, mesh), nonlinear.at(state.time)

    def row(field: Array) -> tuple[Array, Array]:
        return along_x(state, FieldSeries.still(mesh, np.where(np.isfinite(field), field, np.nan)))

    def squared_slopes(field: Array) -> list[Array]:
        return [np.gradient(field, h * state.frame.length, axis=1 - axis) ** 2 for axis, h in enumerate(mesh.spacings)]

    # Each term comes from its own equation's answer, so they cancel only if those agree.
    with np.errstate(invalid="ignore", over="ignore"):
        steepness, price = np.sqrt(np.sum(squared_slopes(values), axis=0)), scene.cost.lambda_ / (2 * scene.world.noise)
        speed = np.minimum(
            (steepness / price) ** (1 / (channel.power - 1)), math.inf if channel.bound is None else channel.bound
        )
        control = price * speed**channel.power / channel.power - speed * steepness
        logarithm = np.sum(squared_slopes(linear), axis=0) * scene.world.noise / scene.cost.lambda_
        cancelling = [
            Series("from the logarithm", *row(logarithm), theme.exact, "line"),
            Series("from the control", *row(control), theme.steered, "line"),
            Series("their sum", *row(logarithm + control), theme.text, "dashed"),
        ]
    added, _, left = (float(np.abs(np.nan_to_num(each.y)).sum()) for each in cancelling)
    both = [Series("linear", *row(linear), theme.exact, "line"), Series("HJB", *row(values), theme.text, "dashed")]
    rows = [
        Row("The logarithm adds", "T·|∇V|²/λ", theme.exact, "line"),
        Row(
            "The control adds",
            "−|∇V|²/2α" if result.direct.loss is None else "min u·∇V + price",
            theme.steered,
            "line",
        ),
        Row("Share not cancelled", percent(left / added) if added else "–", theme.text, "dashed"),
    ]
    where = f"V at y = {number(scene.start.at[1])}" if scene.world.y else "V"
    return Card(rows, [fitted("x", where, both), fitted("x", "the terms that cancel", cancelling)], key_of(both))


def ledger(state: State) -> Card:
    result = state.result
    theme, found = state.theme, result.direct
    return Card(
        [
            Row("Linear V", figure(result.headline and result.headline.estimate), theme.exact, "line"),
            Row("True V, by HJB", figure(found.value if found else None), theme.text, "dashed"),
            Row("The linear answer loses", number(found.loss.value, 2) if found and found.loss else "nothing"),
        ]
    )


VIEW = View[HopfColeScene, HopfColeResult](
    equations=(
        r"-\partial_t V = q + LV - \frac{|\nabla V|^2}{2\alpha}",
        r"\partial_t\psi + L\psi = \frac{q}{\lambda}\,\psi \quad V = -\lambda\log\psi",
    ),
    shadings={
        "value": replace(common.VALUE, label="linear V"),
        "desirability": replace(common.DESIRABILITY, label="linear ψ"),
        "direct": Shading(
            "HJB V", "Shade by the value that the nonlinear equation gives", direct, reads=("direct",), rolls_in=True
        ),
    },
    layers={
        **common.WORLD,
        "contours": Layer(
            "linear",
            "Lines of equal V, from the linear equation",
            "exact",
            "line",
            fields.contours(shading.value, opacity=0.7),
        ),
        "direct": Layer(
            "HJB",
            "Lines of equal V, from the nonlinear equation",
            "text",
            "dashed",
            fields.contours(direct, "direct", "text", True, 0.6),
            reads=("direct",),
        ),
        "cost": common.PAINT,
        "exposure": common.EXPOSURE.drawn_by(draw_routes),
        "passive": common.PASSIVE,
        "linear": Layer(
            "linear control",
            "Once the channel is broken, the crowd that the linear answer steers",
            "exact",
            "dots",
            draw_linear,
            reads=("linear",),
            applies=lambda scene: scene.channel != type(scene.channel)(),
        ),
        "steered": replace(common.STEERED, label="optimal"),
    },
    panels={
        "terms": Panel(
            "Two routes to V",
            "Along x through the start, at the time on show.",
            terms,
            reads=("answer", "direct"),
            rows=3,
            follows_time=True,
        ),
        "ledger": Panel(
            "Ledger", "The two values at the start.", ledger, reads=("answer", "direct"), rows=3, has_plots=False
        ),
    },
    brushes=("penalty", "reward", "terminal", "start"),
    invitation="Paint a cost, or break the channel with the sliders",
    readout=hover.of_control,
    compares_fields=True,
    dials=(
        Dial(
            "channel.bound",
            "bound on |u|",
            "The most control that there is",
            lambda opened, _: (0, float(f"{3 * (opened.world.x[1] - opened.world.x[0]) / opened.end_time:.1g}")),
            opens_at_top=True,
        ),
        Dial("channel.power", "power of |u|", "Effort is quadratic at 2", lambda *_: (1.5, 5)),
        Dial(
            "channel.noise_y",
            "noise along y",
            "As a share of the noise along x",
            lambda _, scene: (0, 1) if scene.world.y else None,
        ),
    ),
)
