"""An edit is data: it sets a dotted key. Widgets, --set, suggestions and undo all change scenes this way."""

import re
from collections.abc import Mapping
from typing import Any, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from lab.errors import InputError, suggestion
from lab.scene.evaluation import check_values
from lab.scene.experiment_list import DEFAULT_EXPERIMENT, EXPERIMENTS
from lab.scene.keys import field_at, is_place, keys_of, parts_of, table_in
from lab.scene.model import Scene
from lab.scene.schema import all_names_on_view, declarations, is_default, names_on_view, scene_type
from lab.scene.types import Table
from lab.scene.view import ShadingName

MOST_FAULTS_SHOWN = 8
OWN_TO_AN_EXPERIMENT = ("view.layers", "view.panels", "view.field", "view.split", "view.range")
"""A change of experiment resets these, unless it sets them too."""
Changes = Mapping[str, Any]
"""Values by dotted key. None removes a key; a number in a key picks an item of a list, or adds one at its end."""

_PLACING = ("world.x", "world.y", "world.noise", "world", "start", "cost.lambda")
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
    changes, former = dict(changes or {}), _experiment_in(data)
    if (wanted := changes.get("experiment", former) or DEFAULT_EXPERIMENT) != former and wanted in EXPERIMENTS:
        data = _handed_over(data, scene_type(wanted))
        changes = dict.fromkeys(OWN_TO_AN_EXPERIMENT) | changes
    for key, value in changes.items():
        path = parts_of(key)
        if len(path) == 2 and path[0] == "parameters" and isinstance(value, int | float):
            path.append("value")  # so that the parameter keeps its range
        data = _with(data, path, value, key)
    scene = _validated(data)
    _check_view(scene)
    check_values(scene)
    return scene


def build_as[AnyScene: Scene](model: type[AnyScene], data: Any, changes: Changes | None = None) -> AnyScene:
    """As `build`, where the experiment is known."""
    scene = build(data, changes)
    assert isinstance(scene, model)
    return scene


def edited[AnyScene: Scene](scene: AnyScene, changes: Changes) -> AnyScene:
    """A scene of the same experiment, after some changes."""
    return build_as(type(scene), scene, changes)


def _experiment_in(data: Any) -> Any:
    return data.get("experiment", DEFAULT_EXPERIMENT) if isinstance(data, dict) else getattr(data, "experiment", None)


def _handed_over(data: Any, model: type[Scene]) -> Any:
    """The tables of one experiment, for another. Keys that the first could not do without go, if they are of no use."""
    if isinstance(data, Scene):
        tables = {key: _keys_in(value) if isinstance(value, Table) else value for key, value in _keys_in(data).items()}
        data = tables | {"picture": data.imported_picture}
    for key in _PLACING if isinstance(data, dict) else ():
        if not field_at(model, key) and isinstance(data.get(key.partition(".")[0]), dict):
            data = _with(data, parts_of(key), None, key)
    return data


def _validated(data: Any) -> Scene:
    name = _experiment_in(data)
    model = scene_type(name) if name in EXPERIMENTS else Scene
    try:
        return model.model_validate(data)
    except ValidationError as error:
        errors = error.errors(include_url=False)
    # Another experiment's key is passed over while it is at its default.
    extra = {".".join(map(str, each["loc"])): each["input"] for each in errors if each["type"] == "extra_forbidden"}
    if idle := [key for key, value in extra.items() if declarations(key) and is_default(key, value)]:
        for key in idle:
            data = _with(data, parts_of(key), None, key)
        return _validated(data)
    faults = list(dict.fromkeys(_describe(model, name, fault) for fault in errors))
    decisive = [fault for fault in faults if fault.startswith(("format:", "experiment:"))][:1]
    raise InputError("\n".join("\n".join(decisive or faults).splitlines()[:MOST_FAULTS_SHOWN]))


def _check_view(scene: Scene) -> None:
    """A view may name what only another experiment draws."""
    for kind, names in (("layers", scene.view.layers), ("panels", scene.view.panels)):
        own = names_on_view(scene.experiment, kind)
        for place, name in enumerate(names):
            if name not in own and name not in all_names_on_view(kind):
                raise InputError(f"view.{kind}[{place}]: there is no {name[:40]!r}; {suggestion(name.lower(), own)}")
    split, fields = scene.view.split, get_args(ShadingName)
    if split and not (scene.view.splits_layers or set(split) <= set(fields)):
        layers = ", ".join(scene.view.names("layers"))
        raise InputError(f"view.split: give two layers, from {layers}; or two fields, from {', '.join(fields)}")


def _keys_in(table: BaseModel) -> dict[str, Any]:
    values = ((key, getattr(table, name)) for key, name in keys_of(type(table)).items())
    return {key: value for key, value in values if value is not None}


def _with(node: Any, path: list[str], value: Any, key: str) -> Any:
    """A copy of `node` with one value changed. Untouched parts stay models, which are not validated again."""
    if not path:
        return value
    head, rest = path[0], path[1:]
    if isinstance(node, BaseModel):
        node = _keys_in(node)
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


def _describe(model: type[Scene], experiment: str, fault: ErrorDetails) -> str:
    table: type[BaseModel] | None = model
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
    if fault["type"] == "extra_forbidden" and declarations(key):
        return f"{key}: the {experiment} experiment has no use for it; leave it out"
    if fault["type"] == "extra_forbidden":
        return f"{key}: there is no such key; {suggestion(str(fault['loc'][-1]), known)}"
    if fault["type"] == "literal_error":
        choices = re.findall(r"'(.+?)'", fault["msg"])
        return f"{key}: there is no {str(fault['input'])[:40]!r}; {suggestion(str(fault['input']).lower(), choices)}"
    words = _PLAIN_WORDS.get(fault["type"]) or re.sub(
        r"^(Value error,|Input|Tuple|String|Dictionary) ", "", fault["msg"]
    )
    words = re.sub(r"\d{12,}", lambda digits: f"{float(digits[0]):g}", words).replace(" after validation", "")
    words = words.replace("this experiment", f"the {experiment} experiment")
    if fault["type"].startswith(("greater", "less")):
        words += f", not {str(fault['input'])[:40]}"
    return f"{key}: {words}" if key else words
