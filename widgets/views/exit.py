"""The view of `exit`."""

import math

import numpy as np

from lab.experiments.exit.run import ExitResult
from lab.experiments.exit.settings import ExitScene
from solvers.jit import Array
from widgets.drawing.context import DrawCache, DrawContext, Layer
from widgets.drawing.numerals import number
from widgets.drawing.render_state import RenderState
from widgets.layers import crowds, fields, hover, routes, shading
from widgets.layers.colour_scale import Shade
from widgets.layers.shading import Shading
from widgets.layers.strip import Strip
from widgets.plots.card import Card, Panel, Row, key_of
from widgets.plots.plot import Axis, Plot, ReferenceLine, Series
from widgets.views import common
from widgets.views.figures import along_x, figure, fitted, histogram
from widgets.views.view import NOISE, View

State = RenderState[ExitScene, ExitResult]
Context = DrawContext[ExitScene, ExitResult]


def chance(state: State, cache: DrawCache) -> Shade | None:
    answer = state.result.answer
    return (
        shading.of_series(state, cache, answer.hit_field, "chance", state.theme.quiet_field, ends=(0.0, 1.0))
        if answer
        else None
    )


def wait(state: State, cache: DrawCache) -> Shade | None:
    answer = state.result.answer
    return shading.of_series(state, cache, answer.time_field, "wait", state.theme.quiet_field) if answer else None


def draw_contours(context: Context) -> None:
    fields.contours(wait if context.state.field == "time" else chance)(context)


def draw_winners(context: Context) -> None:
    result = context.state.result
    if result.crowds and result.won is not None:
        crowds.draw_crowd(
            context,
            "steered",
            result.crowds.passive,
            np.where(result.won, result.crowds.last_tick, -1),
            1.2,
            "fill",
            bold=True,
        )


def draw_passive(context: Context) -> None:
    """On a line, few enough that the winners can be told from the rest."""
    if crowd := context.state.result.crowds:
        crowds.draw_crowd(
            context, "passive", crowd.passive, crowd.last_tick, 0.55, "outline", bold="kept" in context.state.layers
        )


def draw_route(context: Context) -> None:
    if (crowd := context.state.result.crowds) and (won := context.state.result.won) is not None:
        routes.expose(context, "steered", crowd.passive, np.where(won, crowd.last_tick, -1))


def strip(state: State) -> Strip:
    """The chance of the goal; or if there is no ruin, so that the goal is sure, the wait."""
    answer, ruin = state.result.answer, state.problem.walls.present
    field = answer and (answer.hit_field if ruin else answer.time_field)

    def along(xs: Array) -> Array:
        return np.nan_to_num(np.interp(xs, field.mesh.xs, field.values[0, 0]), posinf=0) if field else 0 * xs

    if ruin:
        return Strip("chance", "exact", along, (0.0, 1.0))
    return Strip("wait", "exact", along, (0.0, float(along(np.linspace(0, 1, 256)).max()) or 1.0))


def exits(state: State) -> Card:
    result = state.result
    theme, answer, left = state.theme, result.answer, result.departures
    if not answer:
        return Card()
    start, plots = state.scene.start.at[0], []
    for name, field, sampled in (
        ("chance of the goal", answer.hit_field, left and left.hit),
        ("mean wait", answer.time_field, left and left.time),
    ):
        series = [Series("exact", *along_x(state, field), theme.exact, "line")]
        if sampled and state.problem.origin.is_point:
            series.append(Series("particles", np.array([start]), np.array([sampled.value]), theme.text, "dots"))
        plots.append(fitted(state.scene.axes[0].label, name, series, zero=True))
    if left and np.isfinite(left.times).any():
        mean = [ReferenceLine("mean", answer.time.value, theme.exact)]
        plots.append(
            fitted("wait", "share", [histogram("particles", left.times, theme.passive)], mean, ticks=False, zero=True)
        )
    return Card((), plots, [("exact", theme.exact, "line"), ("particles", theme.text, "dots")])


def arrhenius(state: State) -> Card:
    result = state.result
    theme, found, noise = state.theme, result.arrhenius, state.scene.noise
    if not (found and result.answer and np.isfinite(found.times).all() and found.times.min() > 0):
        return Card(note="This needs a potential, and a way out of it." if result.noise else "")
    series = [Series("exact", 1 / found.noises, found.times, theme.exact, "line")]
    rows = []
    if barrier := found.barrier:
        series.append(Series("Kramers", 1 / found.noises, barrier.time_at(found.noises), theme.terminal, "dashed"))
        rows = [
            Row("Barrier", f"{number(barrier.height / noise)} T"),
            Row("Kramers’ formula", number(found.kramers_time, 4) if found.kramers_time else "does not apply"),
        ]
    series.append(Series("particles", 1 / found.noises, found.sampled, theme.text, "dots"))
    up = Axis("mean wait", float(found.times.min()) / 5, float(found.times.max()) * 3, logarithmic=True)
    here = ReferenceLine("", 1 / noise, theme.text, result.answer.time.value)
    return Card(rows, [Plot(Axis("1/T", 0, 1.05 / found.noises.min()), up, series, [here])], key_of(series))


def ledger(state: State) -> Card:
    result = state.result
    theme, answer, left = state.theme, result.answer, result.departures
    if not answer:
        return Card()
    too_long = "too long to wait" if result.noise and not left and answer.time.value < math.inf else None
    return Card(
        [
            Row("Chance", figure(answer.hit), theme.exact, "line"),
            Row("Particles", too_long or figure(left.hit if left else None), theme.passive, "dots"),
            Row("Mean wait", figure(answer.time), theme.exact, "line"),
            Row("Particles", too_long or figure(left.time if left else None), theme.passive, "dots"),
        ]
    )


def readout(state: State, a: float, b: float) -> list[str]:
    answer = state.result.answer
    return hover.of_fields(state, a, b, {"chance": answer.hit_field, "mean wait": answer.time_field} if answer else {})


VIEW = View[ExitScene, ExitResult](
    equations=(r"Lh = 0, \quad h = 1 \;\text{at the goal}", r"L\tau = -1, \quad L = b\cdot\nabla + T\Delta"),
    shadings={
        "value": Shading("chance", "Shade by the chance of reaching the goal before ruin", chance),
        "time": Shading("wait", "Shade by the mean time until either", wait),
    },
    layers={
        **common.WORLD,
        "contours": Layer("contours", "Lines of equal shade", "exact", "line", draw_contours),
        "cost": common.PAINT,
        "exposure": common.EXPOSURE.drawn_by(draw_route, reads=("crowds", "won")),
        "passive": common.PASSIVE.drawn_by(draw_passive),
        "kept": Layer(
            "bound for the goal",
            "The paths that reach the goal first",
            "steered",
            "dots",
            draw_winners,
            reads=("crowds", "won"),
        ),
    },
    panels={
        "exits": Panel(
            "Exits",
            "Both answers along x through the start, and the particles' waits.",
            exits,
            reads=("answer", "departures"),
        ),
        "arrhenius": Panel(
            "Arrhenius plot",
            "The mean wait against 1/T, on a log scale.",
            arrhenius,
            reads=("answer", "arrhenius", "noise"),
            rows=2,
        ),
        "ledger": Panel(
            "Ledger",
            "The grid's answers, beside those of particles.",
            ledger,
            reads=("answer", "departures", "noise"),
            optional=("noise",),
            rows=4,
            has_plots=False,
        ),
    },
    brushes=("goal", "ruin", "hill", "start"),
    invitation="Paint more goal, or ruin, or drag the start",
    readout=readout,
    dials=(NOISE,),
    strip=strip,
)
