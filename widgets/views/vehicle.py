"""The view of `vehicle`."""

from dataclasses import replace

import numpy as np

from lab.experiments.mppi.vehicle import EXPLORATION, Result, arrival_time
from solvers.mppi.truth import ARRIVED, COLLIDED, UNDER_WAY
from widgets.canvas import costs, hover, shading
from widgets.canvas.shading import Shade, Shading
from widgets.canvas.stage import Memory, Stage
from widgets.drawing import pen, polyline
from widgets.moment import Moment
from widgets.numerals import percent
from widgets.panels.card import Card, Panel, Row, key_of
from widgets.panels.plot import Axis, Plot, Series
from widgets.views import planner, steer
from widgets.views.figures import figure
from widgets.views.view import View


def way(moment: Moment, memory: Memory) -> Shade | None:
    """Bright toward the goal, as V is."""
    if not (course := moment.result.answer):
        return None

    def shade() -> Shade:
        made = shading.of_movie(moment, memory, course.seconds, "seconds", moment.theme.field)
        return replace(made, levels=1 - made.levels, ticks=[(1 - at, label) for at, label in made.ticks])

    return memory.recall("way", course, moment.theme, shade)


def draw_course(stage: Stage) -> None:
    costs.draw_costs(stage)
    if (course := stage.moment.result.answer) and course.finish is not None:
        line = polyline(*stage.viewport.to_canvas(*course.finish.T))
        stage.painter.strokePath(line, pen(stage.moment.theme.terminal, 3, dashed=True))


def episodes(moment: Moment) -> Card:
    result: Result = moment.result
    theme, record, offer = moment.theme, result.record, planner.unshove(moment)
    if not (record and result.horizon):
        return Card(offer=offer)
    fates = {ARRIVED: ("arrived", theme.steered), COLLIDED: ("hit", theme.penalty), UNDER_WAY: ("late", theme.passive)}
    numbers = np.arange(1.0, len(record.fates) + 1)
    series = [
        Series(label, numbers, np.where(record.fates == fate, record.durations, np.nan), colour, "dots")
        for fate, (label, colour) in fates.items()
    ]
    across, up = Axis("episode", 0, moment.scene.mppi.episodes + 1), Axis("seconds", 0, 1.08 * result.horizon)
    return Card((), [Plot(across, up, series)], key_of(series), offer=offer)


def ledger(moment: Moment) -> Card:
    result: Result = moment.result
    record, pilot = result.record, result.pilot
    if not (record and pilot):
        return Card()
    return Card(
        [
            Row(
                "Success",
                f"{percent(record.share(ARRIVED).value)} of {len(record.fates)}",
                moment.theme.steered,
                "dots",
            ),
            Row("Collisions", percent(record.share(COLLIDED).value)),
            Row("Seconds taken", figure(arrival_time(record))),
            Row(
                f"{pilot.ticks / pilot.horizon:.0f} plans a second of",
                f"{pilot.planner.samples:,} × {pilot.planner.steps} steps",
            ),
        ]
    )


def readout(moment: Moment, a: float, b: float) -> list[str]:
    course = moment.result.answer
    return hover.of_movies(moment, a, b, {"seconds to go": course.seconds} if course else {})


VIEW = View(
    equations=planner.EQUATIONS,
    shadings={"value": Shading("time to go", "Shade by the shortest way still to go, in seconds at top speed", way)},
    layers={
        "wind": replace(planner.WIND, label="wind"),
        "cost": replace(steer.LAYERS["cost"], draw=draw_course),
        **planner.LAYERS,
    },
    panels={
        "ess": planner.ESS_PANEL,
        "episodes": Panel(
            "Episodes",
            "How and when each one ended.",
            episodes,
            reads=("record",),
        ),
        "ledger": Panel(
            "Ledger",
            "Success is the goal or a full lap, in time and with no collision.",
            ledger,
            reads=("record",),
            rows=4,
            has_plots=False,
        ),
    },
    brushes=("wall", "penalty", "ice", "goal", "shove"),
    invitation="Paint in its way, or take the shove tool and push it",
    readout=readout,
    dials=planner.dials(lambda _: EXPLORATION),
)
