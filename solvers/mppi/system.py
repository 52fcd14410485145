"""What a system is. It is a named tuple of numbers with the methods below, which are compiled into the one planner.

move(state, control, felt)   the state one step later
price(state, control)        its own cost for that step, in units of λ
lead(state)                  where it is headed, as an offset from which the way still to go is measured
safe(state, felt, away)      the control for when no rollout survives; `away` points from the nearest wall
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import overload_method

from solvers.elementary import greater, lesser
from solvers.jit import OPTIONS, Real, inline

State = tuple[float, float, float, float, float, float, float]
"""x and y in reduced units; the cosine and sine of the heading; the velocity along x and y, and the spin."""
Pair = tuple[float, float]
Felt = tuple[float, float, float]
"""The drift along x and y in reduced units, and 1 on ice."""
System = Any


def _compiled_from_its_class(name: str) -> Any:
    options: dict[str, Any] = {"jit_options": OPTIONS | {"forceinline": True}, "strict": False}
    return overload_method(types.BaseNamedTuple, name, **options)


_compiled_from_its_class("move")(lambda self, state, control, felt: self.instance_class.move)
_compiled_from_its_class("price")(lambda self, state, control: self.instance_class.price)
_compiled_from_its_class("lead")(lambda self, state: self.instance_class.lead)
_compiled_from_its_class("safe")(lambda self, state, felt, away: self.instance_class.safe)


@inline
def clip(value: Real, limit: Real) -> Real:
    """The value, held within ±`limit`."""
    return lesser(greater(value, -limit), limit)


@inline
def turned(cos: float, sin: float, angle: float) -> Pair:
    """A heading after a small turn."""
    along = 1 - angle * angle / 3
    cos, sin = cos * along - sin * angle, sin * along + cos * angle
    shrink = 1 / np.sqrt(cos * cos + sin * sin)
    return cos * shrink, sin * shrink
