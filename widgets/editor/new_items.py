"""What a new table holds before the user has changed it, and the line that stands for an item of a list."""

from typing import Any

from pydantic import BaseModel

from lab.experiments.guidance.settings import Component
from lab.planning.settings import Shove
from lab.scene.keys import read_key
from lab.scene.model import Scene
from lab.scene.paint import REGIONS, Stroke
from lab.scene.tables import Parameter
from lab.scene.text import setting_text
from lab.scene.view import Suggestion, TourStep
from widgets.drawing.numerals import number
from widgets.layers.brushes import BRUSHES, brush_of
from widgets.views import view_of

LONGEST_SUMMARY = 80


def new_item(key: str, scene: Scene) -> dict[str, Any] | None:
    (left, right), (bottom, top) = scene.ranges
    middle, lam = [float(f"{(left + right) / 2:.4g}"), float(f"{(bottom + top) / 2:.4g}")], scene.temperature or 1.0
    field = next((field for name in view_of(scene).brushes for field in BRUSHES[name].fields), "cost.running")
    stroke = {
        "on": field,
        "value": None if field in REGIONS else float(f"{20 * lam / scene.end_time:.2g}"),
        "radius": float(f"{(top - bottom) / 12:.2g}"),
        "path": f"{middle[0]:g} {middle[1]:g}" if len(scene.axes) == 2 else f"{middle[1]:g}",
    }
    starters: dict[str, dict[str, Any]] = {
        "target": {"at": middle[-len(scene.axes) :]},
        "mechanism": {"bobs": [["sin(x)", "-cos(x)"]], "rods": [[[0, 0], ["sin(x)", "-cos(x)"]]]},
        "risk": {"theta": 0},
        "shove": {
            "time": scene.end_time / 4,
            "by": [0, float(f"{(top - bottom) / 10:.2g}")][-len(scene.axes) :],
        },
        "component": {
            "at": middle,
            "spread": float(f"{(top - bottom) / 12:.2g}"),
            "label": read_key(scene, "guidance.label"),
        },
        "parameters": {"value": 1, "range": [0, 2]},
        "try": {"label": "Other noise", "set": [setting_text("seed", scene.seed + 1)]},
        "tour": {"seconds": 2, "play": 1},
        "paint": stroke,
    }
    return stroke if key.endswith(".paint") else starters.get(key.partition(".")[0])


def summary(place: str, item: BaseModel) -> str:
    match item:
        case Parameter():
            words = f"{place} = {number(item.value)}"
        case Component():
            words = f"class {item.label} at {number(item.at[0])}, {number(item.at[1])}"
        case Shove():
            words = f"by {', '.join(map(number, item.by))} at t = {number(item.time)}"
        case Suggestion():
            words = item.label
        case Stroke():
            span = f", t from {number(item.during[0])} to {number(item.during[1])}" if item.during else ""
            words = f"{_painted(item)}{span}"
        case TourStep():
            words = f"{item.seconds:.1f} s   {_deeds(item)}"
    return " ".join(words[:LONGEST_SUMMARY].split("\n"))


def _painted(stroke: Stroke) -> str:
    brush = brush_of(stroke)
    return f"{brush.label if stroke.erase or brush.fields == stroke.on else stroke.on[0]} {stroke.shape}"


def _deeds(step: TourStep) -> str:
    changes = [setting[:LONGEST_SUMMARY] for setting in step.set if not setting.startswith("view.time")]
    deeds = [
        *([_painted(step.paint)] if step.paint else []),
        *(setting.replace("=", " → ", 1) for setting in step.ramp),
        *([] if step.ramp else changes),
        *([] if step.pin is None else ["pin" if step.pin else "unpin"]),
        *([f"“{step.caption}”"] if step.caption else []),
    ]
    return ", ".join(deeds) or ("play" if step.play else "hold")
