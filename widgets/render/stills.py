"""One moment as a PNG, as a PDF, or as the numbers of its plots."""

import csv
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF
from PySide6.QtGui import QImage, QPageSize, QPainter, QPdfWriter

from lab.errors import InputError
from widgets.drawing.render_state import RenderState
from widgets.render.figure import Figure, Sheet, panels_of
from widgets.render.picture import Picture

LEAST_PDF_SCALE = 3
"""Shading and particles are images in a PDF, with at least this many pixels to a unit."""


def write_png(path: Path, figure: Figure, state: RenderState) -> None:
    sheet = figure.sheet(state.scene)
    save_png(path, sheet, figure.image(sheet, state, Picture()))


def write_pdf(path: Path, figure: Figure, state: RenderState) -> None:
    save_pdf(path, figure.sheet(state.scene), lambda painter, sheet: figure.draw(painter, sheet, state, Picture()))


def save_png(path: Path, sheet: Sheet, image: QImage) -> None:
    dots_per_metre = round(1000 * sheet.scale / sheet.millimetres)
    image.setDotsPerMeterX(dots_per_metre)
    image.setDotsPerMeterY(dots_per_metre)
    if not image.save(str(path)):
        raise OSError("the disk may be full")


def save_pdf(path: Path, sheet: Sheet, draw: Callable[[QPainter, Sheet], None]) -> None:
    content = QBuffer()
    content.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(content)
    page = sheet.area.size() * sheet.millimetres
    writer.setPageSize(QPageSize(page, QPageSize.Unit.Millimeter, "", QPageSize.SizeMatchPolicy.ExactMatch))
    writer.setPageMargins(QMarginsF())
    writer.setCreator("psilab")
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        dots = sheet.millimetres * writer.resolution() / 25.4
        painter.scale(dots, dots)
        draw(painter, sheet._replace(scale=max(sheet.scale, LEAST_PDF_SCALE)))
    path.write_bytes(content.data().data())


def write_csv(path: Path, figure: Figure, state: RenderState) -> None:
    """A row for each point of each series. A histogram's bin runs from x to x_end."""
    plots = [(panel, plot) for panel in panels_of(state.scene) for plot in panel.make(state).plots]
    if not plots:
        raise InputError("--panels: none of the chosen panels has a plot for this scene, so there are no numbers")
    with path.open("w", newline="", encoding="utf-8-sig") as file:  # the mark lets a spreadsheet read λ
        table = csv.writer(file)
        table.writerow(["panel", "x_axis", "y_axis", "series", "x", "x_end", "y"])
        for panel, plot in plots:
            for series in plot.series:
                ends = series.x[1:].tolist() if len(series.x) > len(series.y) else [""] * len(series.y)
                for row in zip(series.x.tolist(), ends, series.y.tolist(), strict=False):
                    table.writerow([panel.title, plot.x.label, plot.y.label, series.label, *row])
