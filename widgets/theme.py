"""Colours and type. One colour has one meaning: green steered, grey passive, blue exact or inferred, warm cost,
and pink for what is pinned."""

import functools
import re
from dataclasses import dataclass

from PySide6.QtGui import QColor, QFont, QPalette

TYPE = 13
FAMILIES = ["Inter", "SF Pro Text", "Segoe UI", "Helvetica Neue", "Noto Sans", "DejaVu Sans"]


@dataclass(frozen=True)
class Theme:
    name: str
    window: str
    card: str
    raised: str
    line: str
    text: str
    muted: str
    steered: str
    steered_dense: str
    passive: str
    passive_dense: str
    exact: str
    exact_dense: str
    ghost: str
    ghost_dense: str
    penalty: str
    reward: str
    terminal: str
    terminal_dense: str
    wall: str
    field: tuple[str, ...]
    """From where a field matters least, which is also the bare canvas, to where it matters most."""
    density: tuple[str, ...]
    cost: tuple[str, ...]
    payoff: tuple[str, ...]

    @property
    def inks(self) -> list[str]:
        return [colour for colour in vars(self).values() if isinstance(colour, str) and colour.startswith("#")]


DARK = Theme(
    name="dark",
    window="#0b0e13",
    card="#12171f",
    raised="#1e2631",
    line="#2a3442",
    text="#e8edf4",
    muted="#93a0b2",
    steered="#2fe39b",
    steered_dense="#e4fff1",
    passive="#aab1bc",
    passive_dense="#d5dae2",
    exact="#5fb0ff",
    exact_dense="#dcedff",
    ghost="#f58ad0",
    ghost_dense="#ffd0ee",
    penalty="#ff7a45",
    reward="#c792ff",
    terminal="#ffc857",
    terminal_dense="#fff0c4",
    wall="#c98f74",
    field=("#080b10", "#0a111e", "#0e1a31", "#122547", "#183565", "#204a87"),
    density=("#090c12", "#12305e", "#1f5fae", "#5fb0ff", "#dcedff"),
    cost=("#090c12", "#26141a", "#4c211c", "#7c3520", "#b04e26"),
    payoff=("#090c12", "#211c14", "#453619", "#70551d", "#a17a24"),
)
LIGHT = Theme(
    name="light",
    window="#eef1f5",
    card="#ffffff",
    raised="#dfe5ed",
    line="#ccd4df",
    text="#17202c",
    muted="#566375",
    steered="#008551",
    steered_dense="#003d25",
    passive="#8a919c",
    passive_dense="#7f8692",
    exact="#1667d1",
    exact_dense="#082f66",
    ghost="#e06bb8",
    ghost_dense="#b0307f",
    penalty="#e8590c",
    reward="#8a45d6",
    terminal="#c98a00",
    terminal_dense="#8a5c00",
    wall="#7d4a33",
    field=("#ffffff", "#f3f7fe", "#e5eefc", "#d3e3fa", "#bdd5f7", "#a3c5f3"),
    density=("#ffffff", "#c5dbf8", "#6fa7ee", "#1667d1", "#082f66"),
    cost=("#ffffff", "#fdeee2", "#fbd5b9", "#f8b58a", "#f29258"),
    payoff=("#ffffff", "#fdf4de", "#fae5b2", "#f5d381", "#edbd4e"),
)
THEMES = {theme.name: theme for theme in (DARK, LIGHT)}


@functools.cache
def font(pixels: int, bold: bool = False) -> QFont:
    face = QFont(FAMILIES)
    face.setStyleHint(QFont.StyleHint.SansSerif)
    face.setPixelSize(pixels)
    face.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    face.setHintingPreference(QFont.HintingPreference.PreferNoHinting)  # so that text has one width at any scale
    face.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    return face


def faded(colour: str, opacity: float) -> QColor:
    tint = QColor(colour)
    tint.setAlphaF(opacity)
    return tint


def palette(theme: Theme) -> QPalette:
    colours = QPalette(QColor(theme.raised), QColor(theme.window))
    role = QPalette.ColorRole
    for roles, colour in (
        ((role.Base, role.ToolTipBase, role.AlternateBase), theme.card),
        ((role.Text, role.WindowText, role.ButtonText, role.ToolTipText), theme.text),
        ((role.Highlight, role.Link, role.Accent), theme.exact),
        ((role.HighlightedText,), theme.window),
        ((role.PlaceholderText,), theme.muted),
    ):
        for each in roles:
            colours.setColor(each, QColor(colour))
    for each in (role.Text, role.WindowText, role.ButtonText):
        colours.setColor(QPalette.ColorGroup.Disabled, each, faded(theme.muted, 0.55))
    return colours


def style_sheet(theme: Theme, scale: float = 1.0) -> str:
    """Every length grows by `scale`, for a presentation."""
    sheet = _style_sheet(theme) + (f"* {{ font-size: {TYPE}px; }}" if scale != 1 else "")
    return re.sub(r"(\d+)px(?! solid)", lambda length: f"{int(int(length[1]) * scale)}px", sheet)


def _style_sheet(theme: Theme) -> str:
    return f"""
    QToolButton, QPushButton {{ border: 1px solid transparent; border-radius: 6px; padding: 4px 6px; }}
    QToolButton {{ padding: 4px; icon-size: 18px; }}
    QPushButton {{ background: {theme.raised}; padding: 4px 10px; }}
    QPushButton:default {{ border-color: {theme.muted}; }}
    QToolButton:hover, QPushButton:hover {{ background: {theme.line}; }}
    QToolButton:checked {{ background: {theme.raised}; border-color: {theme.line}; }}
    QToolButton#heading {{ background: none; border-color: transparent; padding: 2px 0; }}
    QToolButton::menu-indicator {{ image: none; }}
    QLineEdit, QComboBox, QPlainTextEdit, QDoubleSpinBox {{
        background: {theme.card}; border: 1px solid {theme.line}; border-radius: 6px; padding: 2px 5px;
    }}
    QToolButton:focus, QToolButton#heading:focus, QPushButton:focus, QLineEdit:focus, QComboBox:focus,
    QPlainTextEdit:focus, QDoubleSpinBox:focus {{ border-color: {theme.exact}; }}
    *[faulty="true"] QLineEdit, *[faulty="true"] QPlainTextEdit {{ border-color: {theme.penalty}; }}
    QComboBox::drop-down {{ border: none; width: 0; }}
    QCheckBox::indicator {{ width: 10px; height: 10px; border: 2px solid {theme.line}; border-radius: 4px; }}
    QCheckBox::indicator:checked {{ background: {theme.exact}; border-color: {theme.exact}; }}
    QCheckBox::indicator:focus, QCheckBox::indicator:hover {{ border-color: {theme.text}; }}
    QTabBar::tab {{ color: {theme.muted}; padding: 6px 4px; border-bottom: 2px solid {theme.raised}; }}
    QTabBar::tab:selected {{ color: {theme.text}; border-color: {theme.exact}; }}
    QTabBar::tab:disabled {{ color: {theme.line}; }}
    QFrame#offer {{ border: 1px solid {theme.terminal}; border-radius: 8px; }}
    QSlider {{ min-height: 20px; }}
    QSlider::groove:horizontal {{ height: 4px; background: {theme.line}; border-radius: 2px; }}
    QSlider::handle:horizontal {{ background: {theme.text}; width: 14px; margin: -5px 0; border-radius: 6px; }}
    QSlider::handle:horizontal:focus, QSlider::handle:horizontal:hover {{ background: {theme.exact}; }}
    QSlider#scrubber::sub-page:horizontal {{ background: {theme.steered}; border-radius: 2px; }}
    QLabel[role="muted"] {{ color: {theme.muted}; }}
    QLabel[role="fault"] {{ color: {theme.penalty}; }}
    QLabel[role="done"] {{ color: {theme.steered}; }}
    QFrame#card {{ background: {theme.card}; border-radius: 10px; }}
    QListView {{ background: transparent; border: none; outline: none; }}
    QListView::item {{ padding: 3px 4px; border-radius: 6px; }}
    QListView::item:hover {{ background: {theme.card}; }}
    QListView::item:selected {{ background: {theme.raised}; color: {theme.text}; }}
    QListView::item:disabled {{ background: transparent; color: {theme.muted}; }}
    QScrollBar:vertical {{ background: transparent; width: 8px; }}
    QScrollBar::handle:vertical {{ background: {theme.line}; border-radius: 4px; min-height: 24px; }}
    QScrollBar::add-line, QScrollBar::sub-line, QScrollBar::add-page, QScrollBar::sub-page {{
        height: 0; background: none;
    }}
    QMenuBar {{ background: {theme.window}; }}
    QMenu {{ background: {theme.card}; border: 1px solid {theme.line}; padding: 3px; }}
    QMenuBar::item:selected, QMenu::item:selected {{ background: {theme.line}; color: {theme.text}; }}
    QToolTip {{ background: {theme.raised}; color: {theme.text}; border: 1px solid {theme.line}; padding: 4px; }}
    """
