"""The view of `superpose`."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from lab.diffusion.answer import ControlAnswer
from lab.diffusion.solution import Solution
from lab.experiments.superpose.run import SuperposeResult
from lab.experiments.superpose.settings import SuperposeScene
from solvers.jit import Array
from widgets.drawing.context import DrawCache, DrawContext, Layer
from widgets.drawing.numerals import number
from widgets.drawing.render_state import RenderState
from widgets.layers import crowds, hover, shading
from widgets.layers.colour_scale import Shade
from widgets.layers.handles import Handle, usual_handles
from widgets.layers.shading import Shading
from widgets.plots.card import Card, Panel, Row, key_of
from widgets.plots.plot import Series
from widgets.views import common
from widgets.views.figures import POINTS, figure, fitted
from widgets.views.view import Dial, View

State = RenderState[SuperposeScene, SuperposeResult]
Context = DrawContext[SuperposeScene, SuperposeResult]


def averaged(state: State, cache: DrawCache) -> Shade | None:
    solution = state.result.averaged
    return (
        shading.value(replace(state, result=SuperposeResult(ControlAnswer(solution, None, 0.0, ""))), cache, quiet=True)
        if solution
        else None
    )


def draw_averaged(context: Context) -> None:
    if (paths := context.state.result.averaged_crowd) is not None:
        crowds.draw_crowd(context, "exact", paths, None, 0.7, "outline")


def section(state: State) -> Card:
    result = state.result
    if not (result.answer and result.answer.has_a_way and result.direct and result.averaged):
        return Card()
    theme, frame = state.theme, state.frame
    first, second = np.array(state.problem.terminal.target), np.array(frame.reduce(state.scene.mix.at or ()))
    shares = np.linspace(-0.3, 1.3, POINTS)
    points = first[:, None] + (second - first)[:, None] * shares
    inside = ((points >= 0) & (points <= [[frame.width], [frame.height]])).all(axis=0)

    def values(solution: Solution) -> Array:
        logs = solution.log_psi_at(state.time, np.clip(points, 0, 1))
        return np.where(inside & np.isfinite(logs), -solution.lam * logs, np.nan)

    series = [
        Series("ψ mixed", shares, values(result.answer.solution), theme.steered, "line"),
        Series("afresh", shares[2::6], values(result.direct)[2::6], theme.text, "dots"),
        Series("V mixed", shares, values(result.averaged), theme.exact, "dashed"),
    ]
    return Card((), [fitted("from target to target", "V", series)], key_of(series))


def ledger(state: State) -> Card:
    result = state.result
    theme, (psi_gap, value_gap) = state.theme, result.gaps or (math.nan, math.nan)
    return Card(
        [
            Row("V at the start", figure(result.headline and result.headline.estimate), theme.steered, "line"),
            Row("Largest error in V at t = 0", ""),
            Row("      mixing ψ", number(psi_gap, 2)),
            Row("      mixing V", number(value_gap, 2)),
        ]
    )


VIEW = View[SuperposeScene, SuperposeResult](
    equations=(r"\psi = (1-s)\,\psi_1 + s\,\psi_2", r"V \neq (1-s)\,V_1 + s\,V_2"),
    shadings={
        "value": replace(common.VALUE, label="mix ψ", make=partial(shading.value, quiet=True)),
        "averaged": Shading(
            "mix V",
            "Shade by the two values mixed, which answers neither",
            averaged,
            reads=("averaged",),
            rolls_in=True,
        ),
    },
    layers={
        **common.WORLD,
        "contours": common.CONTOURS,
        "arrows": common.ARROWS,
        "cost": common.PAINT,
        "exposure": common.EXPOSURE,
        "passive": common.PASSIVE,
        "averaged": Layer(
            "by mixed V",
            "The crowd that the mixed values steer",
            "exact",
            "dots",
            draw_averaged,
            reads=("averaged_crowd",),
        ),
        "steered": replace(common.STEERED, label="by mixed ψ"),
    },
    panels={
        "section": Panel(
            "V between the targets",
            "At the time on show.",
            section,
            reads=("answer", "direct", "averaged"),
            follows_time=True,
        ),
        "ledger": Panel(
            "Ledger",
            "The gaps are the largest in V, anywhere at time 0.",
            ledger,
            reads=("answer", "gaps"),
            rows=4,
            has_plots=False,
        ),
    },
    brushes=("penalty", "reward", "wall", "start"),
    invitation="Slide the share, or drag either target",
    readout=hover.of_control,
    dials=(Dial("mix.share", "share s", "Of the other target in ψ", lambda *_: (0, 1)),),
    handles=lambda state: (
        usual_handles(state) | {"mix.at": Handle(state.scene.mix.at, "other target", "terminal", True)}
    ),
)
