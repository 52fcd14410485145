"""The order in which `steer` finds things out."""

from collections import deque
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Any

from lab.experiments import Parts
from lab.experiments.steer.answer import Answer, exact_ess
from lab.experiments.steer.crowds import Bill, Crowds, Passive, run_crowds
from lab.experiments.steer.curve import Curve, against_lambda
from lab.experiments.steer.density import Density, steered_density
from lab.experiments.steer.problem import Problem
from lab.experiments.steer.refine import FIRST_WORK, refine
from lab.experiments.steer.rejection import Kept, Rejection
from lab.experiments.steer.rollouts import Rollouts, weigh_rollouts
from lab.scene.model import Scene
from solvers.jit import Checkpoint

TRIALS_PER_REPORT = 50_000
STALE_CROWD = 0.05
"""The crowd is run again before the final grid if V has moved by this share of V − S₀."""


@dataclass(frozen=True)
class Result:
    """All that is known so far. While the user edits, the later parts may belong to a slightly older scene."""

    answer: Answer | None = None
    crowds: Crowds | None = None
    passive_bill: Bill | None = None
    density: Density | None = None
    rollouts: Rollouts | None = None
    kept: Kept | None = None
    ess_fraction: float | None = None
    curve: Curve | None = None


def run(scene: Scene, checkpoint: Checkpoint) -> Iterator[Parts]:
    problem, sampling = Problem.of(scene), scene.sampling
    solutions = refine(problem, scene.cost.lambda_, checkpoint)
    first = steering = next(solutions)
    answer = Answer.of(first)
    yield {"answer": answer}
    passive = Passive(problem, first.lam, scene.seed, sampling.crowd)
    yield {"crowds": run_crowds(first, passive, checkpoint)}

    def panels(answer: Answer) -> Parts:
        return {
            "passive_bill": passive.bill,
            "density": steered_density(answer.solution, checkpoint) if answer.has_a_way else None,
            "rollouts": weigh_rollouts(answer.solution, passive, sampling.rollouts),
            "kept": rejection.survivors(answer.solution),
            "ess_fraction": exact_ess(answer, checkpoint),
        }

    rejection = Rejection(first, passive, sampling.kept, sampling.trials if answer.has_a_way else 0)
    yield panels(answer)
    rejection.try_more(TRIALS_PER_REPORT, checkpoint)
    yield {"kept": rejection.survivors(first)}
    curve_is_quick = first.mesh.size * first.schedule.steps < FIRST_WORK and not first.schedule.implicit
    if curve_is_quick or not answer.has_a_way:
        yield {"curve": against_lambda(first, checkpoint) if answer.has_a_way else None}

    for solution in solutions:
        answer = Answer.of(solution)
        if solution.final or abs(solution.value - steering.value) > STALE_CROWD * (solution.value - problem.least_cost):
            steering = solution
            yield {"answer": answer, "crowds": run_crowds(solution, passive, checkpoint)}
        else:
            yield {"answer": answer}
    if steering is not first:
        yield panels(answer)
    if answer.has_a_way and not curve_is_quick:
        yield {"curve": against_lambda(first, checkpoint)}
    while not rejection.finished:
        rejection.try_more(TRIALS_PER_REPORT, checkpoint)
        yield {"kept": rejection.survivors(answer.solution)}


def finish(scene: Scene, wanted: Collection[str], checkpoint: Checkpoint) -> Result:
    """The answer and the `wanted` parts as `run` leaves them, with none of the drafts on the way."""
    problem, sampling = Problem.of(scene), scene.sampling
    solutions = refine(problem, scene.cost.lambda_, checkpoint)
    first = next(solutions)
    answer = Answer.of(deque(solutions, maxlen=1).pop() if not first.final else first)
    solution, way = answer.solution, answer.has_a_way
    passive = Passive(problem, solution.lam, scene.seed, sampling.crowd)

    def kept() -> Kept:
        rejection = Rejection(solution, passive, sampling.kept, sampling.trials if way else 0)
        rejection.try_more(sampling.trials, checkpoint)
        return rejection.survivors(solution)

    makers: dict[str, Callable[[], Any]] = {
        "crowds": lambda: run_crowds(solution, passive, checkpoint),
        "passive_bill": lambda: passive.bill,
        "density": lambda: steered_density(solution, checkpoint) if way else None,
        "rollouts": lambda: weigh_rollouts(solution, passive, sampling.rollouts),
        "kept": kept,
        "ess_fraction": lambda: exact_ess(answer, checkpoint),
        "curve": lambda: against_lambda(first, checkpoint) if way else None,
    }
    return Result(answer, **{name: make() for name, make in makers.items() if name in wanted})
