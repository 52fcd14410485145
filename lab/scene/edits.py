"""An edit is data: it sets a dotted key. Widgets, --set, suggestions and undo all change scenes this way."""

import re
from collections.abc import Mapping
from typing import Any, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from lab.errors import InputError, suggestion
from lab.scene.keys import is_place, keys_of, parts_of, table_in
from lab.scene.model import Scene
from lab.scene.probe import check_values

MOST_FAULTS_SHOWN = 8
OWN_TO_AN_EXPERIMENT = ("view.layers", "view.panels", "view.field")
"""A change of experiment resets these, unless it sets them too."""
Changes = Mapping[str, Any]
"""Values by dotted key. None removes a key; a number in a key picks an item of a list, or adds one at its end."""

_PLAIN_WORDS = {
    "missing": "is missing; add it",
    "float_type": "should be a number, without quotes",
    "int_type": "should be a whole number, without quotes",
    "bool_type": "should be true or false",
    "string_type": "should be text in quotes",
    "tuple_type": "should be a list in square brackets",
    "dict_type": "should be a table of keys",
    "model_type": "should be a table of keys",
}


def build(data: Any, changes: Changes | None = None) -> Scene:
    """A scene from a preset's tables, or from another scene, after some changes. Raises InputError with every fault."""
    changes = dict(changes or {})
    former = data.get("experiment", "steer") if isinstance(data, dict) else getattr(data, "experiment", None)
    if changes.get("experiment", former) != former:
        changes = dict.fromkeys(OWN_TO_AN_EXPERIMENT) | changes
    for key, value in changes.items():
        path = parts_of(key)
        if len(path) == 2 and path[0] == "parameters" and isinstance(value, int | float):
            path.append("value")  # so that the parameter keeps its range
        data = _with(data, path, value, key)
    try:
        scene = Scene.model_validate(data)
    except ValidationError as error:
        faults = list(dict.fromkeys(_describe(fault) for fault in error.errors(include_url=False)))
        decisive = [fault for fault in faults if fault.startswith(("format:", "experiment:"))][:1]
        raise InputError("\n".join("\n".join(decisive or faults).splitlines()[:MOST_FAULTS_SHOWN])) from None
    check_values(scene)
    return scene


def _with(node: Any, path: list[str], value: Any, key: str) -> Any:
    """A copy of `node` with one value changed. Untouched parts stay models, which are not validated again."""
    if not path:
        return value
    head, rest = path[0], path[1:]
    if isinstance(node, BaseModel):
        node = {alias: getattr(node, name) for alias, name in keys_of(type(node)).items()}
    if isinstance(node, list | tuple) or (node is None and is_place(head)):
        items = list(node or ())
        if not is_place(head) or int(head) > len(items):
            raise InputError(f"{key}: {head} is not a place in this list; give a number from 0 to {len(items)}")
        index = int(head)
        item = _with(items[index] if index < len(items) else None, rest, value, key)
        return items[:index] + ([] if item is None else [item]) + items[index + 1 :]
    if isinstance(node, int | float) and key.startswith("parameters."):
        node = {"value": node}
    if not isinstance(node, dict | None):
        raise InputError(f"{key}: what comes before .{head} is a value, not a table")
    table = dict(node or {})
    table[head] = _with(table.get(head), rest, value, key)
    return {name: item for name, item in table.items() if item is not None}


def _describe(fault: ErrorDetails) -> str:
    table: type[BaseModel] | None = Scene
    key, known, named = "", [], False
    for part in fault["loc"]:
        if isinstance(part, int):
            key += f"[{part}]"
        elif named:
            key, named = f"{key}.{part}", False
        elif table:  # past the last table, the rest names branches of a union
            key, names = f"{key}.{part}".lstrip("."), keys_of(table)
            known = list(names)
            holds = table.model_fields[names[part]].annotation if part in names else None
            table, named = table_in(holds), get_origin(holds) is dict
    if fault["type"] == "extra_forbidden":
        return f"{key}: there is no such key; {suggestion(str(fault['loc'][-1]), known)}"
    if fault["type"] == "literal_error":
        choices = re.findall(r"'(.+?)'", fault["msg"])
        return f"{key}: there is no {str(fault['input'])[:40]!r}; {suggestion(str(fault['input']).lower(), choices)}"
    words = _PLAIN_WORDS.get(fault["type"]) or re.sub(
        r"^(Value error,|Input|Tuple|String|Dictionary) ", "", fault["msg"]
    )
    words = re.sub(r"\d{12,}", lambda digits: f"{float(digits[0]):g}", words).replace(" after validation", "")
    if fault["type"].startswith(("greater", "less")):
        words += f", not {str(fault['input'])[:40]}"
    return f"{key}: {words}" if key else words
