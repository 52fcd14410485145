"""The view of `radial`."""

import numpy as np

from lab.experiments.radial.run import AIM, GRID_CELLS, RadialResult, doubt_of
from lab.experiments.radial.settings import RadialScene
from solvers.paths.time_steps import tick_at
from widgets.drawing.numerals import percent, power_of_ten
from widgets.drawing.render_state import RenderState
from widgets.layers import hover
from widgets.plots.card import Card, Key, Panel, Row, key_of
from widgets.plots.plot import Axis, Plot, Series
from widgets.views import common
from widgets.views.figures import figure
from widgets.views.view import Dial, View

State = RenderState[RadialScene, RadialResult]
HIGHEST = 1e24


def projection(state: State) -> Card:
    result = state.result
    if not (result.crowds and result.directions is not None):
        return Card()
    theme, tick, count = state.theme, sum(map(round, tick_at(state.time))), result.directions.shape[2]
    crowds = {"passive": (result.crowds.passive, theme.passive), "steered": (result.crowds.steered, theme.steered)}
    series: list[Series] = []
    for name, (paths, colour) in crowds.items():
        if paths is not None and (name in state.scene.view.layers or name == "passive"):
            first, second = (
                np.roll(result.directions[tick], len(series), axis=1) * paths[tick, 0, :count] * state.frame.length
            )
            series.append(Series(name, first, second, colour, "dots"))
    reach = 1.1 * float(np.abs(result.directions[-1] * result.crowds.passive[-1, 0, :count]).max()) * state.frame.length
    return Card((), [Plot(Axis("x₁", -1.5 * reach, 1.5 * reach), Axis("x₂", -reach, reach), series)], key_of(series))


def dimensions(state: State) -> Card:
    if not (effort := state.result.effort):
        return Card()
    theme, (counts, numbers), many = state.theme, effort, state.scene.world.dimensions
    tractable = np.linspace(1, min(counts[-1], 20), 60)
    series = [
        Series("grid", tractable, float(GRID_CELLS) ** tractable, theme.exact, "dashed"),
        Series("sampling", counts, numbers, theme.steered, "line"),
    ]
    key: list[Key] = [("grid cells", theme.exact, "dashed"), (f"draws for ±{AIM}λ", theme.steered, "line")]
    rows = [Row(f"A grid of {GRID_CELLS} a side", f"{power_of_ten(many * np.log10(GRID_CELLS))} cells")]
    return Card(rows, [Plot(Axis("d", 1, counts[-1], True), Axis("numbers", 1, HIGHEST, True), series)], key)


def ledger(state: State) -> Card:
    result = state.result
    theme, sampled, grid, doubt = (
        state.theme,
        result.sampled,
        result.answer and result.answer.solution,
        doubt_of(result),
    )
    return Card(
        [
            Row("V, sampled", figure(sampled.value if sampled else None), theme.steered, "dots"),
            Row("V, along r", figure(grid.estimate if grid else None), theme.exact, "line"),
            Row(f"Do not trust: {doubt}", "")
            if doubt
            else Row("Paths", f"{sampled.paths:,}, ESS {percent(sampled.ess_fraction)}" if sampled else "–"),
        ]
    )


VIEW = View[RadialScene, RadialResult](
    equations=(
        r"V = -\lambda\log \mathrm{E}\,e^{-\Phi(|X_1|)/\lambda}",
        r"dX = \sqrt{2T}\,dW \quad\text{in } d \text{ dimensions}",
    ),
    shadings={name: common.SHADINGS[name] for name in ("value", "desirability")},
    layers={"contours": common.CONTOURS, "cost": common.PAINT, "passive": common.PASSIVE, "steered": common.STEERED},
    panels={
        "projection": Panel(
            "Two of the coordinates",
            "Each moves very little when r moves far, which is why steering is cheap in many dimensions.",
            projection,
            reads=("crowds", "directions"),
            follows_time=True,
        ),
        "dimensions": Panel(
            "Cost against dimension",
            "Sampling's is from the scatter of its weights, with d numbers drawn for each step.",
            dimensions,
            reads=("effort",),
            rows=1,
        ),
        "ledger": Panel(
            "Ledger",
            "Since the costs depend on r alone, a grid along r can check the samples.",
            ledger,
            reads=("answer", "sampled"),
            rows=3,
            has_plots=False,
        ),
    },
    brushes=("penalty", "reward", "terminal", "wall"),
    invitation="Slide the dimension, or paint a cost on r",
    readout=hover.of_control,
    dials=(Dial("world.dimensions", "dimensions", "Of the space", lambda *_: (1, 1000), logarithmic=True, whole=True),),
)
