"""The experiments. Each is a pure generator of ever better results, and is imported only when it is run."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from importlib import import_module
from typing import TYPE_CHECKING, Any

from lab.readouts import with_doubts
from lab.scene.model import Scene
from lab.scene.soundness import check_fields
from solvers.jit import Checkpoint, keep_going

if TYPE_CHECKING:
    from lab.experiments.results import Report, Result

Parts = Mapping[str, Any]
"""Some parts of an experiment's result, by name. Each replaces the part of that name that came before."""
UNHURRIED: Parts = {}
"""An experiment yields this very object before slow work, which an edit may then cancel however early it comes."""


@dataclass(frozen=True)
class Experiment:
    """`run` gives first the answer, then the crowds, then whatever fills the panels or refines those two.

    `finish`, if there is one, is a quicker way to just the wanted parts of the last result. `report` gives the readouts
    and arrays, with the paths of a crowd of the given size. A live experiment can `resume`: it carries what a former
    result shows on from a time, as the part `live`, so that an edit changes only the future.
    """

    result: "type[Result]"
    run: Callable[[Scene, Checkpoint], Iterator[Parts]]
    report: "Callable[[Scene, int | None, Checkpoint], Report]"
    finish: "Callable[[Scene, Collection[str], Checkpoint], Result] | None" = None
    resume: Callable[[Scene, Any, float, Checkpoint], Iterator[Parts]] | None = None


def experiment_of(scene: Scene) -> Experiment:
    return import_module(f"lab.experiments.{scene.kind.module}").EXPERIMENT


def _checked(scene: Scene) -> Experiment:
    check_fields(scene)
    return experiment_of(scene)


def run(scene: Scene, checkpoint: Checkpoint) -> Iterator[Parts]:
    """`checkpoint` cancels by raising."""
    yield from _checked(scene).run(scene, checkpoint)


def report(scene: Scene, crowd: int | None = None, checkpoint: Checkpoint = keep_going) -> "Report":
    """The converged readouts and arrays, with those of a `crowd` of that many particles."""
    found = _checked(scene).report(scene, crowd, checkpoint)
    return found._replace(readouts=with_doubts(found.readouts))


def resume(scene: Scene, former: Any, time: float, checkpoint: Checkpoint) -> Iterator[Parts]:
    """As `run`, after the `live` part if there is one to be had."""
    experiment, resumed = experiment_of(scene), False
    if (carry_on := _checked(scene).resume) and 0 < time < 1 and type(former) is experiment.result:
        for parts in carry_on(scene, former, time, checkpoint):
            resumed = True
            yield parts
    del former  # or it would be held for as long as the run
    for parts in run(scene, checkpoint):
        yield parts if resumed or not carry_on else {**parts, "live": None}


def finish(scene: Scene, wanted: Collection[str], checkpoint: Checkpoint) -> Any:
    """The converged result, with at least the `wanted` parts."""
    experiment = _checked(scene)
    if experiment.finish:
        return experiment.finish(scene, wanted, checkpoint)
    return gathered(experiment.result(), experiment.run(scene, checkpoint))


def gathered(result: Any, steps: Iterable[Parts], wanted: Collection[str] | None = None) -> Any:
    """After all the steps, or as few as give the `wanted` parts."""
    missing = set(wanted or ())
    for parts in steps:
        result, missing = replace(result, **parts), missing - parts.keys()
        if wanted and not missing:
            break
    return result
