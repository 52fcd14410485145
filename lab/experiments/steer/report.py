"""`steer` without a screen: its readouts, and its arrays in the user's units."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from lab.experiments.steer.answer import Answer, exact_ess
from lab.experiments.steer.crowds import Passive, run_crowds
from lab.experiments.steer.density import steered_density
from lab.experiments.steer.problem import Problem
from lab.experiments.steer.refine import Solution, refine
from lab.experiments.steer.rejection import Rejection
from lab.experiments.steer.rollouts import ended
from lab.experiments.steer.warm_up import load_grid_kernels
from lab.scene.model import Scene
from solvers.grid.march import slice_at
from solvers.jit import Array, Checkpoint, keep_going
from solvers.paths.clock import TIMES


class Report:
    """The final answer for a scene. `announce` hears of each stage as it begins."""

    def __init__(
        self,
        scene: Scene,
        crowd: int | None = None,
        announce: Callable[[str], None] = lambda _: None,
        checkpoint: Checkpoint = keep_going,
    ) -> None:
        announce("loading the solver")
        load_grid_kernels()
        announce("solving")
        for solution in refine(Problem.of(scene), scene.cost.lambda_, checkpoint):
            announce(f"refining past {solution.mesh.nx} cells")
        self.answer = Answer.of(solution)
        announce("finding the exact ESS")
        self.ess_fraction = exact_ess(self.answer, checkpoint)
        announce("running the crowds")
        self.passive = Passive(solution.problem, solution.lam, scene.seed, crowd) if crowd else None
        self.crowds = run_crowds(solution, self.passive, checkpoint) if self.passive else None

    def readouts(self) -> dict[str, Any]:
        """Numbers by name. One that is infinite or undefined is None."""
        answer, solution = self.answer, self.answer.solution
        readouts: dict[str, Any] = {
            "value": solution.value if answer.has_a_way else None,
            "value_error": solution.error if answer.has_a_way else None,
            "control": answer.control and list(answer.control),
            "acceptance": math.exp(answer.log_acceptance),
            "log10_acceptance": answer.log_acceptance / math.log(10) if answer.has_a_way else None,
            "ess_fraction": self.ess_fraction,
        }
        if self.crowds and self.passive:
            steered, passive = self.crowds.bill, self.passive.bill
            readouts |= {
                "crowd_cost": steered.paid and steered.paid.mean,
                "crowd_cost_error": steered.paid and steered.paid.error,
                "crowd_state_cost": steered.state_cost,
                "crowd_effort": steered.paid and steered.effort,
                "crowd_lost": steered.lost,
                "passive_cost": passive.paid and passive.paid.mean,
                "passive_lost": passive.lost,
            }
        cells = [solution.mesh.nx, solution.mesh.ny][: solution.problem.frame.dimensions]
        return readouts | {"cells": cells, "solve_seconds": solution.seconds, "notice": answer.notice or None}

    def arrays(self) -> dict[str, Array]:
        """Fields (time, x, y) and paths (time, particle, dimension), all at the times `t`."""
        solution = self.answer.solution
        frame, mesh, slices = solution.problem.frame, solution.mesh, solution.slices
        mass = steered_density(solution, keep_going).mass if self.answer.has_a_way else np.zeros_like(slices.logs)
        cell = math.prod(mesh.spacings) * frame.length**frame.dimensions
        logs = slices.logs + slices.tops[:, None, None]
        # Paths exist only at the ticks of their clock, whereas fields can be read between their slices.
        times = TIMES if self.crowds else slices.times
        arrays = {"t": times * frame.horizon, "x": frame.restore(0, mesh.xs)}
        if frame.planar:
            arrays["y"] = frame.restore(1, mesh.ys)
        for name, field in (("value", -solution.lam * logs), ("density", mass / np.float64(cell))):
            field = np.stack([slice_at(slices.times, field, time) for time in times]).swapaxes(1, 2)
            arrays[name] = field if frame.planar else field[:, :, 0]
        return arrays | (self._paths(solution, self.passive) if self.passive else {})

    def _paths(self, solution: Solution, passive: Passive) -> dict[str, Array]:
        count, frame, steered = passive.count, solution.problem.frame, self.crowds.steered if self.crowds else None
        kept = Rejection(solution, passive, count, count).survivors(solution)
        # Systematic resampling, which leaves equally weighted survivors as they are.
        picks = np.searchsorted(np.cumsum(kept.weights), (np.arange(kept.count) + 0.5) / max(kept.count, 1))
        every = {
            "steered": np.full_like(passive.paths, np.nan) if steered is None else steered,
            "passive": ended(passive.paths, passive.last_tick if len(solution.weights) else np.full(count, -1)),
            "kept": kept.paths[:, :, np.minimum(picks, kept.count - 1)],
        }
        axes = range(frame.dimensions)
        return {
            name: np.stack([frame.restore(axis, paths[:, axis]) for axis in axes], -1) for name, paths in every.items()
        }
