"""The guided path: the argument step by step, each with something to do and a reading that shows it was done."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from lab.results.instant import InstantResult
from lab.results.result import Result
from lab.statistics.estimate import Estimate
lazy from lab.experiments.exit.run import ExitResult
lazy from lab.experiments.grid.run import GridResult
lazy from lab.experiments.hopf_cole.run import HopfColeResult
lazy from lab.experiments.steer.study import SteerResult
lazy from lab.experiments.superpose.run import SuperposeResult

Reading = Callable[[Result], float | None]


def _headline(result: Result) -> float | None:
    return result.headline.estimate.value if result.headline else None


def _of[R: Result](kind: type[R], read: Callable[[R], float | None]) -> Reading:
    return lambda result: read(result) if isinstance(result, kind) else None


def _ess(result: Result) -> float | None:
    return result.rollouts.ess if isinstance(result, SteerResult) and result.rollouts else None


def _optimism(result: GridResult) -> float | None:
    exact = (result.trajectories or {}).get("exact")
    return exact.returns.promised - exact.returns.achieved if exact else None


@dataclass(frozen=True)
class Lesson:
    """It is done once its `reading` of the preset's result, which `read` takes, lies `within` two numbers."""

    chapter: str
    preset: str
    words: str
    task: str
    reading: str
    within: tuple[float, float]
    read: Reading = _headline

    def is_met_by(self, figure: float | None) -> bool:
        """Whether a reading shows that the task is done."""
        return figure is not None and self.within[0] < float(figure) < self.within[1]


LESSONS = (
    Lesson(
        "Expecting",
        "gamblers-ruin",
        "Nobody steers yet: the green paths are just the lucky ones. The chance of reaching the goal before ruin obeys "
        "one linear equation, which is solved for every start at once. The particles only check it.",
        "Drag the ring at the left edge up, until the chance passes 0.9.",
        "chance",
        (0.9, math.inf),
        _of(ExitResult, lambda result: result.answer.hit.value if result.answer else None),
    ),
    Lesson(
        "Expecting",
        "kramers",
        "The same equation gives the mean wait to cross a barrier. It grows as exp(barrier/T), and soon no simulation "
        "could wait that long.",
        "Slide the noise down until the wait passes a million.",
        "mean wait",
        (1e6, math.inf),
        _of(ExitResult, lambda result: result.answer.time.value if result.answer else None),
    ),
    Lesson(
        "Expecting",
        "duality",
        "A density flows forward, and an expectation flows backward by the transposed equation. So their overlap, the "
        "expected payoff, is the same whenever it is taken. Watch the third plot while time plays.",
        "Drag the ring at the left edge up, until the expected payoff passes 0.3.",
        "expected payoff",
        (0.3, math.inf),
    ),
    Lesson(
        "Wanting",
        "detour",
        "Now the crowd may steer, and pays for its effort and for where it goes. V is the least that it can expect to "
        "pay, and the green crowd slides down V.",
        "Paint a few strokes across the green crowd's way, until V passes 6.",
        "V",
        (6, math.inf),
    ),
    Lesson(
        "Wanting",
        "spring",
        "λ is a temperature, and at fixed noise it sets the price of effort, α = λ/2T. When it is warm the crowd "
        "drifts with the world, and when it is cold the crowd goes straight to what it wants.",
        "Slide λ toward sharp until V falls below 1.",
        "V",
        (-math.inf, 1),
    ),
    Lesson(
        "The logarithm",
        "hopf-cole",
        "V's own equation, that of Hamilton, Jacobi and Bellman (HJB), is not linear. But ψ = exp(−V/λ) obeys a linear "
        "one, so long as control may push as hard as it likes. Their contours then coincide.",
        "Slide the bound on |u| down until the linear answer loses over 0.01.",
        "it loses",
        (0.01, math.inf),
        _of(HopfColeResult, lambda result: (result.direct.loss or Estimate(0.0)).value if result.direct else None),
    ),
    Lesson(
        "The logarithm",
        "pendulum",
        "The logarithm works channel by channel: control must act exactly where noise does. Here noise shakes only the "
        "speed, so only a torque can steer, and the angle has to follow.",
        "Slide λ toward sharp until one swing is enough, and V falls below 8.",
        "V",
        (-math.inf, 8),
    ),
    Lesson(
        "The logarithm",
        "superpose",
        "Answers to a linear equation add. Mixing the ψ of two targets is exact, with no new solve. Mixing their V is "
        "wrong, and the more so the farther apart they are.",
        "Drag one target toward the other until mixing V is off by less than 1.",
        "mixing V is off by",
        (-math.inf, 1),
        _of(SuperposeResult, lambda result: result.gaps[1] if result.gaps else None),
    ),
    Lesson(
        "Sampling",
        "rejection",
        "ψ is also a chance. Keep each passive path with the chance exp(−its cost/λ), and ψ is the share that is kept. "
        "Those paths have exactly the law of the steered crowd.",
        "Slide λ toward lazy until over 50% are kept.",
        "kept, in %",
        (50, math.inf),
        lambda result: None if result.log_acceptance is None else 100 * math.exp(result.log_acceptance),
    ),
    Lesson(
        "Sampling",
        "rollouts",
        "No path need be thrown away. Weigh each passive rollout by exp(−its cost/λ), and their weighted mean is the "
        "steered crowd's. The effective sample size (ESS) counts the rollouts that do the work.",
        "Slide λ toward lazy until the ESS passes 200.",
        "ESS",
        (200, math.inf),
        _ess,
    ),
    Lesson(
        "Sampling",
        "rollouts",
        "Cool λ, and the weight gathers on a handful of rollouts, and then on one. The plan is then a single lucky "
        "draw. This collapse is what limits every planner that samples.",
        "Slide λ toward sharp until the ESS falls below 1.5.",
        "ESS",
        (-math.inf, 1.5),
        _ess,
    ),
    Lesson(
        "Sampling",
        "mppi-dead-end",
        "So a controller needs no grid: it can imagine paths, weigh them, and follow their mean. That is model "
        "predictive path integral control, MPPI. These paths stop short, so it pays more than V. That is its regret.",
        "Press “End on the shortest way”, at the left, to bring its regret below 3.",
        "regret",
        (-math.inf, 3),
    ),
    Lesson(
        "Inference",
        "dictionary",
        "All of this is Bayes' rule on paths. The passive paths are the prior, exp(−cost/λ) is the likelihood, and the "
        "steered paths are the posterior. Choose each term in the Dictionary to see it.",
        "Slide λ toward lazy until the evidence, ψ at the start, passes 0.5.",
        "evidence",
        (0.5, math.inf),
        lambda result: None if result.log_acceptance is None else math.exp(result.log_acceptance),
    ),
    Lesson(
        "Inference",
        "guidance",
        "Steering is conditioning. Let h be the chance of the wanted class. A diffusion model that is steered up the "
        "slope of log h draws exactly from that class. At any scale but 1, it draws from something else.",
        "Slide the scale either way, until it is off the true class by over 0.2.",
        "off by",
        (0.2, math.inf),
    ),
    Lesson(
        "Inference",
        "free-energy",
        "Where the posterior is out of reach, one minimises a free energy. It lies above −log evidence by a gap, which "
        "is exactly how far the guess q is from the posterior.",
        "Drag q until the gap is below 0.005.",
        "gap",
        (-math.inf, 0.005),
        _of(InstantResult, lambda result: result.answer.readouts()["gap"] if result.answer else None),
    ),
    Lesson(
        "The fine print",
        "frozen-lake",
        "In a grid world V is a reward to gain, and no longer a cost. Conditioning on success also conditions the "
        "luck. Where there is noise that no action can touch, exact "
        "inference promises far more than it achieves. The difference is its optimism.",
        "Slide the slip to the left until its optimism is below 0.1.",
        "optimism",
        (-math.inf, 0.1),
        _of(GridResult, _optimism),
    ),
    Lesson(
        "The fine print",
        "risk-spring",
        "A steered diffusion has no such optimism: at θ = 0 it pays V on average. Here θ is 0.5, so it fears its worst "
        "days, and V is a cost that weighs those more. The equation stays linear, at another temperature.",
        "Slide the aversion θ to the right until V passes 2.5.",
        "V",
        (2.5, math.inf),
    ),
)
CLOSING_WORDS = (
    "That is the whole argument. The browser has many more scenes, and the Edit tab makes any of them your own."
)
