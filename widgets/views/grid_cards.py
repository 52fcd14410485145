"""The panels of `grid`."""

from dataclasses import replace

import numpy as np

from lab.experiments.gridworld.agent import Agent, Choice
from lab.experiments.gridworld.run import Result, Standing, on_show
from lab.experiments.gridworld.tiles import cell_at
from lab.scene.model import Scene
from widgets.moment import Moment
from widgets.numerals import number, percent
from widgets.panels.card import Card, Panel, Row, key_of
from widgets.panels.plot import Axis, Plot, Series, bars
from widgets.views.figures import fitted

LABELS = {
    "exact": "exact",
    "variational": "variational",
    "open_loop": "no feedback",
    "hard": "hard",
    "todorov": "Todorov",
    "learner": "Q-learning",
    "surrogate": "surrogate",
}
ARROWS = "→↑←↓"
NO_CHOICE = "No agent acts in this cell. Click another."


def agent_in(moment: Moment) -> Agent | None:
    answer = moment.result.answer
    return answer and answer.agents.get(on_show(moment.scene)[moment.pane])


def step_of(moment: Moment) -> int:
    """The number of the action that is being taken."""
    span = int(moment.frame.horizon)
    return max(min(int(moment.time * span + 1e-6), span - 1), 0)


def chosen_cell(scene: Scene) -> tuple[int, int]:
    return cell_at(scene, scene.view.cell or scene.start.at)


def _choices(moment: Moment) -> list[tuple[str, Choice]]:
    answer = moment.result.answer
    if not (answer and answer.lattice):
        return []
    state = answer.lattice.states[chosen_cell(moment.scene)]
    acts = 0 <= state < answer.lattice.process.acting
    return [(LABELS[name], agent.choice(step_of(moment), state)) for name, agent in answer.agents.items() if acts]


def returns(moment: Moment) -> Card:
    result: Result = moment.result
    shown, rows = (
        on_show(moment.scene),
        [Row("", "achieved", moment.theme.steered, beside="promised", beside_colour=moment.theme.exact)],
    )
    for name, label in LABELS.items():
        found = result.showings.get(name) or result.standings.get(name)
        promised, achieved = ("–", "–") if isinstance(found, str | None) else map(number, found.returns[:2])
        rows.append(Row(label, achieved, None, None, {"grid.right": name}, name in shown, promised))
    return Card(rows)


def cell(moment: Moment) -> Card:
    if not (choices := _choices(moment)):
        return Card(note=NO_CHOICE)
    columns = [
        [
            name,
            *(
                f"{number(q, 3 if abs(q) < 10 else 5 if abs(q) > 1000 else 4)} ({p:.0%})"
                for q, p in zip(each.q, each.policy, strict=True)
            ),
        ]
        for name, each in choices
    ]
    labels, firsts = ["Q (chance)", *ARROWS], columns[0] if len(columns) > 1 else [""] * 5
    return Card(
        [Row(label, last, beside=first) for label, first, last in zip(labels, firsts, columns[-1], strict=True)],
        column=108,
    )


def dice(moment: Moment) -> Card:
    if not (choices := _choices(moment)):
        return Card(note=NO_CHOICE)
    theme, plots = moment.theme, []
    for name, choice in choices:
        action = int(choice.policy.argmax())
        series = [
            bars("believed", choice.believed[action], theme.exact, "fill"),
            bars("true", choice.true[action], theme.passive, "outline"),
        ]
        across = Axis("", -0.6, 3.6, named=list(enumerate(ARROWS)))
        plots.append(Plot(across, Axis(f"{name}, aiming {ARROWS[action]}", 0, 1.02), series))
    return Card((), plots, key_of(plots[0].series))


def ledger(moment: Moment) -> Card:
    standings, theme = moment.result.standings, moment.theme
    exact = standings.get("exact")
    evidence, columns = exact.value if isinstance(exact, Standing) else np.nan, []
    for name in ("variational", "open_loop"):
        each = standings.get(name)
        parts = (each.returns.achieved, each.returns.bonus, each.value) if isinstance(each, Standing) else (np.nan,) * 3
        gap = evidence - parts[2]
        columns.append(
            [LABELS[name], *(number(part, 4) for part in (*parts, 0 if abs(gap) < 1e-9 * abs(evidence) else gap))]
        )
    labels = ["", "reward", "+ λ·entropy", "= bound", "gap"]
    rows = [Row(label, plan, beside=policy) for label, policy, plan in zip(labels, *columns, strict=True)]
    rows[-1] = replace(rows[-1], colour=theme.terminal, beside_colour=theme.terminal)
    return Card([*rows, Row("λ·log evidence", number(evidence, 4), theme.exact)], column=88)


def learning(moment: Moment) -> Card:
    result: Result = moment.result
    if not (curve := result.curve):
        return Card(note=why if isinstance(why := result.standings.get("learner"), str) else "")
    errors = np.maximum(curve.errors, max(1e-6 * curve.errors.max(), 1e-12))
    across = Axis("samples", curve.samples[0] / 1.2, curve.samples[-1] * 1.2, True)
    up = Axis("error in Q, root mean square", min(errors.min() / 2, errors.max() / 12), errors.max() * 1.5, True)
    plot = Plot(across, up, [Series("error", curve.samples, errors, moment.theme.steered, "line")])
    return Card(
        [Row(f"After {curve.samples[-1]:,} samples", number(curve.errors[-1], 2), moment.theme.steered)], [plot]
    )


def surrogate(moment: Moment) -> Card:
    result: Result = moment.result
    if isinstance(result.apart, str):
        return Card(note=result.apart)
    series = Series("distance", *result.apart, moment.theme.exact, "line")
    row = Row("At most", percent(float(series.y.max())), moment.theme.exact)
    return Card([row], [fitted("t", "total variation between their marginals", [series], zero=True)])


PANELS = {
    "returns": Panel(
        "Returns",
        "Expected reward under its own dice, and under the true ones. The gap is its optimism. Click to show one.",
        returns,
        reads=("showings", "standings"),
        rows=8,
        has_plots=False,
        row_height=20,
    ),
    "cell": Panel(
        "In the chosen cell",
        "Each action's Q, and its softmax.",
        cell,
        reads=("answer",),
        rows=5,
        has_plots=False,
        follows_time=True,
        stepwise=True,
    ),
    "dice": Panel(
        "The dice",
        "Where the likeliest action in the chosen cell leads, as believed and in truth.",
        dice,
        reads=("answer",),
        follows_time=True,
        stepwise=True,
    ),
    "learning": Panel(
        "Learning",
        "How far the learner's table is from soft value iteration's.",
        learning,
        reads=("curve", "standings"),
        rows=1,
    ),
    "surrogate": Panel(
        "Surrogate and posterior",
        "How far apart the two put the agent at each step.",
        surrogate,
        reads=("apart",),
        rows=1,
    ),
    "ledger": Panel(
        "The bound",
        "Entropy is measured from a uniform policy's, unless soft values sum over the actions.",
        ledger,
        reads=("standings",),
        rows=6,
        has_plots=False,
    ),
}
