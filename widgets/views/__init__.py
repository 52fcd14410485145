"""What each experiment puts on the canvas and in the panels. A view is imported only when it is shown."""

from importlib import import_module
from typing import TYPE_CHECKING

from lab.scene.model import Scene

if TYPE_CHECKING:
    from widgets.views.view import View

VIEWS = {
    "steer": "steer",
    "duality": "duality",
    "exit": "exits",
    "option": "option",
    "hopf-cole": "hopf_cole",
    "superpose": "superpose",
    "condition": "condition",
    "bridge": "bridge",
    "guidance": "guidance",
    "cures": "cures",
    "mppi": "mppi",
    "vehicle": "vehicle",
    "radial": "radial",
    "grid": "grid",
    "walk": "walk",
    "lottery": "lottery",
    "free-energy": "free_energy",
    "wind": "wind",
    "t-maze": "t_maze",
    "game": "game",
}


def view_of(scene: Scene) -> "View":
    return import_module(f"widgets.views.{VIEWS[scene.experiment]}").VIEW
