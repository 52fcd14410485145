"""The view of `t-maze`: an episode in the maze, beside the score of each plan."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from lab.experiments.t_maze.run import PLANS, TMazeAnswer, Visit
from lab.experiments.t_maze.settings import TMazeScene
from lab.results.instant import InstantResult
from widgets.drawing.context import DrawContext
from widgets.drawing.numerals import number, percent
from widgets.drawing.primitives import draw_swatch, fill_rounded, write
from widgets.drawing.render_state import RenderState
from widgets.drawing.theme import faded
from widgets.layers.diagram import draw_dot
from widgets.plots.card import Card, Panel, Row
from widgets.plots.plot import Axis, Plot, ReferenceLine, Series, bars
from widgets.views.view import Dial, View

State = RenderState[TMazeScene, InstantResult[TMazeAnswer]]
Context = DrawContext[TMazeScene, InstantResult[TMazeAnswer]]
SPOTS = {"left": 52 + 150j, "right": 278 + 150j, "stay": 165 + 260j, "cue": 165 + 380j}
JUNCTION, ROOM = 165 + 150j, 38
BARS = QRectF(505, 84, 205, 384)
WALKING = 0.65
"""The share of each step that is spent on the way."""


def _room(spot: complex, half: float = ROOM) -> QRectF:
    return QRectF(spot.real - half, spot.imag - half, 2 * half, 2 * half)


def _sight(visit: Visit) -> str:
    words = {"cue": ("the cue says left", "the cue says right"), "stay": ("nothing to see",) * 2}
    return words.get(visit.place, ("a reward", "a loss"))[visit.seen]


def _mouse(episode: tuple[Visit, ...], time: float) -> complex:
    move = min(int(2 * time), 1)
    start, end = SPOTS[episode[move].place], SPOTS[episode[move + 1].place]
    way = np.array([start, JUNCTION if end.imag == JUNCTION.imag and start != end else start, end])
    lengths = np.append(0, np.cumsum(np.abs(np.diff(way)) + 1e-9))
    return complex(np.interp(min((2 * time - move) / WALKING, 1) * lengths[-1], lengths, way))


def _draw_maze(context: Context, answer: TMazeAnswer) -> None:
    painter, theme, time = context.painter, context.state.theme, context.state.time
    step = int(2 * time + 1 - WALKING)
    now = answer.episode[step]
    write(painter, 165, 22, "An episode", theme.text, 17, anchor=0.5, bold=True)
    for first, last in (("left", "right"), ("stay", "cue")):
        fill_rounded(
            painter, _room(SPOTS[first], 24).united(_room(SPOTS[last], 24)).united(_room(JUNCTION, 24)), theme.raised, 8
        )
    for place, chance in (("left", now.belief), ("right", 1 - now.belief)):
        room = _room(SPOTS[place])
        fill_rounded(painter, room, theme.raised, 12)
        fill_rounded(painter, room, faded(theme.exact, 0.75 * chance), 12)
        write(painter, room.center().x(), room.top() - 34, "believed good", theme.muted, 11, anchor=0.5)
        write(painter, room.center().x(), room.top() - 15, percent(chance), theme.exact, 17, anchor=0.5, bold=True)
        good = (place == "left") == answer.left_is_good
        write(
            painter,
            room.center().x(),
            room.bottom() + 15,
            "good" if good else "bad",
            theme.terminal if good else theme.penalty,
            13,
            anchor=0.5,
        )
    fill_rounded(painter, _room(SPOTS["cue"]), theme.raised, 12)
    fill_rounded(painter, _room(SPOTS["cue"]), faded(theme.reward, 0.3), 12)
    write(painter, 213, SPOTS["cue"].imag, "cue", theme.reward, 13)
    write(painter, 199, SPOTS["stay"].imag, "start", theme.muted, 13)
    mouse = _mouse(answer.episode, time)
    draw_dot(painter, QPointF(mouse.real, mouse.imag), 13, theme.steered)
    write(painter, 165, 452, ", then ".join(map(_sight, answer.episode[1 : step + 1])), theme.text, 14, anchor=0.5)


def _draw_plans(context: Context, answer: TMazeAnswer) -> None:
    painter, theme = context.painter, context.state.theme
    write(painter, 580, 22, "Each plan's −G", theme.text, 17, anchor=0.5, bold=True)
    for x, label, colour in ((470, "preference", theme.terminal), (585, "information", theme.reward)):
        draw_swatch(painter, x, 52, colour, "fill")
        write(painter, x + 20, 52, label, theme.muted, 13)
    write(painter, 792, 74, "chance", theme.muted, 11, anchor=1)
    low, high = min(answer.preference.min(), 0), (np.maximum(answer.preference, 0) + answer.information).max()
    unit, height = BARS.width() / (high - low or 1), BARS.height() / len(PLANS)
    zero = BARS.left() - low * unit
    for k, name in enumerate(PLANS):
        y, best, liked, learned = (
            BARS.top() + (k + 0.5) * height,
            name == answer.best,
            answer.preference[k],
            answer.information[k],
        )
        if best:
            fill_rounded(painter, QRectF(360, y - height / 2 + 1, 438, height - 2), theme.raised, 7)
        write(painter, BARS.left() - 12, y, name, theme.text if best else theme.muted, 13, anchor=1)
        painter.fillRect(QRectF(zero, y - 8, liked * unit, 16).normalized(), theme.terminal)
        painter.fillRect(QRectF(zero + max(liked, 0) * unit, y - 8, learned * unit, 16), theme.reward)
        write(
            painter,
            zero + (max(liked, 0) + learned) * unit + 6,
            y,
            f"{round(liked + learned, 2) + 0:.2f}".replace("-", "−"),
            theme.text,
            12,
        )
        write(painter, 792, y, f"{answer.chances[k]:.0%}", theme.steered, 13, anchor=1, bold=best)
    painter.fillRect(QRectF(zero - 0.5, BARS.top(), 1, BARS.height()), theme.muted)


def draw(context: Context) -> None:
    _draw_maze(context, context.state.result.found)
    _draw_plans(context, context.state.result.found)


def belief(state: State) -> Card:
    if not (answer := state.result.answer):
        return Card()
    beliefs = np.repeat([visit.belief for visit in answer.episode], 2)
    series = Series("belief", np.repeat([0, WALKING, 1 + WALKING, 2], 2)[1:-1], beliefs, state.theme.exact, "line")
    return Card(
        (),
        [
            Plot(
                Axis("t", 0, 2),
                Axis("that the left arm is good", -0.02, 1.02),
                [series],
                [ReferenceLine("", 2 * state.time, state.theme.text)],
            )
        ],
    )


def first_move(state: State) -> Card:
    if not (answer := state.result.answer):
        return Card()
    moves = answer.first_moves
    series = bars("chance", np.array(list(moves.values())), state.theme.steered, "fill")
    return Card((), [Plot(Axis("", -0.6, 2.6, named=list(enumerate(moves))), Axis("chance", 0, 1.02), [series])])


def ledger(state: State) -> Card:
    if not (answer := state.result.answer):
        return Card()
    said, theme = answer.readouts(), state.theme
    return Card(
        [
            Row("Best plan", answer.best, theme.steered),
            Row("Preference", number(round(said["preference"], 9)), theme.terminal),
            Row("Information, in nats", number(round(said["information"], 9)), theme.reward),
            Row("Expected free energy G", number(round(said["expected_free_energy"], 9))),
        ]
    )


VIEW = View[TMazeScene, InstantResult[TMazeAnswer]](
    equations=(r"G = -\mathbb{E} \log C(o) - I(s; o)", r"q(\text{plan}) \propto e^{-G/\lambda}"),
    panels={
        "belief": Panel(
            "Belief", "By Bayes' rule, after each thing that it sees.", belief, reads=("answer",), follows_time=True
        ),
        "section": Panel(
            "First move",
            "The chances of the plans, added up by their first move.",
            first_move,
            reads=("answer",),
        ),
        "ledger": Panel(
            "Ledger",
            "The plan with the least expected free energy.",
            ledger,
            reads=("answer",),
            rows=4,
            has_plots=False,
        ),
    },
    dials=(
        Dial("cue.reliability", "reliability", "The chance that the cue is right", lambda *_: (0.5, 1)),
        Dial("cue.prior", "prior", "The belief that the left arm is good", lambda *_: (0, 1)),
        Dial("cue.payout", "payout", "The chance of a reward in the good arm", lambda *_: (0.5, 1)),
        Dial("cue.stake", "stake", "The log preference for a reward", lambda *_: (0, 6)),
    ),
    diagram=draw,
)
