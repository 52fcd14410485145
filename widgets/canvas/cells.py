"""Drawing a grid world: its tiles, a policy's arrows, and walkers."""

from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainterPath

from lab.experiments.gridworld.lattice import MOVES
from lab.experiments.gridworld.showing import Life, Showing, seats
from lab.experiments.gridworld.tiles import GOAL, ICE, PIT, WALL, rewards_of, tiles_of
from solvers.jit import Array
from widgets.canvas import crowds, fields
from widgets.canvas.stage import Stage
from widgets.drawing import fill_rounded, pen, polyline, text_width, write
from widgets.numerals import number
from widgets.theme import Theme, faded

ORNATE_FROM, PETALS_FROM, ARROW_SPACING = 13, 26, 15
"""In the painter's units: the cells that have room for marks, and for an arrow for each action."""


class _Floor(NamedTuple):
    """`colours` is a pixel for each cell. `paths` and `labels` are only of the cells in view."""

    colours: Array
    paths: dict[str, QPainterPath]
    labels: list[tuple[QPointF, str, bool]]


def cell_size(stage: Stage) -> float:
    return stage.viewport.whole_plane().width() / stage.moment.scene.grid.shape[0]


def on_canvas(stage: Stage, column: Array | float, row: Array | float) -> tuple[Any, Any]:
    length = stage.moment.frame.length
    return stage.viewport.to_canvas((column + 0.5) / length, (row + 0.5) / length)


def draw_tiles(stage: Stage) -> None:
    painter, theme, size = stage.painter, stage.moment.theme, cell_size(stage)
    floor = _floor(stage)
    fields.draw_blocks(stage, floor.colours, opaque=False)
    inks = {"seams": faded(theme.card, 0.75), "ice": faded(theme.exact_dense, 0.3), "pits": faded(theme.penalty, 0.9)}
    for name, path in floor.paths.items():
        painter.setPen(pen(inks[name], 1 if name != "pits" or size < 40 else 1.6))
        painter.setBrush(faded(theme.penalty, 0.16) if name == "pits" else Qt.BrushStyle.NoBrush)
        painter.drawPath(path)


def draw_rewards(stage: Stage) -> None:
    painter, theme, size = stage.painter, stage.moment.theme, cell_size(stage)
    for centre, words, is_goal in _floor(stage).labels:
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


def _floor(stage: Stage) -> _Floor:
    return stage.memory.recall("floor", stage.moment.problem, stage.looks, lambda: _lay_floor(stage))


def _premultiplied(colour: str, opacity: Array | float) -> Array:
    parts = [np.asarray(opacity * part).astype(np.uint32) for part in (255, *QColor(colour).getRgb()[:3])]  # type: ignore[index]
    return parts[0] << 24 | parts[1] << 16 | parts[2] << 8 | parts[3]


def _colours(tiles: Array, extra: Array, size: float, theme: Theme) -> Array:
    ornate = size >= ORNATE_FROM
    own = [(theme.card, 0), (theme.exact_dense, 0.07 if ornate else 0.16), (theme.wall, 0.55 if size > 2 else 0.25)]
    own += [(theme.penalty, 0 if ornate else 0.8), (theme.penalty, 0.4), *[(theme.terminal, 0.45 if ornate else 1)] * 9]
    colours = np.array([_premultiplied(*each) for each in own])[tiles]
    if (painted := (extra != 0) & (tiles <= ICE)).any():
        opacity = 0.1 + 0.4 * np.abs(extra[painted]) / np.abs(extra[painted]).max()
        tints = _premultiplied(theme.reward, opacity), _premultiplied(theme.penalty, opacity)
        colours[painted] = np.where(extra[painted] > 0, *tints)
    return colours


def _lay_floor(stage: Stage) -> _Floor:
    scene, size, plot = stage.moment.scene, cell_size(stage), stage.viewport.plot
    rewards = rewards_of(scene, tiles := tiles_of(scene))
    extra = np.where(np.isclose(rewards, scene.grid.step, atol=0), 0, rewards - scene.grid.step)
    colours = _colours(tiles, extra, size, stage.moment.theme)
    if size < ORNATE_FROM:
        return _Floor(colours, {}, [])
    xs, ys = on_canvas(stage, *np.indices(tiles.shape)[::-1])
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


def policy_arrows(stage: Stage, cells: Array, shape: tuple[int, ...], actions: Array) -> QPainterPath:
    """actions: (action, state). Each has an arrow as long as it is likely; or in small cells, their mean has one."""
    size, (rows, columns) = cell_size(stage), np.divmod(cells[: actions.shape[1]], shape[1])
    stride, plot = int(np.ceil(ARROW_SPACING / size)), stage.viewport.plot
    if stride > 1:  # one arrow for the mean over a block
        wide = shape[1] // stride + 1
        counts = np.bincount(blocks := rows // stride * wide + columns // stride)
        actions = np.array([np.bincount(blocks, each) for each in actions]) / np.maximum(counts, 1)
        rows, columns = np.array(np.divmod(np.arange(len(counts)), wide)) * stride + (stride - 1) / 2
    xs, ys = on_canvas(stage, columns, rows)
    seen = (np.abs(xs - plot.center().x()) < plot.width() / 2) & (np.abs(ys - plot.center().y()) < plot.height() / 2)
    xs, ys, actions = xs[seen], ys[seen], actions[:, seen]
    if size < PETALS_FROM:
        across, up = 0.8 * size * stride * MOVES.T @ actions
        return fields.arrows(xs, ys, across, -up)
    across, up = (0.42 * size * np.sqrt(actions) * (actions > 0.03) * along[:, None] for along in MOVES.T)
    return fields.arrows((xs + across / 2).ravel(), (ys - up / 2).ravel(), across.ravel(), -up.ravel())


def draw_walkers(stage: Stage, showing: Showing, life: Life, colour: str) -> None:
    """They glide from cell to cell. Where steps were left out they jump, and so cut no corner."""
    ticks, lattice, size = showing.ticks, showing.lattice, cell_size(stage)
    tick, share = divmod(float(np.interp(stage.moment.time * ticks[-1], ticks, np.arange(len(ticks)))), 1)
    before, after = lattice.places(life.walkers[[int(tick), min(int(tick) + 1, len(ticks) - 1)]])
    share = share * share * (3 - 2 * share) if len(ticks) > ticks[-1] else round(share)
    count = before.shape[1]
    places = before + np.float32(share) * (after - before) + seats(count) * (1 if colour == "steered" else -1) + 0.5
    radius = min(max(size * 0.3 / count**0.5 * 1.35, 1.7), size * 0.3 + 1, 7)
    crowds.draw_dots(
        stage, colour, places / np.float32(stage.moment.frame.length), np.full(count, 1.9, np.float32), radius
    )


def draw_frame(stage: Stage, row: int, column: int, colour: str) -> None:
    (x, y), size = on_canvas(stage, column, row), max(cell_size(stage) - 3, 7)
    stage.painter.setPen(pen(colour, 1.6))
    stage.painter.setBrush(Qt.BrushStyle.NoBrush)
    stage.painter.drawRoundedRect(QRectF(x - size / 2, y - size / 2, size, size), 3, 3)
