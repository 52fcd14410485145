"""What the results of all the experiments have in common, so that one code draws and saves them."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

from lab.diffusion.answer import ControlAnswer
from lab.diffusion.crowds import Crowds
from lab.diffusion.density import Density
from lab.diffusion.rejection import Kept
from lab.statistics.estimate import Estimate


class Answer(Protocol):
    """The first thing that an experiment finds, and that its other parts check or illustrate."""

    @property
    def final(self) -> bool:
        """Whether no better one will follow."""

    @property
    def notice(self) -> str:
        """What stands in its way, in words for the user; or nothing."""


class Headline(NamedTuple):
    """The one number to compare two results by."""

    symbol: str
    estimate: Estimate


@dataclass(frozen=True)
class Result:
    """All that is known so far of one scene. Each field is a part, which is None until it has been found.

    `density` is the exact law of the `kept` paths, and `log_acceptance` the log of their exact share.
    """

    answer: Answer | None = None
    crowds: Crowds | None = None
    density: Density | None = None
    kept: Kept | None = None
    log_acceptance: float | None = None

    @property
    def parts(self) -> frozenset[str]:
        """The names of those that have been found."""
        return frozenset(name for name, part in vars(self).items() if part is not None)

    @property
    def horizon(self) -> float | None:
        """The user's time at the end of the clock, once that is known."""
        return self.crowds.horizon if self.crowds else None

    @property
    def plays(self) -> bool:
        """Whether there is yet anything that moves with time."""
        return self.crowds is not None

    @property
    def crowd_size(self) -> int:
        """The number of steered particles."""
        return 0 if self.crowds is None or self.crowds.steered is None else self.crowds.steered.shape[2]

    @property
    def rests_from(self) -> float:
        """The share of the clock after which nothing moves."""
        return 1.0

    @property
    def headline(self) -> Headline | None:
        raise NotImplementedError

    @property
    def is_resumed(self) -> bool:
        """Whether it carries on from what an earlier scene showed. See `Experiment.resume`."""
        return False

    def continuing(self, resumed: Self | None) -> Self:
        """The same result, showing what a `resumed` one carries on; or with None, only what is its own."""
        return self


@dataclass(frozen=True)
class ControlResult(Result):
    """The result of an experiment that solves for ψ."""

    answer: ControlAnswer | None = None

    @property
    def headline(self) -> Headline | None:
        return Headline("V", self.answer.solution.estimate) if self.answer else None
