"""The view of `game`: the payoffs, the two response curves, and every branch against λ."""

from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from scipy.special import expit

from lab.experiments.small.game import Answer
from lab.scene.edits import Changes
from lab.scene.model import Scene
from widgets.canvas import diagram
from widgets.canvas.stage import Stage
from widgets.drawing import draw_swatch, elided, fill_rounded, pen, write
from widgets.moment import Moment
from widgets.numerals import number
from widgets.panels.card import Card, Key, Panel, Row, key_of
from widgets.panels.plot import Axis, Mark, Plot, Series
from widgets.views.figures import fitted
from widgets.views.view import Dial, View

RESPONSES, BRANCHES = QRectF(10, 150, 350, 340), QRectF(400, 150, 390, 340)
TABLE, CELL = QPointF(330, 28), QPointF(96, 30)
CHANCES = np.linspace(0, 1, 601)


def _responses(moment: Moment) -> Plot:
    answer, theme, lam, first = (
        moment.result.answer,
        moment.theme,
        moment.scene.cost.lambda_,
        moment.scene.game.actions[0],
    )
    series = [
        Series("row's response", CHANCES, expit(answer.row_answers(CHANCES, lam)), theme.steered, "line"),
        Series("column's response", expit(answer.column_answers(CHANCES, lam)), CHANCES, theme.exact, "dashed"),
    ]
    return Plot(Axis(f"column: {first}", -0.03, 1.03), Axis(f"row: {first}", -0.03, 1.03), series)


def _branches(moment: Moment) -> Plot:
    answer: Answer = moment.result.answer
    theme, lambdas, chances = moment.theme, answer.lambdas, expit(answer.roots)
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
    up = Axis(f"chance of {moment.scene.game.actions[0]}", -0.03, 1.03)
    return Plot(Axis("λ", lambdas[-1], lambdas[0], True), up, series, [Mark("", lambdas[answer.now], theme.text)])


def _draw_table(stage: Stage) -> None:
    painter, theme, game = stage.painter, stage.moment.theme, stage.moment.scene.game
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


def draw(stage: Stage) -> None:
    painter, moment, theme = stage.painter, stage.moment, stage.moment.theme
    answer: Answer = moment.result.answer
    _draw_table(stage)
    plots = _responses(moment), _branches(moment)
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


def touch(moment: Moment, a: float, b: float) -> Changes:
    plot, point = _branches(moment), diagram.on_sheet(a, b)
    box = diagram.inside(BRANCHES, plot)
    share = (point.x() - box.left()) / box.width()
    return (
        {"cost.lambda": float(f"{plot.x.low * (plot.x.high / plot.x.low) ** share:.3g}")} if box.contains(point) else {}
    )


def earnings(moment: Moment) -> Card:
    if not (answer := moment.result.answer):
        return Card()
    game, theme, lambdas = moment.scene.game, moment.theme, answer.lambdas
    p = expit(answer.roots[np.arange(len(lambdas)), answer.chosen])
    q = expit(answer.column_answers(p, lambdas))
    row, column = (np.einsum("il,ij,jl->l", [p, 1 - p], each, [q, 1 - q]) for each in (game.row, game.column))
    series = [
        Series("column", lambdas, column, theme.exact, "dashed"),
        Series("row", lambdas, row, theme.steered, "line"),
    ]
    plot = fitted("λ", "expected payoff", series, [Mark("", lambdas[answer.now], theme.text)], zero=True)
    return Card(
        (),
        [replace(plot, x=replace(plot.x, logarithmic=True))],
        key_of(series),
    )


def ledger(moment: Moment) -> Card:
    if not (answer := moment.result.answer):
        return Card()
    said, (first, last), theme = answer.readouts(), moment.scene.game.actions, moment.theme
    rows = [
        Row(name, number(said[name][1], 4), colour, beside=number(said[name][0], 4), beside_colour=colour)
        for name, colour in (("row", theme.steered), ("column", theme.exact))
    ]
    return Card([Row("", last, beside=first), *rows, Row("Equilibria at this λ", str(answer.count))], column=100)


def _payoffs(opened: Scene, _: Scene) -> tuple[float, float]:
    payoffs = np.array([opened.game.row, opened.game.column])
    return float(min(1.5 * payoffs.min(), 0)), float(max(1.5 * payoffs.max(), 1))


def _named(who: str, i: int, j: int, scene: Scene) -> str:
    return f"{who} at {scene.game.actions[i]}, {scene.game.actions[j]}"


VIEW = View(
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
)
