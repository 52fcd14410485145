"""What the particle and the vehicles have in common: the episode on show, and the record of all the episodes."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self, override

import numpy as np

from lab.diffusion.crowds import Crowds
from lab.planning.controller import Controller, Episode, paths_of
from lab.planning.settings import PlannerScene
from lab.results.result import Result
from lab.results.update import Priority, Update
from lab.scene.edits import Changes
from lab.statistics.estimate import Estimate
from solvers.jit import Array, Checkpoint
from solvers.mppi.episode import ESS
from solvers.mppi.planner import NO_SURVIVOR, TOO_DEAR
from solvers.mppi.plant import ARRIVED, COLLIDED

STUCK = {
    NO_SURVIVOR: "No rollout survives, so the planner does what is safest.",
    TOO_DEAR: "Every rollout costs too much to compare, so the planner does what is safest.",
}
REPORTS = 10
TINY_PLANNER = {"mppi": {"samples": 2, "episodes": 1, "step": 0.2}, "cost.goal": "x > 0.9"}


@dataclass(frozen=True)
class EpisodeSummary:
    """For each episode so far: its fate, its time at the end, its mean ESS, and the share of its plans that failed."""

    fates: Array
    durations: Array
    sizes: Array
    stuck: Array
    paths: Array
    last_times: Array
    worst_verdict: int

    @classmethod
    def of(cls, episodes: list[Episode]) -> EpisodeSummary:
        """The summary of some whole episodes."""
        ends = np.array([episode.times[-1] for episode in episodes])
        return cls(
            np.array([episode.fate for episode in episodes]),
            ends * episodes[0].horizon,
            np.array([episode.track[:-1, ESS].mean() for episode in episodes]),
            np.array([np.mean(episode.stuck > 0) for episode in episodes]),
            paths_of(episodes),
            ends,
            int(max(episode.stuck.max() for episode in episodes)),
        )

    def share(self, fate: int) -> Estimate:
        """Its error is that of Wilson's interval, which does not vanish when all episodes agree."""
        share, count = float(np.mean(self.fates == fate)), len(self.fates)
        return Estimate(share, float(np.sqrt(count * share * (1 - share) + 0.25) / (count + 1)))

    def readouts(self, samples: int) -> dict[str, Any]:
        """The rates and the mean ESS, as a share of the `samples` in a plan."""
        said = self.share(ARRIVED).readouts("success_rate") | self.share(COLLIDED).readouts("collision_rate")
        return said | {
            "ess_fraction": float(self.sizes.mean() / samples),
            "stuck_rate": float(self.stuck.mean()),
            "episodes": len(self.fates),
        }

    @property
    def notice(self) -> str:
        return f"In {self.stuck.mean():.2%} of plans: {STUCK[self.worst_verdict]}" if self.worst_verdict else ""


@dataclass(frozen=True)
class EpisodeResult(Result):
    """`episode` is the scene's own. `live` is the one that was on show at the last edit, carried on from there."""

    controller: Controller | None = None
    episode: Episode | None = None
    live: Episode | None = None
    record: EpisodeSummary | None = None

    @property
    def shown(self) -> Episode | None:
        return self.live or self.episode

    @property
    def horizon(self) -> float | None:
        return self.shown.horizon if self.shown else None

    @property
    def parts(self) -> frozenset[str]:
        return super().parts | ({"episode"} if self.live else set())

    @property
    def is_resumed(self) -> bool:
        return self.live is not None

    @override
    def continuing(self, resumed: Self | None) -> Self:
        return replace(self, live=resumed.live if resumed else None)


def carried_on[Planned: EpisodeResult](
    result: Planned, former: EpisodeResult, time: float, checkpoint: Checkpoint
) -> Iterator[Update[Planned]]:
    """`result` with more and more of the `former` episode, unless that is over or has another clock or system."""
    episode, old, new = former.shown, former.controller, result.controller
    if not (episode and old and new) or episode.is_over_at(time):
        return
    alike = type(old.system) is type(new.system) and np.array_equal(old.starts[0, :2], new.starts[0, :2])
    if alike and episode.ticks == new.ticks:
        for live, priority in as_it_grows(new.take_over(episode, time, checkpoint)):
            yield Update(replace(result, live=live), priority)


def as_it_grows(episodes: Iterator[Episode]) -> Iterator[tuple[Episode, Priority]]:
    """The first parts one by one, since the clock is close behind, and later ones a few at a time."""
    told, urgent = time.monotonic(), [Priority.REFINEMENT, Priority.PANELS, Priority.PREVIEW]
    for episode in episodes:
        if urgent or episode.ended or time.monotonic() - told > 0.04:
            yield episode, urgent.pop() if urgent else Priority.REFINEMENT
            told = time.monotonic()


def in_batches(controller: Controller, count: int, checkpoint: Checkpoint) -> Iterator[list[Episode]]:
    """Ever more of the episodes."""
    episodes, batch = list[Episode](), 2 * -(-count // (2 * REPORTS))
    for first in range(0, count, batch):
        episodes = episodes + controller.several(range(first, min(first + batch, count)), checkpoint)
        yield episodes


def with_episodes[Planned: EpisodeResult](result: Planned, episodes: list[Episode]) -> Planned:
    """The result with the summary of these episodes, and their paths as its crowd."""
    record = EpisodeSummary.of(episodes)
    crowds = Crowds.drifting(record.paths, episodes[0].horizon, np.full(len(episodes), -1), record.paths)
    return replace(result, record=record, crowds=crowds)


def few_episodes(scene: PlannerScene) -> Changes:
    """The change that makes a preview quick."""
    return {"mppi.episodes": min(scene.mppi.episodes, 2)}
