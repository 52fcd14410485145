"""Drawing noise that differs by place: a mist where it is rough, and specks that jitter as much as it does."""

import numpy as np

from lab.fields.field import ON_THE_LINE
from lab.fields.footprints import POINT
from lab.fields.noise import NoisePattern
from lab.scene.model import Scene
from solvers.jit import Array
from solvers.mesh import Mesh
from solvers.raster.compositing import Surface
from widgets.drawing.context import MOST_PIXELS, DrawContext
from widgets.layers import crowds, fields
from widgets.layers.colour_scale import Shade, glow_table

CELLS, MOMENTS = 128, 64
SPACING, LONGEST_STEP = 26, 4.0
"""In the painter's units: between the specks, and a step of the one in the roughest place."""
POINTS, STEPS = 7, 96
"""A speck shows its last few points, and takes so many steps in a horizon."""
_TAPER = np.linspace(0.3, 1, POINTS - 1, dtype=np.float32)


def has_uneven_noise(scene: Scene) -> bool:
    varying = (formula.variables for key, formula in scene.formulas.items() if key.startswith("world.noise"))
    return any(varying) or not all(stroke.erase for stroke in scene.strokes_on("world.noise"))


def draw_noise(context: DrawContext) -> None:
    state, viewport, scale = context.state, context.viewport, context.scale_within(MOST_PIXELS)
    pattern = context.cache.recall("noise pattern", state.scene, None, lambda: NoisePattern.of(state.scene))
    changes = state.frame.planar and any(field.varies for field in pattern.fields)
    time = (min(int(state.time * MOMENTS), MOMENTS - 1) * changes + 0.5) / MOMENTS

    def mist() -> tuple[Array, Array]:
        spreads = _spreads(context, pattern, time)
        shade, surface = (
            Shade(0.7 * spreads.max(axis=0) ** 2, (), "", []),
            Surface(np.empty(viewport.pixels(scale), np.int32)),
        )
        fields.draw_relief(context, shade, glow_table(state.theme.passive), scale, 1, surface)
        return spreads, surface.pixels

    spreads, pixels = context.cache.recall("mist", None, (pattern, context.looks, time), mist)
    context.lay(pixels)
    homes, walks = context.cache.recall("specks", None, viewport, lambda: _specks(context))
    sides = np.array(state.frame.sides if state.frame.planar else (1.0, 1.0))[:, None]
    cells = np.array(spreads.shape[:0:-1])[:, None]
    column, row = np.clip(homes / sides * cells, 0, cells - 1).astype(int)
    recent = walks[:, (int(state.time * STEPS) + np.arange(POINTS)) % STEPS]
    across, up = homes[:, None] + recent * spreads[:, None, row, column]
    crowds.ink_lines(context, across, up, 0.9 * spreads.max(axis=0)[row, column], _TAPER)
    crowds.draw_ink(context, "muted")


def _spreads(context: DrawContext, pattern: NoisePattern, time: float) -> Array:
    """(2, row, column) across the canvas and up it, as shares of the greatest."""
    frame = context.state.frame
    mesh = Mesh.covering(frame.width, frame.height, CELLS)
    if frame.planar:
        shares = pattern.sample(mesh.xs, mesh.ys, np.array([time]), POINT)[0]
    else:
        along = pattern.sample(mesh.xs, ON_THE_LINE, (np.arange(MOMENTS) + 0.5) / MOMENTS, POINT)[:, 0, 0].T
        shares = np.array([along / 4, along])
    return np.sqrt(shares / (shares.max() or 1))


def _specks(context: DrawContext) -> tuple[Array, Array]:
    """(2, speck) where each stays, and (2, step, speck) a walk around there that ends where it began."""
    viewport, random = context.viewport, np.random.default_rng(1)
    zoom, lattice = (
        np.array(viewport.zoom)[:, None],
        np.indices(np.array(viewport.box[2:], int) // SPACING + 1).reshape(2, -1),
    )
    homes = np.array(viewport.window)[:, :1] + (lattice + random.random(lattice.shape)) * SPACING / zoom
    kicks = random.standard_normal((2, STEPS, lattice.shape[1]))
    return homes, sum(np.roll(kicks, lag, axis=1) for lag in range(3)) * (LONGEST_STEP / 1.4) / zoom[:, None]
