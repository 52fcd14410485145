"""The inks stay apart for each common colour blindness, and text stands out from its paper."""

from itertools import combinations

import numpy as np
import pytest

from widgets.drawing.primitives import rgb
from widgets.drawing.theme import THEMES

# On linear RGB, from Machado, Oliveira and Fernandes (2009), at full severity.
SIGHTS = {
    "usual": np.eye(3),
    "protan": [[0.152286, 1.052583, -0.204868], [0.114503, 0.786281, 0.099216], [-0.003882, -0.048116, 1.051998]],
    "deutan": [[0.367322, 0.860646, -0.227968], [0.280085, 0.672501, 0.047413], [-0.011820, 0.042940, 0.968881]],
    "tritan": [[1.255528, -0.076749, -0.178779], [-0.078411, 0.930809, 0.147602], [0.004733, 0.691367, 0.303900]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
TOGETHER = [
    ("steered", "passive", "exact", "ghost", "terminal"),
    ("penalty", "reward", "terminal", "wall"),
    ("steered", "penalty"),
]
"""Crowds and curves; paint; and a crowd over paint."""
APART = 18
"""In CIELAB, where about 2 can just be seen."""


def linear(colour):
    parts = rgb(colour) / 255
    return np.where(parts > 0.04045, ((parts + 0.055) / 1.055) ** 2.4, parts / 12.92)


def cielab(colour, sight):
    xyz = TO_XYZ @ np.clip(SIGHTS[sight] @ linear(colour), 0, 1) / TO_XYZ.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("theme", THEMES)
@pytest.mark.parametrize("sight", SIGHTS)
def test_inks_that_are_seen_together_can_be_told_apart(theme, sight):
    for pair in (pair for group in TOGETHER for pair in combinations(group, 2)):
        one, other = (cielab(getattr(THEMES[theme], name), sight) for name in pair)
        assert np.linalg.norm(one - other) > APART, pair


@pytest.mark.parametrize("theme", THEMES)
@pytest.mark.parametrize("ink", ["text", "muted", "steered", "exact", "terminal", "penalty", "ghost"])
def test_text_has_the_contrast_that_wcag_asks_of_it(theme, ink):
    dark, light = sorted(TO_XYZ[1] @ linear(getattr(THEMES[theme], name)) for name in (ink, "card"))
    assert (light + 0.05) / (dark + 0.05) >= (4.5 if ink in ("text", "muted") else 3)
