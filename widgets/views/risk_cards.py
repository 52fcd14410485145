"""What the panels of `steer` say about a taste for risk."""

import math

import numpy as np

from lab.experiments.steer.risk import RiskCurve, risk_adjusted
from lab.experiments.steer.run import Result
from widgets.moment import Moment
from widgets.numerals import number
from widgets.panels.card import Card, Key, Offer, Row
from widgets.panels.plot import Axis, Mark, Plot, Series
from widgets.views.figures import figure, fitted, histogram


def risk(moment: Moment) -> Card:
    result: Result = moment.result
    scene, theme = moment.scene, moment.theme
    if not scene.risk:
        return Card(
            note="This scene minimises the mean cost.",
            offer=Offer("Weigh risk", "Add a slider for θ", {"risk.theta": 0}),
        )
    if not (result.answer and result.crowds):
        return Card()
    coldness = 1 / scene.cost.lambda_ - scene.risk.theta
    rows = [Row("Temperature 1/(1/λ − θ)", number(1 / coldness) if abs(coldness * scene.cost.lambda_) > 1e-9 else "∞")]
    key: list[Key] = [("paid", theme.steered, "fill"), ("exact", theme.exact, "line")]
    plots, value, paid = [], result.answer.solution.value, result.crowds.paid
    if paid is not None and np.isfinite(paid).any():
        marks = [Mark("V", value, theme.exact)]
        plots.append(
            fitted("cost", "share", [histogram("paid", paid, theme.steered, 0.995)], marks, ticks=False, zero=True)
        )
        rows.append(Row("One path in 100 paid over", number(float(np.quantile(paid[np.isfinite(paid)], 0.99)))))
    if result.risk:
        plots.append(_against_theta(moment, result.risk, value))
        key += [("1, 2, 3 cumulants", theme.passive, "dashed")] if result.risk.cumulants else []
    return Card(rows, plots, key if plots else (), note="" if plots else result.answer.notice)


def _against_theta(moment: Moment, curve: RiskCurve, value: float) -> Plot:
    theme, theta = moment.theme, moment.scene.risk.theta if moment.scene.risk else 0.0
    thetas = np.linspace(curve.thetas[0], 1.25 / curve.lam, 120)
    series = [Series("exact", curve.thetas, curve.values, theme.exact, "line")]
    for terms in (1, 2, 3) if curve.cumulants else ():
        series.append(Series(f"{terms} cumulants", thetas, curve.expansion(terms, thetas), theme.passive, "dashed"))
    # Past θ = 1/λ the value may leap, and would flatten all the rest.
    tame = curve.values[np.isfinite(curve.values) & (curve.thetas * curve.lam <= 1)]
    low, high = float(tame.min()), float(tame.max())
    span = high - low or abs(high) or 1.0
    here = Mark("", theta, theme.text, value if value < math.inf else None)
    return Plot(Axis("θ", thetas[0], thetas[-1]), Axis("V", low - 0.15 * span, high + 0.5 * span), series, [here])


def adjusted_row(moment: Moment) -> Row:
    """What the crowd paid, as θ weighs it."""
    crowds, theta = moment.result.crowds, moment.problem.theta
    estimate, trusted = risk_adjusted(crowds.paid, theta) if crowds and crowds.paid is not None else (None, True)
    words = figure(estimate) if trusted or not estimate else f"{number(estimate.mean)}, from too few"
    return Row("log E exp(θ·paid) / θ", words, moment.theme.steered, "dots")
