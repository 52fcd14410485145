"""A planner that does not know the drift. After each episode it fits one to all the steps that it has seen."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from lab.planning.controller import Controller, Episode
from lab.results.field_series import resampled
from solvers.jit import Array, Checkpoint
from solvers.mesh import Mesh, wrapped
from solvers.mppi.episode import CONTROL
from solvers.paths.tables import Dynamics
from solvers.sampling.hat_basis import HatFit

HATS, LAYERS, CELLS = 12, 6, 96
SPEED = 2.0
"""Before it has seen anything, it expects a drift that would cross the world about this many times."""


@dataclass(frozen=True)
class LearnedDrift:
    """drift: (layers, 2, ny, nx) what the last episode planned on. errors: for each episode, the root mean square of
    its model's error along its path, as a share of the true drift's (or where there is none, of the world)."""

    drift: Array
    errors: Array


def believing(controller: Controller, drift: Array | None = None) -> Controller:
    """The controller with this drift in mind, or none."""
    believed = controller.plant.world.drifting(np.zeros((1, 2, 1, 1), np.float32) if drift is None else drift)
    return replace(controller, model=controller.model._replace(world=believed))


def learning(
    controller: Controller, count: int, checkpoint: Checkpoint
) -> Iterator[tuple[list[Episode], LearnedDrift]]:
    """The episodes so far, with the drift that the last of them planned on, after every few."""
    world = controller.plant.world
    hats, fine = (
        Mesh.covering(world.width, world.height, cells)._replace(boundaries=world.boundaries) for cells in (HATS, CELLS)
    )
    fit, learner, episodes, errors = HatFit(hats, LAYERS if len(world.drift) > 1 else 1), believing(controller), [], []
    for number in range(count):
        episodes.append(episode := learner.whole(number, checkpoint, sketched=number == count - 1))
        truly, believed = (_along(each.drift, each.epochs, world, episode) for each in (world, learner.model.world))
        errors.append(np.sqrt(np.sum((believed - truly) ** 2) / (np.sum(truly**2) or len(truly))))
        if number % -(-count // 40) == 0 or number == count - 1:
            yield episodes.copy(), LearnedDrift(learner.model.world.drift, np.array(errors, float))
        places = episode.track[:, :2]
        steered = (
            episode.track[:-1, CONTROL : CONTROL + 2] * _along(world.spreads, world.spread_epochs, world, episode)[:-1]
        )
        moves = [wrapped(np.diff(places[:, axis]), period) for axis, period in enumerate(hats.periods)]
        pushes = np.column_stack(moves) - steered / episode.ticks
        pushes[-1] = np.nan  # it may have been cut short
        paths, steps = (np.ascontiguousarray(each[:, :, None], np.float32) for each in (places, pushes))
        fit.add(episode.times, paths, steps, np.ones(1))
        learner = believing(
            controller, np.ascontiguousarray(resampled(fit.solve(world.noise, SPEED), hats, fine), np.float32)
        )


def _along(table: Array, epochs: Array, world: Dynamics, episode: Episode) -> Array:
    (ny, nx), layer = table.shape[2:], epochs[1:-1].searchsorted(episode.times, "right")
    shares = episode.track[:, 1] / (world.height or 1), episode.track[:, 0] / world.width
    row, column = (np.minimum(share * n, n - 1).astype(int) for share, n in zip(shares, (ny, nx), strict=True))
    return table[layer, :, row, column]
