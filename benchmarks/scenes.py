"""The scenes that the window is timed on: any shipped preset or file, and some that are made up here."""

import tempfile
from pathlib import Path

import numpy as np

from lab.files.document import Document
from lab.files.preset_file import locate
lazy from benchmarks.importing import floor_plan
lazy from benchmarks.mazes import lake
lazy from lab.importing import import_file


def strokes(count: int) -> list[dict[str, object]]:
    """Faint scribbles of twenty points each."""
    random = np.random.default_rng(0)
    paths = random.uniform(-1.8, 1.8, (count, 1, 2)) + random.normal(0, 0.02, (count, 20, 2)).cumsum(axis=1)
    texts = (", ".join(f"{x:.3f} {y:.3f}" for x, y in path) for path in paths)
    return [{"on": "cost.running", "value": 200 / count, "radius": 0.04, "path": text} for text in texts]


def long_tour(seconds: int) -> list[dict[str, object]]:
    """A change of λ every tenth of a second, as a recording has."""
    return [{"seconds": 0.1, "play": 1, "set": [f"cost.lambda={0.3 + k % 50 / 500:.3f}"]} for k in range(10 * seconds)]


def document_of(name: str) -> Document:
    icy = {"grid.map": lake(64), "grid.slip": 0.3}
    made = {
        "lake-64": lambda: ("frozen-lake-8x8", icy),
        "lake-64-discounted": lambda: ("frozen-lake-8x8", icy | {"world.horizon": None, "grid.discount": 0.99}),
        "500-strokes": lambda: ("detour", {"paint": strokes(500)}),
        "5000-strokes": lambda: ("detour", {"paint": strokes(5000)}),
        "100000-particles": lambda: ("detour", {"sampling.crowd": 100_000}),
        "1024-cells": lambda: ("detour", {"world.cells": 1024}),
        "ten-minute-tour": lambda: ("detour", {"tour": long_tour(600)}),
    }
    if name == "floor-plan":
        with tempfile.TemporaryDirectory() as folder:
            floor_plan(600).save(path := Path(folder, "plan.png"))
            return Document(import_file(path).scene)
    preset, changes = made[name]() if name in made else (name, {})
    return Document.open(locate(preset), changes)
