"""The view of `bridge`."""

import numpy as np

from lab.experiments.bridge.run import BridgeResult
from lab.experiments.bridge.settings import BridgeScene
from lab.statistics.estimate import Estimate
from solvers.jit import Array
from widgets.drawing.numerals import number
from widgets.drawing.primitives import Style
from widgets.drawing.render_state import RenderState
from widgets.plots.card import Card, Panel, Row
from widgets.plots.plot import Axis, Plot, Series
from widgets.views import common, ends
from widgets.views.figures import figure, fitted
from widgets.views.view import NOISE, Dial, View

State = RenderState[BridgeScene, BridgeResult]
SCATTERED = 350


def iterations(state: State) -> Card:
    result = state.result
    theme, frame, fit, exact = state.theme, state.frame, result.fit, result.density
    if not fit:
        return Card()
    count = len(fit.errors)
    errors = Series("error", np.arange(1.0, count + 1), fit.errors, theme.exact, "line" if count > 30 else "dots")
    plots = [
        Plot(Axis("iteration", 0, 1.15 * max(count, 8)), Axis("error of the ends", 1e-8, 3, logarithmic=True), [errors])
    ]
    if exact:

        def law(label: str, mass: Array, colour: str, style: Style) -> Series:
            xs = frame.restore(0, (np.arange(len(mass)) + 0.5) * frame.width / len(mass))
            return Series(label, xs, mass * len(mass) / (frame.width * frame.length), colour, style)

        reached = law("reached", exact.marginals[0][-1], theme.steered, "fill")
        wanted = law("wanted", fit.ends[1].sum(axis=0), theme.terminal, "dashed")
        plots.insert(0, fitted("x", "the end", [reached, wanted], ticks=False, zero=True))
    rows = [Row(f"Error after {count:,} iteration{'s' * (count != 1)}", number(fit.marginal_error, 2))]
    return Card(rows, plots, [("reached", theme.steered, "fill"), ("wanted", theme.terminal, "dashed")])


def coupling(state: State) -> Card:
    result = state.result
    theme, fit, paths = state.theme, result.fit, result.crowds.steered if result.crowds else None
    if not fit or paths is None or not np.isfinite(paths[-1, 0]).any():
        return Card()
    starts, ends = (state.frame.restore(0, paths[tick, 0, np.isfinite(paths[-1, 0])]) for tick in (0, -1))
    rows = [
        Row("Covariance of x", figure(fit.covariance), theme.exact, "line"),
        Row(
            "In the crowd",
            figure(Estimate.of((starts - starts.mean()) * (ends - ends.mean()))),
            theme.steered,
            "dots",
        ),
    ]
    rows += [] if fit.exact is None else [Row("Closed form", number(fit.exact, 5))]
    return Card(
        rows, [fitted("start", "end", [Series("paths", starts[:SCATTERED], ends[:SCATTERED], theme.steered, "dots")])]
    )


VIEW = View[BridgeScene, BridgeResult](
    equations=(
        r"p(\text{path}) = f(X_0)\;p_0(\text{path})\;g(X_1)",
        r"f \leftarrow \rho_0 / \mathrm{E}[g] \qquad g \leftarrow \rho_1 / \mathrm{E}^{*}[f]",
    ),
    shadings=ends.SHADINGS,
    layers={
        **common.WORLD,
        "arrows": common.ARROWS,
        "cost": common.PAINT,
        "exposure": common.EXPOSURE,
        "passive": common.PASSIVE,
        "steered": common.STEERED,
    },
    panels={
        "iterations": Panel(
            "Iterations",
            "How far the end is from the one that is wanted, in L1.",
            iterations,
            reads=("fit", "density"),
            rows=1,
        ),
        "coupling": Panel(
            "Who goes where",
            "Each path's end against its start. With no noise this is a curve.",
            coupling,
            reads=("fit", "crowds"),
            rows=3,
        ),
    },
    brushes=("end", "start", "wall", "penalty"),
    invitation="Paint where the crowd starts, or where it must end",
    readout=ends.readout,
    dials=(
        NOISE,
        ends.END_SPREAD,
        Dial("end.iterations", "iterations", "Stop after this many", lambda *_: (0, 21), whole=True, opens_at_top=True),
    ),
    strip=ends.end_strip,
)
