"""F(q) = E_q[−log p(z, x)] − λ·H(q), for a guess q at a hidden coin z.

At λ = 1, F = −log p(x) + KL(q ‖ p(z | x)): it is least at the posterior, where it meets the evidence.
"""

import math
from dataclasses import dataclass
from typing import Any, override

import numpy as np
lazy from scipy.optimize import minimize_scalar
lazy from scipy.special import xlogy

from lab.experiments.free_energy.settings import FreeEnergyScene
from lab.results.instant import InstantAnswer, instant_experiment


@dataclass(frozen=True)
class FreeEnergyAnswer(InstantAnswer):
    """`energies` are −log p(z, x), for z = 1 and z = 0."""

    energies: tuple[float, float]
    lam: float
    q: float

    def energy(self, q: Any) -> Any:
        """E_q[−log p(z, x)] for each q."""
        return q * self.energies[0] + (1 - q) * self.energies[1]

    def negative_entropy(self, q: Any) -> Any:
        """−λ·H(q) for each q."""
        return self.lam * (xlogy(q, q) + xlogy(1 - q, 1 - q))

    def free_energy(self, q: Any) -> Any:
        """F(q) for each q."""
        return self.energy(q) + self.negative_entropy(q)

    @property
    def floor(self) -> float:
        """−λ log Σ p(z, x)^(1/λ), which at λ = 1 is −log p(x)."""
        return -self.lam * float(np.logaddexp(*np.divide(self.energies, -self.lam)))

    @property
    def best_q(self) -> float:
        return float(minimize_scalar(self.free_energy, bounds=(0, 1), options={"xatol": 1e-14}).x)

    @property
    def headline(self) -> tuple[str, float]:
        return "F", float(self.free_energy(self.q))

    @override
    def readouts(self) -> dict[str, Any]:
        free = self.free_energy(self.q)
        said = {"best_q": self.best_q, "free_energy": free, "gap": free - self.floor, "energy": self.energy(self.q)}
        return said | {"entropy": -self.negative_entropy(self.q) / self.lam, "least_free_energy": self.floor}


def solve(scene: FreeEnergyScene) -> FreeEnergyAnswer:
    """The energies of the coin's two sides, with the scene's λ and q."""
    seen = scene.evidence
    surprise = -math.log(seen.chance)
    return FreeEnergyAnswer(
        (surprise - math.log(seen.posterior), surprise - math.log1p(-seen.posterior)), scene.cost.lambda_, seen.q
    )


EXPERIMENT = instant_experiment(solve)
