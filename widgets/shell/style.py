"""A theme as Qt's palette and style sheet."""

import re
from pathlib import Path

from PySide6.QtGui import QColor, QPalette

from widgets.drawing.theme import TYPE, Theme, faded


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
    tick = Path(__file__).with_name(f"tick-{theme.name}.svg").as_posix()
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
    QCheckBox::indicator:checked {{ background: {theme.exact}; border-color: {theme.exact}; image: url("{tick}"); }}
    QCheckBox::indicator:focus, QCheckBox::indicator:hover {{ border-color: {theme.text}; }}
    QTabBar::tab {{ color: {theme.muted}; padding: 6px 4px; border-bottom: 2px solid {theme.raised}; }}
    QTabBar::tab:selected {{ color: {theme.text}; border-color: {theme.exact}; }}
    QTabBar::tab:focus {{ border-color: {theme.text}; }}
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
    QListView::item {{ padding: 2px 3px; border: 1px solid transparent; border-radius: 6px; }}
    QListView::item:focus {{ border-color: {theme.exact}; }}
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
