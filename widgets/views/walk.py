"""The view of `walk`: the lattice in one pane, and the diffusion in the other."""

from dataclasses import replace

import numpy as np

from lab.experiments.gridworld.walk import USUAL_CELLS, Result
from widgets.canvas import crowds, hover, shading
from widgets.canvas.panes import Panes
from widgets.canvas.shading import Shade
from widgets.canvas.stage import Memory, Stage
from widgets.moment import Moment
from widgets.numerals import number
from widgets.panels.card import Card, Panel, Row
from widgets.panels.plot import Axis, Mark, Plot, Series
from widgets.views import steer
from widgets.views.figures import figure
from widgets.views.view import Dial, View


def value(moment: Moment, memory: Memory) -> Shade | None:
    if moment.pane:
        return shading.value(moment, memory)
    shade = shading.value(moment, memory, moment.result.field)
    return shade and replace(shade, blocky=True)


def draw_crowd(stage: Stage) -> None:
    if stage.moment.pane:
        crowds.draw_steered(stage)
    elif (walkers := stage.moment.result.walkers) is not None:
        crowds.draw_crowd(stage, "steered", walkers, None, 0.8, "fill", trails=False)


def heading(moment: Moment) -> tuple[str, list[tuple[str, str]]]:
    result: Result = moment.result
    if moment.pane:
        return "The diffusion", [
            (f"V = {figure(result.answer.solution.estimate if result.answer else None)}", moment.theme.exact)
        ]
    return "Todorov's walk", [(f"V = {number(result.walk.value, 4)}", moment.theme.steered)] if result.walk else []


def convergence(moment: Moment) -> Card:
    result: Result = moment.result
    if not (result.ladder and result.answer and len(result.ladder[0])):
        return Card()
    (cells, values), theme = result.ladder, moment.theme
    if not np.isfinite(
        gaps := np.abs(values - result.answer.solution.value) if result.answer.has_a_way else values
    ).all():
        return Card(note="On some of the lattices no path avoids the walls.")
    gaps = np.maximum(gaps, 1e-9)
    across = Axis("cells", 10, 220, True, named=[(each, str(each)) for each in (12, 24, 48, 96)])
    series = [Series("gap", cells, gaps, theme.steered, "line", marker=0)]
    here = Mark("", moment.scene.world.cells or USUAL_CELLS, theme.text)
    return Card((), [Plot(across, Axis("|V of the walk − V|", gaps.min() / 3, gaps.max() * 3, True), series, [here])])


def ledger(moment: Moment) -> Card:
    result: Result = moment.result
    if not (walk := result.walk):
        return Card()
    return Card(
        [
            Row("V of the walk", number(walk.value, 5), moment.theme.steered),
            Row(
                "V of the diffusion",
                figure(result.answer.solution.estimate if result.answer else None),
                moment.theme.exact,
            ),
            Row("Cells × steps", f"{walk.mesh.nx} × {walk.mesh.ny} × {walk.steps:,}"),
        ]
    )


VIEW = View(
    equations=(r"\psi(s) = e^{-q(s)/\lambda}\,\Sigma_{s'}\, p(s'|s)\,\psi(s')", r"u^*(s'|s) \propto p(s'|s)\,\psi(s')"),
    shadings={"value": replace(steer.SHADINGS["value"], make=value, reads=("field",))},
    layers={"cost": steer.LAYERS["cost"], "steered": replace(steer.LAYERS["steered"], draw=draw_crowd)},
    panels={
        "iterations": Panel(
            "Convergence",
            "The gap to the diffusion, on ever finer lattices.",
            convergence,
            reads=("ladder", "answer", "walk"),
        ),
        "ledger": Panel("Ledger", "A step lasts h²/4T.", ledger, reads=("answer", "walk"), rows=3, has_plots=False),
    },
    brushes=("penalty", "reward", "wall", "terminal"),
    invitation="Slide the number of cells, or paint",
    readout=lambda moment, a, b: (
        hover.of_movies(moment, a, b, {"V": moment.result.field})
        if moment.result.field and not moment.pane
        else hover.of_control(moment, a, b)
    ),
    dials=(
        Dial(
            "world.cells",
            "cells",
            "Along the longer side of the lattice",
            lambda *_: (16, 128),
            logarithmic=True,
            whole=True,
            otherwise=lambda _: USUAL_CELLS,
        ),
    ),
    panes=Panes(lambda _: 2, heading),
)
