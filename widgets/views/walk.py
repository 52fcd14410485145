"""The view of `walk`: the lattice in one pane, and the diffusion in the other."""

from dataclasses import replace

import numpy as np

from lab.experiments.walk.run import USUAL_CELLS, WalkResult
from lab.experiments.walk.settings import WalkScene
from widgets.drawing.context import DrawCache, DrawContext, Layer
from widgets.drawing.numerals import number
from widgets.drawing.render_state import RenderState
from widgets.layers import crowds, hover, shading
from widgets.layers.colour_scale import Shade
from widgets.layers.panes import Panes
from widgets.layers.shading import Shading
from widgets.plots.card import Card, Panel, Row
from widgets.plots.plot import Axis, Plot, ReferenceLine, Series
from widgets.views import common
from widgets.views.figures import figure
from widgets.views.view import Dial, View

State = RenderState[WalkScene, WalkResult]
Context = DrawContext[WalkScene, WalkResult]


def value(state: State, cache: DrawCache) -> Shade | None:
    if state.pane:
        return shading.value(state, cache)
    shade = shading.value(state, cache, state.result.field)
    return shade and replace(shade, blocky=True)


def draw_crowd(context: Context) -> None:
    if context.state.pane:
        crowds.draw_steered(context)
    elif (walkers := context.state.result.walkers) is not None:
        crowds.draw_crowd(context, "steered", walkers, None, 0.8, "fill", trails=False)


def heading(state: State) -> tuple[str, list[tuple[str, str]]]:
    result = state.result
    if state.pane:
        return "The diffusion", [
            (f"V = {figure(result.answer.solution.estimate if result.answer else None)}", state.theme.exact)
        ]
    return "Todorov's walk", [(f"V = {number(result.walk.value, 4)}", state.theme.steered)] if result.walk else []


def convergence(state: State) -> Card:
    result = state.result
    if not (result.convergence and result.answer and len(result.convergence[0])):
        return Card()
    (cells, values), theme = result.convergence, state.theme
    if not np.isfinite(
        gaps := np.abs(values - result.answer.solution.value) if result.answer.has_a_way else values
    ).all():
        return Card(note="On some of the lattices no path avoids the walls.")
    gaps = np.maximum(gaps, 1e-9)
    across = Axis("cells", 10, 220, True, named=[(each, str(each)) for each in (12, 24, 48, 96)])
    series = [Series("gap", cells, gaps, theme.steered, "line", marker=0)]
    here = ReferenceLine("", state.scene.world.cells or USUAL_CELLS, theme.text)
    return Card((), [Plot(across, Axis("|V of the walk − V|", gaps.min() / 3, gaps.max() * 3, True), series, [here])])


def ledger(state: State) -> Card:
    result = state.result
    if not (walk := result.walk):
        return Card()
    return Card(
        [
            Row("V of the walk", number(walk.value, 5), state.theme.steered),
            Row(
                "V of the diffusion",
                figure(result.answer.solution.estimate if result.answer else None),
                state.theme.exact,
            ),
            Row("Cells × steps", f"{walk.mesh.nx} × {walk.mesh.ny} × {walk.steps:,}"),
        ]
    )


VIEW = View[WalkScene, WalkResult](
    equations=(r"\psi(s) = e^{-q(s)/\lambda}\,\Sigma_{s'}\, p(s'|s)\,\psi(s')", r"u^*(s'|s) \propto p(s'|s)\,\psi(s')"),
    shadings={"value": Shading("V", common.VALUE.help, value, reads=("field",))},
    layers={
        **common.WORLD,
        "cost": common.PAINT,
        "steered": Layer("steered", common.STEERED.help, "steered", "dots", draw_crowd, reads=("crowds",)),
    },
    panels={
        "iterations": Panel(
            "Convergence",
            "The gap to the diffusion, on ever finer lattices.",
            convergence,
            reads=("convergence", "answer", "walk"),
        ),
        "ledger": Panel("Ledger", "A step lasts h²/4T.", ledger, reads=("answer", "walk"), rows=3, has_plots=False),
    },
    brushes=("penalty", "reward", "wall", "terminal"),
    invitation="Slide the number of cells, or paint",
    readout=lambda state, a, b: (
        hover.of_fields(state, a, b, {"V": state.result.field})
        if state.result.field and not state.pane
        else hover.of_control(state, a, b)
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
