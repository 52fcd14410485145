"""A sweep under its title, with a legend and notes. The Sweep dialog shows what `psilab sweep` writes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QColor, QImage, QPainter

from lab.errors import InputError
from lab.results.readout_names import in_words
from lab.results.readouts import error_name
from lab.sweeps.sweep import Point, Sweep
from widgets.drawing.primitives import draw_swatch, elided, text_width, write
from widgets.drawing.theme import Theme
from widgets.plots.markers import draw_marker
from widgets.plots.plot import Axis, Plot, Series, draw_plot
from widgets.render import stills
from widgets.render.figure import Sheet
from widgets.render.size import Size
from widgets.render.sweep_plot import key_label, plot_of

USUAL, LEAST = QSizeF(640, 360), QSizeF(240, 170)
"""In the painter's units. A size in pixels is laid out as about the first, and then scaled."""
PADDING, HEADER, LINE, SWATCH = 18, 40, 15, 22
MOST_REMARKS = 2


def sheet_of(size: Size) -> Sheet:
    if size.points is None:
        unit = min(size.width / USUAL.width(), (size.height or size.width) / USUAL.height())
        unit = max(unit, min(1, size.width / LEAST.width(), (size.height or size.width / 2) / LEAST.height()))
    else:
        unit = size.printed_unit
    width = size.width / unit
    height = size.height / unit if size.height else max(width * USUAL.height() / USUAL.width(), 1.3 * LEAST.height())
    if size.points and (width < LEAST.width() or height < LEAST.height()):
        raise InputError(f"--size: type of {size.points:g} points needs more room; enlarge it")
    return Sheet.of(size, unit, width, height)


@dataclass(frozen=True)
class SweepFigure:
    """`points` are those that are finished."""

    sweep: Sweep
    points: Sequence[Point]
    readout: str
    theme: Theme

    def write(self, path: Path, sheet: Sheet) -> None:
        """A PNG or a PDF."""
        if path.suffix.lower() == ".pdf":
            stills.save_pdf(path, sheet, self.draw)
            return
        image = QImage(*sheet.pixels, QImage.Format.Format_RGB32)
        with QPainter(image) as painter:
            painter.scale(sheet.scale, sheet.scale)
            self.draw(painter, sheet)
        stills.save_png(path, sheet, image)

    @property
    def plot(self) -> Plot:
        plot, across = plot_of(self.sweep, self.points, self.readout, self.theme), self.sweep.keys[0]
        x, y = replace(plot.x, label=key_label(self.sweep.scene, across)), replace(plot.y, label=in_words(self.readout))
        return replace(plot, x=x, y=y)

    @property
    def notes(self) -> list[str]:
        """Why the plot has gaps, and what the experiment had to say."""
        sweep, notes = self.sweep, []
        if gaps := [point for point in self.points if point.readouts.get(self.readout) is None]:
            others = f" and {len(gaps) - 1} more" if gaps[1:] else ""
            notes.append(f"No {in_words(self.readout) or 'answer'} at {sweep.where(gaps[0])}{others}")
        notes += [f"A{remark[1:]}".replace("\n", " ") for remark in sweep.remarks(self.points)[:MOST_REMARKS]]
        if len(self.points) < len(sweep.stops):
            notes.append(f"{len(self.points)} of {len(sweep.stops)} points")
        return notes

    def draw(self, painter: QPainter, sheet: Sheet) -> None:
        theme, scene = self.theme, self.sweep.scene
        painter.fillRect(sheet.area.adjusted(0, 0, 2, 2), QColor(theme.card))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        area = sheet.area.adjusted(PADDING, PADDING, -PADDING, -PADDING / 2)
        second = [key_label(scene, key) for key in self.sweep.keys[1:]]
        write(
            painter, area.left(), area.top() + 6, elided(scene.title, area.width(), 15, True), theme.text, 15, bold=True
        )
        write(painter, area.left(), area.top() + 26, elided(self._subtitle, area.width(), 11), theme.muted, 11)
        for note in reversed(self.notes):
            write(painter, area.left(), area.bottom() - LINE / 2, elided(note, area.width(), 10), theme.muted, 10)
            area.setBottom(area.bottom() - LINE)
        area.adjust(0, HEADER, 0, -LINE - 4)
        plot = self.plot
        if second:
            area.setRight(self._draw_legend(painter, area, second[0], plot.series) - PADDING)
        x = _labelled(plot.x, area.width(), area.width() / min(len(plot.x.named) + 1, 6))
        y = _labelled(plot.y, area.width(), area.width() / 3)
        draw_plot(painter, area, replace(plot, x=replace(x, label=""), y=y), theme)
        write(painter, area.center().x(), area.bottom() + 9, x.label, theme.text, anchor=0.5)

    @property
    def _subtitle(self) -> str:
        error = error_name(self.readout)
        parts = ["Bars are ± its error"] * any(point.readouts.get(error) is not None for point in self.points)
        parts += [f"Seed {self.sweep.scene.seed} throughout"] * ("seed" not in self.sweep.keys)
        return "  ·  ".join(parts)

    def _draw_legend(self, painter: QPainter, area: QRectF, heading: str, curves: Sequence[Series]) -> float:
        """At the right of the area. Gives its left edge."""
        widths = [text_width(heading, 11), *(SWATCH + text_width(curve.label, 11) for curve in curves)]
        width, step = min(max(widths) + 1, area.width() / 3), min(LINE + 3, area.height() / (len(curves) + 1))
        left, y = area.right() - width, area.top() + 5
        write(painter, left, y, elided(heading, width, 11), self.theme.text, 11)
        for curve in curves:
            y += step
            if curve.style != "dots":
                draw_swatch(painter, left, y, curve.colour, curve.style)
            draw_marker(painter, left + 7, y, curve.marker or 0, curve.colour, self.theme.card)
            write(painter, left + SWATCH, y, elided(curve.label, width - SWATCH, 11), self.theme.muted, 11)
        return left


def _labelled(axis: Axis, room: float, room_for_name: float) -> Axis:
    named = [(place, elided(name, max(room_for_name, 60), 10)) for place, name in axis.named]
    return replace(axis, label=elided(axis.label + " (log scale)" * axis.logarithmic, room, 12), named=named)
