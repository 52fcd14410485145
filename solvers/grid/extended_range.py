"""Positive numbers with a 28-bit exponent, packed in int64, for a ψ that spans more than a float can.

The sweeps are written once, on `mix`: given floats it is plain arithmetic, and given packed numbers it lines up their
exponents first. Packed numbers order as their integers do, and 0 is zero.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

from solvers.elementary import BIAS, FRACTION_BITS, LN2, bits_of, from_bits, greater, parts_of
from solvers.jit import OPTIONS, Array, inline

KEPT_BITS = 35
_DROPPED = FRACTION_BITS - KEPT_BITS
_EXPONENT_OF_ONE = 2**28 - 2**20
ONE = _EXPONENT_OF_ONE << KEPT_BITS
LOWEST_LOG = -1e8
HEADROOM_BITS = 900
HEADROOM = 2.0**HEADROOM_BITS
"""As floats, ψ is scaled to this maximum, and trusted down to its reciprocal."""
_LEAST = 2 * BIAS << KEPT_BITS
"""Below this, which only the end of a very long fall can reach, no origin is taken."""


def pack(logs: Array) -> Array:
    """Packed numbers from logs that are at most 0. A finite log counts as at least `LOWEST_LOG`."""
    exponent, fraction = np.divmod(np.maximum(logs, LOWEST_LOG) / LN2, 1)
    packed = (exponent.astype(np.int64) + _EXPONENT_OF_ONE << KEPT_BITS) + np.rint(
        (np.exp2(fraction) - 1) * 2.0**KEPT_BITS
    ).astype(np.int64)
    return np.where(logs > -np.inf, packed, 0)


def packed_from(floats: Array) -> Array:
    """The same numbers, with `HEADROOM` as `ONE`."""
    shift = ONE - (BIAS + HEADROOM_BITS << KEPT_BITS)
    return np.where(floats > 0, (floats.view(np.int64) + (1 << _DROPPED - 1) >> _DROPPED) + shift, 0)


def fit_in_floats(packed: Array, count: int) -> bool:
    """Whether so many of them would, with a quarter of the range to spare."""
    least = max(packed.max() - (3 * HEADROOM_BITS // 2 << KEPT_BITS), 0)
    return int(np.count_nonzero(packed > least)) >= count > 0


def floats_from(packed: Array) -> tuple[Array, float]:
    """Floats whose greatest is about `HEADROOM`, and the log of what that stands for."""
    exponent = int(packed.max()) >> KEPT_BITS
    bits = np.maximum(packed - (exponent - BIAS - HEADROOM_BITS << KEPT_BITS), 0) << _DROPPED
    return bits.view(np.float64), (exponent - _EXPONENT_OF_ONE) * LN2


@inline
def _greater(one: int, other: int) -> int:
    """They order as the floats with their bits do, and AVX2 has a maximum only for those."""
    return bits_of(greater(from_bits(one), from_bits(other)))


@inline
def _origin(packed: int) -> int:
    """What to subtract from a packed number to leave the leading bits of a float between 1 and 2."""
    return (packed & -(1 << KEPT_BITS)) - (BIAS << KEPT_BITS)


@inline
def _as_float(packed: int, origin: int) -> Any:
    return from_bits(_greater(packed, origin) - origin << _DROPPED)


def mix(a: float, x: Any, b: float, y: Any, c: float, z: Any) -> Any:
    """a·x + b·y + c·z, for weights a, b, c that are not negative."""
    return a * x + b * y + c * z


def mix_two(a: float, x: Any, b: float, y: Any) -> Any:
    """a·x + b·y, for weights a and b and two floats or two packed numbers."""
    return a * x + b * y


def ratio_parts(number: Any, top: Any) -> Any:
    """The `parts_of` number/top, for a positive top. The excess of zero is −1."""
    doublings = (bits_of(top) >> FRACTION_BITS) - BIAS
    excess, exponent = parts_of(number * (1 / from_bits(bits_of(top) - (doublings << FRACTION_BITS))))
    return excess if number > 0 else -1.0, np.int32(exponent - np.int32(doublings))


def _mix_packed(a: float, x: Any, b: float, y: Any, c: float, z: Any) -> Any:
    x, y, z = x if a > 0 else 0, y if b > 0 else 0, z if c > 0 else 0
    top = _greater(_greater(x, y), z)
    origin = _origin(_greater(top, _LEAST))
    total = a * _as_float(x, origin) + b * _as_float(y, origin) + c * _as_float(z, origin)
    packed = np.int64(np.uint64(bits_of(total) + (1 << _DROPPED - 1)) >> np.uint64(_DROPPED)) + origin
    return packed if top else 0


def _mix_two_packed(a: float, x: Any, b: float, y: Any) -> Any:
    return mix(a, x, b, y, 0.0, x)


def _ratio_parts_packed(number: Any, top: Any) -> Any:
    doublings = np.int32((number >> KEPT_BITS) - (top >> KEPT_BITS))
    excess, exponent = parts_of(_as_float(number, _origin(number)) * (1 / _as_float(top, _origin(top))))
    return excess if number > 0 else -1.0, np.int32(exponent + doublings)


def _register(plain: Callable[..., Any], packed: Callable[..., Any]) -> None:
    def choose(*arguments: Any) -> Callable[..., Any]:
        return packed if isinstance(arguments[-1], types.Integer) else plain

    options: Any = OPTIONS | {"forceinline": True}
    overload(plain, jit_options=options, strict=False)(choose)


_register(mix, _mix_packed)
_register(mix_two, _mix_two_packed)
_register(ratio_parts, _ratio_parts_packed)
