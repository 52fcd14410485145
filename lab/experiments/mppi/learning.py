"""A planner that does not know the drift. After each episode it fits one to all the steps that it has seen."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from lab.experiments.mppi.pilot import Pilot, Ride
from lab.movie import resampled
from solvers.jit import Array, Checkpoint
from solvers.mesh import Mesh
from solvers.mppi.episode import CONTROL
from solvers.paths.world import Dynamics
from solvers.sampling.hats import HatFit

HATS, LAYERS, CELLS = 12, 6, 96
SPEED = 2.0
"""Before it has seen anything, it expects a drift that would cross the world about this many times."""


@dataclass(frozen=True)
class Lessons:
    """drift: (layers, 2, ny, nx) what the last episode planned on. errors: for each episode, the root mean square of
    its model's error along its path, as a share of the true drift's (or where there is none, of the world)."""

    drift: Array
    errors: Array


def ignorant(pilot: Pilot, drift: Array | None = None) -> Pilot:
    """The pilot with this drift in mind, or none."""
    believed = pilot.truth.world.drifting(np.zeros((1, 2, 1, 1), np.float32) if drift is None else drift)
    return replace(pilot, model=pilot.model._replace(world=believed))


def learning(pilot: Pilot, episodes: int, checkpoint: Checkpoint) -> Iterator[tuple[list[Ride], Lessons]]:
    world = pilot.truth.world
    hats, fine = (Mesh.covering(world.width, world.height, cells) for cells in (HATS, CELLS))
    fit, student, rides, errors = HatFit(hats, LAYERS if len(world.drift) > 1 else 1), ignorant(pilot), [], []
    for episode in range(episodes):
        rides.append(ride := student.whole(episode, checkpoint, sketched=episode == episodes - 1))
        truly, believed = (_along(each, ride) for each in (world, student.model.world))
        errors.append(np.sqrt(np.sum((believed - truly) ** 2) / (np.sum(truly**2) or len(truly))))
        if episode % -(-episodes // 40) == 0 or episode == episodes - 1:
            yield rides.copy(), Lessons(student.model.world.drift, np.array(errors, float))
        places = ride.track[:, :2]
        pushes = np.diff(places, axis=0) - ride.track[:-1, CONTROL : CONTROL + 2] / ride.ticks
        pushes[-1] = np.nan  # it may have been cut short
        paths, steps = (np.ascontiguousarray(each[:, :, None], np.float32) for each in (places, pushes))
        fit.add(ride.times, paths, steps, np.ones(1))
        student = ignorant(
            pilot, np.ascontiguousarray(resampled(fit.solve(world.noise, SPEED), hats, fine), np.float32)
        )


def _along(world: Dynamics, ride: Ride) -> Array:
    (ny, nx), layer = world.drift.shape[2:], world.epochs[1:-1].searchsorted(ride.times, "right")
    shares = ride.track[:, 1] / (world.height or 1), ride.track[:, 0] / world.width
    row, column = (np.minimum(share * n, n - 1).astype(int) for share, n in zip(shares, (ny, nx), strict=True))
    return world.drift[layer, :, row, column]
