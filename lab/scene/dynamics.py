"""The scenes whose noise may differ by axis and by place, whose axes may be periodic, and that may draw a mechanism."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, override

import numpy as np
from pydantic import Field, PlainSerializer, PlainValidator

from lab.caching import for_latest
from lab.errors import suggestion
from lab.scene.continuous import BoxScene
from lab.scene.formula import Formula
from lab.scene.frame import Axis
from lab.scene.tables import Words, World
from lab.scene.text import plain
from lab.scene.types import LARGEST, FormulaText, Range, Table, to_formula
from solvers.boundaries import PERIODIC, REFLECTING, STICKY

MOST_PARTS = 12
_SHARES = (np.arange(96) + 0.5) / 96
AxisNoise = float | Formula
Place = tuple[FormulaText, FormulaText]


def _to_axis_noise(noise: Any) -> AxisNoise:
    if isinstance(noise, bool) or not isinstance(noise, int | float):
        return to_formula(noise)
    if not 0 <= noise <= LARGEST:
        raise ValueError(f"cannot be negative, but is {noise:g}" if noise < 0 else f"should be at most {LARGEST:g}")
    return float(noise)


def _to_noise(noise: Any) -> AxisNoise | tuple[AxisNoise, ...]:
    return tuple(map(_to_axis_noise, noise)) if isinstance(noise, list | tuple) else _to_axis_noise(noise)


class DynamicWorld(World):
    """Where the particle moves, and how it moves when left alone."""

    noise: Annotated[AxisNoise | tuple[AxisNoise, ...], PlainValidator(_to_noise), PlainSerializer(plain)] = Field(  # type: ignore[assignment]
        title="Noise T",
        description="Each step has variance 2T·dt. A number or a formula, or a list with one of either for each axis. "
        "An axis with no noise has no control.",
    )
    periodic: Words = Field(default=(), title="Periodic", description="The axes that wrap round. The others reflect.")


class Mechanism(Table):
    """A drawing of the machine that the state describes. Each place in it is two formulas of the state and t."""

    x: Range = Field(default=(-1.25, 1.25), title="x range", description="What the drawing shows across.")
    y: Range = Field(default=(-1.25, 1.25), title="y range", description="What the drawing shows up.")
    bobs: tuple[Place, ...] = Field(
        min_length=1, max_length=MOST_PARTS, title="Bobs", description="A place for each. The control pushes the first."
    )
    rods: tuple[tuple[Place, Place], ...] = Field(
        default=(), max_length=MOST_PARTS, title="Rods", description="For each, the places of its two ends."
    )
    track: Place | None = Field(
        default=None, title="Track", description="The curve that this place traces as the axes run over their ranges."
    )


class DynamicScene(BoxScene):
    """A scene with the whole model of motion."""

    world: DynamicWorld
    mechanism: Mechanism | None = None

    @property
    def axes(self) -> tuple[Axis, ...]:
        return _axes_of(self)

    @property
    def per_axis(self) -> dict[str, Sequence[object] | None]:
        return super().per_axis | {"world.noise": self.world.noise if isinstance(self.world.noise, tuple) else None}

    @override
    def faults(self) -> Iterator[str]:
        names = [axis.name for axis in self.axes]
        for name in self.world.periodic:
            if name not in (*names, *"xy"[: len(names)]):
                yield f"world.periodic: there is no axis {name!r}; {suggestion(name, names)}"
        if not self.noise:
            yield "world.noise: no axis has any noise, so nothing can be steered; make it positive on one"
        else:
            yield from super().faults()


def _greatest_noise(scene: DynamicScene, axis: int) -> float:
    """A formula with a fault counts as 1, until that is reported."""
    given = scene.world.noise
    noise = given[min(axis, len(given) - 1)] if isinstance(given, tuple) and given else given
    if not isinstance(noise, Formula):
        return noise if isinstance(noise, float) else 1.0
    formula = scene.formulas.get("world.noise") or scene.formulas.get(f"world.noise[{axis}]")
    if not formula or formula.variables - {"x", "y", "t"}:
        return 1.0
    (left, right), (bottom, top) = scene.world.x, scene.world.y or (0, 0)
    x, y = left + (right - left) * _SHARES, bottom + (top - bottom) * _SHARES[:, None]
    values = np.asarray(formula({"x": x, "y": y, "t": scene.end_time * _SHARES[4::8, None, None]}), np.float64)
    return float(values.max()) if 0 <= values.min() <= values.max() <= LARGEST else 1.0


def _axes(scene: DynamicScene) -> tuple[Axis, ...]:
    axes, periodic = scene.world.axes_with([_greatest_noise(scene, axis) for axis in range(2)]), scene.world.periodic
    return tuple(
        axis._replace(boundary=PERIODIC if {key, axis.name} & {*periodic} else REFLECTING if axis.noise else STICKY)
        for key, axis in zip("xy", axes, strict=False)
    )


_axes_of = for_latest(8, _axes)
