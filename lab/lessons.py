"""The guided path: the argument in twelve steps, each with something to do and a reading that shows it was done."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


def _headline(result: Any) -> float | None:
    return result.headline and result.headline[1].value


def _optimism(result: Any) -> float | None:
    showing = result.showings.get("exact")
    return showing and showing.returns.promised - showing.returns.achieved


@dataclass(frozen=True)
class Lesson:
    """It is done once its `reading` of the preset's result, which `read` takes, lies `within` two numbers."""

    chapter: str
    preset: str
    words: str
    task: str
    reading: str
    within: tuple[float, float]
    read: Callable[[Any], float | None] = _headline

    def is_met_by(self, figure: float | None) -> bool:
        return figure is not None and self.within[0] < float(figure) < self.within[1]


LESSONS = (
    Lesson(
        "Expecting",
        "gamblers-ruin",
        "Nobody steers yet. The chance of reaching the goal before ruin obeys one linear equation, which is solved "
        "for every start at once. The particles only check it.",
        "Drag the start's ring up until the chance passes 0.9.",
        "chance",
        (0.9, math.inf),
    ),
    Lesson(
        "Expecting",
        "kramers",
        "The same equation gives the mean wait to cross a barrier. It grows as exp(barrier/T), and soon no simulation "
        "could wait that long.",
        "Slide the noise down until the wait passes a million.",
        "mean wait",
        (1e6, math.inf),
    ),
    Lesson(
        "Wanting",
        "detour",
        "Now the crowd may steer, and pays for its effort and for where it goes. V is the least that it can expect to "
        "pay, and the green crowd slides down V.",
        "Paint across the green crowd's way until V passes 6.",
        "V",
        (6, math.inf),
    ),
    Lesson(
        "Wanting",
        "spring",
        "λ is the price of effort. When it is dear the crowd drifts with the world, and when it is cheap the crowd "
        "goes straight to what it wants.",
        "Slide λ toward sharp until V falls below 1.",
        "V",
        (-math.inf, 1),
    ),
    Lesson(
        "The logarithm",
        "hopf-cole",
        "V's own equation is not linear. But ψ = exp(−V/λ) obeys the linear one from the first step, so long as "
        "control is as free as the noise. The two sets of contours coincide.",
        "Slide the bound on control down, and see them part.",
        "the linear answer loses",
        (0.01, math.inf),
        lambda result: result.direct and (result.direct.loss.value if result.direct.loss else 0.0),
    ),
    Lesson(
        "The logarithm",
        "superpose",
        "Answers to a linear equation add. Mixing the ψ of two targets solves the mixed problem with no new solve, "
        "and mixing their V does not.",
        "Drag a target next to the start, until V falls below 3.",
        "V",
        (-math.inf, 3),
    ),
    Lesson(
        "Sampling",
        "rejection",
        "ψ is also a chance: that a passive path survives, if cost kills it at the rate q/λ. The survivors have "
        "exactly the law of the steered crowd.",
        "Slide λ toward lazy until half of the paths survive.",
        "acceptance",
        (0.5, math.inf),
        lambda result: None if result.log_acceptance is None else math.exp(result.log_acceptance),
    ),
    Lesson(
        "Sampling",
        "mppi-dead-end",
        "So a controller needs no grid: it can imagine paths, weigh them, and take their mean. That is MPPI. It is "
        "only as wise as the paths that it imagines, and these stop short.",
        "Lengthen the look-ahead, or give it the shortest way, until its regret is below 3.",
        "regret",
        (-math.inf, 3),
    ),
    Lesson(
        "Inference",
        "guidance",
        "Steering is conditioning. A diffusion model that is guided by log h, the chance of the wanted class, draws "
        "exactly from that class. Any other scale draws from something else.",
        "Slide the scale until the samples are 0.2 from the true class.",
        "distance",
        (0.2, math.inf),
    ),
    Lesson(
        "Inference",
        "free-energy",
        "Where the posterior is out of reach, one minimises a free energy. It lies above −log evidence by exactly how "
        "far the guess is from the posterior.",
        "Drag q until the gap is below 0.005.",
        "gap",
        (-math.inf, 0.005),
        lambda result: result.answer and result.answer.readouts()["gap"],
    ),
    Lesson(
        "The fine print",
        "frozen-lake",
        "Conditioning on success also conditions the luck. Where there is noise that no action can touch, exact "
        "inference promises far more than it gets.",
        "Slide the slip down until that gap is below 0.1.",
        "promised − achieved",
        (-math.inf, 0.1),
        _optimism,
    ),
    Lesson(
        "The fine print",
        "risk-spring",
        "A steered diffusion has no such optimism: it pays V on average. To fear the bad days as well is the same "
        "linear equation, at another temperature.",
        "Slide the risk toward averse until V passes 2.5.",
        "V",
        (2.5, math.inf),
    ),
)
