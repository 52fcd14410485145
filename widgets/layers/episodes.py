"""Drawing MPPI: the episode so far, and what the planner has in mind at the time on show."""

import math

import numpy as np
from PySide6.QtCore import QPointF

from lab.experiments.mppi.run import MppiResult
from lab.experiments.mppi.settings import MppiScene
from lab.planning.controller import Episode
from lab.planning.episodes import STUCK, EpisodeResult
from lab.planning.settings import PlannerScene
from solvers.jit import Array
from solvers.mppi.episode import CONTROL, MET, VERDICT
from solvers.mppi.plant import COLLIDED
from solvers.paths.time_steps import TIMES
from widgets.drawing.context import DrawContext
from widgets.drawing.primitives import draw_banner, pen
from widgets.drawing.theme import faded
from widgets.layers import crowds, fields, routes
from widgets.layers.bodies import BODIES

LEAST_RADIUS, TRAIL_POINTS, ARROW = 7.0, 500, 60


def _placed(
    context: DrawContext[PlannerScene, EpisodeResult], times: Array | float, xs: Array, ys: Array
) -> tuple[Array, Array]:
    return context.viewport.to_canvas(xs, ys) if context.state.frame.planar else context.viewport.to_canvas(times, xs)


def _under_way(context: DrawContext[PlannerScene, EpisodeResult]) -> Episode | None:
    episode = context.state.result.shown
    return episode if episode and episode.pieces and not episode.is_over_at(context.state.time) else None


def _imagined(
    context: DrawContext[PlannerScene, EpisodeResult], episode: Episode, points: Array, tick: int
) -> tuple[Array, Array]:
    """A sketch's times, and its points (point, 2, rollout) made to set out from where the episode is by now."""
    controller, time = context.state.result.controller, context.state.time
    assert controller
    steps = (
        controller.planner.steps
        if controller.model.infinite_horizon
        else min(controller.planner.steps, episode.ticks - tick)
    )
    times = (tick + np.ceil(np.linspace(0, steps, len(points)) - 1e-9)) / episode.ticks
    passed = times <= time
    passed[0] = True
    points = np.where(passed[:, None, None], episode.row_at(time)[:2, None].astype(np.float32), points)
    return np.maximum(times, time).astype(np.float32), points


def draw_fan(context: DrawContext[PlannerScene, EpisodeResult]) -> None:
    """Some of the rollouts, faint if they weigh nothing."""
    if episode := _under_way(context):
        sketches, place, tick = episode.sketch_at(episode.tick_at(context.state.time))
        (times, points), weights = _imagined(context, episode, sketches.fans[place], tick), sketches.weights[place]
        amounts = (0.2 + 0.8 * np.sqrt(weights / (weights.max() or 1))) * min(7 / len(weights) ** 0.45, 2)
        crowds.ink_whole_paths(context, points, amounts, times)
        crowds.draw_ink(context, "passive")


def draw_plan(context: DrawContext[PlannerScene, EpisodeResult]) -> None:
    if episode := _under_way(context):
        sketches, place, tick = episode.sketch_at(episode.tick_at(context.state.time))
        times, points = _imagined(context, episode, sketches.ways[place], tick)
        way, theme = crowds.path_through(context, *_placed(context, times, *points[:, :, 0].T)), context.state.theme
        context.painter.strokePath(way, pen(faded(theme.field[0], 0.6), 4.5))
        context.painter.strokePath(way, pen(theme.steered, 2.2, dashed=True))


def draw_episodes(context: DrawContext[PlannerScene, EpisodeResult]) -> None:
    if record := context.state.result.record:

        def ink() -> Array:
            paths = record.paths[:, :, :200]
            paths = np.where(TIMES[:, None, None] <= record.last_times[:200] + TIMES[1], paths, np.float32(np.nan))
            return crowds.whole_paths(context, paths, np.full(paths.shape[2], 1.3 / paths.shape[2] ** 0.5), "steered")

        context.lay(context.cache.recall("episodes", record, context.looks, ink))


def draw_episode(context: DrawContext[PlannerScene, EpisodeResult]) -> None:
    """The trail and the body, and a word if the planner is stuck."""
    state, painter, theme = context.state, context.painter, context.state.theme
    result = state.result
    if not ((episode := result.shown) and result.controller):
        return
    tick, row, over = episode.tick_at(state.time), episode.row_at(state.time), episode.is_over_at(state.time)
    stride = 1 + episode.ticks // TRAIL_POINTS
    trail = np.vstack([episode.track[: tick + 1 : stride, :2], row[:2]])
    times = np.append(episode.times[: tick + 1 : stride], min(state.time, episode.times[-1]))
    xs, ys = _placed(context, times, *trail.T)
    painter.strokePath(
        crowds.path_through(context, xs, ys),
        pen(faded(theme.steered, 0.85), 1.0 if result.controller.plant.pieces else 2.0),
    )
    crashed, system = over and episode.fate == COLLIDED, result.controller.system
    size = max(getattr(system, "radius", 0) * getattr(system, "metre", 0) * context.viewport.zoom[1], LEAST_RADIUS)
    painter.save()
    painter.translate(QPointF(xs[-1], ys[-1]))
    painter.scale(size, -size)
    painter.rotate(math.degrees(math.atan2(row[3], row[2])))
    control = episode.track[tick, CONTROL], episode.track[tick, CONTROL + 1]
    BODIES[type(system).__name__.lower()](painter, theme.penalty if crashed else theme.steered, theme, control)
    painter.restore()
    words = "It has hit a wall." if crashed else "" if over else STUCK.get(int(episode.track[tick, VERDICT]))
    if words and context.viewport.plot.width() > 300 and not (result.answer and result.answer.notice):
        draw_banner(painter, context.viewport.plot, words, theme.penalty, theme, 0)


def draw_exact(context: DrawContext[MppiScene, MppiResult]) -> None:

    result = context.state.result
    if result.exact and result.exact.steered is not None and result.exact.horizon == result.horizon:
        crowds.draw_crowd(context, "exact", result.exact.steered, None, 0.6, "outline")


def draw_exact_route(context: DrawContext[MppiScene, MppiResult]) -> None:
    if (exact := context.state.result.exact) and exact.steered is not None:
        routes.expose(context, "exact", exact.steered)


def draw_controls(context: DrawContext[MppiScene, MppiResult]) -> None:
    """MPPI's control and u*, from the particle and on one scale."""
    state, result = context.state, context.state.result
    if not ((episode := _under_way(context)) and episode is result.episode and result.optimal is not None):
        return
    tick, row, typical = episode.tick_at(state.time), episode.row_at(state.time), np.hypot(*result.optimal.T).max()
    x, y = (np.atleast_1d(each) for each in _placed(context, state.time, row[0], row[1]))
    typical = min(typical, 2 * np.quantile(np.hypot(*result.optimal[: len(episode.track) - 1].T), 0.7)) or 1.0
    for control, colour in ((result.optimal[tick], state.theme.exact_dense), (row[CONTROL:MET], state.theme.steered)):
        across, up = control * 2 * ARROW / (typical + np.hypot(*control))
        dx, dy = (np.array([across]), np.array([-up])) if state.frame.planar else (np.zeros(1), np.array([-across]))
        context.painter.strokePath(fields.arrows(x + dx / 2, y + dy / 2, dx, dy), pen(colour, 2.2))


def draw_drift(
    context: DrawContext[PlannerScene, EpisodeResult],
    table: Array,
    colour: str,
    gust: Array | float = 0.0,
    scale: Array | None = None,
) -> None:
    """A drift (layers, 2, ny, nx) as arrows, whose lengths are set by its own strength or that of another."""
    state, plot, frame = context.state, context.viewport.plot, context.state.frame
    x, y = np.meshgrid(*(fields.lattice(*side) for side in ((plot.left(), plot.width()), (plot.top(), plot.height()))))
    whole = context.viewport.whole_plane()
    across, up = (x.ravel() - whole.left()) / whole.width(), (whole.bottom() - y.ravel()) / whole.height()
    shares = (np.full(len(up), state.time), up, across) if frame.planar else (across, 0 * up, up)
    layer, row, column = (
        np.clip(each * n, 0, n - 1).astype(int) for each, n in zip(shares, np.delete(table.shape, 1), strict=True)
    )
    flow = table[layer, :, row, column] + gust
    typical = float(np.abs((table if scale is None else scale)[:, :, ::4, ::4]).max()) + float(np.abs(gust).max())
    if typical:
        dx, dy = (flow * 1.3 * fields.ARROW_SPACING / (typical + 0.6 * np.hypot(*flow.T))[:, None]).T
        arrows = fields.arrows(x.ravel(), y.ravel(), *((dx, -dy) if frame.planar else (0 * dx, -dx)))
        context.trace(arrows, pen(faded(colour, 0.55)))


def draw_wind(context: DrawContext[PlannerScene, EpisodeResult]) -> None:
    result = context.state.result
    if result.controller and (episode := result.shown):
        gust = (
            0.0 if result.controller.plant.pieces else episode.track[episode.tick_at(context.state.time), MET : MET + 2]
        )
        draw_drift(context, result.controller.plant.world.drift, context.state.theme.passive, gust)


def draw_model(context: DrawContext[MppiScene, MppiResult]) -> None:
    result = context.state.result
    if result.learned_drift and result.controller:
        draw_drift(
            context, result.learned_drift.drift, context.state.theme.terminal, scale=result.controller.plant.world.drift
        )
