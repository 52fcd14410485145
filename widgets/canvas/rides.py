"""Drawing MPPI: the ride so far, and what the planner has in mind at the time on show."""

import math

import numpy as np
from PySide6.QtCore import QPointF

from lab.experiments.mppi.pilot import Ride
from lab.experiments.mppi.rides import STUCK, Result
from solvers.jit import Array
from solvers.mppi.episode import CONTROL, MET, VERDICT
from solvers.mppi.truth import COLLIDED
from solvers.paths.clock import TIMES
from widgets.canvas import crowds, fields
from widgets.canvas.bodies import BODIES
from widgets.canvas.furniture import draw_banner
from widgets.canvas.stage import Stage
from widgets.drawing import pen, polyline
from widgets.theme import faded

LEAST_RADIUS, TRAIL_POINTS, ARROW = 7.0, 500, 60


def _placed(stage: Stage, times: Array | float, xs: Array, ys: Array) -> tuple[Array, Array]:
    return stage.viewport.to_canvas(xs, ys) if stage.moment.frame.planar else stage.viewport.to_canvas(times, xs)


def _under_way(stage: Stage) -> Ride | None:
    ride = stage.moment.result.shown
    return ride if ride and ride.legs and not ride.is_over_at(stage.moment.time) else None


def _imagined(stage: Stage, ride: Ride, points: Array, tick: int) -> tuple[Array, Array]:
    """A sketch's times, and its points (point, 2, rollout) made to set out from where the ride is by now."""
    pilot, time = stage.moment.result.pilot, stage.moment.time
    steps = pilot.planner.steps if pilot.model.endless else min(pilot.planner.steps, ride.ticks - tick)
    times = (tick + np.ceil(np.linspace(0, steps, len(points)) - 1e-9)) / ride.ticks
    passed = times <= time
    passed[0] = True
    points = np.where(passed[:, None, None], ride.row_at(time)[:2, None].astype(np.float32), points)
    return np.maximum(times, time).astype(np.float32), points


def draw_fan(stage: Stage) -> None:
    """Some of the rollouts, faint if they weigh nothing."""
    if ride := _under_way(stage):
        sketches, place, tick = ride.sketch_at(ride.tick_at(stage.moment.time))
        (times, points), weights = _imagined(stage, ride, sketches.fans[place], tick), sketches.weights[place]
        amounts = (0.2 + 0.8 * np.sqrt(weights / (weights.max() or 1))) * min(7 / len(weights) ** 0.45, 2)
        crowds.ink_whole_paths(stage, points, amounts, times)
        crowds.draw_ink(stage, "passive")


def draw_plan(stage: Stage) -> None:
    if ride := _under_way(stage):
        sketches, place, tick = ride.sketch_at(ride.tick_at(stage.moment.time))
        times, points = _imagined(stage, ride, sketches.ways[place], tick)
        way, theme = polyline(*_placed(stage, times, *points[:, :, 0].T)), stage.moment.theme
        stage.painter.strokePath(way, pen(faded(theme.field[0], 0.6), 4.5))
        stage.painter.strokePath(way, pen(theme.steered, 2.2, dashed=True))


def draw_episodes(stage: Stage) -> None:
    if record := stage.moment.result.record:

        def ink() -> Array:
            paths = record.paths[:, :, :200]
            paths = np.where(TIMES[:, None, None] <= record.last_times[:200] + TIMES[1], paths, np.float32(np.nan))
            return crowds.whole_paths(stage, paths, np.full(paths.shape[2], 1.3 / paths.shape[2] ** 0.5), "steered")

        stage.lay(stage.memory.recall("episodes", record, stage.looks, ink))


def draw_ride(stage: Stage) -> None:
    """The trail and the body, and a word if the planner is stuck."""
    moment, painter, theme = stage.moment, stage.painter, stage.moment.theme
    result: Result = moment.result
    if not ((ride := result.shown) and result.pilot):
        return
    tick, row, over = ride.tick_at(moment.time), ride.row_at(moment.time), ride.is_over_at(moment.time)
    stride = 1 + ride.ticks // TRAIL_POINTS
    trail = np.vstack([ride.track[: tick + 1 : stride, :2], row[:2]])
    times = np.append(ride.times[: tick + 1 : stride], min(moment.time, ride.times[-1]))
    xs, ys = _placed(stage, times, *trail.T)
    painter.strokePath(polyline(xs, ys), pen(faded(theme.steered, 0.85), 1.0 if result.pilot.truth.pieces else 2.0))
    crashed, system = over and ride.fate == COLLIDED, result.pilot.system
    size = max(getattr(system, "radius", 0) * getattr(system, "metre", 0) * stage.viewport.zoom[1], LEAST_RADIUS)
    painter.save()
    painter.translate(QPointF(xs[-1], ys[-1]))
    painter.scale(size, -size)
    painter.rotate(math.degrees(math.atan2(row[3], row[2])))
    control = ride.track[tick, CONTROL], ride.track[tick, CONTROL + 1]
    BODIES[type(system).__name__.lower()](painter, theme.penalty if crashed else theme.steered, theme, control)
    painter.restore()
    words = "It has hit a wall." if crashed else "" if over else STUCK.get(int(ride.track[tick, VERDICT]))
    if words and stage.viewport.plot.width() > 300 and not result.answer.notice:
        draw_banner(painter, stage.viewport.plot, words, theme.penalty, theme, 0)


def draw_exact(stage: Stage) -> None:

    result = stage.moment.result
    if result.exact and result.exact.steered is not None and result.exact.horizon == result.horizon:
        crowds.draw_crowd(stage, "exact", result.exact.steered, None, 0.35, "outline")


def draw_controls(stage: Stage) -> None:
    """MPPI's control and u*, from the particle and on one scale."""
    moment, result = stage.moment, stage.moment.result
    if not ((ride := _under_way(stage)) and ride is result.ride and result.optimal is not None):
        return
    tick, row, typical = ride.tick_at(moment.time), ride.row_at(moment.time), np.hypot(*result.optimal.T).max()
    x, y = (np.atleast_1d(each) for each in _placed(stage, moment.time, row[0], row[1]))
    typical = min(typical, 2 * np.quantile(np.hypot(*result.optimal[: len(ride.track) - 1].T), 0.7)) or 1.0
    for control, colour in ((result.optimal[tick], moment.theme.exact_dense), (row[CONTROL:MET], moment.theme.steered)):
        across, up = control * 2 * ARROW / (typical + np.hypot(*control))
        dx, dy = (np.array([across]), np.array([-up])) if moment.frame.planar else (np.zeros(1), np.array([-across]))
        stage.painter.strokePath(fields.arrows(x + dx / 2, y + dy / 2, dx, dy), pen(colour, 2.2))


def draw_drift(stage: Stage, table: Array, colour: str, gust: Array | float = 0.0, scale: Array | None = None) -> None:
    """A drift (layers, 2, ny, nx) as arrows, whose lengths are set by its own strength or that of another."""
    moment, plot, frame = stage.moment, stage.viewport.plot, stage.moment.frame
    x, y = np.meshgrid(*(fields.lattice(*side) for side in ((plot.left(), plot.width()), (plot.top(), plot.height()))))
    whole = stage.viewport.whole_plane()
    across, up = (x.ravel() - whole.left()) / whole.width(), (whole.bottom() - y.ravel()) / whole.height()
    shares = (np.full(len(up), moment.time), up, across) if frame.planar else (across, 0 * up, up)
    layer, row, column = (
        np.clip(each * n, 0, n - 1).astype(int) for each, n in zip(shares, np.delete(table.shape, 1), strict=True)
    )
    flow = table[layer, :, row, column] + gust
    typical = float(np.abs((table if scale is None else scale)[:, :, ::4, ::4]).max()) + float(np.abs(gust).max())
    if typical:
        dx, dy = (flow * 1.3 * fields.ARROW_SPACING / (typical + 0.6 * np.hypot(*flow.T))[:, None]).T
        arrows = fields.arrows(x.ravel(), y.ravel(), *((dx, -dy) if frame.planar else (0 * dx, -dx)))
        stage.trace(arrows, pen(faded(colour, 0.55)))


def draw_wind(stage: Stage) -> None:
    result: Result = stage.moment.result
    if result.pilot and (ride := result.shown):
        gust = 0.0 if result.pilot.truth.pieces else ride.track[ride.tick_at(stage.moment.time), MET : MET + 2]
        draw_drift(stage, result.pilot.truth.world.drift, stage.moment.theme.passive, gust)


def draw_model(stage: Stage) -> None:
    result = stage.moment.result
    if result.lessons and result.pilot:
        draw_drift(stage, result.lessons.drift, stage.moment.theme.terminal, scale=result.pilot.truth.world.drift)
