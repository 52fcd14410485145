"""Stepping a field through time: half a step of noise, a step along the drift, and half a step of noise again."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from solvers.grid.time_stepping import Schedule, Slices, bursts_of
from solvers.jit import Array, Checkpoint, helper, kernel
from solvers.mesh import Mesh
from solvers.references import by_reference
from solvers.splitting.characteristics import Step, Terms
from solvers.splitting.cubics import GHOSTS
from solvers.splitting.diffusion import EXPECTATION, LINES, LOGS, MASS, STEERED_MASS, spread
from solvers.splitting.transport import carry_logs, carry_plainly

BURST_WORK, FEWEST_IN_A_BURST = 3e5, 8
"""Cell-steps between two checkpoints; and steps, since each burst takes one step of noise more."""
FAINTEST = 1e-7
"""A steered mass below this share is dropped, so that empty cells cost nothing."""


class _Job(NamedTuple):
    """What is stepped, and the `gains` of an expectation. A steered mass is tilted by the `logs` (time, ny, nx)."""

    kind: int
    gains: tuple[float, float] = (0.0, 0.0)
    logs: Array = np.empty((0, 1, 1), np.float32)


class SplitStepper:
    """Steps through the terms of a problem, one for each epoch."""

    def __init__(self, terms_of: Callable[[int], Terms], mesh: Mesh, checkpoint: Checkpoint) -> None:
        self._mesh, self._checkpoint = mesh, checkpoint
        self._step_of = functools.lru_cache(maxsize=1)(lambda epoch, dt: Step.of(mesh, terms_of(epoch), dt))

    def backward(self, log_terminal: Array, schedule: Schedule) -> Slices:
        """ψ(x, t) = E[exp(−∫k) ψ(X, horizon)], from log ψ at the horizon."""
        slices = Slices(
            schedule.times, np.empty((len(schedule.kept), *self._mesh.shape), np.float32), schedule.times * 0
        )

        def keep(places: Array, logs: Array) -> None:
            some = Slices.of(schedule.times, logs)
            slices.logs[places], slices.tops[places] = some.logs, some.tops

        self._march(_Job(LOGS), log_terminal, schedule, keep)
        return slices

    def logs_before(self, logs: Array, schedule: Schedule) -> Array:
        """The first slice of `backward`, in full precision."""
        return self._march(_Job(LOGS), logs, schedule.ends_only(), lambda *_: None)

    def plainly(
        self, first: Array, schedule: Schedule, forward: bool = False, gains: tuple[float, float] = (0.0, 0.0)
    ) -> Array:
        """(time, ny, nx) with no logs: an expectation of either sign, or by the exact transpose a mass. In an
        expectation, a path `gains` the first on reaching the goal, and the second for each unit of time."""
        out = np.empty((len(schedule.kept), *self._mesh.shape))
        self._march(_Job(MASS if forward else EXPECTATION, gains), first, schedule, out.__setitem__)
        return out

    def steered(self, mass: Array, schedule: Schedule, guide: Slices) -> Array:
        """(time, ny, nx) the mass that is still on its way, under the drift b + 2Tᵢ·∂ᵢ of the `guide`'s logs."""
        out = np.empty((len(schedule.kept), *self._mesh.shape), np.float32)
        self._march(_Job(STEERED_MASS, logs=guide.logs), mass, schedule, out.__setitem__, guide.times)
        return out

    def _march(
        self,
        job: _Job,
        first: Array,
        schedule: Schedule,
        keep: Callable[[Array, Array], None],
        guide_times: Array | None = None,
    ) -> Array:
        mesh, forward, last = self._mesh, job.kind >= MASS, len(schedule.kept) - 1
        field, done = np.array(first, np.float64, order="C"), 0
        kept = schedule.kept if forward else schedule.steps - schedule.kept[::-1]
        padded, lines = np.empty(np.add(mesh.shape, 2 * GHOSTS)), np.zeros((LINES, max(mesh.shape) + 2 * GHOSTS))
        guide, burst = np.empty(mesh.shape), max(BURST_WORK / mesh.size, FEWEST_IN_A_BURST)
        keep(np.array([0 if forward else last]), field[None])
        for segment in schedule.segments if forward else schedule.segments[::-1]:
            dt, time = (segment.end - segment.begin) / segment.steps, segment.begin
            step = self._step_of(segment.epoch, dt)
            for steps, places in bursts_of(done, done + segment.steps, kept, lambda: burst):
                self._checkpoint()
                out, whens = np.empty((len(steps), *mesh.shape)), time + dt * np.arange(steps.sum() + 1)
                time = whens[-1]
                if guide_times is not None:
                    whens = np.interp(whens, guide_times, np.arange(len(guide_times)))
                _advance(job, step, steps, whens, field, out, guide, padded, lines)
                if places[0] >= 0:
                    keep(places if forward else last - places, out)
            done += segment.steps
        return field


@helper
def _diffuse(
    job: _Job, step: Step, share: float, flipped: bool, when: float, field: Array, guide: Array, lines: Array
) -> None:
    """The axes are `flipped` in the second half of a step, so that its transpose has the same form."""
    if job.kind == STEERED_MASS:
        before = min(int(when), len(job.logs) - 2)
        flat, earlier, later = guide.reshape(-1), job.logs[before].reshape(-1), job.logs[before + 1].reshape(-1)
        masses = field.reshape(-1)
        for k in range(len(flat)):
            blend = earlier[k] + (when - before) * (later[k] - earlier[k])
            flat[k], masses[k] = (
                blend if blend > -np.inf else max(earlier[k], later[k]),
                masses[k] * (abs(masses[k]) > FAINTEST),
            )
    for turn in range(2):
        axis = turn ^ flipped
        if step.noisy[axis]:
            spread(job.kind, step, axis, share, field, guide, lines, job.gains[0])


@kernel
def _advance(
    job: _Job,
    step: Step,
    steps: Array,
    whens: Array,
    field: Array,
    out: Array,
    guide: Array,
    padded: Array,
    lines: Array,
) -> None:
    """Take each entry of `steps`, and leave the field in `out`. `whens` are places among the guide's slices.

    Unless the scheme must be its own exact transpose, two halves of noise are taken as one, and the slice between them
    is the mean of what comes before and after.
    """
    job, step = by_reference(job), by_reference(step)
    merging, flat, done = (job.kind == LOGS) | (job.kind == STEERED_MASS), field.reshape(-1), 0
    for entry in range(len(steps)):
        kept = out[entry].reshape(-1)
        for number in range(steps[entry]):
            if not (merging and done):
                _diffuse(job, step, 0.5, False, whens[done], field, guide, lines)
            if job.kind == LOGS:
                carry_logs(step, field, padded)
            else:
                carry_plainly(step, field, padded, job.kind != EXPECTATION, job.kind != STEERED_MASS, job.gains)
            done += 1
            merged, keeping = merging and done < len(whens) - 1, number == steps[entry] - 1
            for k in range(len(flat) if keeping else 0):
                kept[k] = flat[k]
            _diffuse(job, step, 1.0 if merged else 0.5, True, whens[done], field, guide, lines)
            for k in range(len(flat) if keeping else 0):
                kept[k] = (kept[k] + flat[k]) / 2 if merged and kept[k] > -np.inf else flat[k]
