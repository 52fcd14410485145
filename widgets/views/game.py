"""The view of `game`: the payoffs, the two response curves, and every branch against λ."""

from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
lazy from scipy.special import expit

from lab.experiments.game.run import GameAnswer
from lab.experiments.game.settings import GameScene
from lab.results.instant import InstantResult
from lab.scene.edits import Changes
from widgets.drawing.context import DrawContext
from widgets.drawing.numerals import number
from widgets.drawing.primitives import draw_swatch, elided, fill_rounded, pen, write
from widgets.drawing.render_state import RenderState
from widgets.layers import diagram
from widgets.plots.card import Card, Key, Panel, Row, key_of
from widgets.plots.plot import Axis, Plot, ReferenceLine, Series
from widgets.views.figures import fitted
from widgets.views.view import Dial, View

State = RenderState[GameScene, InstantResult[GameAnswer]]
Context = DrawContext[GameScene, InstantResult[GameAnswer]]
RESPONSES, BRANCHES = QRectF(10, 150, 350, 340), QRectF(400, 150, 390, 340)
TABLE, CELL = QPointF(330, 28), QPointF(96, 30)
CHANCES = np.linspace(0, 1, 601)


def _responses(state: State) -> Plot:
    answer, theme, lam, first = (
        state.result.found,
        state.theme,
        state.scene.cost.lambda_,
        state.scene.game.actions[0],
    )
    series = [
        Series("row's response", CHANCES, expit(answer.row_answers(CHANCES, lam)), theme.steered, "line"),
        Series("column's response", expit(answer.column_answers(CHANCES, lam)), CHANCES, theme.exact, "dashed"),
    ]
    return Plot(Axis(f"column: {first}", -0.03, 1.03), Axis(f"row: {first}", -0.03, 1.03), series)


def _branches(state: State) -> Plot:
    answer = state.result.found
    theme, lambdas, chances = state.theme, answer.lambdas, expit(answer.roots)
    triple, series = answer.roots[:, 0] < answer.roots[:, 2], []
    born, others = triple & ~np.roll(triple, 1), np.arange(3) != answer.chosen[:, None]
    chances_of_others = np.where(triple[:, None], chances[others].reshape(-1, 2), np.nan)
    # The two others meet just before they are first found.
    meeting = chances_of_others[born].mean(axis=1, keepdims=True)
    chances_of_others[np.roll(born, -1)] = meeting
    series += [
        Series(f"other {k + 1}", lambdas, each, theme.passive, "dashed") for k, each in enumerate(chances_of_others.T)
    ]
    own = chances[np.arange(len(lambdas)), answer.chosen]
    series += [Series("column", lambdas, expit(answer.column_answers(own, lambdas)), theme.exact, "dashed")]
    series += [Series("row", lambdas, own, theme.steered, "line")]
    up = Axis(f"chance of {state.scene.game.actions[0]}", -0.03, 1.03)
    return Plot(
        Axis("λ", lambdas[-1], lambdas[0], True), up, series, [ReferenceLine("", lambdas[answer.now], theme.text)]
    )


def _draw_table(context: Context) -> None:
    painter, theme, game = context.painter, context.state.theme, context.state.scene.game
    for k, name in enumerate(game.actions):
        name = elided(name, CELL.x() - 6, 13)
        write(painter, TABLE.x() + (k + 0.5) * CELL.x(), TABLE.y() - 12, name, theme.exact, 13, anchor=0.5)
        write(painter, TABLE.x() - 10, TABLE.y() + (k + 0.5) * CELL.y(), name, theme.steered, 13, anchor=1)
    for row, column in product(range(2), repeat=2):
        box = QRectF(TABLE.x() + column * CELL.x(), TABLE.y() + row * CELL.y(), CELL.x() - 3, CELL.y() - 3)
        fill_rounded(painter, box, theme.raised, 6)
        write(
            painter,
            box.center().x() - 7,
            box.center().y(),
            number(game.row[row][column]),
            theme.steered,
            14,
            anchor=1,
            bold=True,
        )
        write(
            painter,
            box.center().x() + 7,
            box.center().y(),
            number(game.column[row][column]),
            theme.exact,
            14,
            bold=True,
        )


def draw(context: Context) -> None:
    painter, state, theme = context.painter, context.state, context.state.theme
    answer = state.result.found
    _draw_table(context)
    plots = _responses(state), _branches(state)
    keys: list[Key] = [
        ("row", theme.steered, "line"),
        ("column", theme.exact, "dashed"),
        ("row, other branches", theme.passive, "dashed"),
    ]
    for area, plot, title, count in zip(
        (RESPONSES, BRANCHES), plots, ("Response curves", "Every branch"), (2, 3), strict=True
    ):
        write(painter, area.left(), area.top() - 36, title, theme.text, 16, bold=True)
        x = area.left()
        for label, colour, style in keys[:count]:
            draw_swatch(painter, x, area.top() - 14, colour, style)
            x += write(painter, x + 19, area.top() - 14, label, theme.muted) + 34
        diagram.draw_large_plot(painter, area, plot, theme)
    for root in range(3):
        row, column = (chances[0] for chances in answer.play(root).values())
        for place in (
            diagram.place_in(RESPONSES, plots[0], column, row),
            diagram.place_in(BRANCHES, plots[1], answer.lambdas[answer.now], row),
        ):
            painter.setPen(pen(theme.text, 1.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(place, 5.5, 5.5)
            if root == answer.chosen[answer.now]:
                diagram.draw_dot(painter, place, 5.5, theme.text)


def touch(state: State, a: float, b: float) -> Changes:
    plot, point = _branches(state), diagram.on_sheet(a, b)
    box = diagram.inside(BRANCHES, plot)
    share = (point.x() - box.left()) / box.width()
    return (
        {"cost.lambda": float(f"{plot.x.low * (plot.x.high / plot.x.low) ** share:.3g}")} if box.contains(point) else {}
    )


def earnings(state: State) -> Card:
    if not (answer := state.result.answer):
        return Card()
    game, theme, lambdas = state.scene.game, state.theme, answer.lambdas
    p = expit(answer.roots[np.arange(len(lambdas)), answer.chosen])
    q = expit(answer.column_answers(p, lambdas))
    row, column = (np.einsum("il,ij,jl->l", [p, 1 - p], each, [q, 1 - q]) for each in (game.row, game.column))
    series = [
        Series("column", lambdas, column, theme.exact, "dashed"),
        Series("row", lambdas, row, theme.steered, "line"),
    ]
    plot = fitted("λ", "expected payoff", series, [ReferenceLine("", lambdas[answer.now], theme.text)], zero=True)
    return Card(
        (),
        [replace(plot, x=replace(plot.x, logarithmic=True))],
        key_of(series),
    )


def ledger(state: State) -> Card:
    if not (answer := state.result.answer):
        return Card()
    said, (first, last), theme = answer.readouts(), state.scene.game.actions, state.theme
    rows = [
        Row(name, number(said[name][1], 4), colour, beside=number(said[name][0], 4), beside_colour=colour)
        for name, colour in (("row", theme.steered), ("column", theme.exact))
    ]
    return Card([Row("", last, beside=first), *rows, Row("Equilibria at this λ", str(answer.count))], column=100)


def _payoffs(opened: GameScene, _: GameScene) -> tuple[float, float]:
    payoffs = np.array([opened.game.row, opened.game.column])
    return float(min(1.5 * payoffs.min(), 0)), float(max(1.5 * payoffs.max(), 1))


def _named(who: str, i: int, j: int, scene: GameScene) -> str:
    return f"{who} at {scene.game.actions[i]}, {scene.game.actions[j]}"


VIEW = View[GameScene, InstantResult[GameAnswer]](
    equations=(r"p(a) \propto \exp(\mathbb{E}\,[\text{payoff}\,|\,a]/\lambda)",),
    panels={
        "price": Panel(
            "What they earn",
            "Along the branch that starts from uniform play.",
            earnings,
            reads=("answer",),
        ),
        "ledger": Panel(
            "Equilibrium",
            "The one on the branch that starts from uniform play.",
            ledger,
            reads=("answer",),
            rows=4,
            has_plots=False,
        ),
    },
    dials=tuple(
        Dial(
            f"game.{who}.{i}.{j}",
            f"{who} ({i}, {j})",
            f"What {who} earns when row plays {i} and column {j}",
            _payoffs,
            titled=False,
            named=partial(_named, who, i, j),
        )
        for i, j, who in product(range(2), range(2), ("row", "column"))
    ),
    diagram=draw,
    touch=touch,
    has_clock=False,
)
