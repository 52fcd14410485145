"""The result of `steer`, and how each of its parts is made."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

from lab.diffusion.answer import ControlAnswer, exact_ess
from lab.diffusion.crowds import CostSummary, Crowds, PassiveCrowd, run_crowds
from lab.diffusion.density import Density, steered_density
from lab.diffusion.finite_horizon import finest, refine
from lab.diffusion.infinite_horizon import playable, playing_time
from lab.diffusion.rejection import Kept, Rejection
from lab.diffusion.samples import Samples
from lab.diffusion.solution import Solution
from lab.diffusion.staged_rejection import StagedRejection, needs_stages
from lab.diffusion.steering import policy_of
from lab.experiments.steer.lambda_curve import LambdaCurve, against_lambda
from lab.experiments.steer.risk import RiskCurve, against_theta
from lab.experiments.steer.risk_density import risk_density
from lab.experiments.steer.rollouts import Rollouts, weigh_rollouts
from lab.experiments.steer.settings import SteerScene
from lab.results.result import ControlResult
from solvers.jit import Checkpoint


@dataclass(frozen=True)
class SteerResult(ControlResult):
    """Rollouts know nothing of risk, and are those of θ = 0. With risk nothing is `kept`: it would have another law.

    The preview of the next edit draws on the `samples`, and sizes its crowd by the `draft_work` of one particle.
    """

    passive_cost: CostSummary | None = None
    rollouts: Rollouts | None = None
    ess_fraction: float | None = None
    curve: LambdaCurve | None = None
    risk: RiskCurve | None = None
    samples: Samples | None = None
    draft_work: float | None = None


class Study:
    """Makes each part. `first` is the coarsest solution, and `latest` the answer that the parts are made from."""

    def __init__(self, scene: SteerScene, first: Solution, checkpoint: Checkpoint) -> None:
        self.scene, self.first, self.checkpoint = scene, first, checkpoint
        self.latest = ControlAnswer.of(first)

    @cached_property
    def horizon(self) -> float | None:
        return playing_time(self.first, self.checkpoint) if self.first.problem.infinite_horizon else None

    @cached_property
    def passive(self) -> PassiveCrowd:
        problem = playable(self.first, self.horizon).problem
        return PassiveCrowd(
            replace(problem, theta=0.0), self.first.lam, self.scene.seed, self.scene.sampling.crowd, self.checkpoint
        )

    @cached_property
    def rejection(self) -> Rejection:
        return Rejection(self.passive, self.scene.sampling.kept, self.most_trials)

    @property
    def most_trials(self) -> int:
        return self.scene.sampling.trials if not self.first.problem.theta and self.neutral.has_a_way else 0

    @cached_property
    def _neutral_ends(self) -> tuple[Solution, ControlAnswer]:
        solutions = refine(replace(self.first.problem, theta=0.0), self.first.lam, self.checkpoint)
        return (first := next(solutions)), ControlAnswer.of(finest(solutions, first))

    @property
    def neutral(self) -> ControlAnswer:
        return self._neutral_ends[1] if self.first.problem.theta else self.latest

    @property
    def coarse(self) -> Solution:
        return self._neutral_ends[0] if self.first.problem.theta else self.first

    def reject(self, trials: int) -> None:
        """Try about so many more, unless there are survivors enough."""
        if not self.has_all_survivors:
            self.rejection.try_more(trials, self.checkpoint)

    def crowds(self) -> Crowds:
        return run_crowds(playable(self.latest.solution, self.horizon), self.passive, self.checkpoint)

    def draft(self) -> Crowds:
        """Crowds in long steps, whose bias is not looked for."""
        solution = replace(self.latest.solution, final=False)
        return run_crowds(playable(solution, self.horizon), self.passive, self.checkpoint)

    @cached_property
    def staged(self) -> StagedRejection | None:
        """Where plain rejection would leave too few. It culls by the coarsest ψ, so it need not wait for the finest."""
        first, wanted = self.first, self.scene.sampling.kept
        trials = self.most_trials * first.problem.can_reject
        if not (trials and needs_stages(ControlAnswer.of(first).log_acceptance, trials, wanted)):
            return None
        return StagedRejection(self.passive, policy_of(playable(first, self.horizon)), wanted).run(self.checkpoint)

    @property
    def has_all_survivors(self) -> bool:
        return self.rejection.finished or self.staged is not None

    def kept(self) -> Kept:
        return (self.staged or self.rejection).survivors(self.neutral.solution)

    def density(self) -> Density | None:
        law = risk_density if self.first.problem.theta and not self.first.problem.motion.is_split else steered_density
        return law(playable(self.latest.solution, self.horizon), self.checkpoint) if self.latest.has_a_way else None

    def log_acceptance(self) -> float | None:
        return self.neutral.log_acceptance if self.first.problem.can_reject else None

    def rollouts(self) -> Rollouts:
        solution = playable(self.neutral.solution, self.horizon)
        return weigh_rollouts(solution, self.passive, self.scene.sampling.rollouts, self.checkpoint)

    @property
    def _can_weigh(self) -> bool:
        return self.neutral.has_a_way and self.first.problem.can_reject

    def ess_fraction(self) -> float | None:
        return exact_ess(self.neutral, self.checkpoint) if self._can_weigh else None

    def curve(self) -> LambdaCurve | None:
        return against_lambda(self.coarse, self.checkpoint) if self._can_weigh else None

    def risk(self) -> RiskCurve | None:
        if not (self.scene.risk and self.neutral.has_a_way):
            return None
        return against_theta(self.coarse, self.passive.paid, self.checkpoint)

    def adding(self, result: SteerResult, names: Collection[str]) -> SteerResult:
        """The result with the parts that are named made afresh, from the latest answer. A "draft" is of the crowds."""
        drafted = self.draft() if "draft" in names else None
        return SteerResult(
            answer=self.latest,
            crowds=self.crowds() if "crowds" in names else drafted or result.crowds,
            passive_cost=self.passive.cost_summary if "passive_cost" in names else result.passive_cost,
            log_acceptance=self.log_acceptance() if "log_acceptance" in names else result.log_acceptance,
            density=self.density() if "density" in names else result.density,
            rollouts=self.rollouts() if "rollouts" in names else result.rollouts,
            kept=self.kept() if "kept" in names else result.kept,
            ess_fraction=self.ess_fraction() if "ess_fraction" in names else result.ess_fraction,
            curve=self.curve() if "curve" in names else result.curve,
            risk=self.risk() if "risk" in names else result.risk,
            samples=Samples.of(self.passive, self.rejection) if "samples" in names else result.samples,
            draft_work=drafted.work if drafted else result.draft_work,
        )
