"""A figure: the canvas under its title, with panels beside or below it, or any of those alone."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QImage, QPainter

from lab.errors import InputError
from lab.scene.edits import Changes, build
from lab.scene.keys import read_key
from lab.scene.model import Scene
from widgets.drawing import typeset, viewport
from widgets.drawing.numerals import number
from widgets.drawing.primitives import elided, fill_rounded, text_width, write
from widgets.drawing.render_state import RenderState
from widgets.drawing.theme import Theme
from widgets.plots.card import Panel, draw_card
from widgets.render.picture import Picture
from widgets.render.size import DOTS_PER_MILLIMETRE, MOST_PIXELS, Size
from widgets.views import view_of

GAP, COLUMN, TITLE = 10, 300, 26
LEAST_CANVAS = QSizeF(240, 190)
LEAST_COLUMN = 230
BESIDE_FROM = 760
"""In a figure narrower than this, or taller than wide, the panels go below the canvas."""
ROOM_FOR_PLOTS, ROOM_TO_EXPLAIN = 50, QSizeF(700, 480)
SLIDE, CANVAS_ALONE, PANEL_ALONE = QSizeF(1280, 720), QSizeF(960, 540), QSizeF(400, 280)
"""A size in pixels is laid out as about one of these, and then scaled."""


class Sheet(NamedTuple):
    """`area` is in the painter's units, each of which is `scale` pixels and, on paper, `millimetres` long."""

    area: QRectF
    scale: float
    millimetres: float

    @classmethod
    def of(cls, size: Size, unit: float, width: float, height: float) -> Sheet:
        """`unit` is the length of one of the painter's units, in the pixels or millimetres of the `size`."""
        scale, millimetres = (unit, unit * 25.4 / 96) if size.points is None else (unit * DOTS_PER_MILLIMETRE, unit)
        return cls(QRectF(0, 0, width, height), min(scale, MOST_PIXELS / max(width, height)), millimetres)

    @property
    def pixels(self) -> tuple[int, int]:
        return round(self.area.width() * self.scale), round(self.area.height() * self.scale)


@dataclass(frozen=True)
class Figure:
    """`view` holds changes to the view that stand whatever the scene or its tour says."""

    size: Size
    theme: Theme
    view: Changes
    canvas: bool = True
    title: bool = True
    explained: bool = False
    """Whether the scene's words and equations stand under the title, if its panels include them and there is room."""

    def viewed(self, scene: Scene) -> Scene:
        return build(scene, self.view)

    def wants(self, scene: Scene) -> set[str]:
        return view_of(scene).parts_shown(scene.view, self.canvas)

    def sheet(self, scene: Scene) -> Sheet:
        size, panels = self.size, panels_of(scene)
        if not (self.canvas or panels):
            raise InputError("--panels: with no canvas, choose at least one panel")
        usual = SLIDE if self.canvas and panels else CANVAS_ALONE if self.canvas else PANEL_ALONE
        if not self.canvas:
            usual = QSizeF(usual.width() * len(panels), usual.height())
        if size.points is None:
            unit = max(min(size.width / usual.width(), (size.height or math.inf) / usual.height()), 1)
            while not self._fits(size.width / unit, (size.height or math.inf) / unit, panels):
                unit /= 1.02
        else:
            unit = size.printed_unit
        width = size.width / unit
        height = size.height / unit if size.height else self._natural_height(width, scene, panels)
        if not self._fits(width, height, panels):
            raise InputError(
                f"--size: type of {size.points:g} points needs more room; enlarge it, or show fewer panels"
            )
        return Sheet.of(size, unit, width, height)

    def image(self, sheet: Sheet, state: RenderState, picture: Picture, image: QImage | None = None) -> QImage:
        image = image or QImage(*sheet.pixels, QImage.Format.Format_RGB32)
        with QPainter(image) as painter:
            painter.scale(sheet.scale, sheet.scale)
            self.draw(painter, sheet, state, picture)
        return image

    def draw(self, painter: QPainter, sheet: Sheet, state: RenderState, picture: Picture) -> None:
        state, panels = replace(state, theme=self.theme), panels_of(state.scene)
        alone = self.canvas + len(panels) == 1
        painter.fillRect(sheet.area.adjusted(0, 0, 2, 2), QColor(self.theme.card if alone else self.theme.window))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        canvas, boxes = self._arrange(sheet.area if alone else sheet.area.adjusted(GAP, GAP, -GAP, -GAP), panels)
        if self.canvas:
            canvas = QRectF(canvas)
            if not alone:
                fill_rounded(painter, canvas, self.theme.card, 10)
            if self.title:
                _draw_title(painter, canvas, state)
            canvas.setTop(canvas.top() + TITLE * self.title)
            roomy = canvas.width() >= ROOM_TO_EXPLAIN.width() and canvas.height() >= ROOM_TO_EXPLAIN.height()
            if self.explained and self.title and roomy and "about" in state.scene.view.panels:
                canvas.setTop(_draw_explanation(painter, canvas, state))
            layout = picture.lay_out(state, canvas, sheet.scale)
            picture.draw_surround(painter, layout, state, sheet.scale)
            picture.draw(painter, layout, state, sheet.scale)
        for panel, box in zip(panels, boxes, strict=True):
            key = state.time * panel.follows_time, self.theme, state.scene.view
            card = picture.cache.recall(panel.title, state.result, key, partial(panel.make, state))
            draw_card(painter, box, panel, card, self.theme)

    def _rows(self, width: float, height: float, panels: list[Panel]) -> list[list[Panel]] | None:
        """The panels in rows across the figure; None if they stand in a column beside the canvas."""
        if self.canvas and width >= BESIDE_FROM and (width > height or height == math.inf):
            return None
        across = max(int(width // (LEAST_COLUMN + 3 * GAP)), 1)
        return [panels[first : first + across] for first in range(0, len(panels), across)]

    def _fits(self, width: float, height: float, panels: list[Panel]) -> bool:
        rows = self._rows(width, height, panels)
        if rows is None:
            return height >= max(LEAST_CANVAS.height(), _height_of([[panel] for panel in panels]))
        return width >= LEAST_CANVAS.width() and height >= _height_of(rows) + LEAST_CANVAS.height() * self.canvas

    def _natural_height(self, width: float, scene: Scene, panels: list[Panel]) -> float:
        rows = self._rows(width, math.inf, panels)
        (left, right), (bottom, top) = scene.view.window or scene.ranges
        aspect = min((top - bottom) / (right - left), 1.5) if len(scene.axes) == 2 else 0.6
        plot = width - viewport.LEFT - viewport.RIGHT - (COLUMN + GAP) * bool(panels and rows is None)
        canvas = plot * aspect + viewport.TOP + viewport.BOTTOM + TITLE * self.title
        canvas = max(canvas, LEAST_CANVAS.height()) * self.canvas
        if rows is None:
            return min(max(canvas, _height_of([[panel] for panel in panels])), width - 1)
        return canvas + _height_of(rows) + ROOM_FOR_PLOTS * sum(any(each.has_plots for each in row) for row in rows)

    def _arrange(self, area: QRectF, panels: list[Panel]) -> tuple[QRectF, list[QRectF]]:
        if not panels:
            return area, []
        rows, canvas, room = (
            self._rows(area.width() + 2 * GAP, area.height() + 2 * GAP, panels),
            QRectF(area),
            QRectF(area),
        )
        if rows is None:
            rows = [[panel] for panel in panels]
            room.setLeft(area.right() - COLUMN)
            canvas.setRight(room.left() - GAP)
        stretching = [any(panel.has_plots for panel in row) for row in rows]
        least = _height_of(rows) - 2 * GAP
        if self.canvas and room == area:
            spare = min(ROOM_FOR_PLOTS * sum(stretching), (area.height() - least - LEAST_CANVAS.height()) / 2)
            room.setTop(area.bottom() - least - max(spare, 0))
            canvas.setBottom(room.top() - GAP)
        boxes, top = [], room.top()
        for row, stretches in zip(rows, stretching, strict=True):
            height: float = max(panel.least_height for panel in row)
            height += (room.height() - least) / sum(stretching) if stretches else 0
            width = (room.width() + GAP) / len(row)
            boxes += [QRectF(room.left() + k * width, top, width - GAP, height) for k in range(len(row))]
            top += height + GAP
        return canvas, boxes


def panels_of(scene: Scene) -> list[Panel]:
    return view_of(scene).panels_in(scene.view)


def _height_of(rows: list[list[Panel]]) -> float:
    """With the gaps around them."""
    return sum(max(panel.least_height for panel in row) + GAP for row in rows) + GAP * bool(rows)


def _draw_explanation(painter: QPainter, canvas: QRectF, state: RenderState) -> float:
    """The words, with the equations to their right. Gives where they end."""
    (words, equations), theme, area = (
        view_of(state.scene).explanation_of(state.scene),
        state.theme,
        canvas.adjusted(16, 10, -16, 0),
    )
    maths = typeset.equations(equations[:3], 0.36 * area.width(), 14, theme)
    prose = typeset.paragraph(words, area.width() - maths.width - 28, 12, theme.muted, theme)
    height = max(prose.height, maths.height)
    if height > area.height() / 3:
        return canvas.top()
    prose.draw(painter, area.topLeft())
    maths.draw(painter, QPointF(area.right() - maths.width, area.top() + (height - maths.height) / 2))
    return area.top() + height - 4


def _draw_title(painter: QPainter, canvas: QRectF, state: RenderState) -> None:
    scene, theme, y = state.scene, state.theme, canvas.top() + 20
    sliders = [("λ", scene.temperature)] if scene.temperature else []
    sliders += [
        (dial.label, read_key(scene, dial.key))
        for dial in view_of(scene).dials
        if dial.titled and dial.ends(scene, scene)
    ]
    sliders += [(name, parameter.value) for name, parameter in scene.named_parameters.items()]
    # The title goes first, and then as many figures as have room.
    room, figures = max(canvas.width() - text_width(scene.title, 16, True) - 48, 70), ""
    for name, value in sliders:
        if (
            value is not None
            and text_width(
                longer := f"{name} = {number(value, 12 if isinstance(value, int) else 3)}     {figures}".strip(), 14
            )
            <= room
        ):
            figures = longer
    used = write(painter, canvas.right() - 16, y, figures, theme.text, 14, anchor=1)
    title = elided(scene.title, canvas.width() - used - 48, 16, True)
    write(painter, canvas.left() + 16, y, title, theme.text, 16, bold=True)
