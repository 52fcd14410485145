"""The list of experiments."""

from typing import TYPE_CHECKING, Literal

from lab.scene import derived
from lab.scene.kind import Kind, diagram
from lab.scene.planning import Mppi

_SPACE = ("world.x", "world.y", "world.horizon", "world.drift")
_WORLD = (*_SPACE, "world.noise", "world.potential", "world.cells")
_PAINTED = ("parameters", "paint", "picture", *_WORLD, "start", "cost.lambda", "cost.walls")
_COSTS = (*_PAINTED, "cost.running", "cost.terminal", "target.at", "target.weight")
_STEERED = (*_COSTS, "cost.goal", "target.radius")
_PLANNER = tuple(f"mppi.{key}" for key in Mppi.model_fields if key not in ("ending", "learn"))
_ENDS = (*_PAINTED, "cost.running", "end.at", "end.spread", "end.region")


KINDS = {
    "steer": Kind(
        "steer.run",
        (*_STEERED, "risk", "sampling"),
        layers=("cost", "passive", "steered"),
        panels=("same-law", "rollouts", "ledger"),
        kernels="first",
        priced=True,
    ),
    "duality": Kind("duality", _COSTS, layers=("cost", "profiles"), panels=("overlap", "ledger")),
    "exit": Kind(
        "exits.run",
        (*_PAINTED, "cost.goal", "target"),
        layers=("cost", "contours", "passive", "kept"),
        panels=("exits", "ledger"),
        steady=True,
        endless=True,
    ),
    "option": Kind(
        "options.run",
        ("option", "paint"),
        layers=("cost", "contours", "passive"),
        panels=("price", "ledger"),
        derive=derived.market,
        derived=("world", "cost", "start"),
    ),
    "hopf-cole": Kind(
        "hopf_cole",
        (*_COSTS, "channel"),
        layers=("cost", "contours", "direct", "steered", "linear"),
        panels=("terms", "ledger"),
        priced=True,
    ),
    "superpose": Kind(
        "superpose",
        (*_COSTS, "mix"),
        layers=("cost", "contours", "steered", "averaged"),
        panels=("section", "ledger"),
        needs=("target", "mix.at"),
        priced=True,
    ),
    "condition": Kind(
        "condition",
        (*_ENDS, "sampling.kept", "sampling.trials"),
        layers=("cost", "steered", "kept"),
        panels=("same-law", "variance"),
    ),
    "bridge": Kind(
        "bridge.run",
        (*_ENDS, "end.iterations"),
        layers=("cost", "steered"),
        panels=("iterations", "coupling"),
        needs=("end.at",),
    ),
    "guidance": Kind(
        "guidance.run",
        ("world.x", "world.y", "world.noise", "world.horizon", "guidance", "component"),
        layers=("passive", "steered"),
        panels=("same-law", "ledger"),
        needs=("world.y", "component"),
        derive=derived.no_start,
        derived=("cost", "start"),
    ),
    "cures": Kind(
        "cures.run",
        (*_STEERED, "cures"),
        layers=("cost", "plain", "iterated"),
        panels=("race", "weights", "ledger"),
        tolerates=("sampling",),
        kernels="cures",
        priced=True,
    ),
    "mppi": Kind(
        "mppi.particle",
        (*_STEERED, "mppi", "shove"),
        layers=("cost", "exact", "rollouts", "plan", "arrows", "steered"),
        panels=("ess", "episodes", "ledger"),
        tolerates=("sampling",),
        kernels="mppi",
        priced=True,
    ),
    "vehicle": Kind(
        "mppi.vehicle",
        (
            *("parameters", "paint", "picture", *_SPACE, "world.ice", "start", "target.at", "target.radius"),
            *("cost.lambda", "cost.running", "cost.walls", "cost.goal", *_PLANNER, "vehicle", "shove"),
        ),
        layers=("wind", "cost", "rollouts", "plan", "steered"),
        panels=("ess", "episodes", "ledger"),
        needs=("world.y",),
        tolerates=("sampling", "world.noise", "world.cells", "target.weight"),
        defaults={"world": {"noise": 1}},
        kernels="vehicle",
        endless=True,
    ),
    "radial": Kind(
        "radial.run",
        (
            *("parameters", "paint", "world.dimensions", "world.noise", "world.horizon", "start.at"),
            *("cost.lambda", "cost.running", "cost.terminal", "cost.walls"),
        ),
        layers=("cost", "contours", "passive", "steered"),
        panels=("projection", "dimensions", "ledger"),
        needs=("world.dimensions",),
        defaults={"world": {"dimensions": 100}, "start": {"at": 0}},
        derive=derived.radii,
        fitted=("x",),
        priced=True,
    ),
    "grid": Kind(
        "gridworld.run",
        (
            *("parameters", "paint", "picture", "grid", "world.horizon", "world.ice", "start.at"),
            *("cost.lambda", "cost.running", "cost.walls", "cost.goal", "cost.pit"),
        ),
        layers=("cost", "arrows", "exact", "steered", "rewards"),
        panels=("returns", "cell", "dice", "ledger"),
        defaults={"world": {}, "sampling": {"crowd": 600}},
        derive=derived.cells,
        fitted=("x", "y", "noise"),
        kernels="finite",
        priced=True,
        steady=True,
        endless=True,
        finite=True,
    ),
    "walk": Kind(
        "gridworld.walk",
        tuple(key for key in (*_COSTS, "start.at") if key != "start"),
        layers=("cost", "steered"),
        panels=("iterations", "ledger"),
        needs=("world.y",),
        tolerates=("sampling",),
        kernels="finite",
        priced=True,
        steady=True,
    ),
    "lottery": diagram("small.lottery", "lottery", layers=("steered",), panels=("price", "ledger"), steps=2),
    "free-energy": diagram("small.free_energy", "evidence", panels=("section", "ledger")),
    "wind": diagram(
        "small.wind",
        "wind",
        "world.horizon",
        layers=("exact", "steered"),
        panels=("belief", "section", "ledger"),
        steps=24,
    ),
    "t-maze": diagram("small.t_maze", "cue", panels=("belief", "section", "ledger"), steps=2),
    "game": diagram("small.game", "game", panels=("price", "ledger")),
}

if TYPE_CHECKING:
    ExperimentName = str
    LayerName = str
    PanelName = str
else:  # the names that a preset may give follow from the list, with those that are off at first
    _LAYERS = [name for kind in KINDS.values() for name in kind.layers] + ["annealed", "resampled", "episodes", "model"]
    _PANELS = [name for kind in KINDS.values() for name in kind.panels]
    _PANELS += ["risk", "dictionary", "arrhenius", "learning", "surrogate", "about"]
    ExperimentName, LayerName, PanelName = (Literal[tuple(names)] for names in (KINDS, _LAYERS, _PANELS))
