"""What the panels of `steer` say about a taste for risk."""

import math
from dataclasses import replace

import numpy as np

from lab.experiments.steer.risk import RiskCurve
from lab.experiments.steer.settings import SteerScene
from lab.experiments.steer.study import SteerResult
from widgets.drawing.numerals import number
from widgets.drawing.render_state import RenderState
from widgets.plots.card import Card, Key, Offer, Row
from widgets.plots.plot import Axis, Plot, ReferenceLine, Series
from widgets.views.figures import figure, fitted, histogram

State = RenderState[SteerScene, SteerResult]


def risk(state: State) -> Card:
    result = state.result
    scene, theme = state.scene, state.theme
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
        bars = histogram("paid", paid, theme.steered, 0.995)
        plot = fitted("cost", "share", [bars], [ReferenceLine("V", value, theme.exact)], ticks=False, zero=True)
        plots.append(replace(plot, x=replace(plot.x, high=max(plot.x.high, value + 0.1 * (value - plot.x.low)))))
        paid = paid[np.isfinite(paid)]
        rows.append(Row("Paid: mean, and spread", f"{number(float(paid.mean()))},  {number(float(paid.std()))}"))
        rows.append(Row("One path in 100 paid over", number(float(np.quantile(paid, 0.99)))))
    if result.risk:
        plots.append(_against_theta(state, result.risk, value))
        if _series_holds(result.risk):
            key += [("2 cumulants", theme.terminal, "dashed"), ("3 cumulants", theme.text, "dashed")]
    return Card(rows, plots, key if plots else (), note="" if plots else result.answer.notice)


def _series_holds(curve: RiskCurve) -> bool:
    """Whether the series about θ = 1/λ stays near V for long enough to be seen."""
    mean, variance, _ = curve.cumulants or (0, math.inf, 0)
    return variance / curve.lam < 10 * abs(mean)


def _against_theta(state: State, curve: RiskCurve, value: float) -> Plot:
    theme, theta = state.theme, state.scene.risk.theta if state.scene.risk else 0.0
    first, last = min(theta, -1 / curve.lam), max(theta, curve.thetas[-1])
    thetas, series = np.linspace(first, last, 120), [Series("exact", curve.thetas, curve.values, theme.exact, "line")]
    for terms, colour in ((2, theme.terminal), (3, theme.text)) if _series_holds(curve) else ():
        series.append(Series(f"{terms} cumulants", thetas, curve.expansion(terms, thetas), colour, "dashed"))
    # Toward θ = 1/λ the value may jump, and would flatten all the rest.
    least, usual = np.quantile(curve.values[np.isfinite(curve.values)], [0, 0.6])
    tame = np.append(
        curve.values[(curve.thetas * curve.lam <= 1) & (curve.values <= least + 10 * (usual - least))], value
    )
    low, high = float(tame[np.isfinite(tame)].min()), float(tame[np.isfinite(tame)].max())
    span = high - low or abs(high) or 1.0
    marks = [
        ReferenceLine("", theta, theme.text, value if value < math.inf else None),
        ReferenceLine("1/λ", 1 / curve.lam, theme.muted),
    ]
    across = Axis("θ", first, last + 0.15 * (last - first))
    return Plot(across, Axis("V", low - 0.15 * span, high + 0.3 * span), series, marks)


def adjusted_row(state: State) -> Row:
    """What the crowd paid, as θ weighs it."""
    crowds = state.result.crowds
    return Row("Paid, weighed by θ", figure(crowds.risk_cost if crowds else None), state.theme.steered, "dots")
