"""What the panels of `steer` say."""

import math
from dataclasses import replace

import numpy as np

from lab.experiments.steer.rollouts import Rollouts
from lab.experiments.steer.settings import SteerScene
from lab.experiments.steer.study import SteerResult
from widgets.drawing.numerals import number, percent
from widgets.drawing.render_state import RenderState
from widgets.plots.card import Card, Key, Offer, Row
from widgets.plots.plot import Axis, Plot, ReferenceLine, Series
from widgets.views import same_law_card
from widgets.views.figures import figure
from widgets.views.risk_cards import adjusted_row

State = RenderState[SteerScene, SteerResult]
COST_BINS = 30


def same_law(state: State) -> Card:
    """The shared card, with what the λ curve and risk add to it."""
    crowds, curve, lam = state.result.crowds, state.result.curve, state.scene.cost.lambda_
    if state.scene.theta and crowds and crowds.steered is not None and state.result.kept:
        return same_law_card.under_risk(state, crowds.steered)
    card = same_law_card.same_law(state)
    if not (curve and same_law_card.is_hopeless(state)):
        return card
    if not (workable := curve.workable_lambda):
        return replace(card, rows=[*card.rows, Row("No λ helps: walls end nearly all", "")])
    offer = Offer(f"Try λ = {number(workable)}", "Raise λ until rejection works", {"cost.lambda": workable})
    return replace(card, offer=offer) if workable > lam else card


def rollouts(state: State) -> Card:
    result, theme = state.result, state.theme
    sample = result.rollouts
    if not sample:
        return Card()
    count = len(sample.costs)
    rows = [Row("ESS of this sample", f"{number(sample.ess)} of {count:,}")]
    if result.ess_fraction is not None:
        needed = number(1 / result.ess_fraction) if result.ess_fraction > 1e-300 else "over 10³⁰⁰"
        rows.append(Row("Rollouts per effective one, exactly", needed, theme.exact))
    if not (sample.value < math.inf and sample.ess):
        late = " or failed to arrive" * (state.scene.horizon is None)
        return Card(
            rows,
            note=f"Every rollout met a wall{late}, so none has any weight.",
        )
    key: list[Key] = [
        ("sample", theme.passive, "fill"),
        ("weighted", theme.text, "outline"),
        ("exact", theme.exact, "line"),
    ]
    return Card(rows, [_ess_plot(state, sample), _cost_plot(state, sample)], key)


def _ess_plot(state: State, sample: Rollouts) -> Plot:
    curve, fraction, theme = state.result.curve, state.result.ess_fraction, state.theme
    lam, count = state.scene.cost.lambda_, len(sample.costs)
    coldest, hottest = (curve.lambdas[0], curve.lambdas[-1]) if curve else (lam / 100, lam * 100)
    low, high = min(coldest, lam / 1.5), max(hottest, lam * 1.5)
    lambdas = low * (high / low) ** np.linspace(0, 1, 20)
    series = [Series("sample", lambdas, sample.ess_at(lambdas), theme.passive, "dashed")]
    if curve:
        series.append(Series("exact", curve.lambdas, curve.ess_fractions * count, theme.exact, "line"))
    here = ReferenceLine("", lam, theme.text, None if fraction is None else fraction * count)
    return Plot(
        Axis("λ", low, high, logarithmic=True), Axis("ESS", 0.7, 1.5 * count + 2, logarithmic=True), series, [here]
    )


def _cost_plot(state: State, sample: Rollouts) -> Plot:
    theme, value, finite = state.theme, sample.value, np.isfinite(sample.costs)
    costs = sample.costs[finite]
    low, high = min(costs.min(), value), max(float(np.partition(costs, most := int(0.9 * len(costs)))[most]), value)
    margin = 0.04 * (high - low) or max(sample.lam, 1e-6 * abs(low))
    grain = 2.0 ** math.ceil(math.log2(2 * margin))  # so that the axis mostly holds still in a drag
    edges = np.linspace((low - margin) // grain, -(-(high + margin) // grain), COST_BINS + 1) * grain
    bins = np.minimum((costs - edges[0]) / (edges[1] - edges[0]), COST_BINS).astype(np.intp)
    before = np.bincount(bins, minlength=COST_BINS)[:COST_BINS] / len(costs)
    after = np.bincount(bins, sample.weights[finite], COST_BINS)[:COST_BINS]
    series = [
        Series("sample", edges, before, theme.passive, "fill"),
        Series("weighted", edges, after, theme.text, "outline"),
    ]
    share = Axis("share", 0, 1.08 * max(before.max(), after.max()) or 1, ticks=False)
    mark = ReferenceLine("V at θ = 0" if state.problem.theta else "V", value, theme.exact)
    return Plot(Axis("cost", edges[0], edges[-1]), share, series, [mark])


def ledger(state: State) -> Card:
    result, theme = state.result, state.theme
    if not result.answer:
        return Card()
    crowds, passive = result.crowds, result.passive_cost
    steered = crowds.cost_summary if crowds else None
    split = (
        f"{number(steered.paid.value - steered.effort)} + {number(steered.effort)}" if steered and steered.paid else "–"
    )
    lost = percent(passive.lost) if passive else "–"
    if steered and steered.paid and steered.lost:
        lost += f", steered {percent(steered.lost)}"
    rows = [
        Row("V at the start", figure(result.answer.solution.estimate), theme.exact, "line"),
        Row("Steered crowd paid", figure(steered.paid if steered else None), theme.steered, "dots"),
        Row("      state cost + effort", split),
        Row(
            f"Passive {'survivors' if passive and passive.lost else 'crowd'} paid",
            figure(passive.paid if passive else None),
            theme.passive,
            "dots",
        ),
        Row("      lost, or not there yet" if state.problem.infinite_horizon else "      lost to walls", lost),
    ]
    if state.problem.theta:
        rows[1:3] = [adjusted_row(state), Row("      mean paid", figure(steered.paid if steered else None))]
    elif crowds and crowds.arrivals is not None:
        rows[2] = Row("      reached the goal in the time", percent(float(np.isfinite(crowds.arrivals).mean())))
    return Card(rows)
