"""Icons as a few strokes of SVG on a 24-unit square, in any colour."""

import functools

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

_SOLID = 'fill="currentColor"'
_SHAPES = {
    "psilab": '<rect x="1" y="1" width="22" height="22" rx="5" fill="#122547" stroke="none"/>'
    '<path d="M6.5 7v3.5a5.5 5.5 0 0 0 11 0V7M12 5v14.5"/>',
    "play": f'<path d="M8 5.5v13l10.5-6.5z" {_SOLID}/>',
    "rewind": f'<path d="M16 5.5v13L5.5 12z" {_SOLID}/>',
    "pause": f'<path d="M7.5 6h2v12h-2zM14.5 6h2v12h-2z" {_SOLID}/>',
    "next": '<path d="M8 7l5 5-5 5M17 7v10"/>',
    "previous": '<path d="M16 7l-5 5 5 5M7 7v10"/>',
    "loop": '<path d="M4 12v-1a4 4 0 0 1 4-4h11M16 4l3 3-3 3M20 12v1a4 4 0 0 1-4 4H5M8 20l-3-3 3-3"/>',
    "reset": '<path d="M5 12a7 7 0 1 0 2.3-5.2L5 9M5 4.5V9h4.5"/>',
    "undo": '<path d="M9 5L5 9l4 4M5 9h9a5 5 0 0 1 0 10h-3"/>',
    "redo": '<path d="M15 5l4 4-4 4M19 9h-9a5 5 0 0 0 0 10h3"/>',
    "fit": '<path d="M4 9V5h4M20 9V5h-4M4 15v4h4M20 15v4h-4"/>',
    "browser": '<rect x="3.5" y="5" width="17" height="14" rx="2.5"/><path d="M9.5 5v14"/>',
    "close": '<path d="M7 7l10 10M17 7L7 17"/>',
    "penalty": f'<circle cx="12" cy="12" r="7" {_SOLID} fill-opacity="0.45"/>',
    "reward": f'<path d="M12 4l8 8-8 8-8-8z" {_SOLID} fill-opacity="0.45"/>',
    "wall": f'<rect x="5.5" y="5.5" width="13" height="13" rx="1" {_SOLID}/>',
    "terminal": '<circle cx="12" cy="12" r="7"/><path d="M6.5 14.5l8-8M9.5 17.5l8-8" stroke-width="1.3"/>',
    "start": '<circle cx="12" cy="12" r="7" stroke-dasharray="2.4 3.1"/><circle cx="12" cy="12" r="1"/>',
    "payoff": '<path d="M4 18h5c3 0 2-11 5-11s2 6 6 6"/>',
    "goal": f'<path d="M7 20V4"/><path d="M7 5h11l-3 3.5 3 3.5H7z" {_SOLID} fill-opacity="0.45"/>',
    "ruin": f'<rect x="5.5" y="5.5" width="13" height="13" rx="1" {_SOLID}/>',
    "pit": f'<circle cx="12" cy="12" r="7.5"/><circle cx="12" cy="12" r="3.5" {_SOLID}/>',
    "inspect": '<circle cx="10.5" cy="10.5" r="5.5"/><path d="M14.5 14.5L20 20"/>',
    "hill": f'<path d="M3 18c5 0 5-11 9-11s4 11 9 11z" {_SOLID} fill-opacity="0.45"/>',
    "noise": '<path d="M3 12l2.5-5 2.5 9 2.5-11 2.5 14 2.5-10 2 6 3.5-4" stroke-width="1.4"/>',
    "end": '<circle cx="12" cy="12" r="7" stroke-dasharray="2.4 3.1"/><circle cx="12" cy="12" r="3"/>',
    "ice": '<path d="M12 4v16M5 8l14 8M5 16l14-8M10 5l2 2 2-2M10 19l2-2 2 2" stroke-width="1.4"/>',
    "shove": f'<path d="M3 12h10M10 8.5l3.5 3.5-3.5 3.5"/><circle cx="18.5" cy="12" r="2.5" {_SOLID}/>',
    "freehand": '<path d="M4 16c3-9 6-10 7-5s4 7 9-3"/>',
    "line": '<path d="M5 19L19 5"/>',
    "rectangle": '<rect x="4" y="6.5" width="16" height="11" rx="0.5"/>',
    "ellipse": '<ellipse cx="12" cy="12" rx="8.5" ry="5.5"/>',
    "span": '<circle cx="12" cy="12" r="8"/><path d="M12 7.5V12l3 2"/>',
    "record": f'<circle cx="12" cy="12" r="5.5" {_SOLID}/>',
    "pin": '<path d="M9 4h6M10 4v6l-3 4h10l-3-4V4M12 14v6"/>',
    "film": '<rect x="3" y="7" width="12" height="10" rx="2"/><path d="M15 11l6-3v8l-6-3"/>',
    "export": '<path d="M12 14V5M9 8l3-3 3 3M6 13v5h12v-5"/>',
    "sweep": '<path d="M4 4v16h16M8 15l4-5 3 2 5-6"/>',
    "add": '<path d="M12 6v12M6 12h12"/>',
    "remove": '<path d="M6 12h12"/>',
    "up": '<path d="M7 14l5-5 5 5"/>',
    "down": '<path d="M7 10l5 5 5-5"/>',
    "eraser": '<path d="M4 15l9.5-9.5 6 6L12 19H8zM9 10l6 6M12 19h8"/>',
    "pan": '<path d="M12 3v18M3 12h18M9.5 5.5L12 3l2.5 2.5M9.5 18.5L12 21l2.5-2.5M5.5 9.5L3 12l2.5 2.5'
    'M18.5 9.5L21 12l-2.5 2.5" stroke-width="1.5"/>',
}


@functools.lru_cache(maxsize=128)
def icon(name: str, colour: str) -> QIcon:
    style = f'color="{colour}" stroke="{colour}" fill="none" stroke-width="1.8" stroke-linecap="round"'
    svg = f'<svg viewBox="0 0 24 24"><g {style} stroke-linejoin="round">{_SHAPES[name]}</g></svg>'
    renderer, result = QSvgRenderer(QByteArray(svg.encode())), QIcon()
    for side in (18, 27, 36, 54, 72):
        pixmap = QPixmap(side, side)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            renderer.render(painter)
        result.addPixmap(pixmap)
    return result
