"""A number with its error."""

import math
from typing import NamedTuple

from solvers.jit import Array


class Estimate(NamedTuple):
    """`error` is None until something is known of it."""

    value: float
    error: float | None = None

    @classmethod
    def of(cls, samples: Array) -> "Estimate | None":
        """Their mean, with its standard error."""
        if not len(samples):
            return None
        error = float(samples.std(ddof=1)) / math.sqrt(len(samples)) if len(samples) > 1 else None
        return cls(float(samples.mean()), error)

    def misses(self, exact: float, slack: float) -> bool:
        """A sample with none of the rare paths that matter has a small error, and is far outside it."""
        return abs(self.value - exact) > 4 * (self.error or 0) + slack

    def readouts(self, name: str) -> dict[str, float | None]:
        known = math.isfinite(self.value)
        return {name: self.value if known else None, f"{name}_error": self.error if known else None}


UNKNOWN = Estimate(math.nan)
