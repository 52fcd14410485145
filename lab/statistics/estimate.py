"""A number with its error."""

import math
from typing import NamedTuple

from solvers.jit import Array

UNCONVERGED = math.inf
"""The error of a figure whose refinement was stopped too soon to say."""
UNSURE = math.nan
"""The error of a mean that rests on paths too rare to sample."""


class Estimate(NamedTuple):
    """`error` is None until something is known of it."""

    value: float
    error: float | None = None

    @classmethod
    def of(cls, samples: Array) -> Estimate | None:
        """Their mean, with its standard error."""
        if not len(samples):
            return None
        error = float(samples.std(ddof=1)) / math.sqrt(len(samples)) if len(samples) > 1 else None
        return cls(float(samples.mean()), error)

    @property
    def is_unconverged(self) -> bool:
        return self.error == UNCONVERGED

    @property
    def is_unsure(self) -> bool:
        return self.error is not None and math.isnan(self.error)

    def widened(self, bias: float | None) -> Estimate:
        """With another source of error, which is None if it is not yet known."""
        return self._replace(error=None if bias is None or self.error is None else math.hypot(self.error, bias))

    def held_against(self, exact: Estimate, slack: float = 0.0) -> Estimate:
        """A sample with none of the rare paths that matter has a small error, and is far outside it."""
        if self.error is None or exact.error is None:
            return self
        misses = abs(self.value - exact.value) > 4 * math.hypot(self.error, exact.error) + slack
        return self._replace(error=UNSURE) if misses else self

    def readouts(self, name: str) -> dict[str, float | None]:
        """The value as `name` and the error as `name_error`; both None if the value is not finite."""
        known = math.isfinite(self.value)
        return {name: self.value if known else None, f"{name}_error": self.error if known else None}


UNKNOWN = Estimate(math.nan)
