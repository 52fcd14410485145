"""The reverse process is  dX = 2T·∇log p dt + √(2T) dW.  Guidance adds scale·2T·∇log h, where h = p(class | X).

h solves the backward equation, so at scale 1, from a start that h reweights too, this is Doob's transform.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from lab.diffusion.crowds import Crowds
from lab.diffusion.density import Density
from lab.diffusion.ladder import Attempt, climb
from lab.diffusion.problem import Problem
from lab.diffusion.rejection import Kept
from lab.diffusion.starts import draw_within
from lab.estimate import Estimate
from lab.experiments import Experiment, Parts, results
from lab.experiments.guidance.mixture import Mixture
from lab.experiments.results import reporting
from lab.movie import Movie
from lab.scene.frame import Frame
from lab.scene.model import Scene
from lab.scene.timeline import middles
from solvers.grid.chain import Chain, Killing, build_chain
from solvers.grid.march import Leg, Method, Schedule, Stepper
from solvers.grid.reach import reach_on
from solvers.grid.steps import longest_explicit_step
from solvers.jit import Array, Checkpoint
from solvers.mesh import Mesh
from solvers.paths import noise
from solvers.paths.crowd import drifting_paths
from solvers.paths.world import Dynamics
from solvers.walls import no_walls

LAYERS, TABLE_CELLS = 200, 96
MOST_WORK = 1.2e9
TOLERANCE = 2e-3


@dataclass(frozen=True)
class Distortion:
    """From the grid. distance: in total variation, of the guided samples' law from the class's own.
    purity: the mean of p(class | x) over them. classifier_gap: how far the backward equation's h is from exact.
    """

    distance: Estimate
    purity: float
    classifier_gap: float
    guided: Movie


@dataclass(frozen=True)
class Result(results.Result):
    answer: Mixture | None = None
    distortion: Distortion | None = None

    @property
    def headline(self) -> tuple[str, Estimate] | None:
        return ("distance", self.distortion.distance) if self.distortion else None


def run(scene: Scene, checkpoint: Checkpoint) -> Iterator[Parts]:
    mixture, problem = Mixture.of(scene), Problem.of(scene)
    yield {"answer": mixture}
    frame, mesh, particles = problem.frame, problem.mesh(TABLE_CELLS), np.arange(scene.sampling.crowd)
    layers = middles(ends := np.linspace(0, 1, LAYERS + 1))
    plain, of_class = (mixture.score(mesh, layers, each) * np.float32(2 * mixture.noise) for each in (False, True))

    def generate(drift: Array, log_start: Array) -> Array:
        starts = _draw(mesh, np.exp(log_start - log_start.max()), scene.seed, particles)
        world = Dynamics(frame.width, frame.height, mixture.noise, drift, ends, scene.seed, 1.0)
        return drifting_paths(world, particles, starts, checkpoint)

    unguided = generate(plain, np.log(mixture.density(mesh, np.zeros(1), False)[0]))
    guided = generate(plain + np.float32(mixture.scale) * (of_class - plain), mixture.guided(mesh, np.zeros(1))[0])
    yield {"crowds": Crowds.drifting(unguided, frame.horizon, steered=guided)}

    chances = np.empty(len(particles))
    noise.fill_uniform(scene.seed, particles, noise.VERDICT, chances)
    survivors = np.ascontiguousarray(unguided[:, :, chances < mixture.classify(unguided[-1])])
    count, times = survivors.shape[2], 1 - np.linspace(1, 0, 60) ** 1.5
    exact = Density.of(mesh, times, _normalised(mixture.density(mesh, times, True)).astype(np.float32))
    kept = Kept(survivors, np.full(count, 1 / max(count, 1)), len(particles), True)
    yield {"kept": kept, "density": exact, "log_acceptance": math.log(mixture.share)}

    def attempt(mesh: Mesh) -> Attempt[Distortion]:
        distortion, steps = _on_grid(mixture, mesh, checkpoint)
        return Attempt(distortion, [distortion.distance.value], [1.0], mesh.size * steps / MOST_WORK)

    for found, (error,), _ in climb(problem, attempt, False, TOLERANCE):
        yield {
            "distortion": Distortion(
                Estimate(found.distance.value, error), found.purity, found.classifier_gap, found.guided
            )
        }


def _draw(mesh: Mesh, mass: Array, seed: int, particles: Array) -> Array:
    centres = np.array(np.meshgrid(mesh.xs, mesh.ys)).reshape(2, -1)
    sides = np.array(mesh.spacings)[:, None]
    return draw_within(centres, sides, np.cumsum(mass) / mass.sum(), seed, particles, noise.START)


def _normalised(mass: Array) -> Array:
    return mass / mass.sum(axis=(-2, -1), keepdims=True)


def _on_grid(mixture: Mixture, mesh: Mesh, checkpoint: Checkpoint) -> tuple[Distortion, int]:
    """The guided law forward, and the classifier backward under the unguided drift. Also gives the steps taken."""
    ends, first, last = 1 - np.linspace(1, 0, mesh.nx // 2 + 1) ** 2, np.zeros(1), np.ones(1)
    reach, nothing = reach_on(mesh, no_walls(mesh.width, mesh.height), 0), np.zeros(mesh.shape)
    killing = Killing(nothing, [nothing.repeat(2, axis=1), nothing.repeat(2, axis=0)])

    def march(logs: Array, given: Array, forward: bool) -> tuple[Array, Schedule]:
        """Under the drift 2T·∇logs."""
        flows = [
            np.diff(logs, axis=2 - axis) * (2 * mixture.noise / spacing) for axis, spacing in enumerate(mesh.spacings)
        ]

        def chain_of(epoch: int) -> Chain:
            return build_chain(mesh, mixture.noise, [flow[epoch] for flow in flows], killing, reach)

        fastest = np.maximum(*(np.abs(flow).max(axis=(1, 2)) for flow in flows))
        lengths = [longest_explicit_step(min(mesh.spacings), mixture.noise, speed) for speed in fastest]
        legs = [Leg(k, ends[k], ends[k + 1], math.ceil((ends[k + 1] - ends[k]) / dt)) for k, dt in enumerate(lengths)]
        schedule = Schedule.keeping(legs, Method.EXPLICIT, ends[::2])
        return Stepper(chain_of, checkpoint).plainly(given, schedule, forward), schedule

    def classifier(time: Array) -> Array:
        return (mixture.density(mesh, time, True) / mixture.density(mesh, time, False))[0]

    start = mixture.guided(mesh, first)[0]
    mass, schedule = march(mixture.guided(mesh, middles(ends)), _normalised(np.exp(start - start.max())), True)
    h, back = march(np.log(mixture.density(mesh, middles(ends), False)), classifier(last), False)
    distance = float(np.abs(mass[-1] - _normalised(mixture.density(mesh, last, True)[0])).sum() / 2)
    purity, gap = float(np.sum(mass[-1] * classifier(last))), float(np.abs(h[0] - classifier(first)).max())
    guided = Movie.of_mass(mixture.frame, mesh, schedule.times, mass)
    return Distortion(Estimate(distance), purity, gap, guided), schedule.steps + back.steps


def readouts(result: Result) -> dict[str, Any]:
    assert result.distortion and result.answer and result.crowds and result.crowds.steered is not None
    found, sampled = result.distortion, float(result.answer.classify(result.crowds.steered[-1]).mean())
    return found.distance.readouts("distance") | {
        "purity": found.purity,
        "crowd_purity": sampled,
        "classifier_gap": found.classifier_gap,
    }


def movies(result: Result, frame: Frame) -> dict[str, Movie]:
    assert result.distortion and result.density
    exact = result.density
    return {
        "density": result.distortion.guided,
        "conditional": Movie.of_density(frame, exact),
    }


EXPERIMENT = Experiment(Result, run, reporting(readouts, movies))
