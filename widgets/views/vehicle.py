"""The view of `vehicle`."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from lab.experiments.vehicle.run import EXPLORATION, VehicleResult, arrival_time
from lab.experiments.vehicle.settings import VehicleScene
from solvers.mppi.plant import ARRIVED, COLLIDED, UNDER_WAY
from widgets.drawing.context import DrawCache, DrawContext, Layer
from widgets.drawing.numerals import percent
from widgets.drawing.primitives import pen, polyline
from widgets.drawing.render_state import RenderState
from widgets.layers import costs, hover
from widgets.layers.colour_scale import Shade, shade_of
from widgets.layers.shading import Shading
from widgets.plots.card import Card, Panel, Row, key_of
from widgets.plots.plot import Axis, Plot, Series
from widgets.views import common, planner
from widgets.views.figures import figure
from widgets.views.view import View

State = RenderState[VehicleScene, VehicleResult]
Context = DrawContext[VehicleScene, VehicleResult]


def way(state: State, cache: DrawCache) -> Shade | None:
    """Bright toward the goal, as V is."""
    if not (course := state.result.answer):
        return None

    def shade() -> Shade:
        # Each cell in a margin takes the nearest outside it, or the margin's edge would show the grid.
        seconds = course.seconds.values[0]
        reached = np.isfinite(seconds)
        nearest = ndimage.distance_transform_edt(~reached, return_distances=False, return_indices=True)
        ends = 0.0, float(seconds.max(where=reached, initial=0))
        made = shade_of(state, seconds[tuple(nearest)], "seconds", state.theme.field, ends, falling=True)
        return replace(made, contours=None)

    return cache.recall("way", course, (state.theme, state.scene.view.colours, state.scene.view.range), shade)


def draw_course(context: Context) -> None:
    costs.draw_costs(context)
    if (course := context.state.result.answer) and course.finish is not None:
        line = polyline(*context.viewport.to_canvas(*course.finish.T))
        context.painter.strokePath(line, pen(context.state.theme.terminal, 3, dashed=True))


def episodes(state: State) -> Card:
    result = state.result
    theme, record, offer = state.theme, result.record, planner.unshove(state)
    if not (record and result.horizon):
        return Card(offer=offer)
    fates = {ARRIVED: ("arrived", theme.steered), COLLIDED: ("hit", theme.penalty), UNDER_WAY: ("late", theme.passive)}
    numbers = np.arange(1.0, len(record.fates) + 1)
    series = [
        Series(label, numbers, np.where(record.fates == fate, record.durations, np.nan), colour, "dots")
        for fate, (label, colour) in fates.items()
    ]
    across, up = Axis("episode", 0, state.scene.mppi.episodes + 1), Axis("seconds", 0, 1.08 * result.horizon)
    return Card((), [Plot(across, up, series)], key_of(series), offer=offer)


def ledger(state: State) -> Card:
    result = state.result
    record, controller = result.record, result.controller
    if not (record and controller):
        return Card()
    return Card(
        [
            Row(
                "Success",
                f"{percent(record.share(ARRIVED).value)} of {len(record.fates)}",
                state.theme.steered,
                "dots",
            ),
            Row("Collisions", percent(record.share(COLLIDED).value)),
            Row("Seconds taken", figure(arrival_time(record))),
            Row(
                f"{controller.ticks / controller.horizon:.0f} plans a second of",
                f"{controller.planner.samples:,} × {controller.planner.steps} steps",
            ),
        ]
    )


def readout(state: State, a: float, b: float) -> list[str]:
    course = state.result.answer
    return hover.of_fields(state, a, b, {"seconds to go": course.seconds} if course else {})


VIEW = View[VehicleScene, VehicleResult](
    equations=planner.EQUATIONS,
    shadings={"value": Shading("time to go", "Shade by the shortest way still to go, in seconds at top speed", way)},
    layers={
        "wind": replace(planner.WIND, label="wind"),
        "cost": Layer("paint", common.PAINT.help, "penalty", "fill", draw_course, is_paint=True),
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
