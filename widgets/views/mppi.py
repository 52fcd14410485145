"""The view of `mppi`."""

from dataclasses import replace

import numpy as np

from lab.experiments.mppi.run import MppiResult
from lab.experiments.mppi.settings import MppiScene
from lab.experiments.mppi.terminal_costs import name_of_ending
from solvers.mppi.plant import COLLIDED
from widgets.drawing.context import DrawCache, Layer
from widgets.drawing.numerals import percent
from widgets.drawing.render_state import RenderState
from widgets.layers import episodes, hover, shading
from widgets.layers.colour_scale import Shade
from widgets.layers.shading import Shading
from widgets.plots.card import Card, Panel, Row
from widgets.plots.plot import Axis, Series
from widgets.views import common, planner
from widgets.views.figures import figure, fitted
from widgets.views.view import View

State = RenderState[MppiScene, MppiResult]
ENDINGS = {"terminal": "Φ", "way": "the shortest way", "oracle": "exact V (an oracle)"}


def value(state: State, cache: DrawCache) -> Shade | None:
    """On the scale of the exact crowd."""
    return shading.value(state, cache, quiet=True, scaled_to=state.result.exact)


def episodes_card(state: State) -> Card:
    result = state.result
    theme, costs_paid, offer = state.theme, result.costs_paid, planner.unshove(state)
    if not costs_paid or not np.isfinite(costs_paid.regrets).any():
        return Card(note="No episode has finished." if costs_paid else "", offer=offer)
    numbers, up = np.arange(1.0, len(costs_paid.paid) + 1), "survivors’ cost − V" if costs_paid.why_not else "regret"
    plots = [fitted("episode", up, [Series(up, numbers, costs_paid.regrets, theme.steered, "dots")], zero=True)]
    if learned_drift := result.learned_drift:
        wrong = Series(
            "error of the fit", numbers[: len(learned_drift.errors)], learned_drift.errors, theme.terminal, "dots"
        )
        plots.append(fitted("episode", "error of the fitted drift", [wrong], zero=True))
    across = Axis("episode", 0, state.scene.mppi.episodes + 1)
    return Card((), [replace(plot, x=across) for plot in plots], offer=offer)


def ledger(state: State) -> Card:
    result = state.result
    theme, costs_paid, record, answer = state.theme, result.costs_paid, result.record, result.answer
    value = answer.solution.estimate if answer else None
    if costs_paid and costs_paid.why_not:
        paid = [Row("Survivors paid", figure(costs_paid.survivors_cost)), Row("Regret", "not comparable with V")]
    else:
        paid = [
            Row("MPPI paid", figure(costs_paid.cost if costs_paid else None), theme.steered, "dots"),
            Row("Regret", figure(costs_paid.regret if costs_paid else None), theme.text),
        ]
    hits = f"{percent(record.share(COLLIDED).value)} of {len(record.fates)}" if record else "–"
    return Card(
        [
            Row("V, the least possible", figure(value), theme.exact, "line"),
            *paid,
            Row("Hit a wall", hits),
            Row("Rollouts end on", ENDINGS[name_of_ending(state.scene)]),
        ]
    )


VIEW = View[MppiScene, MppiResult](
    equations=planner.EQUATIONS,
    shadings={"value": Shading(common.VALUE.label, common.VALUE.help, value), "cost": common.COST},
    layers={
        **common.WORLD,
        "contours": common.CONTOURS,
        "wind": replace(planner.WIND, label="drift arrows"),
        "model": Layer(
            "fit",
            "The drift that a learner has fitted",
            "terminal",
            "arrow",
            episodes.draw_model,
            reads=("learned_drift",),
        ),
        "cost": common.PAINT,
        "exposure": common.EXPOSURE.drawn_by(
            episodes.draw_exact_route, label="exact route", colour="exact", reads=("exact",)
        ),
        "exact": Layer(
            "exact", "The crowd under the exact controller", "exact", "dots", episodes.draw_exact, reads=("exact",)
        ),
        **{name: planner.LAYERS[name] for name in ("episodes", "rollouts", "plan")},
        "arrows": Layer(
            "u*", "The exact control, beside MPPI's", "exact", "arrow", episodes.draw_controls, reads=("optimal",)
        ),
        "steered": planner.LAYERS["steered"],
    },
    panels={
        "ess": planner.ESS_PANEL,
        "episodes": Panel(
            "Episodes",
            "What each paid beyond V. The martingale term, ∇V·dW at each step, has mean zero and is taken out.",
            episodes_card,
            reads=("costs_paid", "learned_drift"),
        ),
        "ledger": Panel(
            "Ledger",
            "Effort is priced at the scene's own α.",
            ledger,
            reads=("answer", "costs_paid", "record"),
            rows=5,
            has_plots=False,
        ),
    },
    brushes=("penalty", "reward", "wall", "goal", "noise", "shove"),
    invitation="Paint in its way, or drag the target",
    readout=hover.of_control,
    dials=planner.dials(lambda scene: scene.noise),
)
