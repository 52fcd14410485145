"""The view of `radial`."""

import numpy as np

from lab.experiments.radial.run import AIM, GRID_CELLS, Result, doubt_of
from solvers.paths.clock import tick_at
from widgets.canvas import hover
from widgets.moment import Moment
from widgets.numerals import percent, power_of_ten
from widgets.panels.card import Card, Key, Panel, Row, key_of
from widgets.panels.plot import Axis, Plot, Series
from widgets.views import steer
from widgets.views.figures import figure
from widgets.views.view import Dial, View

HIGHEST = 1e24


def projection(moment: Moment) -> Card:
    result: Result = moment.result
    if not (result.crowds and result.directions is not None):
        return Card()
    theme, tick, count = moment.theme, sum(map(round, tick_at(moment.time))), result.directions.shape[2]
    crowds = {"passive": (result.crowds.passive, theme.passive), "steered": (result.crowds.steered, theme.steered)}
    series: list[Series] = []
    for name, (paths, colour) in crowds.items():
        if paths is not None:
            first, second = (
                np.roll(result.directions[tick], len(series), axis=1) * paths[tick, 0, :count] * moment.frame.length
            )
            series.append(Series(name, first, second, colour, "dots"))
    reach = (
        1.1 * float(np.abs(result.directions[-1] * result.crowds.passive[-1, 0, :count]).max()) * moment.frame.length
    )
    return Card((), [Plot(Axis("x₁", -1.5 * reach, 1.5 * reach), Axis("x₂", -reach, reach), series)], key_of(series))


def dimensions(moment: Moment) -> Card:
    if not (effort := moment.result.effort):
        return Card()
    theme, (counts, numbers), many = moment.theme, effort, moment.scene.world.hidden_dimensions or 1
    tractable = np.linspace(1, min(counts[-1], 20), 60)
    series = [
        Series("grid", tractable, float(GRID_CELLS) ** tractable, theme.exact, "dashed"),
        Series("sampling", counts, numbers, theme.steered, "line"),
    ]
    key: list[Key] = [("grid cells", theme.exact, "dashed"), (f"draws for ±{AIM}λ", theme.steered, "line")]
    rows = [Row(f"A grid of {GRID_CELLS} a side", f"{power_of_ten(many * np.log10(GRID_CELLS))} cells")]
    return Card(rows, [Plot(Axis("d", 1, counts[-1], True), Axis("numbers", 1, HIGHEST, True), series)], key)


def ledger(moment: Moment) -> Card:
    result: Result = moment.result
    theme, sampled, grid, doubt = (
        moment.theme,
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


VIEW = View(
    equations=(
        r"V = -\lambda\log \mathrm{E}\,e^{-\Phi(|X_1|)/\lambda}",
        r"dX = \sqrt{2T}\,dW \quad\text{in } d \text{ dimensions}",
    ),
    shadings={name: steer.SHADINGS[name] for name in ("value", "desirability")},
    layers={name: steer.LAYERS[name] for name in ("contours", "cost", "passive", "steered")},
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
    axis="r",
)
