"""Running the experiment that a scene names. Each is a package here, and is imported only when it is needed."""

from collections.abc import Collection, Iterator
from importlib import import_module
from typing import NamedTuple

from lab.fields.checks import check_fields
from lab.results.experiment import Experiment, Report
from lab.results.readouts import with_doubts
from lab.results.result import Result
from lab.results.update import Quality, Update, first_result, last_result
from lab.scene.edits import build
from lab.scene.experiment_list import module_name
from lab.scene.model import Scene
from solvers.jit import Checkpoint, keep_going


class Resumption(NamedTuple):
    """What was on show when the scene was edited, and at which share of the horizon."""

    former: Result
    time: float


def experiment_of(scene: Scene) -> Experiment[Scene, Result]:
    """The declaration of a scene's experiment."""
    return import_module(f"lab.experiments.{module_name(scene.experiment)}.run").EXPERIMENT


def run(scene: Scene, checkpoint: Checkpoint, resumption: Resumption | None = None) -> Iterator[Update[Result]]:
    """Ever better results. `checkpoint` cancels by raising. Raises InputError for a field that cannot be solved."""
    check_fields(scene)
    experiment, resumed = experiment_of(scene), None
    for update in resume(scene, checkpoint, resumption):
        resumed = update.result
        yield update
    if experiment.rerun and resumption and type(resumption.former) is experiment.result:
        updates = experiment.rerun(scene, resumption.former, checkpoint)
    else:
        updates = experiment.run(scene, checkpoint)
    del resumption  # or it would be held for as long as the run
    for update in updates:
        yield Update(update.result.continuing(resumed)) if resumed else update


def resume(scene: Scene, checkpoint: Checkpoint, resumption: Resumption | None) -> Iterator[Update[Result]]:
    """Ever more of what a former result showed, carried on in this scene; nothing if the experiment cannot do that."""
    experiment = experiment_of(scene)
    if experiment.resume and resumption and 0 < resumption.time < 1 and type(resumption.former) is experiment.result:
        yield from experiment.resume(scene, *resumption, checkpoint)


def solve(
    scene: Scene, wanted: Collection[str] = (), checkpoint: Checkpoint = keep_going, quality: Quality = Quality.FINAL
) -> Result:
    """One result of the given quality, with those of the `wanted` parts that the scene has."""
    check_fields(scene)
    experiment = experiment_of(scene)
    if quality is Quality.PREVIEW:
        updates = experiment.run(build(scene, experiment.preview(scene)), checkpoint)
        return first_result(updates, lambda result: result.plays and result.parts.issuperset(wanted))
    if experiment.finish:
        return experiment.finish(scene, wanted, checkpoint)
    return last_result(experiment.run(scene, checkpoint))


def report(scene: Scene, crowd: int | None = None, checkpoint: Checkpoint = keep_going) -> Report:
    """The converged readouts and arrays, with those of a `crowd` of that many particles."""
    check_fields(scene)
    found = experiment_of(scene).report(scene, crowd, checkpoint)
    return found._replace(readouts=with_doubts(found.readouts))
