"""Drawing a grid world: its tiles, a policy's arrows, and walkers."""

from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainterPath

from lab.discrete.lattice import GOAL, ICE, MOVES, PIT, WALL
from lab.discrete.trajectories import Occupancy, Trajectories, offsets_in_cell
from lab.experiments.grid.settings import GridScene
from lab.experiments.grid.tiles import rewards_of, tiles_of
from solvers.jit import Array
from widgets.drawing.context import DrawContext
from widgets.drawing.numerals import number
from widgets.drawing.primitives import fill_rounded, pen, polyline, text_width, write
from widgets.drawing.theme import Theme, faded
from widgets.layers import crowds, fields

DETAILED_FROM, PETALS_FROM, NUMBERS_FROM, ARROW_SPACING = 13, 26, 34, 15
"""In the painter's units: the cells that have room for marks, for an arrow for each action, and for a number."""


class _Floor(NamedTuple):
    """`colours` is a pixel for each cell. `paths` and `labels` are only of the cells in view."""

    colours: Array
    paths: dict[str, QPainterPath]
    labels: list[tuple[QPointF, str, bool]]


def cell_size(context: DrawContext[GridScene]) -> float:
    return context.viewport.whole_plane().width() / context.state.scene.grid.shape[0]


def on_canvas(context: DrawContext[GridScene], column: Array | float, row: Array | float) -> tuple[Any, Any]:
    length = context.state.frame.length
    return context.viewport.to_canvas((column + 0.5) / length, (row + 0.5) / length)


def draw_tiles(context: DrawContext[GridScene]) -> None:
    painter, theme, size = context.painter, context.state.theme, cell_size(context)
    floor = _floor(context)
    fields.draw_blocks(context, floor.colours, opaque=False)
    inks = {"seams": faded(theme.card, 0.75), "ice": faded(theme.exact_dense, 0.3), "pits": faded(theme.penalty, 0.9)}
    for name, path in floor.paths.items():
        painter.setPen(pen(inks[name], 1 if name != "pits" or size < 40 else 1.6))
        painter.setBrush(faded(theme.penalty, 0.16) if name == "pits" else Qt.BrushStyle.NoBrush)
        painter.drawPath(path)


def draw_numbers(context: DrawContext[GridScene], values: Array) -> None:
    """values: (row, column), NaN where a cell has none."""
    size, plot = cell_size(context), context.viewport.plot
    rows, columns = np.nonzero(np.isfinite(values) & (size >= NUMBERS_FROM))
    for x, y, value in zip(*on_canvas(context, columns, rows), values[rows, columns].tolist(), strict=True):
        if plot.contains(x, y):
            words, height = number(round(value, 2)), int(min(size / 4.5, 16))
            write(
                context.painter,
                x,
                y - (0.36 if "arrows" in context.state.layers else 0.22) * size,
                words,
                context.state.theme.text,
                height,
                anchor=0.5,
            )


def draw_rewards(context: DrawContext[GridScene]) -> None:
    painter, theme, size = context.painter, context.state.theme, cell_size(context)
    for centre, words, is_goal in _floor(context).labels:
        height = int(min(8 + size * 0.1, size * 0.5, 20, 12 * 0.72 * size / text_width(words, 12, True)))
        half = text_width(words, height, True) / 2 + height / 4
        box = QRectF(centre.x() - half, centre.y() - 0.65 * height, 2 * half, 1.3 * height)
        fill_rounded(painter, box, faded(theme.card, 0.7), height / 3)
        write(
            painter,
            centre.x(),
            centre.y(),
            words,
            theme.terminal if is_goal else theme.text,
            height,
            anchor=0.5,
            bold=True,
        )


def _floor(context: DrawContext[GridScene]) -> _Floor:
    return context.cache.recall("floor", context.state.scene, context.looks, lambda: _lay_floor(context))


def _premultiplied(colour: str, opacity: Array | float) -> Array:
    parts = [np.asarray(opacity * part).astype(np.uint32) for part in (255, *QColor(colour).getRgb()[:3])]  # type: ignore[index]
    return parts[0] << 24 | parts[1] << 16 | parts[2] << 8 | parts[3]


def _colours(tiles: Array, extra: Array, size: float, theme: Theme) -> Array:
    detailed = size >= DETAILED_FROM
    own = [(theme.card, 0), (theme.exact_dense, 0.07 if detailed else 0.16), (theme.wall, 0.3 if size > 2 else 0.2)]
    own += [
        (theme.penalty, 0 if detailed else 0.8),
        (theme.penalty, 0.4),
        *[(theme.terminal, 0.3 if detailed else 1)] * 9,
    ]
    colours = np.array([_premultiplied(*each) for each in own])[tiles]
    if (painted := (extra != 0) & (tiles <= ICE)).any():
        opacity = 0.1 + 0.4 * np.abs(extra[painted]) / np.abs(extra[painted]).max()
        tints = _premultiplied(theme.reward, opacity), _premultiplied(theme.penalty, opacity)
        colours[painted] = np.where(extra[painted] > 0, *tints)
    return colours


def _lay_floor(context: DrawContext[GridScene]) -> _Floor:
    scene, size, plot = context.state.scene, cell_size(context), context.viewport.plot
    rewards = rewards_of(scene, tiles := tiles_of(scene))
    extra = np.where(np.isclose(rewards, scene.grid.step, atol=0), 0, rewards - scene.grid.step)
    colours = _colours(tiles, extra, size, context.state.theme)
    if size < DETAILED_FROM:
        return _Floor(colours, {}, [])
    xs, ys = on_canvas(context, *np.indices(tiles.shape)[::-1])
    seen = (np.abs(xs - plot.center().x()) < (plot.width() + size) / 2) & (
        np.abs(ys - plot.center().y()) < (plot.height() + size) / 2
    )
    centres, paths = xs + 1j * ys, {"pits": QPainterPath()}
    across, down = np.unique(xs[seen])[1:] - size / 2, np.unique(ys[seen])[1:] - size / 2
    seams = [
        across[:, None] + 1j * np.array([plot.top(), plot.bottom()]),
        1j * down[:, None] + [plot.left(), plot.right()],
    ]
    glints = centres[seen & (tiles == ICE), None] + size * np.array(
        [-0.42 - 0.24j, -0.24 - 0.42j, -0.42 - 0.12j, -0.12 - 0.42j]
    )
    for name, ends in (("seams", np.vstack(seams).ravel()), ("ice", glints.ravel())):
        paths[name] = polyline(ends.real, ends.imag, connect="pairs")
    for centre in centres[seen & (tiles == PIT)]:
        paths["pits"].addEllipse(QPointF(centre.real, centre.imag), 0.42 * size, 0.42 * size)
    named = seen & ((tiles >= GOAL) | ((tiles != WALL) & (extra != 0) & (rewards != 0) & (size > 30)))
    labels = [
        (QPointF(centre.real, centre.imag), f"{'+' * int(reward > 0)}{number(reward)}", tile >= GOAL)
        for centre, reward, tile in zip(centres[named], rewards[named], tiles[named], strict=True)
    ]
    return _Floor(colours, paths, labels[:200])


def policy_arrows(
    context: DrawContext[GridScene], cells: Array, shape: tuple[int, ...], actions: Array
) -> QPainterPath:
    """actions: (action, state). Each has an arrow as long as it is likely; or in small cells, their mean has one."""
    size, (rows, columns) = cell_size(context), np.divmod(cells[: actions.shape[1]], shape[1])
    stride, plot = int(np.ceil(ARROW_SPACING / size)), context.viewport.plot
    if stride > 1:  # one arrow for the mean over a block
        wide = shape[1] // stride + 1
        counts = np.bincount(blocks := rows // stride * wide + columns // stride)
        actions = np.array([np.bincount(blocks, each) for each in actions]) / np.maximum(counts, 1)
        rows, columns = np.array(np.divmod(np.arange(len(counts)), wide)) * stride + (stride - 1) / 2
    xs, ys = on_canvas(context, columns, rows)
    seen = (np.abs(xs - plot.center().x()) < plot.width() / 2) & (np.abs(ys - plot.center().y()) < plot.height() / 2)
    xs, ys, actions = xs[seen], ys[seen], actions[:, seen]
    if size < PETALS_FROM:
        across, up = 0.8 * size * stride * MOVES.T @ actions
        return fields.arrows(xs, ys, across, -up)
    across, up = (0.42 * size * np.sqrt(actions) * (actions > 0.03) * along[:, None] for along in MOVES.T)
    return fields.arrows((xs + across / 2).ravel(), (ys - up / 2).ravel(), across.ravel(), -up.ravel())


def draw_walkers(
    context: DrawContext[GridScene], paths: Trajectories, occupancy: Occupancy, colour: str, hollow: bool = False
) -> None:
    """They glide from cell to cell. Where steps were left out they jump, and so cut no corner."""
    ticks, lattice, size = paths.ticks, paths.lattice, cell_size(context)
    tick, share = divmod(float(np.interp(context.state.time * ticks[-1], ticks, np.arange(len(ticks)))), 1)
    before, after = lattice.places(occupancy.walkers[[int(tick), min(int(tick) + 1, len(ticks) - 1)]])
    share = share * share * (3 - 2 * share) if len(ticks) > ticks[-1] else round(share)
    count = before.shape[1]
    places = (
        before
        + np.float32(share) * (after - before)
        + offsets_in_cell(count) * (1 if colour == "steered" else -1)
        + 0.5
    )
    radius = min(max(size * 0.3 / count**0.5 * 1.35, 1.7), size * 0.3 + 1, 7)
    places, radius = (
        places[:, :: 1 + 2 * hollow] / np.float32(context.state.frame.length),
        max(radius * 1.3, 3.2) if hollow else radius,
    )
    crowds.draw_dots(context, colour, places, np.full(places.shape[1], 1.9, np.float32), radius, hollow)


def draw_frame(context: DrawContext[GridScene], row: int, column: int, colour: str) -> None:
    (x, y), size = on_canvas(context, column, row), max(cell_size(context) - 3, 7)
    context.painter.setPen(pen(colour, 1.6))
    context.painter.setBrush(Qt.BrushStyle.NoBrush)
    context.painter.drawRoundedRect(QRectF(x - size / 2, y - size / 2, size, size), 3, 3)
