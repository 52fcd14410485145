"""The view of `lottery`: each player's tree of choice and chance, as it believes it to be."""

from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainterPath

from lab.experiments.lottery.run import LotteryAnswer, Player
from lab.experiments.lottery.settings import LotteryScene
from lab.results.instant import InstantResult
from solvers.jit import Array
from widgets.drawing.context import DrawContext, Layer
from widgets.drawing.numerals import number, percent
from widgets.drawing.primitives import pen, write
from widgets.drawing.render_state import RenderState
from widgets.drawing.theme import faded
from widgets.layers.diagram import draw_dot
from widgets.plots.card import Card, Panel, Row, key_of
from widgets.plots.plot import Axis, Plot, ReferenceLine, Series
from widgets.views.view import Dial, View

State = RenderState[LotteryScene, InstantResult[LotteryAnswer]]
Context = DrawContext[LotteryScene, InstantResult[LotteryAnswer]]
TITLES = {"exact": "Exact inference", "variational": "Variational"}
ROOT, DRAW, WIN, LOSS, PASS = 200 + 95j, 130 + 225j, 62 + 365j, 198 + 365j, 325 + 365j
BROADEST, PLAYERS = 34, 100


def _along(start: complex, end: Any, share: Array | float) -> Array:
    """A point of the S-shaped branch between two nodes."""
    return start + (end - start).real * share * share * (3 - 2 * share) + 1j * (end - start).imag * share


def _branch(context: Context, start: complex, end: complex, chance: float, colour: str) -> None:
    path, third = QPainterPath(QPointF(start.real, start.imag)), (end - start).imag / 3
    path.cubicTo(start.real, start.imag + third, end.real, end.imag - third, end.real, end.imag)
    stroke = pen(faded(colour, 0.4), max(BROADEST * chance, 0.8))
    stroke.setCapStyle(Qt.PenCapStyle.FlatCap)
    context.painter.strokePath(path, stroke)


def _tree(context: Context, left: float, name: str, player: Player) -> None:
    painter, theme, lottery = context.painter, context.state.theme, context.state.scene.lottery
    buys, wins = player.ticket_probability, player.believed_chance
    write(painter, left + 200, 22, TITLES[name], theme.text, 18, anchor=0.5, bold=True)
    write(painter, left + 190, 47, f"promised {number(player.promised_return)}", theme.exact, 14, anchor=1)
    write(painter, left + 205, 47, f"achieved {number(player.achieved_return)}", theme.steered, 14)
    branches = (ROOT, DRAW, buys), (ROOT, PASS, 1 - buys), (DRAW, WIN, buys * wins), (DRAW, LOSS, buys * (1 - wins))
    for start, end, chance in branches:
        _branch(context, left + start, left + end, chance, theme.exact)
    write(painter, left + 135, 140, f"buys {percent(buys)}", theme.text, 14, anchor=1)
    write(painter, left + 290, 200, "passes", theme.text, 14)
    write(painter, left + 100, 222, "believes it wins", theme.exact, 11, anchor=1)
    write(painter, left + 100, 239, percent(wins), theme.exact, 14, anchor=1, bold=True)
    write(painter, left + 160, 222, "truly", theme.steered, 11)
    write(painter, left + 160, 239, percent(lottery.chance), theme.steered, 14, bold=True)
    leaves = (WIN, "wins", lottery.prize - lottery.price), (LOSS, "loses", -lottery.price), (PASS, "keeps", 0)
    for leaf, word, reward in leaves:
        write(
            painter,
            left + leaf.real,
            452,
            f"{word}  {'+' * (reward > 0)}{number(reward)}",
            theme.terminal,
            14,
            anchor=0.5,
            bold=True,
        )


def draw(context: Context) -> None:
    answer = context.state.result.found
    for left, (name, player) in zip((0, 400), answer.players.items(), strict=True):
        _tree(context, left, name, player)


def draw_players(context: Context) -> None:
    """A hundred of them, shared out by the true chances."""
    state, numbers = context.state, np.arange(PLAYERS)
    offsets_in_cell = 3.1 * np.sqrt(numbers + 0.5) * np.exp(2.39996j * numbers)
    for left, player in zip((0, 400), state.result.found.players.values(), strict=True):
        buyers = round(PLAYERS * player.ticket_probability)
        winners = round(PLAYERS * player.ticket_probability * state.scene.lottery.chance)
        groups = np.searchsorted([winners, buyers], numbers, "right")
        time = np.clip(state.time * 1.25 - 0.25 * (numbers * 0.618 % 1), 0, 1)
        bought = np.where(
            time < 0.5, _along(ROOT, DRAW, 2 * time), _along(DRAW, np.where(groups, LOSS, WIN), 2 * time - 1)
        )
        settled = np.clip(10 * time - 9, 0, 1)
        spread = (1 - settled) * 0.45 * offsets_in_cell[numbers * 37 % PLAYERS] + settled * (
            36j + offsets_in_cell[numbers - np.array([0, winners, buyers])[groups]]
        )
        for place in left + np.where(groups < 2, bought, _along(ROOT, PASS, time)) + spread:
            draw_dot(context.painter, QPointF(place.real, place.imag), 2.1, state.theme.steered)


def buying(state: State) -> Card:
    answer, theme = state.result.answer, state.theme
    if not answer:
        return Card()
    series = [Series("exact", answer.lambdas, answer.curves["exact"], theme.exact, "line")]
    series += [Series("variational", answer.lambdas, answer.curves["variational"], theme.steered, "dashed")]
    across, here = (
        Axis("λ", answer.lambdas[0], answer.lambdas[-1], True),
        ReferenceLine("", state.scene.cost.lambda_, theme.text),
    )
    return Card(
        (),
        [Plot(across, Axis("chance of buying", 0, 1.02), series, [here])],
        key_of(series),
    )


def ledger(state: State) -> Card:
    if not (answer := state.result.answer):
        return Card()
    labels = ("Buys", percent), ("Believes it wins", percent), ("Promised", number), ("Achieved", number)
    rows = [
        Row(label, words(last), beside=words(first))
        for (label, words), first, last in zip(labels, *answer.players.values(), strict=True)
    ]
    return Card([Row("", "variational", beside="exact"), *rows], column=80)


VIEW = View[LotteryScene, InstantResult[LotteryAnswer]](
    equations=(
        r"\text{exact: } Q = \lambda \log \mathbb{E}\, e^{r/\lambda}",
        r"\text{variational: } Q = \mathbb{E}\, r",
    ),
    layers={"steered": Layer("a hundred players", "They meet the true chances", "steered", "dots", draw_players)},
    panels={
        "price": Panel(
            "Who buys",
            "The chance of buying a ticket, against λ.",
            buying,
            reads=("answer",),
        ),
        "ledger": Panel(
            "Ledger",
            "The gap between promised and achieved is the optimism.",
            ledger,
            reads=("answer",),
            rows=5,
            has_plots=False,
        ),
    },
    dials=(
        Dial(
            "lottery.chance",
            "chance",
            "That a ticket wins",
            lambda _, scene: (1e-10, 1) if scene.lottery.chance else None,
            logarithmic=True,
        ),
        Dial("lottery.prize", "prize", "What a winning ticket pays", lambda *_: (0, 100)),
        Dial("lottery.price", "price", "What a ticket costs", lambda *_: (0, 10)),
    ),
    diagram=draw,
)
