"""What the panels of `steer` say."""

import math
from dataclasses import replace

import numpy as np

from lab.diffusion.rejection import Kept
from lab.experiments.steer import same_law as law
from lab.experiments.steer.rollouts import Rollouts
from lab.scene.model import MOST_KEPT, MOST_TRIALS
from lab.weighing import effective_size
from solvers.grid.march import slice_at
from solvers.jit import Array
from widgets.canvas.crowds import positions_at
from widgets.moment import Moment
from widgets.numerals import number, percent, power_of_ten
from widgets.panels.card import Card, Key, Offer, Row
from widgets.panels.plot import Axis, Mark, Plot, Series
from widgets.views.figures import figure
from widgets.views.risk_cards import adjusted_row

FEWEST_TO_PLOT = 10
COST_BINS = 30


def same_law(moment: Moment) -> Card:
    result, theme = moment.result, moment.theme
    answer, crowds, kept = result.answer, result.crowds, result.kept
    if answer and answer.notice and crowds and crowds.steered is None:
        return Card(note="There is no steered crowd to compare.")
    if not (answer and crowds and kept and crowds.steered is not None):
        return Card()
    if moment.problem.theta:
        return _under_risk(moment, positions_at(crowds.steered, moment.time), kept)
    if not kept.tried:
        return Card(note="With a goal and a reward for lingering, no path is the cheapest, so rejection has no scale.")
    reweighted = ", reweighted by 1/ψ(x₀)" if kept.count and np.ptp(kept.weights) else ""
    logged = result.log_acceptance
    decades = math.log10((kept.count + 1) / kept.tried) if logged is None else max(logged, -1e12) / math.log(10)
    rows = [Row(f"Kept{reweighted}", f"{kept.count:,} of {kept.tried:,}")]
    if logged is not None:
        rows.append(Row("Exact acceptance", percent(10**decades) if decades > -5 else power_of_ten(decades)))
    steered, survivors = positions_at(crowds.steered, moment.time), positions_at(kept.paths, moment.time)
    pairs = [
        (law.histogram(steered[axis], side), law.histogram(survivors[axis], side, kept.weights))
        for axis, side in enumerate(moment.frame.sides)
    ]
    sampling = moment.scene.sampling
    key: list[Key] = [("steered", theme.steered, "fill"), ("exact", theme.exact_dense, "dashed")]
    if kept.count < FEWEST_TO_PLOT and 10**decades * sampling.trials < 3 * FEWEST_TO_PLOT:
        plots = [_marginal(moment, axis, shares, None, kept) for axis, (shares, _) in enumerate(pairs)]
        return _hopeless(moment, decades, Card(rows, plots, key))
    key.insert(1, ("kept", theme.exact, "outline"))
    if size := effective_size(kept.weights):
        chance = law.chance_distance(steered.shape[1], size, len(pairs))
        rows.append(Row("Apart by", f"{max(law.distance(*pair) for pair in pairs):.3f}; luck allows {chance:.3f}"))
    more = {
        "sampling.kept": min(2 * sampling.kept, MOST_KEPT),
        "sampling.trials": min(2 * sampling.trials, MOST_TRIALS),
    }
    return Card(
        rows,
        [_marginal(moment, axis, *pair, kept) for axis, pair in enumerate(pairs)],
        key,
        offer=Offer("More", "Double the number of survivors wanted, and of trials allowed", more)
        if moment.scene.kind.reads("sampling.kept")
        else None,
    )


def _under_risk(moment: Moment, steered: Array, kept: Kept) -> Card:
    theme, sides = moment.theme, moment.frame.sides
    return Card(
        [Row("With risk, survivors have another law,", ""), Row("so the crowd meets its own exact density.", "")],
        [_marginal(moment, axis, law.histogram(steered[axis], side), None, kept) for axis, side in enumerate(sides)],
        [("steered", theme.steered, "fill"), ("exact", theme.exact_dense, "dashed")],
    )


def _hopeless(moment: Moment, decades: float, card: Card) -> Card:
    curve, rows = (
        getattr(moment.result, "curve", None),
        [*card.rows, Row("One survivor would take", f"{power_of_ten(-decades, 1)} trials")],
    )
    workable = curve and curve.workable_lambda
    if workable and workable > moment.scene.cost.lambda_:
        offer = Offer(f"Try λ = {number(workable)}", "Warm λ until rejection works", {"cost.lambda": workable})
        return replace(card, rows=rows, offer=offer)
    return replace(card, rows=[*rows, Row("No λ helps: walls end nearly all", "")] if curve and not workable else rows)


def _marginal(moment: Moment, axis: int, steered: Array, survivors: Array | None, kept: Kept) -> Plot:
    frame, theme, exact = moment.frame, moment.theme, moment.result.density
    side = frame.sides[axis] * frame.length
    bins = (48 if frame.planar else 80) // (1 if kept.count > 400 or survivors is None else 2)
    edges = frame.origin[axis] + np.linspace(0, side, bins + 1)

    def binned(shares: Array) -> Array:
        return shares.reshape(bins, -1).sum(axis=1) * bins / side

    series = [Series("steered", edges, binned(steered), theme.steered, "fill")]
    if survivors is not None:
        series.append(Series("kept", edges, binned(survivors), theme.exact, "outline"))
    top = series[0].y.max()
    if exact:
        # Binned as the samples are, so that a sharp peak is compared like with like.
        cumulative = np.concatenate([[0], np.cumsum(slice_at(exact.times, exact.marginals[axis], moment.time))])
        shares = np.diff(np.interp(np.linspace(0, 1, bins + 1), np.linspace(0, 1, len(cumulative)), cumulative))
        series.append(Series("exact", (edges[1:] + edges[:-1]) / 2, shares * bins / side, theme.exact_dense, "dashed"))
        top = max(series[-1].y.max(), min(max(each.y.max() for each in series) / 1.15, 2 * series[-1].y.max()))
    return Plot(Axis("xy"[axis], edges[0], edges[-1]), Axis("density", 0, 1.2 * top or 1, ticks=False), series)


def rollouts(moment: Moment) -> Card:
    result, theme = moment.result, moment.theme
    sample = result.rollouts
    if not sample:
        return Card()
    count = len(sample.costs)
    rows = [Row("ESS of this sample", f"{number(sample.ess)} of {count:,}")]
    if result.ess_fraction is not None:
        rows.append(Row("Exact limit", f"{number(result.ess_fraction * count)} of {count:,}", theme.exact))
    if not (sample.value < math.inf and sample.ess):
        return Card(
            rows,
            note=f"Every rollout met a wall{' or failed to arrive' * moment.problem.endless}, so none has any weight.",
        )
    key: list[Key] = [
        ("sample", theme.passive, "fill"),
        ("weighted", theme.text, "outline"),
        ("exact", theme.exact, "line"),
    ]
    return Card(rows, [_ess_plot(moment, sample), _cost_plot(moment, sample)], key)


def _ess_plot(moment: Moment, sample: Rollouts) -> Plot:
    curve, fraction, theme = moment.result.curve, moment.result.ess_fraction, moment.theme
    lam, count = moment.scene.cost.lambda_, len(sample.costs)
    coldest, hottest = (curve.lambdas[0], curve.lambdas[-1]) if curve else (lam / 100, lam * 100)
    low, high = min(coldest, lam / 1.5), max(hottest, lam * 1.5)
    lambdas = np.geomspace(low, high, 30)
    series = [Series("sample", lambdas, sample.ess_at(lambdas), theme.passive, "dashed")]
    if curve:
        series.append(Series("exact", curve.lambdas, curve.ess_fractions * count, theme.exact, "line"))
    here = Mark("", lam, theme.text, None if fraction is None else fraction * count)
    return Plot(
        Axis("λ", low, high, logarithmic=True), Axis("ESS", 0.05, 1.5 * count, logarithmic=True), series, [here]
    )


def _cost_plot(moment: Moment, sample: Rollouts) -> Plot:
    theme, value, finite = moment.theme, sample.value, np.isfinite(sample.costs)
    costs = sample.costs[finite]
    low, high = min(costs.min(), value), max(float(np.quantile(costs, 0.9)), value)
    margin = 0.04 * (high - low) or max(sample.lam, 1e-6 * abs(low))
    edges = np.linspace(low - margin, high + margin, COST_BINS + 1)
    before, after = (
        np.histogram(costs, edges, weights=weights)[0]
        for weights in (np.full(len(costs), 1 / len(costs)), sample.weights[finite])
    )
    series = [
        Series("sample", edges, before, theme.passive, "fill"),
        Series("weighted", edges, after, theme.text, "outline"),
    ]
    share = Axis("share", 0, 1.08 * max(before.max(), after.max()) or 1, ticks=False)
    mark = Mark("V at θ = 0" if moment.problem.theta else "V", value, theme.exact)
    return Plot(Axis("cost", edges[0], edges[-1]), share, series, [mark])


def ledger(moment: Moment) -> Card:
    result, theme = moment.result, moment.theme
    if not result.answer:
        return Card()
    crowds, passive = result.crowds, result.passive_bill
    steered = crowds.bill if crowds else None
    split = f"{number(steered.state_cost)} + {number(steered.effort)}" if steered and steered.paid else "–"
    lost = percent(passive.lost) if passive else "–"
    if steered and steered.paid and steered.lost:
        lost += f", steered {percent(steered.lost)}"
    rows = [
        Row("V at the start", figure(result.headline[1]), theme.exact, "line"),
        Row("Steered crowd paid", figure(steered and steered.paid), theme.steered, "dots"),
        Row("      state cost + effort", split),
        Row(
            f"Passive {'survivors' if passive and passive.lost else 'crowd'} paid",
            figure(passive and passive.paid),
            theme.passive,
            "dots",
        ),
        Row("      lost, or not there yet" if moment.problem.endless else "      lost to walls", lost),
    ]
    if moment.problem.theta:
        rows[1:3] = [adjusted_row(moment), Row("      mean paid", figure(steered and steered.paid))]
    elif crowds and crowds.arrivals is not None:
        rows[2] = Row("      reached the goal in the time", percent(float(np.isfinite(crowds.arrivals).mean())))
    return Card(rows)
