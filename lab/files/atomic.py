"""Writing a file so that it is either whole and new, or as it was."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lab.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft beside `path` to write, which takes its place only if all goes well."""
    final = Path(os.path.realpath(path))
    draft = final.parent / f".{uuid.uuid4().hex[:12]}{final.suffix}"
    try:
        if final.exists():
            final.open("r+b").close()  # a rename would ignore that the file is read-only
        draft.touch()
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        if final.exists():
            shutil.copymode(final, draft)
        draft.replace(final)
    except OSError as error:
        raise InputError(f"{path}: cannot write it: {error.strerror or error}") from None
    finally:
        with suppress(OSError):
            draft.unlink()
