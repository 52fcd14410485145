"""What each experiment puts on the canvas and in the panels. A view is imported only when it is shown."""

import functools
from importlib import import_module

from lab.scene.experiment_list import module_name
from lab.scene.model import Scene
from widgets.views.view import View


def view_of(scene: Scene) -> View:
    """The view of a scene's experiment. It must be given only that experiment's scenes and results."""
    return _view_named(scene.experiment)


@functools.cache
def _view_named(experiment: str) -> View:
    return import_module(f"widgets.views.{module_name(experiment)}").VIEW
