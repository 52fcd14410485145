"""What the small experiments share: one answer, found at once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from lab.estimate import Estimate
from lab.experiments import Experiment, Parts, results
from lab.experiments.results import Report
from lab.readouts import finite, flatten
from lab.scene.model import Scene
from solvers.jit import Array, Checkpoint


class Answer:
    final: ClassVar = True
    notice: ClassVar = ""

    @property
    def headline(self) -> tuple[str, float]:
        raise NotImplementedError

    def readouts(self) -> dict[str, Any]:
        raise NotImplementedError

    def arrays(self) -> dict[str, Array]:
        return {name: np.array(each) for name, each in flatten(self.readouts()).items()}


@dataclass(frozen=True)
class Result(results.Result):
    answer: Answer | None = None

    @property
    def headline(self) -> tuple[str, Estimate] | None:
        return (self.answer.headline[0], Estimate(self.answer.headline[1], 0.0)) if self.answer else None

    @property
    def plays(self) -> bool:
        return self.answer is not None


def experiment(solve: Callable[[Scene], Answer]) -> Experiment:
    def run(scene: Scene, checkpoint: Checkpoint) -> Iterator[Parts]:
        yield {"answer": solve(scene)}

    def report(scene: Scene, crowd: int | None, checkpoint: Checkpoint) -> Report:
        answer = solve(scene)
        return Report(finite(answer.readouts()), answer.arrays)

    return Experiment(Result, run, report)
