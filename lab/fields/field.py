"""One function samples any field for any grid and times. A field is a formula, then a picture, then strokes."""

import math
import threading
from collections import OrderedDict
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, groupby, product
from typing import Any

import numpy as np

from lab.fields import picture
from lab.fields.footprints import POINT, Footprint, cells_around, is_rough, read_cells, widened
from lab.scene.evaluation import evaluate
from lab.scene.formula import Formula
from lab.scene.frame import PAINT_ASPECT, Frame
from lab.scene.model import Scene
from lab.scene.paint import REGIONS, TIMELESS, ImportedPicture, Stroke
from solvers.intervals.cells import Cells
from solvers.jit import Array
from solvers.raster.strokes import ADD, ELLIPSE, ERASE, MOUND, RECTANGLE, STROKE, RasterStroke, lay

CACHE_BYTES = 48 * 2**20
CHUNK_SAMPLES = 2**18
MIDWAY, ON_THE_LINE = np.array([0.5]), np.zeros(1)
_ONE = Formula("1")
_SHAPES = {"stroke": STROKE, "rectangle": RECTANGLE, "ellipse": ELLIPSE}
_PICTURED = {
    "cost.walls": (picture.has_walls, picture.walls_at),
    "cost.running": (picture.has_cost, picture.cost_at),
}


@dataclass(frozen=True)
class Field:
    """A number at each place and time. `axis` picks one component of a drift or the noise.

    `span` is None, or says that the strokes are just those that stand in that span between the `switches`.
    A `coarse` field has coarser tables and walls, as will do for a preview.
    """

    name: str
    frame: Frame
    formula: Formula | None
    strokes: tuple[Stroke, ...]
    axis: int = 0
    picture: ImportedPicture | None = None
    span: int | None = None
    coarse: bool = False

    @classmethod
    def of(cls, scene: Scene, name: str, axis: int = 0) -> Field:
        """The field of a scene at a key, such as "cost.running". It is zero if the scene has no such key."""
        formula = scene.formulas.get(name) or scene.formulas.get(f"{name}[{axis}]")
        picture = scene.imported_picture
        picture = picture if picture and name in _PICTURED and _PICTURED[name][0](picture) else None
        return cls(name, scene.frame, formula, scene.strokes_on(name), axis, picture)

    def __hash__(self) -> int:
        return hash((self.name, self.formula, len(self.strokes), self.strokes[-1:]))

    @cached_property
    def is_zero(self) -> bool:
        return self.formula is None and self.picture is None and all(stroke.erase for stroke in self.strokes)

    @property
    def jumps(self) -> bool:
        return bool(self.formula and self.formula.jumps) or (bool(self.strokes or self.picture) and not self.is_zero)

    @property
    def jumps_in_space(self) -> bool:
        return self.jumps and bool(self.strokes or self.picture or (self.formula and self.formula.jumps_in_space))

    @cached_property
    def is_sharp(self) -> bool:
        """Whether it has jumps, kinks or features so narrow that samples at the centres of a grid may miss them."""
        if self.name == "world.potential" and not self.is_zero:  # paint on it is smooth
            narrow = any(each.erase or 0 < (each.radius or 0) < self.frame.length / 50 for each in self.strokes)
            return narrow or bool(self.formula and is_rough(self.name, self.formula, self.frame))
        return self.jumps_in_space or bool(self.formula and is_rough(self.name, self.formula, self.frame))

    @cached_property
    def varies(self) -> bool:
        """Whether it changes with time."""
        if self.name in TIMELESS or self.is_zero:
            return False
        painted_in_time = not self.frame.planar and any(s.path.points.shape[1] == 2 for s in self.strokes)
        return painted_in_time or self.switches is not None or bool(self.formula and "t" in self.formula.variables)

    @cached_property
    def switches(self) -> Array | None:
        """The rising times at which strokes come or go, if any stroke is limited to a span."""
        ends = [end for stroke in self.strokes if stroke.during for end in stroke.during]
        if not ends or self.span is not None or self.name in TIMELESS:
            return None
        shares = np.unique(ends) / self.frame.horizon
        return shares[(shares > 0) & (shares < 1)]

    def only_adds_to(self, other: Field) -> bool:
        """Whether it is the other with more paint, none of which lowers it."""
        more = self.strokes[len(other.strokes) :]
        return replace(self, strokes=self.strokes[: len(other.strokes)], coarse=other.coarse) == other and not any(
            each.erase or each.shape == "curve" or (isinstance(each.value, float) and each.value < 0) for each in more
        )

    def lasting(self, horizon: float) -> Field:
        """The same field over another horizon, in the user's units."""
        return replace(self, frame=self.frame.lasting(horizon))

    @cached_property
    def cache_key(self) -> Field:
        """What its tables depend on. The horizon is not part of that, unless the field changes with time."""
        return replace(self) if self.varies else self.lasting(1.0)  # a copy, since a cycle would keep it alive

    def at(self, time: float) -> Field:
        """The field with just the strokes that stand at a time."""
        if self.switches is None:
            return self
        span = int(self.switches.searchsorted(time, "right"))
        middle = self.frame.horizon * np.concatenate([[0], self.switches, [1]])[span : span + 2].mean()
        standing = tuple(s for s in self.strokes if not s.during or s.during[0] < middle < s.during[1])
        return replace(self, strokes=standing, span=span)

    def formula_at(self, x: Any, y: Any, time: Any) -> Any:
        """The formula alone, at reduced coordinates that broadcast together."""
        if self.formula is None:
            return np.zeros(())
        frame = self.frame
        t = frame.horizon * TIMELESS.get(self.name, time)
        return evaluate(self.name, self.formula, {"x": frame.restore(0, x), "y": frame.restore(1, y), "t": t})

    def cells(self, xs: Array, ys: Array, times: Array, over: Footprint) -> Cells:
        """The cells that samples stand for, in the user's units."""
        if self.name in TIMELESS:
            times, over = np.full(len(times), TIMELESS[self.name]), over._replace(durations=())
        return cells_around(self.frame, xs, ys, times, over)

    def sample(
        self, xs: Array, ys: Array, times: Array = MIDWAY, dtype: type = np.float64, over: Footprint = POINT
    ) -> Array:
        """Values (time, y, x) at reduced coordinates: even `xs`, rising `ys` and `times`. Do not write to them.

        Each stands for a cell of the size that it is taken `over`. A field that does not vary gives one time only.
        """
        if not self.varies:
            return _painted(self, xs, ys, MIDWAY, dtype, over._replace(durations=()))
        if not self.frame.planar:
            return _painted(self, xs, ys, times, dtype, over)
        if self.switches is not None:
            values: Array = np.empty((len(times), len(ys), len(xs)), dtype)
            spans = self.switches.searchsorted(times, "right")
            for within in (spans == span for span in np.unique(spans)):
                some = over._replace(durations=tuple(compress(over.durations, within)))
                values[within] = self.at(times[within][0]).sample(xs, ys, times[within], dtype, some)
            return values
        values = _unpainted(replace(self, picture=None), xs, ys, times, dtype, over)
        if self.strokes or self.picture:
            # Paint stands still over a formula that moves, so it is laid once and used at every time.
            values *= self.unerased.sample(xs, ys, dtype=dtype)
            values += replace(self, formula=None).sample(xs, ys, dtype=dtype, over=over)
        return values

    def sample_rows(self, xs: Array, ys: Array, rows: slice, dtype: type, over: Footprint) -> Array:
        """Some rows of `sample`, of a field that does not vary. The last stroke is laid on those alone."""
        over = over._replace(durations=())
        return _with_strokes(
            self, self.strokes[-1:], _settled(self, xs, ys, MIDWAY, dtype, over)[:, rows], (xs, ys[rows], MIDWAY), over
        )

    def sample_columns(self, xs: Array, times: Array, columns: slice, dtype: type, over: Footprint) -> Array:
        """As `sample_rows`, for a stretch of a line that varies."""
        settled = _settled(self, xs, ON_THE_LINE, times, dtype, over)[:, :, columns]
        return _with_strokes(self, self.strokes[-1:], settled, (xs[columns], ON_THE_LINE, times), over)

    def growth_from(self, former: Field) -> tuple[float, float] | None:
        """If this is the former field with its last stroke drawn further, the span of the last axis that it gains."""
        if (
            not (self.strokes and former.strokes)
            or self.varies == self.frame.planar
            or self.frame.periods[self.frame.planar]
        ):
            return None
        last, was = self.strokes[-1], former.strokes[-1]
        count, alike = (
            len(was.path.points),
            replace(self, strokes=(*self.strokes[:-1], last.model_copy(update={"path": was.path}))),
        )
        if last.shape != "stroke" or alike != former or not np.array_equal(last.path.points[:count], was.path.points):
            return None
        if last.path.points.shape[1] == 1:
            return None
        mark = mark_of(self, last)
        gained = mark.points[count - 1 :, self.frame.dimensions - 1]
        return float(gained.min()) - mark.radius, float(gained.max()) + mark.radius

    @property
    def unerased(self) -> Field:
        """1 wherever no stroke has cleared the formula, and otherwise 0."""
        return replace(self, formula=_ONE, picture=None, strokes=tuple(each for each in self.strokes if each.erase))


class _SampleCache:
    """The latest samples of each field on each grid, before its last stroke. So a stroke costs only itself."""

    def __init__(self) -> None:
        self._entries: OrderedDict[Hashable, tuple[tuple[Stroke, ...], Array]] = OrderedDict()
        self._lock = threading.Lock()

    def find(self, key: Hashable, strokes: tuple[Stroke, ...]) -> tuple[int, Array] | None:
        """Samples that hold some first few of these strokes, and how many."""
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            laid, samples = self._entries[key]
        return (len(laid), samples) if strokes[: len(laid)] == laid else None

    def keep(self, key: Hashable, strokes: tuple[Stroke, ...], samples: Array) -> None:
        with self._lock:
            self._entries[key] = strokes, samples
            while sum(held.nbytes + 2**14 for _, held in self._entries.values()) > CACHE_BYTES:
                self._entries.popitem(last=False)

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()


_sample_cache = _SampleCache()
forget_samples = _sample_cache.clear


def _unpainted(field: Field, xs: Array, ys: Array, times: Array, dtype: type, over: Footprint) -> Array:
    values: Array = np.empty((len(times), len(ys), len(xs)), dtype)
    if field.formula and field.formula.variables and over.has_extent:
        if field.name not in REGIONS:
            _sample_formula(field, xs, ys, times, values)
        read_cells(field.name, field.formula, field.cells(xs, ys, times, over), over, values)
    else:
        _sample_formula(field, xs, ys, times, values)
    if field.picture:
        values += _PICTURED[field.name][1](field.picture, field.frame.restore(0, xs), field.frame.restore(1, ys))
    return values


def _sample_formula(field: Field, xs: Array, ys: Array, times: Array, out: Array) -> None:
    rows = max(1, CHUNK_SAMPLES // len(xs))
    layers = max(1, rows // len(ys))
    for k in range(0, len(times), layers):
        for j in range(0, len(ys), rows):
            part = field.formula_at(xs, ys[j : j + rows, None], times[k : k + layers, None, None])
            out[k : k + layers, j : j + rows] = part


def _painted(field: Field, xs: Array, ys: Array, times: Array, dtype: type, over: Footprint) -> Array:
    return _with_strokes(field, field.strokes[-1:], _settled(field, xs, ys, times, dtype, over), (xs, ys, times), over)


def _settled(field: Field, xs: Array, ys: Array, times: Array, dtype: type, over: Footprint) -> Array:
    """With all but the last stroke."""
    over = over if field.formula else over._replace(coldness=0.0)
    grid = (len(xs), xs[0], xs[-1], ys.tobytes(), times.tobytes(), over)
    key = (field.name, field.axis, field.frame, field.formula, field.picture, field.span, dtype, grid)
    settled = field.strokes[:-1]
    found = _sample_cache.find(key, settled)
    laid, samples = found or (0, _unpainted(field, xs, ys, times, dtype, over))
    if not found or laid < len(settled):
        samples = _with_strokes(field, settled[laid:], samples, (xs, ys, times), over)
        _sample_cache.keep(key, settled, samples)
    return samples


def _with_strokes(
    field: Field, strokes: tuple[Stroke, ...], under: Array, axes: tuple[Array, Array, Array], over: Footprint
) -> Array:
    if not strokes:
        return under
    samples, (xs, ys, times) = under.copy(), axes
    rows = ys if field.frame.planar else times * PAINT_ASPECT
    for curves, some in groupby(strokes, lambda stroke: stroke.shape == "curve"):
        if not curves:
            marks = [widened(mark_of(field, stroke), over, field.name in REGIONS) for stroke in some]
            marks = (
                [image for mark in marks for image in _images(mark, field.frame)] if any(field.frame.periods) else marks
            )
            lay(marks, xs, rows, samples.reshape(-1, len(xs)))
        for curve in some if curves else ():
            places, (along, heights) = (
                field.frame.restore(0, xs),
                curve.path.points[curve.path.points[:, 0].argsort()].T,
            )
            covered = (places >= along[0]) & (places <= along[-1])
            samples[..., covered] = np.interp(places[covered], along, heights)
    return samples


def _images(mark: RasterStroke, frame: Frame) -> list[RasterStroke]:
    """A mark, moved by each number of periods that leaves some of it in the world."""
    low, high = mark.points.min(axis=0) - mark.radius, mark.points.max(axis=0) + mark.radius
    shifts = [
        period * np.arange(max(-np.floor(high[axis] / period), -2), min(1 - np.floor(low[axis] / period), 3))
        if period
        else [0.0]
        for axis, period in enumerate(frame.periods)
    ]
    return [mark._replace(points=mark.points + shift) for shift in product(*shifts)]


def mark_of(field: Field, stroke: Stroke) -> RasterStroke:
    """A stroke in reduced coordinates, as the rasteriser takes it."""
    frame, points, shape = field.frame, stroke.path.points, _SHAPES[stroke.shape]
    radius = (stroke.radius or 0.0) / frame.length if shape == STROKE else 0.0
    x = (points[:, -1] - frame.origin[0]) / frame.length
    if frame.planar:
        reduced = (points - frame.origin) / frame.length
    elif points.shape[1] == 2 and field.name not in TIMELESS:
        reduced = np.column_stack([x, points[:, 0] / frame.horizon * PAINT_ASPECT])
    elif shape == STROKE:
        reduced = _at_all_times(x.min(), x.max(), radius)
    else:
        reduced, shape = np.column_stack([x, [-1e6, 1e6]]), RECTANGLE
    value = stroke.value[field.axis] if isinstance(stroke.value, tuple) else stroke.value
    if field.name == "world.noise" and value:  # its paint is kept as a log, so that factors multiply
        value = math.log(value)
    # A potential with a sharp edge would have no gradient to follow.
    mode = ERASE if stroke.erase else MOUND if field.name in ("world.potential", "world.noise") else ADD
    return RasterStroke(reduced, radius, 1.0 if value is None else value, mode, shape)


def _at_all_times(low: float, high: float, radius: float) -> Array:
    """A zigzag that covers a stretch of x from before the start until after the horizon."""
    low, high = np.clip([low, high], -radius, 1 + radius)
    xs = np.linspace(low, high, min(int((high - low) / radius), 4096) + 2)
    ends = np.resize([-1.0, 2 * PAINT_ASPECT, 2 * PAINT_ASPECT, -1.0], 2 * len(xs))
    return np.column_stack([np.repeat(xs, 2), ends])
