"""What the small experiments share: one answer, found at once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from lab.results.experiment import Experiment, Report
from lab.results.readouts import finite, flatten
from lab.results.result import Headline, Result
from lab.results.update import Update
from lab.scene.model import Scene
from lab.statistics.estimate import Estimate
from solvers.jit import Array, Checkpoint


class InstantAnswer:
    final: ClassVar = True
    notice: ClassVar = ""

    @property
    def headline(self) -> tuple[str, float]:
        raise NotImplementedError

    def readouts(self) -> dict[str, Any]:
        """What `psilab solve` prints, by name."""
        raise NotImplementedError

    def arrays(self) -> dict[str, Array]:
        """What `--out` writes, by name. Unless an answer has more, that is its readouts."""
        return {name: np.array(each) for name, each in flatten(self.readouts()).items()}


@dataclass(frozen=True)
class InstantResult[A: InstantAnswer](Result):
    """A result whose only part is its answer."""

    answer: A | None = None

    @property
    def found(self) -> A:
        """The answer, for code that runs only once there is one, as a diagram's does."""
        assert self.answer
        return self.answer

    @property
    def headline(self) -> Headline | None:
        return Headline(self.answer.headline[0], Estimate(self.answer.headline[1], 0.0)) if self.answer else None

    @property
    def plays(self) -> bool:
        return self.answer is not None


def instant_experiment[S: Scene, A: InstantAnswer](solve: Callable[[S], A]) -> Experiment[S, InstantResult[A]]:
    """The experiment whose one result is what `solve` returns."""

    def run(scene: S, checkpoint: Checkpoint) -> Iterator[Update[InstantResult[A]]]:
        yield Update(InstantResult(solve(scene)))

    def report(scene: S, crowd: int | None, checkpoint: Checkpoint) -> Report:
        answer = solve(scene)
        return Report(finite(answer.readouts()), answer.arrays)

    return Experiment(InstantResult, run, report, warm_up=lambda _: {"world": None})
