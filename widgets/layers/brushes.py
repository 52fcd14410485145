"""The brushes, and the stroke that a drag with one of them makes."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from PySide6.QtCore import QLineF, QPointF

from lab.scene.discrete import DiscreteScene
from lab.scene.model import Scene
from lab.scene.paint import TIMELESS, Stroke
from widgets.drawing.numerals import rounded
from widgets.drawing.viewport import Viewport
from widgets.layers.strip import Strip, value_at

OUTSET = 0.03
"""On a line, the eraser clears the start's region when it begins within this share of the horizon."""
LEAST_MOVE = 1.5
"""A point nearer than this many pixels to the last one adds nothing to a stroke."""


@dataclass(frozen=True)
class Brush:
    """`strength` is its usual value, in a unit that suits the scene. Some brushes have none."""

    label: str
    shortcut: str
    help: str
    colour: str
    fields: tuple[str, ...]
    strength: float | None = None


BRUSHES = {
    "inspect": Brush("Inspect", "Q", "Click a cell to see its Q values, or a particle to pick it", "text", ()),
    "penalty": Brush("Penalty", "P", "Paint a cost for lingering", "penalty", ("cost.running",), 8),
    "reward": Brush("Reward", "R", "Paint a reward for lingering", "reward", ("cost.running",), -1),
    "payoff": Brush(
        "Payoff", "D", "Draw the payoff: on a line, as a curve on the strip", "terminal", ("cost.terminal",), 1
    ),
    "wall": Brush("Wall", "W", "Paint a wall, which no particle crosses", "wall", ("cost.walls",)),
    "terminal": Brush("Terminal", "T", "Paint a cost for ending here", "terminal", ("cost.terminal",), 2),
    "goal": Brush("Goal", "G", "Paint a goal, which ends a path on arrival", "terminal", ("cost.goal",)),
    "pit": Brush("Pit", "X", "Paint a pit, which ends the episode", "penalty", ("cost.pit",)),
    "ruin": Brush("Ruin", "W", "Paint ruin, which ends a path on arrival", "wall", ("cost.walls",)),
    "hill": Brush("Hill", "U", "Raise the potential", "passive", ("world.potential",), 2),
    "noise": Brush(
        "Noise", "A", "Multiply the noise: above 1 is rough, and below is calm", "passive", ("world.noise",), 5
    ),
    "start": Brush("Start", "S", "Paint a region for the crowd to start from", "text", ("start.region",)),
    "end": Brush("End", "N", "Paint a region for the crowd to end in", "terminal", ("end.region",)),
    "ice": Brush("Ice", "K", "Paint ice, on which there is little grip", "text", ("world.ice",)),
    "shove": Brush("Shove", "V", "Drag anywhere to push the vehicle that way", "text", ()),
    "eraser": Brush("Eraser", "E", "Clear any paint", "text", ()),
}
ERASER, PAYOFF, SHOVE, INSPECT = (BRUSHES[name] for name in ("eraser", "payoff", "shove", "inspect"))
ON_STRIP = (("cost.terminal",), ("end.region",))

SHAPES = {"freehand": "F", "line": "I", "rectangle": "B", "ellipse": "O"}
"""With the shortcut of each."""


class Tool(NamedTuple):
    """All that decides a stroke but its path. `size` is the radius as a share of the world's longer side.

    `fields` are the brush's own, or for the eraser all that can be cleared.
    """

    brush: Brush
    fields: tuple[str, ...]
    value: float | None
    size: float
    shape: str
    during: tuple[float, float] | None


def brush_of(stroke: Stroke) -> Brush:
    if stroke.erase or stroke.shape == "curve":
        return ERASER if stroke.erase else PAYOFF
    if stroke.on == ("cost.running",) and isinstance(stroke.value, float) and stroke.value < 0:
        return BRUSHES["reward"]
    return next(
        (each for each in BRUSHES.values() if each.fields == stroke.on and each is not PAYOFF), BRUSHES["penalty"]
    )


class Curve:
    """A payoff while it is drawn on the strip. Going back over a stretch draws it again."""

    is_empty = True

    def __init__(self, strip: Strip, viewport: Viewport, start: QPointF) -> None:
        self._strip = strip
        self._points = [self._read(viewport, start)]
        self._last = self._points[0][0]

    @property
    def stroke(self) -> dict[str, Any]:
        return {
            "on": "cost.terminal",
            "shape": "curve",
            "path": ", ".join(f"{x:.15g} {v:.15g}" for x, v in self._points),
        }

    def extend(self, viewport: Viewport, point: QPointF, shift: bool) -> bool:
        x, value = self._read(viewport, point)
        low, high = sorted((self._last, x))
        kept = [each for each in self._points if each[0] != x and not low < each[0] < high]
        self._points, self._last = sorted([*kept, (x, value)]), x
        return len(self._points) > 1

    def _read(self, viewport: Viewport, point: QPointF) -> tuple[float, float]:
        (bottom, top), (low, high) = viewport.ranges[1], self._strip.ends or (0, 1)
        x, value = (
            viewport.in_units(*viewport.from_canvas(point))[1],
            value_at(self._strip, viewport.strip.left(), point.x()),
        )
        return rounded(x, (top - bottom) / 500), rounded(value, (high - low) / 100)


class Trail:
    """A stroke while it is drawn. On a steady line it stands at all times, and in a grid world it keeps to cells."""

    def __init__(self, tool: Tool, viewport: Viewport, start: QPointF, scene: Scene) -> None:
        frame, fields, erasing = viewport.frame, tool.fields, tool.brush is ERASER
        during = tool.during if frame.planar and not set(fields) <= set(TIMELESS) else None
        if erasing and (during or not frame.planar):
            # Each field is erased where it is shown.
            across = 0.5 if during else viewport.from_canvas(start)[0]
            here = 1.0 if across > 1 else 0.0 if across < OUTSET and "start.region" in fields else 0.5
            timed = [name for name in fields if not (during and name in TIMELESS)]
            fields = tuple(name for name in timed if TIMELESS.get(name, 0.5) == here) or fields
        self._only_x = not frame.planar and (scene.is_steady or set(fields) <= set(TIMELESS))
        self._shape = tool.shape
        self._settings: dict[str, Any] = {"on": fields, "during": during}
        self._settings |= {"erase": True} if erasing else {"value": tool.value}
        boxed = tool.shape in ("rectangle", "ellipse")
        self._snap = (0.5 if boxed else 0.0) if isinstance(scene, DiscreteScene) else None
        radius = max(tool.size * frame.length, 0.5 * isinstance(scene, DiscreteScene))
        self._settings |= {"shape": tool.shape} if boxed else {"radius": float(f"{radius:.3g}")}
        self._points = [self._written(viewport, start)] * (1 + boxed)
        self._start = self._last = start
        self._straight = boxed

    @property
    def stroke(self) -> dict[str, Any]:
        return self._settings | {"path": ", ".join(self._points)}

    @property
    def is_empty(self) -> bool:
        """A rectangle or an ellipse is nothing until it has been dragged open."""
        return "shape" in self._settings and self._start == self._last

    def extend(self, viewport: Viewport, point: QPointF, shift: bool) -> bool:
        """Carry the stroke on to a point, and say if that changed it.

        With `shift`, a freehand stroke runs straight, a line keeps to a multiple of 45°, and a box is square.
        """
        if QLineF(self._last, point).length() < LEAST_MOVE:
            return False
        self._last, straight = point, shift or self._shape != "freehand"
        if straight and self._straight:
            self._points.pop()
        written = self._written(viewport, self._constrained(point) if shift else point)
        if not straight and written == self._points[-1]:
            return False
        self._points.append(written)
        self._straight = straight
        return True

    def _constrained(self, point: QPointF) -> QPointF:
        line = QLineF(self._start, point)
        if self._shape == "line":
            line.setAngle(45 * round(line.angle() / 45))
        elif self._shape != "freehand":
            line.setAngle(45 + 90 * (line.angle() // 90))
        return line.p2()

    def _written(self, viewport: Viewport, point: QPointF) -> str:
        place = viewport.in_units(*viewport.from_canvas(point))
        if self._snap is not None:  # a stroke to the centres, and a box to the corners
            return " ".join(f"{round(at + self._snap) - self._snap:g}" for at in place)
        words = [
            f"{rounded(at, (high - low) / 2000):.15g}" for at, (low, high) in zip(place, viewport.ranges, strict=True)
        ]
        return " ".join(words[self._only_x :])
