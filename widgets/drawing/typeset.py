"""Plain text in which mathematics stands between dollar signs: $…$ within a line, and $$…$$ on a line of its own."""

import functools
import re
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QByteArray, QPointF, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtSvg import QSvgRenderer
lazy import ziamath
lazy from latex2mathml.converter import convert

from widgets.drawing.primitives import text_width, write
from widgets.drawing.theme import Theme

_DISPLAYED = re.compile(r"\s*\$\$(.+?)\$\$\s*", re.DOTALL)
_INLINE = re.compile(r"\$(?=\S)([^$]+?)(?<=\S)\$(?!\d)")
"""As in Pandoc, so that "costs $5 or $6" is plain text."""
_MEANINGS = {"steered": "steered", "passive": "passive", "exact": "exact", "cost": "penalty", "goal": "terminal"}
"""Commands such as \\steered{…} colour a symbol as its layer is coloured."""
LEADING, MATHS_SIZE = 1.32, 1.12


class Piece(NamedTuple):
    """Words, or a formula. `box` is the room that it takes, measured from the left end of its baseline."""

    box: QRectF
    words: str = ""
    formula: QSvgRenderer | None = None


def prose_and_equations(text: str) -> tuple[str, list[str]]:
    """The text without its displayed equations, and those."""
    return _DISPLAYED.sub(" ", text).strip(), _DISPLAYED.findall(text)


@functools.lru_cache(maxsize=256)
def formula(tex: str, size: float, colour: str, theme: Theme, inline: bool = True) -> Piece | None:
    """None if the TeX is faulty."""
    for command, ink in _MEANINGS.items():
        tex = tex.replace(f"\\{command}{{", f"\\textcolor{{{getattr(theme, ink)}}}{{")
    ziamath.config.svg2 = False  # QtSvg cannot follow SVG 2's references
    try:
        if re.search(r">\\[a-zA-Z]", convert(tex)):  # an unknown command
            return None
        svg = str(ziamath.Latex(tex, size=size, color=colour, inline=inline).svg())
    except Exception:  # each fault has a type of its own, and they share no base
        return None
    renderer = QSvgRenderer(QByteArray(svg.encode()))
    box = renderer.viewBoxF()
    return Piece(box.translated(-box.left(), 0), formula=renderer) if renderer.isValid() else None


def _words(text: str, size: int) -> Piece:
    return Piece(QRectF(0, -0.95 * size, text_width(text, size), 1.2 * size), text)


class Paragraph(NamedTuple):
    """Pieces, each at the left end of its baseline."""

    placed: Sequence[tuple[QPointF, Piece]]
    width: float
    height: float
    size: int
    colour: str

    def draw(self, painter: QPainter, corner: QPointF) -> None:
        for point, piece in self.placed:
            at = corner + point
            if piece.formula:
                piece.formula.render(painter, piece.box.translated(at))
            else:
                write(painter, at.x(), at.y() - 0.36 * self.size, piece.words, self.colour, self.size)


@functools.lru_cache(maxsize=32)
def paragraph(text: str, width: float, size: int, colour: str, theme: Theme) -> Paragraph:
    """Wrapped at spaces. Faulty TeX is shown as it was typed."""
    words: list[list[Piece]] = [[]]
    for number, part in enumerate(_INLINE.split(text)):
        if number % 2 and (typeset := formula(part, size * MATHS_SIZE, theme.text, theme)):
            words[-1].append(typeset)
            continue
        first, *others = re.split(r"[ \t\r\n]+", f"${part}$" if number % 2 else part)
        words[-1] += [_words(first, size)] * bool(first)
        words += [[_words(each, size)] * bool(each) for each in others]
    lines: list[list[tuple[float, Piece]]] = [[]]
    x = widest = 0.0
    for word in filter(None, words):
        if lines[-1] and x + sum(piece.box.width() for piece in word) > width:
            lines.append([])
            x = 0.0
        for piece in word:
            lines[-1].append((x, piece))
            x += piece.box.width()
        widest, x = max(widest, x), x + text_width(" ", size)
    placed, y = [], 0.0
    for line in filter(None, lines):
        baseline = y + max(size, *(-piece.box.top() for _, piece in line))
        placed += [(QPointF(left, baseline), piece) for left, piece in line]
        y = baseline + max((LEADING - 1) * size, *(piece.box.bottom() - 1 for _, piece in line))
    return Paragraph(placed, widest, y, size, colour)


def equations(texts: Sequence[str], width: float, size: int, theme: Theme) -> Paragraph:
    """One above the other, all shrunk alike if any is too wide."""
    pieces = [formula(tex, size, theme.text, theme, inline=False) or _words(f"$${tex}$$", size - 3) for tex in texts]
    widest = max((piece.box.width() for piece in pieces), default=0.0)
    scale, placed, y = min(1.0, width / (widest or 1)), [], 0.0
    for piece in pieces:
        box = QRectF(piece.box.topLeft() * scale, piece.box.size() * scale)
        placed.append((QPointF(0, y - box.top()), piece._replace(box=box)))
        y += box.height() + size / 2
    return Paragraph(placed, widest * scale, max(y - size / 2, 0), size - 3, theme.text)
