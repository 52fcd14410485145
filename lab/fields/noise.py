"""How the noise differs by axis and by place: a number or a formula for each axis, times what has been painted."""

import functools
from dataclasses import dataclass, replace

import numpy as np

from lab.fields.field import Field
from lab.fields.footprints import Footprint
from lab.fields.tables import Layers, Resolution, layout_for, moves
from lab.fields.timeline import middles
from lab.scene.model import Scene
from solvers.jit import Array
from solvers.mesh import Mesh

CELLS = {1: 8192, 2: 384}
STRONGEST_PAINT = 14.0
"""The log of the most by which strokes, together, can multiply the noise or divide it."""


@dataclass(frozen=True)
class NoisePattern:
    """Tᵢ as a share of the scene's noise: each axis' `scale`, times its formula if it has one, times exp(`paint`)."""

    scales: tuple[float, ...]
    formulas: tuple[Field, ...]
    paint: Field

    @classmethod
    def of(cls, scene: Scene) -> NoisePattern:
        """That of a scene."""
        fields = [Field.of(scene, "world.noise", axis) for axis in range(len(scene.axes))]
        formulas = [each.formula if each.formula and each.formula.variables else None for each in fields]
        pairs = zip(scene.axes, formulas, strict=True)
        return cls(
            tuple(
                (1.0 if formula and axis.noise else axis.noise) / scene.noise if scene.noise else 1.0
                for axis, formula in pairs
            ),
            tuple(replace(each, formula=formula, strokes=()) for each, formula in zip(fields, formulas, strict=True)),
            replace(fields[0], formula=None),
        )

    @property
    def fields(self) -> tuple[Field, ...]:
        return *self.formulas, self.paint

    @property
    def is_uniform(self) -> bool:
        """Whether each axis' is the same everywhere."""
        return all(field.is_zero for field in self.fields)

    @property
    def is_isotropic(self) -> bool:
        """Whether it is the same everywhere and in every direction."""
        return self.is_uniform and min(self.scales) == 1

    def lasting(self, horizon: float) -> NoisePattern:
        """The same over another horizon, in the user's units."""
        return NoisePattern(
            self.scales, tuple(each.lasting(horizon) for each in self.formulas), self.paint.lasting(horizon)
        )

    def sample(self, xs: Array, ys: Array, times: Array, over: Footprint) -> Array:
        """(time, 2, y, x) at reduced coordinates. A line has none along y."""
        shares = np.zeros((len(times), 2, len(ys), len(xs)))
        for axis, (scale, field) in enumerate(zip(self.scales, self.formulas, strict=True)):
            shares[:, axis] = scale if field.is_zero else scale * field.sample(xs, ys, times, over=over)
        if not self.paint.is_zero:
            shares *= np.exp(np.clip(self.paint.sample(xs, ys, times), -STRONGEST_PAINT, STRONGEST_PAINT))[:, None]
        return shares

    def on(self, mesh: Mesh, ends: Array) -> Array:
        """(epoch, 2, ny, nx) in each cell, between some rising times."""
        return self.sample(mesh.xs, mesh.ys, middles(ends), Footprint.of(mesh).during(ends))

    def spreads(self, resolution: Resolution | None) -> Layers:
        """(layer, 2, ny, nx) of the roots of the shares, as particles read them."""
        return _spreads(self, resolution if moves(*self.fields) else None)


@functools.lru_cache(maxsize=3)
def _spreads(pattern: NoisePattern, resolution: Resolution | None) -> Layers:
    epochs, mesh = layout_for(pattern.fields, CELLS[pattern.paint.frame.dimensions], resolution)
    spreads = np.sqrt(pattern.on(mesh, epochs)).astype(np.float32)
    if not mesh.planar:
        spreads[:, 1] = spreads[:, 0]  # so that the lesser of the two says whether there is noise
    return Layers(epochs, spreads)
