"""The view of `free-energy`."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from lab.experiments.free_energy.run import FreeEnergyAnswer
from lab.experiments.free_energy.settings import FreeEnergyScene
from lab.results.instant import InstantResult
from lab.scene.edits import Changes
from widgets.drawing.context import DrawContext
from widgets.drawing.numerals import number
from widgets.drawing.primitives import pen, polyline, write
from widgets.drawing.render_state import RenderState
from widgets.drawing.theme import faded
from widgets.layers import diagram
from widgets.plots.card import Card, Panel, Row, key_of
from widgets.plots.plot import Axis, Plot, Series, bars
from widgets.views.figures import fitted
from widgets.views.view import Dial, View

State = RenderState[FreeEnergyScene, InstantResult[FreeEnergyAnswer]]
Context = DrawContext[FreeEnergyScene, InstantResult[FreeEnergyAnswer]]
AREA = QRectF(20, 10, 760, 425)
QS = (1 - np.cos(np.linspace(0, np.pi, 161))) / 2


def _plot(state: State) -> Plot:
    answer, theme = state.result.found, state.theme
    series = [
        Series("energy", QS, answer.energy(QS), theme.penalty, "dashed"),
        Series("− λ·entropy", QS, answer.negative_entropy(QS), theme.passive, "dashed"),
        Series(
            "− log evidence" if answer.lam == 1 else "least F", QS, np.full(len(QS), answer.floor), theme.exact, "line"
        ),
        Series("free energy F", QS, answer.free_energy(QS), theme.steered, "line"),
    ]
    return fitted("q", "nats", series)


def draw(context: Context) -> None:
    painter, theme, plot = context.painter, context.state.theme, _plot(context.state)
    answer = context.state.result.found
    box, free = diagram.inside(AREA, plot), answer.free_energy(answer.q)
    heights = np.pad(answer.free_energy(QS), 1, constant_values=answer.floor)
    gap = polyline(
        box.left() + np.pad(QS, 1, mode="edge") * box.width(), box.bottom() - plot.y.share(heights) * box.height()
    )
    painter.fillPath(gap, faded(theme.terminal, 0.13))
    diagram.draw_large_plot(painter, AREA, plot, theme)
    side = 0.1 if answer.energies[0] <= answer.energies[1] else 0.9
    for series, at, lift in zip(plot.series, (0.5, 0.5, side, 0.5), (-20, -14, 14, -26), strict=True):
        place = diagram.place_in(AREA, plot, at, np.interp(at, QS, series.y))
        write(painter, place.x(), place.y() + lift, series.label, series.colour, 14, anchor=0.5)
    best = diagram.place_in(AREA, plot, answer.best_q, answer.floor)
    diagram.draw_dot(painter, best, 3.5, theme.exact)
    write(
        painter,
        min(max(best.x(), box.left() + 55), box.right() - 55),
        best.y() + 32,
        f"best q = {number(answer.best_q)}",
        theme.exact,
        14,
        anchor=0.5,
    )
    top, bottom = (diagram.place_in(AREA, plot, answer.q, each) for each in (free, answer.floor))
    painter.setPen(pen(faded(theme.text, 0.3)))
    painter.drawLine(QPointF(top.x(), box.top()), QPointF(top.x(), box.bottom()))
    painter.setPen(pen(theme.terminal, 3))
    painter.drawLine(top, bottom)
    if bottom.y() - top.y() > 30:
        toward = -1 if answer.q < answer.best_q else 1
        toward *= -1 if not 0.15 < answer.q < 0.85 else 1
        write(
            painter,
            top.x() + 8 * toward,
            bottom.y() - 14,
            f"gap {number(free - answer.floor)}",
            theme.terminal,
            14,
            anchor=toward < 0,
        )
    for series in plot.series[:2]:
        diagram.draw_dot(
            painter, diagram.place_in(AREA, plot, answer.q, np.interp(answer.q, QS, series.y)), 4, series.colour
        )
    diagram.draw_dot(painter, top, 9, theme.text)
    diagram.draw_dot(painter, top, 6.5, theme.steered)


def touch(state: State, a: float, b: float) -> Changes:
    box = diagram.inside(AREA, _plot(state))
    return {"evidence.q": round(min(max((diagram.on_sheet(a, b).x() - box.left()) / box.width(), 0), 1), 3)}


def coins(state: State) -> Card:
    seen, theme = state.scene.evidence, state.theme
    series = [bars("q", np.array([1 - seen.q, seen.q]), theme.steered, "fill")]
    series += [bars("posterior", np.array([1 - seen.posterior, seen.posterior]), theme.exact, "outline")]
    plot = Plot(Axis("", -0.6, 1.6, named=[(0, "z = 0"), (1, "z = 1")]), Axis("chance", 0, 1.02), series)
    return Card((), [plot], key_of(series))


def ledger(state: State) -> Card:
    answer, theme = state.result.answer, state.theme
    if not answer:
        return Card()
    said = answer.readouts()
    return Card(
        [
            Row("Energy", number(said["energy"], 4), theme.penalty),
            Row("− λ·entropy", number(answer.negative_entropy(answer.q), 4)),
            Row("= free energy", number(said["free_energy"], 4), theme.steered),
            Row("Its least value", number(answer.floor, 4), theme.exact),
            Row("Gap, λ·KL", number(round(said["gap"], 12), 4), theme.terminal),
        ]
    )


VIEW = View[FreeEnergyScene, InstantResult[FreeEnergyAnswer]](
    equations=(r"F(q) = -\mathbb{E}_q \log p(z, x) - \lambda H(q)", r"F = -\log p(x) + \text{KL}(q \,\|\, p(z|x))"),
    panels={
        "section": Panel(
            "Guess and posterior",
            "The two laws of the hidden coin.",
            coins,
            reads=("answer",),
        ),
        "ledger": Panel(
            "Ledger",
            "At λ = 1, the least free energy is −log evidence.",
            ledger,
            reads=("answer",),
            rows=5,
            has_plots=False,
        ),
    },
    invitation="Drag q along the curve",
    dials=(
        Dial("evidence.q", "q", "The guess at the posterior", lambda *_: (0, 1)),
        Dial("evidence.posterior", "posterior", "p(z = 1 | what was seen)", lambda *_: (0.01, 0.99)),
    ),
    diagram=draw,
    touch=touch,
    has_clock=False,
)
