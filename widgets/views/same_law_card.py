"""The card that compares the steered crowd with the survivors of rejection."""

import math

import numpy as np

from lab.diffusion.rejection import Kept
from lab.diffusion.same_law import SameLaw
from lab.scene.tables import MOST_KEPT, MOST_TRIALS, RejectionSampling, Sampling
from lab.statistics import same_law as law
from solvers.grid.time_stepping import slice_at
from solvers.jit import Array
from solvers.paths.time_steps import positions_at
from widgets.drawing.numerals import percent, power_of_ten
from widgets.drawing.render_state import RenderState
from widgets.plots.card import Card, Key, Offer, Row
from widgets.plots.plot import Axis, Plot, Series

FEWEST_TO_PLOT = 10


def same_law(state: RenderState) -> Card:
    result, theme = state.result, state.theme
    answer, crowds, kept = result.answer, result.crowds, result.kept
    if answer and answer.notice and crowds and crowds.steered is None:
        return Card(note="There is no steered crowd to compare.")
    if not (answer and crowds and kept and crowds.steered is not None):
        return Card()
    if not kept.tried:
        return Card(note="With a goal and a reward for lingering, no path is the cheapest, so rejection has no scale.")
    reweighted = ", reweighted by 1/ψ(x₀)" if kept.count and np.ptp(kept.weights) else ""
    decades, found = _log10_acceptance(state, kept), SameLaw.of(crowds.steered, kept, state.frame, state.time)
    if kept.is_staged:
        rows = [Row("Rejection in stages", f"{found.effective:,.0f} effective survivors")]
    else:
        rows = [Row(f"Kept by rejection{reweighted}", f"{kept.count:,} of {kept.tried:,}")]
    if result.log_acceptance is not None:
        label = "Plain rejection would keep" if kept.is_staged else "Exact acceptance"
        rows.append(Row(label, percent(10**decades) if decades > -5 else power_of_ten(decades)))
    key: list[Key] = [("steered", theme.steered, "fill"), ("exact", theme.exact_dense, "dashed")]
    if is_hopeless(state):
        rows.append(Row("One survivor would take", f"{power_of_ten(-decades, 1)} trials"))
        return Card(rows, [_marginal(state, axis, shares) for axis, (shares, _) in enumerate(found.histograms)], key)
    key.insert(1, ("kept", theme.exact, "outline"))
    if found.effective:
        rows.append(Row("KS distance", f"{found.distance:.3f} (95% limit {found.limit:.3f})"))
    few = kept.is_staged or kept.count <= 400
    plots = [_marginal(state, axis, *pair, few=few) for axis, pair in enumerate(found.histograms)]
    return Card(rows, plots, key, offer=_family_tree(state) if kept.is_staged else _more(state.scene.sampling))


def _family_tree(state: RenderState) -> Offer:
    layers = state.scene.view.layers
    if "discarded" in layers:
        return Offer(
            "Hide tree", "Hide the family tree", {"view.layers": [each for each in layers if each != "discarded"]}
        )
    tip = "Show the survivors' family tree, with some of the branches that were culled"
    return Offer("Tree", tip, {"view.layers": [*layers, "discarded"]})


def under_risk(state: RenderState, paths: Array) -> Card:
    """With risk, the steered `paths` are compared only with their own exact density."""
    theme, steered = state.theme, positions_at(paths, state.time, state.frame.periods)
    return Card(
        [Row("With risk, survivors have another law,", ""), Row("so the crowd meets its own exact density.", "")],
        [_marginal(state, axis, law.histogram(steered[axis], side)) for axis, side in enumerate(state.frame.sides)],
        [("steered", theme.steered, "fill"), ("exact", theme.exact_dense, "dashed")],
    )


def is_hopeless(state: RenderState) -> bool:
    """Whether all the trials allowed would leave too few survivors to plot."""
    kept, sampling = state.result.kept, state.scene.sampling
    if not (kept and kept.tried and kept.count < FEWEST_TO_PLOT):
        return False
    trials = sampling.trials if isinstance(sampling, RejectionSampling) else kept.tried
    return 10 ** _log10_acceptance(state, kept) * trials < 3 * FEWEST_TO_PLOT


def _log10_acceptance(state: RenderState, kept: Kept) -> float:
    logged = state.result.log_acceptance
    return math.log10((kept.count + 1) / kept.tried) if logged is None else max(logged, -1e12) / math.log(10)


def _more(sampling: Sampling) -> Offer | None:
    if not isinstance(sampling, RejectionSampling):
        return None
    more = {
        "sampling.kept": min(2 * sampling.kept, MOST_KEPT),
        "sampling.trials": min(2 * sampling.trials, MOST_TRIALS),
    }
    return Offer("More", "Double the number of survivors wanted, and of trials allowed", more)


def _marginal(state: RenderState, axis: int, steered: Array, survivors: Array | None = None, few: bool = False) -> Plot:
    frame, theme, exact = state.frame, state.theme, state.result.density
    side = frame.sides[axis] * frame.length
    bins = (48 if frame.planar else 80) // (2 if few else 1)
    edges = frame.origin[axis] + np.linspace(0, side, bins + 1)

    def binned(shares: Array) -> Array:
        return shares.reshape(bins, -1).sum(axis=1) * bins / side

    series = [Series("steered", edges, binned(steered), theme.steered, "fill")]
    if survivors is not None:
        series.append(Series("kept", edges, binned(survivors), theme.exact, "outline"))
    top = series[0].y.max()
    if exact:
        # Binned as the samples are, so that a sharp peak is compared like with like.
        cumulative = np.concatenate([[0], np.cumsum(slice_at(exact.times, exact.marginals[axis], state.time))])
        shares = np.diff(np.interp(np.linspace(0, 1, bins + 1), np.linspace(0, 1, len(cumulative)), cumulative))
        series.append(Series("exact", (edges[1:] + edges[:-1]) / 2, shares * bins / side, theme.exact_dense, "dashed"))
        top = max(series[-1].y.max(), min(max(each.y.max() for each in series) / 1.15, 2 * series[-1].y.max()))
    return Plot(
        Axis(state.scene.axes[axis].label, edges[0], edges[-1]), Axis("density", 0, 1.2 * top or 1, ticks=False), series
    )
