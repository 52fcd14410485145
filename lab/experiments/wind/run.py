"""A wind that is drawn once tilts every step, so the posterior over paths is no Markov chain: it is a mixture of two.

Under either wind, a path's chance depends only on where it ends. So the divergence between two posteriors over whole
paths is that between their laws at the horizon, and the belief about the wind depends only on the place and the time.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, override

import numpy as np

from lab.discrete.agent import Agent
from lab.experiments.wind.settings import WindScene
from lab.results.instant import InstantAnswer, instant_experiment
from solvers.elementary import normalised_weights
from solvers.finite.finite_horizon import ValueTable
from solvers.finite.forward import Spreading, Walking, forward_messages
from solvers.finite.process import BackupRule, Process
from solvers.jit import Array, keep_going

MOST_PATHS = 2000


class Posterior(NamedTuple):
    """marginals: (step, place). paths: (step, path) of places. last_logs: (place,) of the last marginal."""

    marginals: Array
    paths: Array
    last_logs: Array
    log_evidence: float


@dataclass(frozen=True)
class WindAnswer(InstantAnswer):
    """`belief` is that the wind blows up, given that all went well. beliefs: (step, path) given the path so far too."""

    places: Array
    exact: Posterior
    fresh: Posterior
    belief: float
    beliefs: Array

    @property
    def gap(self) -> float:
        seen = self.exact.last_logs > -np.inf
        logs = self.exact.last_logs[seen]
        return max(float(np.exp(logs) @ (logs - self.fresh.last_logs[seen])), 0.0)

    @property
    def headline(self) -> tuple[str, float]:
        return "KL", self.gap

    @override
    def readouts(self) -> dict[str, Any]:
        evidence = {name: {"log_evidence": getattr(self, name).log_evidence} for name in ("exact", "fresh")}
        return {"kl_gap": self.gap, "wind_up": self.belief} | evidence

    @override
    def arrays(self) -> dict[str, Array]:
        steps = np.arange(len(self.exact.marginals))
        return {"t": steps, "x": self.places, "exact": self.exact.marginals, "fresh": self.fresh.marginals}


def _posterior(scene: WindScene, places: Array, up: float) -> Posterior:
    """In a chain whose gusts blow up with the chance `up`."""
    wind, rule, horizon = scene.wind, BackupRule(float(scene.cost.lambda_), True), len(places) // 2
    numbers, steps = np.arange(len(places)), np.arange(horizon + 1)
    chances = (1 - wind.strength) * np.eye(2) + wind.strength * np.array([up, 1 - up])
    nexts, rewards = (
        np.clip([numbers + 1, numbers - 1], 0, len(places) - 1),
        -(((places - wind.goal) / wind.width) ** 2),
    )
    process = Process.of(nexts, np.zeros(nexts.shape), np.zeros(len(places)), chances[None], len(places), horizon)
    agent = Agent.of(ValueTable.solve(process, rule, horizon, rewards))
    law = Spreading(process, 1.0, steps)
    crowd = Walking(process, 1.0, steps, scene.seed, min(scene.sampling.crowd, MOST_PATHS))
    agent.lead(horizon, keep_going, [], [law, crowd])
    logs = forward_messages(process, rule, steps[[0, -1]], keep_going)[1] + (rewards - agent.value) / rule.lam
    return Posterior(law.marginals, crowd.states, logs - np.logaddexp.reduce(logs), agent.value / rule.lam)


def solve(scene: WindScene) -> WindAnswer:
    """The exact posterior over paths, the one for a wind that is drawn afresh, and the gap between them."""
    horizon, wind = int(scene.end_time), scene.wind
    places = np.arange(-horizon, horizon + 1)
    up, down, fresh = (_posterior(scene, places, chance) for chance in (1.0, 0.0, wind.prior))
    with np.errstate(divide="ignore"):
        priors = np.log([wind.prior, 1 - wind.prior])
    joint = priors + np.array([up.log_evidence, down.log_evidence])
    shares, evidence, count = normalised_weights(joint), float(np.logaddexp(*joint)), up.paths.shape[1]
    paths = np.where((np.arange(count) * 0.618_034 + 0.5) % 1 < shares[0], up.paths, down.paths)
    last_logs = np.logaddexp(up.last_logs + (joint[0] - evidence), down.last_logs + (joint[1] - evidence))
    exact = Posterior(shares[0] * up.marginals + shares[1] * down.marginals, paths, last_logs, evidence)
    steps = np.arange(horizon + 1)[:, None]
    ups, downs = shares[0] * up.marginals[steps, paths], shares[1] * down.marginals[steps, paths]
    return WindAnswer(places, exact, fresh, float(shares[0]), ups / np.maximum(ups + downs, 1e-300))


EXPERIMENT = instant_experiment(solve)
