"""Pictures as files, drawn by the window's own code from a finished result."""

import os
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QGuiApplication, QImage, QPainter

from lab import experiments
from lab.errors import InputError
from lab.experiments.steer.problem import Problem
from lab.experiments.steer.run import Result
from lab.files.atomic import replacing
from lab.scene.model import Scene
from solvers.jit import keep_going
from widgets.canvas.picture import Picture
from widgets.drawing import elided, fill_rounded, write
from widgets.moment import Moment
from widgets.numerals import number
from widgets.panels.card import draw_card
from widgets.theme import THEMES
from widgets.views.steer import PANELS

SMALLEST, LARGEST = 64, 8192
SLIDE = (1280, 720)
"""A picture is laid out as if it had about this size, and then scaled."""
GAP, COLUMN, TITLE = 10, 300, 26


def render_file(scene: Scene, path: Path, size: tuple[int, int], time: float | None, theme: str) -> None:
    if path.suffix.lower() != ".png":
        raise InputError(f"{path}: cannot write that kind of file; end its name in .png")
    if not all(SMALLEST <= side <= LARGEST for side in size):
        raise InputError(f"--size: each side should be from {SMALLEST} to {LARGEST:,} pixels")
    os.environ["QT_QPA_PLATFORM"] = os.environ.get("QT_QPA_PLATFORM", "offscreen") if os.name == "nt" else "offscreen"
    _ = QGuiApplication.instance() or QGuiApplication([])
    with replacing(path) as draft:
        share = min((scene.view.time if time is None else time) / scene.world.horizon, 1.0)
        image = render_image(Moment(scene, Problem.of(scene), finished_result(scene), share, THEMES[theme]), size)
        if not image.save(str(draft)):
            raise OSError("the disk may be full")


def finished_result(scene: Scene) -> Result:
    result = Result()
    for parts in experiments.run(scene, keep_going):
        result = replace(result, **parts)
    return result


def render_image(moment: Moment, size: tuple[int, int]) -> QImage:
    image = QImage(*size, QImage.Format.Format_RGB32)
    scale = min(size[0] / SLIDE[0], size[1] / SLIDE[1])
    with QPainter(image) as painter:
        painter.scale(scale, scale)
        draw_slide(painter, QRectF(0, 0, size[0] / scale, size[1] / scale), moment, Picture(), scale)
    return image


def draw_slide(painter: QPainter, area: QRectF, moment: Moment, picture: Picture, scale: float) -> None:
    """The canvas under its title, with the panels that are on show beside it."""
    theme, scene = moment.theme, moment.scene
    painter.fillRect(area, QColor(theme.window))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    panels = [panel for name, panel in PANELS.items() if name in scene.view.panels]
    canvas = area.adjusted(GAP, GAP, -GAP - (COLUMN + GAP) * bool(panels), -GAP)
    fill_rounded(painter, canvas, theme.card, 10)
    y = canvas.top() + 20
    used = write(painter, canvas.right() - 16, y, f"λ = {number(scene.cost.lambda_)}", theme.muted, 14, anchor=1)
    write(
        painter,
        canvas.left() + 16,
        y,
        elided(scene.title, canvas.width() - used - 48, 16, True),
        theme.text,
        16,
        bold=True,
    )
    layout = picture.lay_out(moment, canvas.adjusted(0, TITLE, 0, 0), scale)
    picture.draw_surround(painter, layout, moment, scale)
    picture.draw(painter, layout, moment, scale)

    spare = canvas.height() + GAP - sum(panel.least_height + GAP for panel in panels)
    top = canvas.top()
    for panel in panels:
        height = panel.least_height + (spare / sum(other.has_plots for other in panels) if panel.has_plots else 0)
        draw_card(painter, QRectF(canvas.right() + GAP, top, COLUMN, height), panel.title, panel.make(moment), theme)
        top += height + GAP
