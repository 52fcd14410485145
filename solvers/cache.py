"""Where compiled kernels are kept. A cache that is damaged, full or read-only costs time, and nothing else."""

import functools
import hashlib
import logging
import pickle
import sys
import tempfile
import zlib
from pathlib import Path
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core.caching import CompileResultCacheImpl, FunctionCache, IndexDataCacheFile, NullCache
from numba.core.registry import cpu_target
from numba.core.serialize import dumps


def _folder() -> Path:
    # Numba misses a change to a helper in another file, so the folder is named after all the sources. It also
    # compiles afresh for each Python, install and CPU, which must not find another's mark of being done.
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    cpu = cpu_target.target_context.codegen().magic_tuple()
    versions = f"{numba.__version__} {np.__version__} {sys.version} {cpu} {__file__}".encode(errors="replace")
    return platformdirs.user_cache_path("psilab") / "kernels" / hashlib.sha256(sources + versions).hexdigest()[:16]


def _fault_in_writing(folder: Path) -> OSError | None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        return error
    return None


FOLDER = _folder()
FAULT = _fault_in_writing(FOLDER)


def kept_on_disk(kernel: Any) -> Any:
    """The same kernel, with its compiled code kept in psilab's own cache."""
    kernel._cache = _Absent() if FAULT else _Forgiving(kernel.py_func)
    return kernel


@functools.cache
def _warn_once(words: str) -> None:
    logging.getLogger(__name__).warning(words)


def _warn_unkept(fault: OSError | None) -> None:
    why = fault and fault.strerror
    _warn_once(f"Compiled code cannot be kept in {FOLDER.parent} ({why}), so each launch compiles it again.")


class _Absent(NullCache):
    def load_overload(self, sig: Any, target_context: Any) -> None:
        _warn_unkept(FAULT)


class _Checked:
    """Numba's files, with a checksum. Damage within the machine code would unpickle well, and then crash."""

    def __init__(self, files: IndexDataCacheFile) -> None:
        self._files, self.flush = files, files.flush

    def save(self, key: Any, data: Any) -> None:
        content = dumps(data)
        self._files.save(key, (zlib.crc32(content), content))

    def load(self, key: Any) -> Any:
        if (found := self._files.load(key)) is None:
            return None
        checksum, content = found
        if checksum != zlib.crc32(content):
            raise ValueError("the checksum differs")
        return pickle.loads(content)


class _Locator:
    """Numba's own locators read its CACHE_DIR, which belongs to whatever other code shares the process."""

    def __init__(self, function: Any) -> None:
        self._py_file = function.__code__.co_filename

    def get_cache_path(self) -> str:
        return str(FOLDER)

    def ensure_cache_path(self) -> None:
        FOLDER.mkdir(parents=True, exist_ok=True)

    def get_source_stamp(self) -> str:
        return FOLDER.name


class _InOwnFolder(CompileResultCacheImpl):
    def __init__(self, function: Any) -> None:
        self._locator, self._lineno = _Locator(function), function.__code__.co_firstlineno
        self._filename_base = f"{function.__module__}.{function.__name__}-{self._lineno}"


class _Forgiving(FunctionCache):
    _impl_class = _InOwnFolder

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self._cache_file: Any = _Checked(self._cache_file)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            found = super().load_overload(sig, target_context)
        except Exception:  # unpickling damaged bytes can raise anything
            _warn_once("Some compiled code in the cache was damaged, so it is being compiled again.")
            self._attempt(self.flush)
            return None
        # Two processes that save at the same instant can leave one's code under the other's signature.
        return found if found and tuple(found.signature.args) == tuple(sig) else None

    def save_overload(self, sig: Any, data: Any) -> None:
        self._attempt(super().save_overload, sig, data)

    def _attempt(self, write: Any, *arguments: Any) -> None:
        try:
            write(*arguments)
        except OSError as error:
            _warn_unkept(error)
            self.disable()
