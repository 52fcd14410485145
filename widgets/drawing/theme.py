"""Colours and type. One colour has one meaning: green steered, grey passive, blue exact or inferred, warm cost,
and pink for what is pinned."""

import functools
from dataclasses import dataclass

from PySide6.QtGui import QColor, QFont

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
    solid: str
    """The inside of a wall."""
    field: tuple[str, ...]
    """From where a field matters least, which is also the bare canvas, to where it matters most."""
    density: tuple[str, ...]
    cost: tuple[str, ...]
    payoff: tuple[str, ...]

    @property
    def quiet_field(self) -> tuple[str, ...]:
        """For a field under blue or grey paths."""
        return self.field[:4]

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
    passive="#bfc4ce",
    passive_dense="#d5dae2",
    exact="#5badfc",
    exact_dense="#dcedff",
    ghost="#d471bb",
    ghost_dense="#ffd0ee",
    penalty="#f77441",
    reward="#c792ff",
    terminal="#ffcb57",
    terminal_dense="#fff0c4",
    wall="#c78d72",
    solid="#1b1a20",
    field=("#090c16", "#131a40", "#1c2766", "#22378a", "#274aa6", "#2d5fbd"),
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
    steered="#088b56",
    steered_dense="#003d25",
    passive="#737a86",
    passive_dense="#666d79",
    exact="#1862cc",
    exact_dense="#082f66",
    ghost="#c868c0",
    ghost_dense="#b0307f",
    penalty="#b12b00",
    reward="#8a45d6",
    terminal="#c37700",
    terminal_dense="#8a5c00",
    wall="#7d4a33",
    solid="#eeebe9",
    field=("#ffffff", "#e9effd", "#d2defb", "#b9ccf8", "#a1baf4", "#8aa9f0"),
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
