"""Memory for whole paths. A drag makes a new crowd in every frame, and fresh pages can cost more than its steps."""

import math
import weakref
from collections import deque

import numpy as np

from solvers.jit import Array

LARGEST = 64 * 2**20
_spare: deque[bytearray] = deque(maxlen=2)


def recycled(shape: tuple[int, ...]) -> Array:
    """An uninitialised float32 array, whose memory is used again once it and all its views are gone."""
    size = 4 * math.prod(shape)
    if not 0 < size <= LARGEST:
        return np.empty(shape, np.float32)
    try:
        memory = _spare.pop()
    except IndexError:
        memory = bytearray()
    memory = memory if len(memory) == size else bytearray(size)
    owner = np.frombuffer(memory, np.float32)
    weakref.finalize(owner, _spare.append, memory)
    return owner.reshape(shape)
