"""The scene as a union of the experiments' own models, discriminated by `experiment`."""

import functools
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from pydantic.fields import FieldInfo

from lab.scene.experiment_list import EXPERIMENTS, module_name
from lab.scene.keys import field_at, is_ignored, table_in
from lab.scene.model import Scene
from lab.scene.text import plain
from lab.scene.view import ViewSettings


@functools.cache
def scene_type(experiment: str) -> type[Scene]:
    """An experiment's model: for "t-maze", `TMazeScene` in `lab.experiments.t_maze.settings`."""
    settings = import_module(f"lab.experiments.{module_name(experiment)}.settings")
    return getattr(settings, f"{experiment.title().replace('-', '')}Scene")


def declarations(key: str) -> list[FieldInfo]:
    """Of a dotted key, in every experiment that has it."""
    return [field for name in EXPERIMENTS if (field := field_at(scene_type(name), key))]


def is_default(key: str, value: Any) -> bool:
    """Whether a value, or all that a table holds, is what some experiment takes a key to be when it is left out."""
    fields, value = declarations(key), plain(value)
    if isinstance(value, dict) and any(table_in(field.annotation) for field in fields):
        return all(is_default(f"{key}.{name}", item) for name, item in value.items())
    return any(not (field.is_required() or is_ignored(field)) and plain(field.default) == value for field in fields)


def names_on_view(experiment: str, kind: str) -> tuple[str, ...]:
    """The "layers" or the "panels" that an experiment has."""
    view: ViewSettings = scene_type(experiment).model_fields["view"].default
    return view.names(kind)


def all_names_on_view(kind: str) -> Iterator[str]:
    """Those of all the experiments, with repeats."""
    return (name for experiment in EXPERIMENTS for name in names_on_view(experiment, kind))
