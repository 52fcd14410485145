"""The list of experiments. Each is a package in `lab.experiments` and a module in `widgets.views`, of the same name."""

from typing import TYPE_CHECKING, Literal

EXPERIMENTS = (
    "steer",
    "duality",
    "exit",
    "option",
    "hopf-cole",
    "superpose",
    "condition",
    "bridge",
    "guidance",
    "cures",
    "mppi",
    "vehicle",
    "radial",
    "grid",
    "walk",
    "lottery",
    "free-energy",
    "wind",
    "t-maze",
    "game",
)
DEFAULT_EXPERIMENT = "steer"

if TYPE_CHECKING:
    ExperimentName = str
else:
    ExperimentName = Literal[EXPERIMENTS]


def module_name(experiment: str) -> str:
    """The name of an experiment's package and view: "t-maze" gives "t_maze"."""
    return experiment.replace("-", "_")
