"""How kernels are compiled."""

from collections.abc import Callable
from typing import Any, Protocol, cast

import numba
from numpy.typing import NDArray

from solvers.cache import kept_on_disk
from solvers.linking import Helper, KernelCompiler

Array = NDArray[Any]
Real = Any
"""A float of either precision, inside a kernel."""
Index = Any
"""An unsigned integer, which indexes with no test for a negative."""


class Checkpoint(Protocol):
    def __call__(self, doing: str = "") -> None:
        """Called between bursts of work, which may say what it is `doing`. It cancels the work by raising."""


def keep_going(doing: str = "") -> None:
    """The checkpoint that never cancels."""


# Kernels never allocate, so reference counts, which would dominate a scalar loop, are off. Infinities must survive,
# so fast math is limited to fused multiply-add.
OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract"}, "_nrt": False}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile an entry point. It releases the interpreter's lock, so that the window keeps drawing."""
    options: Any = OPTIONS | {"nogil": True, "no_cfunc_wrapper": True, "pipeline_class": KernelCompiler}
    return kept_on_disk(numba.njit(**options)(function))


def helper[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only kernels call. It stays a function of its own."""
    return cast(Function, Helper(function, OPTIONS, inlined=False))


def inline[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a helper that dissolves into its caller, so that the loop around it can be vectorised."""
    return cast(Function, Helper(function, OPTIONS, inlined=True))


@inline
def fill(out: Array, count: int, value: float) -> None:
    """out[:count] = value, which as a slice assignment would not be vectorised."""
    for k in range(count):
        out[k] = value
