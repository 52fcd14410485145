"""How kernels are compiled, and where the compiled code is kept."""

import hashlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numpy.typing import NDArray

Array = NDArray[Any]
Real = Any
"""A float of either precision, inside a kernel."""
Index = Any
"""An unsigned integer, which indexes with no test for a negative."""
Function = TypeVar("Function", bound=Callable[..., Any])


class Checkpoint(Protocol):
    def __call__(self, doing: str = "") -> None:
        """Called between bursts of work, which may say what it is `doing`. It cancels the work by raising."""


def keep_going(doing: str = "") -> None:
    """The checkpoint that never cancels."""


def _cache_folder() -> Path:
    # Numba misses a change to a helper in another file, so the folder is named after all the sources. It also
    # compiles afresh for each Python and each install, which must not find another's mark of being done.
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    versions = f"{numba.__version__} {np.__version__} {sys.version} {__file__}".encode(errors="replace")
    return platformdirs.user_cache_path("psilab") / "kernels" / hashlib.sha256(sources + versions).hexdigest()[:16]


CACHE_FOLDER = _cache_folder()
numba.config.CACHE_DIR = str(CACHE_FOLDER)  # type: ignore[attr-defined]

# Kernels never allocate, so reference counts, which would dominate a scalar loop, are off. Infinities must survive,
# so fast math is limited to fused multiply-add.
OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract"}, "_nrt": False}


def _compile(function: Function, **options: Any) -> Function:
    return cast(Function, numba.njit(**OPTIONS, **options)(function))


def kernel(function: Function) -> Function:
    """Compile an entry point. It releases the interpreter's lock, so that the window keeps drawing."""
    return _compile(function, nogil=True, cache=True, no_cfunc_wrapper=True)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return _compile(function, no_cpython_wrapper=True, no_cfunc_wrapper=True)


def inline(function: Function) -> Function:
    """Compile a helper that dissolves into its caller, so that the loop around it can be vectorised."""
    return _compile(function, no_cpython_wrapper=True, no_cfunc_wrapper=True, forceinline=True)


@inline
def fill(out: Array, count: int, value: float) -> None:
    """out[:count] = value, which as a slice assignment would not be vectorised."""
    for k in range(count):
        out[k] = value
