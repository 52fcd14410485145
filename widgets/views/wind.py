"""The view of `wind`: two posteriors over paths, with time across."""

from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from lab.experiments.wind.run import Posterior, WindAnswer
from lab.experiments.wind.settings import WindScene
from lab.results.instant import InstantResult
from widgets.drawing.context import DrawContext, Layer
from widgets.drawing.numerals import number, percent
from widgets.drawing.primitives import colour_table, image_of, pen, polyline, write
from widgets.drawing.render_state import RenderState
from widgets.drawing.theme import faded
from widgets.layers import diagram
from widgets.plots.card import Card, Panel, Row, key_of
from widgets.plots.plot import Axis, Plot, ReferenceLine, Series
from widgets.views.view import Dial, View

State = RenderState[WindScene, InstantResult[WindAnswer]]
Context = DrawContext[WindScene, InstantResult[WindAnswer]]
AREAS = QRectF(10, 36, 375, 450), QRectF(415, 36, 375, 450)
TITLES = "One wind for the whole walk", "A fresh wind at each step"
MOST_DRAWN = 60


def _axes(answer: WindAnswer) -> Plot:
    steps = len(answer.places) // 2
    return Plot(Axis("t", -0.5, steps + 0.5), Axis("x", -steps - 0.5, steps + 0.5), ())


def _panes(answer: WindAnswer) -> Iterator[tuple[QRectF, Posterior]]:
    return zip((diagram.inside(area, _axes(answer)) for area in AREAS), (answer.exact, answer.fresh), strict=True)


def draw(context: Context) -> None:
    painter, state, theme = context.painter, context.state, context.state.theme
    plot, goal = _axes(state.result.found), state.scene.wind.goal
    for area, title in zip(AREAS, TITLES, strict=True):
        write(painter, area.center().x(), 18, title, theme.text, 17, anchor=0.5, bold=True)
        diagram.draw_large_plot(painter, area, plot, theme)
        if plot.y.low < goal < plot.y.high:
            diagram.draw_dot(
                painter, place := diagram.place_in(area, plot, plot.x.high, goal) + QPointF(5, 0), 4, theme.terminal
            )
            write(painter, place.x() - 8, area.top() + 6, "● goal", theme.terminal, 12, anchor=1)


def draw_marginals(context: Context) -> None:
    """Each step's law, scaled by its peak. A walk keeps to every other place, so each one also fills the gap."""
    painter, table = context.painter, colour_table((context.state.theme.card, *context.state.theme.density[1:3]))
    for box, posterior in _panes(context.state.result.found):
        laws = posterior.marginals.T[::-1]
        laws = laws + (np.pad(laws[1:], ((0, 1), (0, 0))) + np.pad(laws[:-1], ((1, 0), (0, 0)))) / 2
        pixels = np.ascontiguousarray(table[(laws / laws.max(axis=0) * (len(table) - 1)).astype(int)])
        painter.setOpacity(0.85)
        painter.drawImage(box, image_of(pixels, opaque=True))
        painter.setOpacity(1)


def draw_paths(context: Context) -> None:
    painter, theme, answer = context.painter, context.state.theme, context.state.result.found
    plot, steps = _axes(answer), len(answer.places) // 2
    now = context.state.time * steps
    times = np.append(np.arange(int(now) + 1), now)
    for box, posterior in _panes(answer):
        paths = posterior.paths[:, :MOST_DRAWN].T
        lanes = np.linspace(-0.45, 0.45, len(paths))[:, None]  # so that paths which coincide can be told apart
        heights = np.array([np.interp(times, np.arange(steps + 1), answer.places[path]) for path in paths]) + lanes
        xs, ys = box.left() + plot.x.share(times) * box.width(), box.bottom() - plot.y.share(heights) * box.height()
        lines = polyline(np.tile(np.append(xs, np.nan), len(ys)), np.pad(ys, ((0, 0), (0, 1))).ravel())
        context.trace(lines, pen(faded(theme.steered, 0.3)))
        for y in ys[:, -1]:
            diagram.draw_dot(painter, QPointF(xs[-1], y), 2, theme.steered)


def belief(state: State) -> Card:
    answer, theme = state.result.answer, state.theme
    if not answer:
        return Card()
    steps = np.arange(len(answer.beliefs))
    series = [
        Series(f"path {k + 1}", steps, each, theme.steered, "line") for k, each in enumerate(answer.beliefs.T[:6])
    ]
    plot = Plot(
        Axis("t", 0, steps[-1]),
        Axis("that it blows up, along six paths", 0, 1.02),
        series,
        [ReferenceLine("", state.time * steps[-1], theme.text)],
    )
    return Card([Row("Before the first step", percent(answer.belief), theme.exact)], [plot])


def marginals(state: State) -> Card:
    answer, theme = state.result.answer, state.theme
    if not answer:
        return Card()
    steps = len(answer.places) // 2
    step = round(state.time * steps)
    reached = np.s_[(steps + step) % 2 :: 2]
    series = [Series("one wind", answer.places[reached], answer.exact.marginals[step, reached], theme.exact, "fill")]
    series += [
        Series("fresh wind", answer.places[reached], answer.fresh.marginals[step, reached], theme.passive, "line")
    ]
    up = Axis("chance", 0, 1.1 * float(max(each.y.max() for each in series)))
    return Card((), [Plot(Axis("x", -steps, steps), up, series)], key_of(series))


def ledger(state: State) -> Card:
    if not (answer := state.result.answer):
        return Card()
    return Card(
        [
            Row("KL gap, in nats", number(round(answer.gap, 10), 4), state.theme.terminal),
            Row("Log evidence, one wind", number(answer.exact.log_evidence, 4)),
            Row("Log evidence, fresh wind", number(answer.fresh.log_evidence, 4)),
        ]
    )


VIEW = View[WindScene, InstantResult[WindAnswer]](
    equations=(r"p(\tau | O) = \Sigma_w\, p(w | O)\, p(\tau | w, O)", r"p(w | O) \propto p(w)\, \beta_w(x_0)"),
    layers={
        "exact": Layer("marginals", "The law of the place at each step", "exact", "fill", draw_marginals),
        "steered": Layer("paths", "Some draws from each posterior", "steered", "line", draw_paths),
    },
    panels={
        "belief": Panel(
            "Belief about the wind",
            "Given that all goes well, and the path so far.",
            belief,
            reads=("answer",),
            rows=1,
            follows_time=True,
        ),
        "section": Panel(
            "Where it is now", "The two marginals at the time on show.", marginals, reads=("answer",), follows_time=True
        ),
        "ledger": Panel(
            "Ledger",
            "The gap is KL(one wind ‖ fresh wind), over whole paths.",
            ledger,
            reads=("answer",),
            rows=3,
            has_plots=False,
        ),
    },
    dials=(
        Dial("wind.strength", "strength", "The chance that a step goes the wind's way", lambda *_: (0, 1)),
        Dial("wind.goal", "goal", "Where it is best to end", lambda _, scene: (-scene.end_time, scene.end_time)),
    ),
    diagram=draw,
)
