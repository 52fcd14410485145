"""The experiments. Each is a pure generator of ever better results, and is imported only when it is run."""

from collections.abc import Callable, Iterator, Mapping
from importlib import import_module
from typing import Any

from lab.scene.model import Scene

Parts = Mapping[str, Any]
"""Some parts of an experiment's result, by name. Each replaces the part of that name that came before."""

EXPERIMENTS = {"steer": "lab.experiments.steer.run"}


def run(scene: Scene, checkpoint: Callable[[], None]) -> Iterator[Parts]:
    """First the field, then the crowd, then the panels, then whatever refines them. `checkpoint` cancels by raising."""
    yield from import_module(EXPERIMENTS[scene.experiment]).run(scene, checkpoint)
