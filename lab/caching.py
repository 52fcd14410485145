"""Working a value out once."""

from collections import deque
from collections.abc import Callable


def for_latest[Source, Value](count: int, make: Callable[[Source], Value]) -> Callable[[Source], Value]:
    """`make`, remembering its values for the latest `count` objects. They are told apart without comparing them."""
    held: deque[tuple[Source, Value]] = deque(maxlen=count)

    def recall(source: Source) -> Value:
        for known, value in tuple(held):
            if known is source:
                return value
        held.appendleft((source, value := make(source)))
        return value

    return recall
