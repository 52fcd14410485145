"""The view of `superpose`."""

import math
from dataclasses import replace

import numpy as np

from lab.diffusion.answer import Answer
from lab.diffusion.solution import Solution
from lab.experiments.superpose import Result
from solvers.jit import Array
from widgets.canvas import crowds, hover, shading
from widgets.canvas.shading import Shade, Shading
from widgets.canvas.stage import Layer, Memory, Stage
from widgets.moment import Moment
from widgets.numerals import number
from widgets.panels.card import Card, Panel, Row, key_of
from widgets.panels.plot import Series
from widgets.views import steer
from widgets.views.figures import POINTS, figure, fitted
from widgets.views.view import Dial, View


def averaged(moment: Moment, memory: Memory) -> Shade | None:
    solution = moment.result.averaged
    return solution and shading.value(replace(moment, result=Result(Answer(solution, None, 0.0, ""))), memory)


def draw_averaged(stage: Stage) -> None:
    if (paths := stage.moment.result.averaged_crowd) is not None:
        crowds.draw_crowd(stage, "exact", paths, None, 0.7, "outline")


def section(moment: Moment) -> Card:
    result: Result = moment.result
    if not (result.answer and result.answer.has_a_way and result.direct and result.averaged):
        return Card()
    theme, frame = moment.theme, moment.frame
    first, second = np.array(moment.problem.terminal.target), np.array(frame.reduce(moment.scene.mix.at or ()))
    shares = np.linspace(-0.3, 1.3, POINTS)
    points = first[:, None] + (second - first)[:, None] * shares
    inside = ((points >= 0) & (points <= [[frame.width], [frame.height]])).all(axis=0)

    def values(solution: Solution) -> Array:
        logs = solution.log_psi_at(moment.time, np.clip(points, 0, 1))
        return np.where(inside & np.isfinite(logs), -solution.lam * logs, np.nan)

    series = [
        Series("ψ mixed", shares, values(result.answer.solution), theme.steered, "line"),
        Series("afresh", shares[2::6], values(result.direct)[2::6], theme.text, "dots"),
        Series("V mixed", shares, values(result.averaged), theme.exact, "dashed"),
    ]
    return Card((), [fitted("from target to target", "V", series)], key_of(series))


def ledger(moment: Moment) -> Card:
    result: Result = moment.result
    theme, (psi_gap, value_gap) = moment.theme, result.gaps or (math.nan, math.nan)
    return Card(
        [
            Row("V at the start", figure(result.headline and result.headline[1]), theme.steered, "line"),
            Row("Largest error in V at t = 0", ""),
            Row("      mixing ψ", number(psi_gap, 2)),
            Row("      mixing V", number(value_gap, 2)),
        ]
    )


VIEW = View(
    equations=(r"\psi = (1-s)\,\psi_1 + s\,\psi_2", r"V \neq (1-s)\,V_1 + s\,V_2"),
    shadings={
        "value": replace(steer.SHADINGS["value"], label="mix ψ"),
        "averaged": Shading(
            "mix V",
            "Shade by the two values mixed, which answers neither",
            averaged,
            reads=("averaged",),
            rolls_in=True,
        ),
    },
    layers={
        **{name: steer.LAYERS[name] for name in ("contours", "arrows", "cost", "passive")},
        "averaged": Layer(
            "by mixed V",
            "The crowd that the mixed values steer",
            "exact",
            "dots",
            draw_averaged,
            reads=("averaged_crowd",),
        ),
        "steered": replace(steer.LAYERS["steered"], label="by mixed ψ"),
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
)
