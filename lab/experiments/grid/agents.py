"""The seven agents of a grid world. Each is solved when it is first asked for."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple, get_args

import numpy as np

from lab.discrete.agent import Agent, Returns, as_aimed
from lab.discrete.lattice import Lattice
from lab.errors import InputError
from lab.experiments.grid.settings import AgentName, GridScene
from solvers.finite.finite_horizon import ValueTable
from solvers.finite.forward import Spreading, Walking
from solvers.finite.infinite_horizon import SteadyValues, sketch, solve_values
from solvers.finite.open_loop import best_plan
from solvers.finite.process import BackupRule, TransitionKernel
from solvers.finite.q_learning import Learner
from solvers.jit import Array, Checkpoint

NAMES: tuple[str, ...] = get_args(AgentName)
LARGEST_TABLE, MOST_LEARNED = 1_500_000, 20_000
"""In states times steps, for the agents that keep every step; and in states, for the learner."""
USUAL_SAMPLES, MOST_SAMPLES, SAMPLES_AT_ONCE, OVERHEAD = 40_000_000, 20_000_000_000, 2_000_000, 25
"""In samples times steps, where each sample costs as much as OVERHEAD steps more."""
ROUGH = (1e-4, 100)
"""The λ, over the largest reward, for which single precision makes a good draft."""
DRAFT_SAMPLES = 1_000_000
NO_STEPS = np.zeros(0, int)


class NoAnswerError(Exception):
    """Says why an agent has none in this world."""


class LearningCurve(NamedTuple):
    """The root mean square of a learner's error in Q at the first step, after each number of samples."""

    samples: Array
    errors: Array


@dataclass
class Agents:
    scene: GridScene
    lattice: Lattice
    checkpoint: Checkpoint
    draft: bool = False
    """Whether values are rough, those with no horizon are only sketched, and the learner stops early."""

    def __post_init__(self) -> None:
        scene, self.process = self.scene, self.lattice.process
        self.horizon = None if scene.world.horizon is None else int(scene.world.horizon)
        lam, discount = float(scene.cost.lambda_), float(scene.grid.discount)
        self.rule = BackupRule(lam, False, discount, lam * math.log(self.process.actions) * scene.grid.summed)
        self._error_scale = float(np.abs(self.process.rewards).max()) or 1.0
        self.curve: LearningCurve | None = None
        self._agents: dict[str, Agent | str] = {}

    def find(self, name: str) -> Agent | str:
        """The agent, or why there is none."""
        if name not in self._agents:
            try:
                self._agents[name] = getattr(self, f"_{name}")()
            except NoAnswerError as reason:
                self._agents[name] = str(reason)
        return self._agents[name]

    def returns(self, agent: Agent, bonus: bool) -> Returns:
        """What an agent is promised and achieves, with its entropy `bonus` if that is asked for."""
        if self.horizon is None:
            return agent.steady_returns()
        spreadings = agent.spreadings(self.rule.discount, NO_STEPS)
        agent.lead(self.horizon, self.checkpoint, *([each] for each in spreadings), bonus=bonus)
        return agent.returns_of(spreadings)

    def _need(self, name: str) -> Agent:
        if isinstance(agent := self.find(name), str):
            raise NoAnswerError(agent)
        return agent

    def _solved(self, rule: BackupRule, horizon: int | None) -> Agent:
        rule = rule._replace(rough=self.draft and ROUGH[0] < rule.lam / self._error_scale < ROUGH[1])
        if horizon:
            return Agent.of(ValueTable.solve(self.process, rule, horizon, None, self.checkpoint))
        values, sign, chain = (
            SteadyValues(sketch(self.process, rule))
            if self.draft
            else solve_values(self.process, rule, self.checkpoint)
        )
        if values is None:
            raise NoAnswerError(f"{_why_endless(rule, sign)} Give it a horizon or a discount.")
        return Agent.of(ValueTable(self.process, rule, np.zeros(1, int), values[None]), chain)

    def _exact(self) -> Agent:
        return self._solved(self.rule._replace(optimistic=True), self.horizon)

    def _variational(self) -> Agent:
        return self._solved(self.rule, self.horizon)

    def _hard(self) -> Agent:
        return self._solved(BackupRule(0.0, False, self.rule.discount), self.horizon)

    def _todorov(self) -> Agent:
        """It has the exact agent's linear equation, but takes the next cell to be its own choice, and aims there."""
        return replace(self._need("exact"), acts=as_aimed(self.process))

    def _surrogate(self) -> Agent:
        if self.horizon is None:
            raise NoAnswerError("The surrogate stands in for a horizon, and this world has none.")
        return self._solved(self.rule._replace(discount=surrogate_discount(self.scene)), None)

    def _open_loop(self) -> Agent:
        if self.horizon is None:
            raise NoAnswerError("A plan without feedback needs a horizon.")
        self._check_size("A plan without feedback")
        process, steps, first_guess = self.process, np.arange(self.horizon + 1), self._need("variational")
        law, path = Spreading(process, 1.0, steps), Walking(process, 1.0, steps, 0, 1)
        first_guess.lead(self.horizon, self.checkpoint, [law, path])
        one_path = (path.states == np.arange(process.size)).astype(np.float32)
        plan = best_plan(process, self.rule, [law.marginals, one_path], self.checkpoint)
        return replace(Agent.of(ValueTable(process, self.rule, steps, plan.values)), policy=plan.everywhere(process))

    def _learner(self) -> Agent:
        process, rule, layers = self.process, self.rule, self.horizon or 1
        self._check_size("The learner")
        if process.size > MOST_LEARNED:
            raise NoAnswerError(f"The learner takes at most {MOST_LEARNED:,} cells.")
        samples = samples_of(self.scene)
        samples = min(samples, DRAFT_SAMPLES // (layers + OVERHEAD) + 1) if self.draft else samples
        if samples * (layers + OVERHEAD) > MOST_SAMPLES:
            raise InputError(f"grid.samples: with this horizon, the limit is {MOST_SAMPLES // (layers + OVERHEAD):,}")
        later = self._need("variational").table.after(0)
        worth = process.rewards + rule.discount * later[process.nexts]
        plant = np.einsum("sak,ks->sa", process.transitions.table[process.transitions.kinds], worth)
        learner, errors = Learner(process, rule, self.horizon, self.scene.seed), []
        stops = np.unique(np.geomspace(min(100, samples), samples, 30).round().astype(int))
        for stop in stops:
            while learner.samples < stop:
                self.checkpoint(f"learning, {learner.samples / samples:.0%}")
                learner.learn(min(learner.samples + SAMPLES_AT_ONCE // (layers + OVERHEAD) + 1, int(stop)))
            errors.append(math.sqrt(np.mean((learner.q[:, :, 0] - plant) ** 2)))
        self.curve = LearningCurve(stops, np.array(errors))
        weights = np.exp((learner.q - learner.q.max(axis=1, keepdims=True)) / rule.lam)
        policy = np.ascontiguousarray((weights / weights.sum(axis=1, keepdims=True)).T)
        # It believes in the outcomes that it has seen, and that a move which it has never tried goes as aimed.
        seen = learner.seen + np.eye(process.actions) * (learner.seen.sum(axis=2, keepdims=True) == 0)
        beliefs = TransitionKernel(np.arange(process.acting, dtype=np.uint32), seen / seen.sum(axis=2, keepdims=True))
        kept = layers + 1 if self.horizon else 1
        table = ValueTable(process, rule, np.arange(kept), learner.values.T[:kept])
        return Agent(table, beliefs, as_aimed(process), policy, None, learner.q)

    def _check_size(self, who: str) -> None:
        if self.process.size * (self.horizon or 1) > LARGEST_TABLE:
            raise NoAnswerError(f"{who} takes at most {LARGEST_TABLE:,} cells × steps.")


def surrogate_discount(scene: GridScene) -> float:
    """Unless it is set, the discount whose mean lifetime is the horizon."""
    return float(scene.grid.surrogate or 1 - 1 / scene.end_time)


def samples_of(scene: GridScene) -> int:
    """The number of steps that the learner samples."""
    return scene.grid.samples or int(float(f"{USUAL_SAMPLES / (scene.end_time + OVERHEAD):.1g}"))


def _why_endless(rule: BackupRule, sign: int) -> str:
    if not sign:
        return "The values do not settle."
    if sign < 0:
        return "V is −∞: no goal or pit is within reach, and the costs add up for ever."
    if rule.bonus:
        return "V is +∞: summing over actions pays λ log 4 a step, so the agent gains by never ending."
    return f"V is +∞: the agent {'believes that it can' if rule.optimistic else 'can'} gather rewards for ever."
