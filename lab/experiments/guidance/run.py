"""The reverse process is  dX = 2T·∇log p dt + √(2T) dW.  Guidance adds scale·2T·∇log h, where h = p(class | X).

h solves the backward equation, so at scale 1, from a start that h reweights too, this is Doob's transform.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lab.diffusion import budgets
from lab.diffusion.crowds import Crowds
from lab.diffusion.density import Density
from lab.diffusion.problem import Problem
from lab.diffusion.refinement import GridOutcome, refinements
from lab.diffusion.rejection import Kept
from lab.diffusion.start_law import draw_within
from lab.experiments.guidance.mixture import Mixture
from lab.experiments.guidance.settings import GuidanceScene
from lab.fields.timeline import middles
from lab.results.experiment import Experiment, reporting
from lab.results.field_series import FieldSeries
from lab.results.result import Headline, Result
from lab.results.update import Priority, Update
from lab.scene.frame import Frame
from lab.statistics.estimate import Estimate
from solvers.grid.chain import Chain, Killing, build_chain
from solvers.grid.cut_cells import cut_cells_on
from solvers.grid.step_weights import longest_explicit_step
from solvers.grid.time_stepping import Method, Schedule, Segment, Stepper
from solvers.jit import Array, Checkpoint
from solvers.mesh import Mesh
from solvers.paths import noise
from solvers.paths.crowd import drifting_paths
from solvers.paths.tables import Dynamics
from solvers.walls import no_walls

LAYERS, TABLE_CELLS = 200, 96
TOLERANCE = 2e-3


@dataclass(frozen=True)
class Distortion:
    """From the grid. distance: in total variation, of the guided samples' law from the class's own.
    purity: the mean of p(class | x) over them. classifier_gap: how far the backward equation's h is from exact.
    """

    distance: Estimate
    purity: float
    classifier_gap: float
    guided: FieldSeries


@dataclass(frozen=True)
class GuidanceResult(Result):
    answer: Mixture | None = None
    distortion: Distortion | None = None

    @property
    def headline(self) -> Headline | None:
        return Headline("distance", self.distortion.distance) if self.distortion else None


def run(scene: GuidanceScene, checkpoint: Checkpoint) -> Iterator[Update[GuidanceResult]]:
    """The mixture, both crowds, the survivors of rejection, and then the guided law on finer grids."""
    mixture, problem = Mixture.of(scene), Problem.free(scene)
    yield Update(result := GuidanceResult(mixture), Priority.PREVIEW)
    frame, mesh, particles = problem.frame, problem.mesh(TABLE_CELLS), np.arange(scene.sampling.crowd)
    layers = middles(ends := np.linspace(0, 1, LAYERS + 1))
    plain, of_class = (mixture.score(mesh, layers, each) * np.float32(2 * mixture.noise) for each in (False, True))

    def generate(drift: Array, log_start: Array) -> Array:
        starts = _draw(mesh, np.exp(log_start - log_start.max()), scene.seed, particles)
        world = Dynamics(frame.width, frame.height, mixture.noise, drift, ends, scene.seed, 1.0)
        return drifting_paths(world, particles, starts, checkpoint)

    unguided = generate(plain, np.log(mixture.density(mesh, np.zeros(1), False)[0]))
    guided = generate(plain + np.float32(mixture.scale) * (of_class - plain), mixture.guided(mesh, np.zeros(1))[0])
    yield Update(
        result := replace(result, crowds=Crowds.drifting(unguided, frame.horizon, steered=guided)), Priority.PANELS
    )

    chances = np.empty(len(particles))
    noise.fill_uniform(scene.seed, particles, noise.VERDICT, chances)
    survivors = np.ascontiguousarray(unguided[:, :, chances < mixture.classify(unguided[-1])])
    count, times = survivors.shape[2], 1 - np.linspace(1, 0, 60) ** 1.5
    exact = Density.of(mesh, times, _normalised(mixture.density(mesh, times, True)).astype(np.float32))
    kept = Kept(survivors, np.full(count, 1 / max(count, 1)), len(particles), True)
    yield Update(result := replace(result, kept=kept, density=exact, log_acceptance=math.log(mixture.share)))

    def attempt(mesh: Mesh) -> GridOutcome[Distortion]:
        distortion, steps = _on_grid(mixture, mesh, checkpoint)
        return GridOutcome(distortion, [distortion.distance.value], [1.0], mesh.size * steps / budgets.GUIDANCE_GRID)

    for found, (error,), _ in refinements(problem, attempt, False, TOLERANCE):
        yield Update(replace(result, distortion=replace(found, distance=Estimate(found.distance.value, error))))


def _draw(mesh: Mesh, mass: Array, seed: int, particles: Array) -> Array:
    centres = np.array(np.meshgrid(mesh.xs, mesh.ys)).reshape(2, -1)
    sides = np.array(mesh.spacings)[:, None]
    return draw_within(centres, sides, np.cumsum(mass) / mass.sum(), seed, particles, noise.START)


def _normalised(mass: Array) -> Array:
    return mass / mass.sum(axis=(-2, -1), keepdims=True)


def _on_grid(mixture: Mixture, mesh: Mesh, checkpoint: Checkpoint) -> tuple[Distortion, int]:
    """The guided law forward, and the classifier backward under the unguided drift. Also gives the steps taken."""
    ends, first, last = 1 - np.linspace(1, 0, mesh.nx // 2 + 1) ** 2, np.zeros(1), np.ones(1)
    cut_cells, nothing = cut_cells_on(mesh, no_walls(mesh.width, mesh.height), 0), np.zeros(mesh.shape)
    killing = Killing(nothing, [nothing.repeat(2, axis=1), nothing.repeat(2, axis=0)])

    def march(logs: Array, given: Array, forward: bool) -> tuple[Array, Schedule]:
        """Under the drift 2T·∇logs."""
        flows = [
            np.diff(logs, axis=2 - axis) * (2 * mixture.noise / spacing) for axis, spacing in enumerate(mesh.spacings)
        ]

        def chain_of(epoch: int) -> Chain:
            return build_chain(mesh, mixture.noise, [flow[epoch] for flow in flows], killing, cut_cells)

        fastest = np.maximum(*(np.abs(flow).max(axis=(1, 2)) for flow in flows))
        lengths = [longest_explicit_step(min(mesh.spacings), mixture.noise, speed) for speed in fastest]
        segments = [
            Segment(k, ends[k], ends[k + 1], math.ceil((ends[k + 1] - ends[k]) / dt)) for k, dt in enumerate(lengths)
        ]
        schedule = Schedule.keeping(segments, Method.EXPLICIT, ends[::2])
        return Stepper(chain_of, checkpoint).plainly(given, schedule, forward), schedule

    def classifier(time: Array) -> Array:
        return (mixture.density(mesh, time, True) / mixture.density(mesh, time, False))[0]

    start = mixture.guided(mesh, first)[0]
    mass, schedule = march(mixture.guided(mesh, middles(ends)), _normalised(np.exp(start - start.max())), True)
    h, back = march(np.log(mixture.density(mesh, middles(ends), False)), classifier(last), False)
    distance = float(np.abs(mass[-1] - _normalised(mixture.density(mesh, last, True)[0])).sum() / 2)
    purity, gap = float(np.sum(mass[-1] * classifier(last))), float(np.abs(h[0] - classifier(first)).max())
    guided = FieldSeries.of_mass(mixture.frame, mesh, schedule.times, mass)
    return Distortion(Estimate(distance), purity, gap, guided), schedule.steps + back.steps


def readouts(result: GuidanceResult) -> dict[str, Any]:
    """What `psilab solve` prints of the last result, by name."""
    assert result.distortion and result.answer and result.crowds and result.crowds.steered is not None
    found, sampled = result.distortion, float(result.answer.classify(result.crowds.steered[-1]).mean())
    return found.distance.readouts("distance") | {
        "purity": found.purity,
        "crowd_purity": sampled,
        "classifier_gap": found.classifier_gap,
    }


def fields(result: GuidanceResult, frame: Frame) -> dict[str, FieldSeries]:
    """The fields that `--out` writes, by name."""
    assert result.distortion and result.density
    exact = result.density
    return {
        "density": result.distortion.guided,
        "conditional": FieldSeries.of_density(frame, exact),
    }


_WARM_UP = {"world.y": [0, 1], "world.cells": None, "component": [{"at": [0.5, 0.5], "spread": 0.2}]}
EXPERIMENT = Experiment(GuidanceResult, run, reporting(run, readouts, fields), warm_up=lambda _: _WARM_UP)
