"""The view of `cures`."""

from functools import partial

import numpy as np

from lab.experiments.cures.run import CuresResult
from lab.experiments.cures.settings import CuresScene
from lab.statistics.importance_weights import MISSED, NONE_THROUGH, TOO_FEW
from solvers.jit import Array
from widgets.drawing.context import DrawContext, Layer
from widgets.drawing.numerals import percent
from widgets.drawing.primitives import Style
from widgets.drawing.render_state import RenderState
from widgets.layers import crowds, hover
from widgets.plots.card import Card, Panel, Row, key_of
from widgets.plots.plot import Axis, Plot, Series
from widgets.views import common
from widgets.views.figures import figure
from widgets.views.view import Dial, View

State = RenderState[CuresScene, CuresResult]
Context = DrawContext[CuresScene, CuresResult]
LOOKS: dict[str, tuple[str, Style, str]] = {
    "plain": ("passive", "line", "Passive rollouts"),
    "annealed": ("terminal", "dashed", "Paths that are moved toward low cost as λ falls by stages"),
    "resampled": ("ghost", "line", "The lineages of a particle filter"),
    "exact": ("exact", "dashed", "Paths under u*, which only the grid knows"),
    "iterated": ("steered", "line", "Paths under a control that is fitted, round by round, to weighted paths"),
}
SIGNS = {MISSED: "†", TOO_FEW: "*", NONE_THROUGH: "‡"}


def draw_paths(name: str, context: Context) -> None:
    """Whole paths, as opaque as they are heavy, and where they are at the time on show."""
    if not (entries := (context.state.result.race or {}).get(name)):
        return
    entry, colour = entries[-1], LOOKS[name][0]

    def ink() -> Array:
        amounts = 0.03 + np.minimum(0.09 * len(entry.weights) * entry.weights, 1.5) ** 0.8 * 0.6
        return crowds.whole_paths(context, entry.paths, amounts, colour, stride=2)

    context.lay(context.cache.recall(name, entry, context.looks, ink))
    if context.state.frame.planar:
        crowds.draw_crowd(context, colour, entry.paths, None, 0.5, "fill")


def _series(state: State, name: str, xs: Array, ys: Array) -> Series:
    return Series(name, xs, ys, getattr(state.theme, LOOKS[name][0]), LOOKS[name][1])


def race(state: State) -> Card:
    result = state.result
    if not (result.answer and result.answer.has_a_way and result.race and len(result.race) == len(LOOKS)):
        return Card()
    solution, series = result.answer.solution, []
    for name, entries in (result.race or {}).items():
        steps, values = np.array([(entry.steps, entry.value.value) for entry in entries]).T
        misses = np.where(np.isfinite(values), np.maximum(np.abs(values - solution.value), 1e-4 * solution.lam), np.nan)
        series += [_series(state, name, steps, misses)]
        series += [Series(f"{name}, last", steps[-1:], misses[-1:], series[-1].colour, "dots")]
    known = np.append(np.concatenate([each.y for each in series]), [0.1 * solution.lam])
    across = Axis("steps", series[0].x[0] / 1.3, 1.5 * state.scene.cures.budget, True)
    return Card(
        (),
        [Plot(across, Axis("|estimate − V|", np.nanmin(known) / 2, 2 * np.nanmax(known), True), series)],
        key_of(series[::2]),
    )


def weights(state: State) -> Card:
    last = {name: entries[-1] for name, entries in (state.result.race or {}).items() if name != "resampled"}
    if not last:
        return Card()
    series = [_series(state, name, *entry.shares) for name, entry in last.items()]
    across = Axis("heaviest share of the paths", min(0.1, *(each.x[0] for each in series)), 1, True)
    return Card((), [Plot(across, Axis("share of the weight", 0, 1.05), series)])


def ledger(state: State) -> Card:
    result = state.result
    solution, layers, rows = result.answer and result.answer.solution, state.scene.view.layers, []
    for name, entries in (result.race or {}).items():
        entry, colour = entries[-1], getattr(state.theme, LOOKS[name][0])
        switched = [*(each for each in layers if each != name), *[name] * (name not in layers)]
        label, words = (
            f"{name}, ESS {percent(entry.ess_fraction)}",
            f"{SIGNS.get(entry.doubt, '')} {figure(entry.value)}",
        )
        rows.append(Row(label, words, colour, LOOKS[name][1], {"view.layers": switched}, name in layers))
    exact = figure(solution.estimate if solution else None)
    doubts = {entries[-1].doubt for entries in (result.race or {}).values()}
    warnings = [Row(f"{sign} Do not trust: {doubt}", "") for doubt, sign in SIGNS.items() if doubt in doubts]
    return Card([*rows, Row("V, from the grid", exact, state.theme.text), *[*warnings, Row("", ""), Row("", "")][:2]])


VIEW = View[CuresScene, CuresResult](
    equations=(
        r"V = -\lambda\log \mathrm{E}_u\left[e^{-S/\lambda}\,w\right]",
        r"\log w = -\frac{1}{2T}\int u\cdot d\xi + \frac{|u|^2}{2}\,dt",
    ),
    shadings={name: common.SHADINGS[name] for name in ("value", "cost")},
    layers={
        **common.WORLD,
        "cost": common.PAINT,
        **{
            name: Layer(name, tip, colour, style, partial(draw_paths, name), reads=("race",))
            for name, (colour, style, tip) in LOOKS.items()
        },
    },
    panels={
        "race": Panel(
            "The race",
            "How far each estimate is from V, as the budget grows.",
            race,
            reads=("answer", "race"),
        ),
        "weights": Panel(
            "Weights",
            "The share of the weight that the heaviest paths hold. A curve that rises early rests on few.",
            weights,
            reads=("race",),
        ),
        "ledger": Panel(
            "Estimates of V",
            "A sign marks an error bar that cannot be trusted. Choose an estimate to see its paths.",
            ledger,
            reads=("answer", "race"),
            rows=8,
            has_plots=False,
            row_height=19,
        ),
    },
    brushes=("penalty", "reward", "wall", "terminal"),
    invitation="Paint a cost, and the race starts again",
    readout=hover.of_control,
    dials=(
        Dial(
            "cures.budget",
            "budget",
            "The steps that each may simulate",
            lambda *_: (200_000, 10**8),
            logarithmic=True,
            whole=True,
        ),
    ),
)
