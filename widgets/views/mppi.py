"""The view of `mppi`."""

from dataclasses import replace

import numpy as np

from lab.experiments.mppi.endings import name_of_ending
from lab.experiments.mppi.particle import Result
from solvers.mppi.truth import COLLIDED
from widgets.canvas import hover, rides
from widgets.canvas.stage import Layer
from widgets.moment import Moment
from widgets.numerals import percent
from widgets.panels.card import Card, Panel, Row
from widgets.panels.plot import Axis, Series
from widgets.views import planner, steer
from widgets.views.figures import figure, fitted
from widgets.views.view import View

ENDINGS = {"terminal": "Φ", "way": "the shortest way", "oracle": "exact V (an oracle)"}


def episodes(moment: Moment) -> Card:
    result: Result = moment.result
    theme, bills, offer = moment.theme, result.bills, planner.unshove(moment)
    if not bills or not np.isfinite(bills.regrets).any():
        return Card(note="No episode has finished." if bills else "", offer=offer)
    numbers, up = np.arange(1.0, len(bills.paid) + 1), "survivors’ cost − V" if bills.why_not else "regret"
    plots = [fitted("episode", up, [Series(up, numbers, bills.regrets, theme.steered, "dots")], zero=True)]
    if lessons := result.lessons:
        wrong = Series("error of the fit", numbers[: len(lessons.errors)], lessons.errors, theme.terminal, "dots")
        plots.append(fitted("episode", "error of the fitted drift", [wrong], zero=True))
    across = Axis("episode", 0, moment.scene.mppi.episodes + 1)
    return Card((), [replace(plot, x=across) for plot in plots], offer=offer)


def ledger(moment: Moment) -> Card:
    result: Result = moment.result
    theme, bills, record, answer = moment.theme, result.bills, result.record, result.answer
    value = answer.solution.estimate if answer else None
    if bills and bills.why_not:
        paid = [Row("Survivors paid", figure(bills.survivors_cost)), Row("Regret", "not comparable with V")]
    else:
        paid = [
            Row("MPPI paid", figure(bills.cost if bills else None), theme.steered, "dots"),
            Row("Regret", figure(bills.regret if bills else None), theme.text),
        ]
    hits = f"{percent(record.share(COLLIDED).value)} of {len(record.fates)}" if record else "–"
    return Card(
        [
            Row("V, the least possible", figure(value), theme.exact, "line"),
            *paid,
            Row("Hit a wall", hits),
            Row("Rollouts end on", ENDINGS[name_of_ending(moment.scene)]),
        ]
    )


VIEW = View(
    equations=planner.EQUATIONS,
    shadings={name: steer.SHADINGS[name] for name in ("value", "cost")},
    layers={
        "contours": steer.LAYERS["contours"],
        "wind": planner.WIND,
        "model": Layer(
            "fit", "The drift that a learner has fitted", "terminal", "arrow", rides.draw_model, reads=("lessons",)
        ),
        "cost": steer.LAYERS["cost"],
        "exact": Layer(
            "exact", "The crowd under the exact controller", "exact", "dots", rides.draw_exact, reads=("exact",)
        ),
        **{name: planner.LAYERS[name] for name in ("episodes", "rollouts", "plan")},
        "arrows": Layer(
            "u*", "The exact control, beside MPPI's", "exact", "arrow", rides.draw_controls, reads=("optimal",)
        ),
        "steered": planner.LAYERS["steered"],
    },
    panels={
        "ess": planner.ESS_PANEL,
        "episodes": Panel(
            "Episodes",
            "What each paid beyond V. The luck of the noise, ∇V·kick at each step, has mean zero and is taken out.",
            episodes,
            reads=("bills", "lessons"),
        ),
        "ledger": Panel(
            "Ledger",
            "Effort is priced at the scene's own α.",
            ledger,
            reads=("answer", "bills", "record"),
            rows=5,
            has_plots=False,
        ),
    },
    brushes=("penalty", "reward", "wall", "goal", "shove"),
    invitation="Paint in its way, or drag the target",
    readout=hover.of_control,
    dials=planner.dials(lambda scene: scene.world.noise),
)
