"""A property that is worked out once."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class cached(Generic[Value]):  # noqa: N801
    """As functools.cached_property, which before Python 3.12 holds one lock for all instances of a class. With that,
    a solve that is paused in the background would stop the one on show."""

    def __init__(self, make: Callable[[Any], Value]) -> None:
        self._make, self.__doc__ = make, make.__doc__

    def __get__(self, instance: object, _: type) -> Value:
        value = instance.__dict__[self._make.__name__] = self._make(instance)
        return value
