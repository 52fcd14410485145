"""An experiment's readouts by dotted name, as tables and plots need them."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

Readout = float | int | bool | str | None
NOTICE = "notice"
RARE = "has missed the rare paths that it rests on"
UNCONVERGED = "is unconverged: the work limit ended refinement before the grids agreed"


def flatten(nested: Any, name: str = "") -> dict[str, Readout]:
    """{"a": {"b": 1}, "c": [2, 3]} becomes {"a.b": 1, "c.0": 2, "c.1": 3}."""
    if not isinstance(nested, Mapping | list | tuple):
        return {name: nested}
    parts = nested.items() if isinstance(nested, Mapping) else enumerate(nested)
    return {
        leaf: value for key, part in parts for leaf, value in flatten(part, f"{name}.{key}".removeprefix(".")).items()
    }


def finite(nested: Any) -> Any:
    """The same readouts, with None for each number that is infinite or undefined."""
    if isinstance(nested, Mapping):
        return {name: finite(part) for name, part in nested.items()}
    return (float(nested) + 0.0 if math.isfinite(nested) else None) if isinstance(nested, float) else nested


def with_doubts(readouts: Mapping[str, Any]) -> dict[str, Any]:
    """An error that is not a number becomes None, and the notice says why."""
    said, notices = dict(readouts), [readouts.get(NOTICE)]
    for name in readouts:
        if isinstance(error := readouts.get(error_name(name)), float) and not math.isfinite(error):
            said[error_name(name)] = None
            notices.append(f"{name} {RARE if math.isnan(error) else UNCONVERGED}.")
    return said | ({NOTICE: " ".join(filter(None, notices))} if any(notices) else {})


def error_name(name: str) -> str:
    """The readout that holds this one's error, if it has one."""
    return f"{name.removesuffix('value')}error" if name.endswith(".value") else f"{name}_error"


def names_in(rows: Iterable[Mapping[str, Readout]]) -> list[str]:
    """Every name, in order. A list or table that is null in one row gives its place to its parts in the others."""
    met = list(dict.fromkeys(name for row in rows for name in row))
    parts = ([part for part in met if part.startswith(f"{name}.")] or [name] for name in met)
    return list(dict.fromkeys(part for each in parts for part in each))


def tabulate(readouts: Mapping[str, Any]) -> str:
    """The readouts as two columns of text."""

    def show(value: Readout) -> str:
        return "none" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)

    rows = {name: value for name, value in flatten(readouts).items() if value or name != NOTICE}
    width = max(map(len, rows))
    return "\n".join(f"{name:{width}}  {show(value)}" for name, value in rows.items())
