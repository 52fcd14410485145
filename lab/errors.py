"""The one error that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """Something that the user gave cannot be used. The message names the cause and, where there is one, the mend."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown word: the nearest known one, or else all of them."""
    choices = list(known)
    close = get_close_matches(word[:100], choices, n=1)
    return f"did you mean {close[0]}?" if close else f"choose from {', '.join(choices)}"
