"""A card is what a panel says: a title, plots, rows of figures and a note. This draws them all."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from lab.results.result import Result
from lab.scene.edits import Changes
from lab.scene.model import Scene
from widgets.drawing.primitives import (
    Style,
    draw_swatch,
    fill_rounded,
    paragraph_height,
    text_width,
    write,
    write_paragraph,
    write_within,
)
from widgets.drawing.render_state import RenderState
from widgets.drawing.theme import Theme, faded
from widgets.plots.plot import Plot, Series, draw_axes, draw_series

PADDING, HEADER, ROW, KEY_ROW, PLOT_GAP = 12, 34, 18, 14, 14
LEAST_PLOT_HEIGHT = 70
STACK_FROM = 210
"""With this much height for them, two plots stand one above the other, and more need more."""

Key = tuple[str, str, Style]
"""An entry of a card's legend: its label, colour and style."""


@dataclass(frozen=True)
class Row:
    """A click on one that has `changes` makes them. `beside` is a second figure, in a column before the first."""

    label: str
    figure: str
    colour: str | None = None
    style: Style | None = None
    changes: Changes | None = None
    lit: bool = False
    beside: str = ""
    beside_colour: str | None = None


@dataclass(frozen=True)
class Offer:
    """A button in the card's corner. It makes its `changes`, or pauses at its `time`, a share of the horizon."""

    label: str
    help: str
    changes: Changes
    time: float | None = None


@dataclass(frozen=True)
class Card:
    """`note` stands in place of the plots when there is nothing to plot."""

    rows: Sequence[Row] = ()
    plots: Sequence[Plot] = ()
    key: Sequence[Key] = ()
    note: str = ""
    offer: Offer | None = None
    column: int = 76

    @property
    def backdrop(self) -> object:
        """All that `draw_backdrop` reads."""
        rows = [(row.style, row.style and row.colour, bool(row.changes), row.lit) for row in self.rows]
        return rows, [plot.axes for plot in self.plots], self.key, self.note


@dataclass(frozen=True)
class Panel[S: Scene = Scene, R: Result = Result]:
    """A panel with plots shares the column's spare height; one without has just the height of its `rows`.

    `reads` names the parts of the result that it shows. After an edit it waits for all but the `optional` ones.
    `count` is the key of a number that the user can type in the card's corner.
    """

    title: str
    help: str
    make: Callable[[RenderState[S, R]], Card]
    _: KW_ONLY
    reads: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    rows: int = 0
    has_plots: bool = True
    follows_time: bool = False
    count: str | None = None
    row_height: int = ROW
    stepwise: bool = False
    """Whether it changes only with the whole steps of a finite world."""

    @property
    def awaits(self) -> set[str]:
        return set(self.reads) - set(self.optional)

    @property
    def least_height(self) -> int:
        return HEADER + self.row_height * self.rows + 8 + (LEAST_PLOT_HEIGHT + ROW) * self.has_plots


def key_of(series: Sequence[Series]) -> list[Key]:
    return [(each.label, each.colour, each.style) for each in series]


def row_boxes(area: QRectF, panel: Panel, card: Card) -> list[QRectF]:
    top = area.bottom() - 8 - len(card.rows) * panel.row_height
    return [
        QRectF(area.left() + PADDING, top + k * panel.row_height, area.width() - 2 * PADDING, panel.row_height)
        for k in range(len(card.rows))
    ]


def draw_card(painter: QPainter, area: QRectF, panel: Panel, card: Card, theme: Theme) -> None:
    draw_figures(painter, area, draw_backdrop(painter, area, panel, card, theme), panel, card, theme)


def draw_backdrop(painter: QPainter, area: QRectF, panel: Panel, card: Card, theme: Theme) -> list[QRectF]:
    """What seldom changes from one result to the next. Gives the box of each plot."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    fill_rounded(painter, area, theme.card, 10)
    inner = area.adjusted(PADDING, HEADER, -PADDING, -8)
    write(painter, inner.left(), area.top() + 18, panel.title, theme.text, 13, bold=True)
    for row, box in zip(card.rows, row_boxes(area, panel, card), strict=True):
        if row.changes:
            fill_rounded(painter, box.adjusted(0, 1, 0, -1), faded(theme.exact, 0.3) if row.lit else theme.raised, 6)
        if row.style and row.colour:
            draw_swatch(painter, box.left() + _inset(card), box.center().y(), row.colour, row.style)
    inner.setBottom(inner.bottom() - len(card.rows) * panel.row_height - 3)
    if card.note:
        size = 12 if paragraph_height(card.note, inner.width(), 12) <= inner.height() else 11
        write_paragraph(painter, inner, card.note, theme.muted, size, centred=True)
    x = inner.left()
    for label, colour, style in card.key:
        if x + 18 + text_width(label, 11) > inner.right() + PADDING / 2:
            x = inner.left()
            inner.setTop(inner.top() + KEY_ROW)
        draw_swatch(painter, x, inner.top() + 6, colour, style)
        x += write(painter, x + 18, inner.top() + 6, label, theme.muted, 11) + 27
    inner.setTop(inner.top() + ROW * bool(card.key))
    count, boxes = len(card.plots), []
    for number, plot in enumerate(card.plots):
        if inner.height() > STACK_FROM * count / 2:
            height = inner.height() / count
            box = QRectF(inner.left(), inner.top() + number * height, inner.width(), height - 4)
        else:
            width = (inner.width() + PLOT_GAP) / count
            box = QRectF(inner.left() + number * width, inner.top(), width - PLOT_GAP, inner.height())
        boxes.append(draw_axes(painter, box, plot, theme))
    return boxes


def draw_figures(
    painter: QPainter, area: QRectF, plot_boxes: Sequence[QRectF], panel: Panel, card: Card, theme: Theme
) -> None:
    """The rest, all of which lies below the header."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    inset = _inset(card)
    for row, box in zip(card.rows, row_boxes(area, panel, card), strict=True):
        _draw_row(painter, box.left() + inset, box.right() - inset, box.center().y(), row, card.column, theme)
    for plot, box in zip(card.plots, plot_boxes, strict=True):
        draw_series(painter, box, plot, theme)


def _inset(card: Card) -> int:
    return 9 * any(row.changes for row in card.rows)


def _draw_row(painter: QPainter, left: float, right: float, y: float, row: Row, column: int, theme: Theme) -> None:
    left += 19 * bool(row.style and row.colour)
    width = write(painter, right, y, row.figure, row.colour or theme.text, anchor=1, bold=bool(row.colour))
    if row.beside:
        colour = row.beside_colour
        width = column + write(
            painter, right - column, y, row.beside, colour or theme.text, anchor=1, bold=bool(colour)
        )
    write_within(painter, left, y, right - width - 8 - left, row.label, theme.muted)
