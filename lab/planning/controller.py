"""A planner in a world, and the episodes that it makes there."""

import bisect
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lab.errors import InputError
from lab.planning.settings import PlannerScene
from lab.scene.frame import Frame
from solvers.jit import Array, Checkpoint
from solvers.mesh import Mesh, wrapped
from solvers.mppi.episode import COLUMNS, FATE, VERDICT, Sketches, carry_on
from solvers.mppi.planner import Planner, Workspace
from solvers.mppi.plant import Plant
from solvers.mppi.rollouts import Model, Sampler
from solvers.mppi.system import System
from solvers.paths.time_steps import TIMES
from solvers.threads import side_by_side

USUAL_STEPS = 50
MOST_TICKS, MOST_STEPS, MOST_PER_PLAN = 30_000, 2000, 20_000_000
FAN, MOST_SKETCHES = 120, 1200
STEPS_PER_PIECE = 1_200_000
"""About this many imagined steps are taken between one checkpoint and the next."""
SHOVE_SHARE = 1 / 70
"""A shove is spread over this share of the clock."""


class PlannerDefaults(NamedTuple):
    correlation: float
    smoothing: float
    control_cost_weight: float


PARTICLE = PlannerDefaults(correlation=0.0, smoothing=0.1, control_cost_weight=1.0)
VEHICLE = PlannerDefaults(correlation=0.15, smoothing=0.02, control_cost_weight=0.0)
"""A vehicle prices its own effort, so its weights lack Girsanov's term."""


class EpisodePart(NamedTuple):
    first: int
    sketches: Sketches


@dataclass(frozen=True)
class Episode:
    """One episode as far as it has been worked out. track: (tick, column), whose clock has `ticks` in `horizon`."""

    number: int
    horizon: float
    ticks: int
    track: Array
    pieces: tuple[EpisodePart, ...] = ()
    periods: tuple[float, float] = (0.0, 0.0)

    @property
    def fate(self) -> int:
        return int(self.track[-1, FATE])

    @property
    def ended(self) -> bool:
        return bool(self.fate) or len(self.track) > self.ticks

    @property
    def times(self) -> Array:
        return np.arange(len(self.track)) / self.ticks

    @property
    def stuck(self) -> Array:
        """The verdict at each tick that was planned."""
        return self.track[:-1, VERDICT]

    def is_over_at(self, time: float) -> bool:
        """Whether it has ended by a share of the horizon."""
        return self.ended and time * self.ticks >= len(self.track) - 1

    def tick_at(self, time: float) -> int:
        """The last one that was planned by then."""
        return min(int(time * self.ticks), len(self.track) - 2)

    def row_at(self, time: float) -> Array:
        """(column,) its state at a share of the horizon, with the rest of the last tick's row."""
        place = min(time * self.ticks, len(self.track) - 1)
        before, after = self.track[int(place)], self.track[math.ceil(place)]
        change = (after - before)[:FATE]
        change[:2] = [wrapped(change[axis], period) for axis, period in enumerate(self.periods)]
        return np.concatenate([before[:FATE] + place % 1 * change, before[FATE:]])

    def sketch_at(self, tick: int) -> tuple[Sketches, int, int]:
        """The latest one, as its leg's sketches, its place among them, and its own tick."""
        first, sketches = self.pieces[bisect.bisect_right(self.pieces, tick, key=lambda piece: piece.first) - 1]
        place = (tick - first) // sketches.stride
        return sketches, place, first + place * sketches.stride


def paths_of(episodes: Sequence[Episode]) -> Array:
    """(time, 2, episode) on the clock of all crowds."""

    def along(episode: Episode, axis: int) -> Array:
        places, period = episode.track[:, axis], episode.periods[axis]
        read = np.interp(TIMES, episode.times, np.unwrap(places, period=period) if period else places)
        return read % period if period else read

    paths = [[along(episode, axis) for episode in episodes] for axis in range(2)]
    return np.ascontiguousarray(np.transpose(paths, (2, 0, 1)), np.float32)


@dataclass(frozen=True)
class Controller:
    """starts: (episode, state). `horizon` is the user's time at the end of its clock."""

    system: System
    model: Model
    plant: Plant
    planner: Planner
    starts: Array
    horizon: float

    @property
    def ticks(self) -> int:
        return len(self.plant.shoves)

    def drive(self, number: int, checkpoint: Checkpoint, sketched: bool = True) -> Iterator[Episode]:
        """Ever more of an episode."""
        track = np.zeros((1, COLUMNS))
        track[0, :FATE] = self.starts[number]
        plan = np.zeros((self.planner.steps, 2), np.float32)
        return self._carry_on(Episode(number, self.horizon, self.ticks, track), plan, checkpoint, sketched)

    def take_over(self, episode: Episode, time: float, checkpoint: Checkpoint) -> Iterator[Episode]:
        """Ever more of another controller's episode, carried on from where it is at a time."""
        sketches, place, tick = episode.sketch_at(episode.tick_at(time))
        kept, plan = tuple(piece for piece in episode.pieces if piece.first < tick), sketches.plans[place]
        plan = plan[np.minimum(np.arange(self.planner.steps), len(plan) - 1)]
        return self._carry_on(
            Episode(episode.number, episode.horizon, episode.ticks, episode.track[: tick + 1], kept), plan, checkpoint
        )

    def whole(self, number: int, checkpoint: Checkpoint, sketched: bool = False) -> Episode:
        """One episode to its end. If `sketched`, it keeps the rollouts to draw."""
        *_, last = self.drive(number, checkpoint, sketched)
        return last

    def several(self, numbers: range, checkpoint: Checkpoint) -> list[Episode]:
        """Whole episodes by their numbers, on both cores."""
        halves = [numbers[::2], numbers[1::2]]
        done = side_by_side(lambda half: [self.whole(each, checkpoint) for each in half], halves, len(numbers) > 1)
        return sorted((episode for half in done for episode in half), key=lambda episode: episode.number)

    def _carry_on(
        self, episode: Episode, plan: Array, checkpoint: Checkpoint, sketched: bool = True
    ) -> Iterator[Episode]:
        planner, work, stride = self.planner, Workspace.of(self.planner), -(-self.ticks // MOST_SKETCHES)
        per_piece = min(max(STEPS_PER_PIECE // (planner.samples * planner.steps * stride), 1), 100)
        track, pieces, tick = np.zeros((self.ticks + 1, COLUMNS)), episode.pieces, len(episode.track) - 1
        track[: tick + 1], world = episode.track, self.plant.world
        periods = Mesh(1, 1, world.width, world.height, world.boundaries).periods
        while not episode.ended:
            checkpoint()
            sketches = Sketches.of(planner, per_piece if sketched else 1, stride, FAN * sketched)
            rows = track[tick : tick + per_piece * stride + 1]
            taken = carry_on(
                self.system, self.model, self.plant, planner, episode.number, tick, rows, plan, sketches, work
            )
            pieces, tick = (*pieces, EpisodePart(tick, sketches)) if sketched else (), tick + taken
            episode = Episode(episode.number, episode.horizon, episode.ticks, track[: tick + 1], pieces, periods)
            yield episode


def ticks_in(horizon: float, step: float) -> int:
    """The step is shortened, if need be, to divide the horizon."""
    if horizon / step > MOST_TICKS:
        raise InputError(
            f"mppi.step: the limit is {MOST_TICKS:,} plans in an episode; give at least {horizon / MOST_TICKS:.2g}"
        )
    return math.ceil(horizon / step - 1e-6) or 1


def planner_for(scene: PlannerScene, horizon: float, ticks: int, spread: float, limit: float) -> Planner:
    """`spread` and `limit` are in the units of the system's controls. A vehicle's have a limit."""
    settings, step = scene.mppi, horizon / ticks
    steps = max(round(min((settings.look_ahead or USUAL_STEPS * step) / step, ticks)), 1)
    if steps > MOST_STEPS:
        raise InputError(f"mppi.look_ahead: the limit is {MOST_STEPS:,} steps; shorten it, or raise mppi.step")
    if steps * settings.samples > MOST_PER_PLAN:
        raise InputError(
            f"mppi.samples: the limit is {MOST_PER_PLAN:,} steps in a plan; give at most {MOST_PER_PLAN // steps:,}"
        )
    usual = PARTICLE if limit == math.inf else VEHICLE
    correlation = usual.correlation if settings.correlation is None else settings.correlation
    memory = min(math.exp(-step / correlation), 0.999) if correlation else 0.0
    temperature = min(max((settings.temperature or scene.cost.lambda_) / scene.cost.lambda_, 1e-30), 1e30)
    sampler = Sampler(min(max(spread, 1e-12), 1e12), memory, limit, 1 / ticks)
    ess, smoothing = (
        float(settings.ess or 0),
        float(steps * (usual.smoothing if settings.smoothing is None else settings.smoothing)),
    )
    return Planner(
        sampler, settings.samples, steps, temperature, usual.control_cost_weight, ess, smoothing, settings.warm_start
    )


def shoves_of(scene: PlannerScene, frame: Frame, ticks: int) -> Array:
    """(tick, 2) how far each tick is pushed."""
    pushes, lasting = np.zeros((ticks, 2)), math.ceil(ticks * SHOVE_SHARE)
    for shove in scene.shove:
        first = math.ceil(min(shove.time / frame.horizon, 1) * ticks)
        pushes[first : first + lasting, : len(shove.by)] += np.clip(np.divide(shove.by, frame.length), -1, 1) / lasting
    return pushes
