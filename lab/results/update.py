"""An experiment is a generator of updates, each with a better result than the last."""

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, IntEnum, auto

from lab.results.result import Result


class Priority(IntEnum):
    """How a step of an experiment stands up to the next edit."""

    REFINEMENT = auto()
    """Finer grids and long sampling. An edit cancels it at once, and in a drag it waits for a pause."""
    PANELS = auto()
    """During a drag it is let finish a few times a second."""
    PREVIEW = auto()
    """The first answer and its crowds. It is always let finish, so that a drag shows something."""


class Quality(Enum):
    """How good a result a caller wants."""

    PREVIEW = auto()
    """The first that plays, from a coarse grid and few samples."""
    FINAL = auto()
    """The converged one, which depends on the preset alone."""


@dataclass(frozen=True)
class Update[R: Result]:
    """All that is known so far, and the `priority` of the step that comes next. The first step is always a preview."""

    result: R
    priority: Priority = Priority.REFINEMENT


def last_result[R: Result](updates: Iterable[Update[R]]) -> R:
    """The result of the last update. The earlier ones are let go as they come."""
    return deque(updates, maxlen=1).pop().result


def first_result[R: Result](updates: Iterable[Update[R]], enough: Callable[[R], bool]) -> R:
    """The first result that is `enough`, or else the last."""
    for update in updates:
        if enough(update.result):
            break
    return update.result
