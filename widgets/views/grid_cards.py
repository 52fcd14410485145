"""The panels of `grid`."""

from dataclasses import replace

import numpy as np

from lab.discrete.agent import Agent, Choice
from lab.experiments.grid.run import AgentScore, GridResult, on_show
from lab.experiments.grid.settings import GridScene
from lab.experiments.grid.tiles import cell_at
from widgets.drawing.numerals import number, percent
from widgets.drawing.render_state import RenderState
from widgets.plots.card import Card, Offer, Panel, Row, key_of
from widgets.plots.plot import Axis, Plot, Series, bars
from widgets.views.figures import fitted

State = RenderState[GridScene, GridResult]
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


def agent_in(state: State) -> Agent | None:
    answer = state.result.answer
    return answer.agents.get(on_show(state.scene)[state.pane]) if answer else None


def step_of(state: State) -> int:
    """The number of the action that is being taken."""
    span = int(state.frame.horizon)
    return max(min(int(state.time * span + 1e-6), span - 1), 0)


def chosen_cell(scene: GridScene) -> tuple[int, int]:
    return cell_at(scene, scene.view.cell or scene.start.at)


def _choices(state: State) -> list[tuple[str, Choice, float]]:
    """Each agent's name, and its choice and value in the chosen cell."""
    answer = state.result.answer
    if not (answer and answer.lattice):
        return []
    chosen = answer.lattice.states[chosen_cell(state.scene)]
    acts = 0 <= chosen < answer.lattice.process.acting
    step, agents = step_of(state), answer.agents.items() if acts else ()
    return [(name, agent.choice(step, chosen), float(agent.table.after(step - 1)[chosen])) for name, agent in agents]


def returns(state: State) -> Card:
    rows = [Row("", "achieved", state.theme.steered, beside="promised", beside_colour=state.theme.exact)]
    for name in dict.fromkeys(on_show(state.scene)):
        found = (state.result.trajectories or {}).get(name)
        promised, achieved = map(number, found.returns[:2]) if found else ("–", "–")
        rows.append(Row(LABELS[name], achieved, beside=promised))
    return Card(rows)


def cell(state: State) -> Card:
    """One Bellman backup: from the values a step later to each action's Q, and from those to V."""
    if not (choices := _choices(state)):
        return Card(note=NO_CHOICE)

    def figure(value: float) -> str:
        return number(value, 3 if abs(value) < 10 else 5 if abs(value) > 1000 else 4)

    columns = [
        [
            LABELS[name],
            *(f"{figure(q)} ({p:.0%})" for q, p in zip(choice.q, choice.policy, strict=True)),
            f"{'max' if name == 'hard' else 'soft'} {figure(value)}",
        ]
        for name, choice, value in choices
    ]
    labels, firsts = ["Q (chance)", *ARROWS, "V"], columns[0] if len(columns) > 1 else [""] * 6
    rows = [Row(label, last, beside=first) for label, first, last in zip(labels, firsts, columns[-1], strict=True)]
    rows[-1] = replace(rows[-1], colour=state.theme.exact, beside_colour=state.theme.exact)
    step, horizon = step_of(state), state.scene.world.horizon
    if not horizon:
        return Card([*rows, Row("With no horizon, a backup changes nothing", "")], column=108)
    offer = Offer("Back up", "One more backup, which is one step back in time", {}, max(step - 1, 0) / horizon)
    return Card([*rows, Row("Backups from the horizon", f"{horizon - step:,.0f}")], offer=offer, column=108)


def transitions(state: State) -> Card:
    if not (choices := _choices(state)):
        return Card(note=NO_CHOICE)
    theme, plots = state.theme, []
    for name, choice, _ in choices:
        action = int(choice.policy.argmax())
        series = [
            bars("believed", choice.believed[action], theme.exact, "fill"),
            bars("true", choice.true[action], theme.passive, "outline"),
        ]
        across = Axis("", -0.6, 3.6, named=list(enumerate(ARROWS)))
        plots.append(Plot(across, Axis(f"{LABELS[name]}, aiming {ARROWS[action]}", 0, 1.02), series))
    return Card((), plots, key_of(plots[0].series))


def ledger(state: State) -> Card:
    scores, theme = state.result.scores or {}, state.theme
    exact = scores.get("exact")
    evidence, columns = exact.value if isinstance(exact, AgentScore) else np.nan, []
    for name in ("variational", "open_loop"):
        each = scores.get(name)
        parts = (
            (each.returns.achieved, each.returns.bonus, each.value) if isinstance(each, AgentScore) else (np.nan,) * 3
        )
        gap = evidence - parts[2]
        columns.append(
            [LABELS[name], *(number(part, 4) for part in (*parts, 0 if abs(gap) < 1e-9 * abs(evidence) else gap))]
        )
    labels = ["", "reward", "+ λ·entropy" if state.scene.grid.summed else "− λ·KL to uniform", "= bound", "gap"]
    rows = [Row(label, plan, beside=policy) for label, policy, plan in zip(labels, *columns, strict=True)]
    rows[-1] = replace(rows[-1], colour=theme.terminal, beside_colour=theme.terminal)
    return Card([*rows, Row("λ·log evidence", number(evidence, 4), theme.exact)], column=88)


def learning(state: State) -> Card:
    result = state.result
    if not (curve := result.curve):
        return Card(note=why if isinstance(why := (result.scores or {}).get("learner"), str) else "")
    errors = np.maximum(curve.errors, max(1e-6 * curve.errors.max(), 1e-12))
    across = Axis("samples", curve.samples[0] / 1.2, curve.samples[-1] * 1.2, True)
    up = Axis("error in Q, root mean square", min(errors.min() / 2, errors.max() / 12), errors.max() * 1.5, True)
    plot = Plot(across, up, [Series("error", curve.samples, errors, state.theme.steered, "line")])
    return Card([Row(f"After {curve.samples[-1]:,} samples", number(curve.errors[-1], 2), state.theme.steered)], [plot])


def surrogate(state: State) -> Card:
    result = state.result
    if not isinstance(result.apart, tuple):
        return Card(note=result.apart or "")
    series = Series("distance", *result.apart, state.theme.exact, "line")
    row = Row("At most", percent(float(series.y.max())), state.theme.exact)
    return Card([row], [fitted("t", "total variation between their marginals", [series], zero=True)])


PANELS = {
    "returns": Panel(
        "Returns",
        "Expected reward under the transitions that it believes in, and under the true ones.\nThe gap is its optimism.",
        returns,
        reads=("trajectories",),
        rows=3,
        has_plots=False,
        row_height=20,
    ),
    "cell": Panel(
        "One backup",
        "In the chosen cell: each action's Q, from the values one step later, with the chance of taking it.\n"
        "A hard backup makes V the greatest Q, and a soft one λ·log mean exp(Q/λ).",
        cell,
        reads=("answer",),
        rows=7,
        has_plots=False,
        follows_time=True,
        stepwise=True,
    ),
    "dice": Panel(
        "Transitions",
        "Where the likeliest action in the chosen cell leads, as believed and in truth.",
        transitions,
        reads=("answer",),
        follows_time=True,
        stepwise=True,
    ),
    "learning": Panel(
        "Learning",
        "How far the learner's table is from soft value iteration's.",
        learning,
        reads=("curve", "scores"),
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
        "A policy pays for its KL divergence from a uniform one. If soft values are sums, it gains its entropy.",
        ledger,
        reads=("scores",),
        rows=6,
        has_plots=False,
    ),
}
