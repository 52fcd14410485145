"""Finding the faces of walls and goals. Bounds on the formula show where to look, so none is too thin to be found."""

import functools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lab.errors import InputError
from lab.fields.field import Field
from lab.fields.footprints import Footprint
from lab.fields.programs import program_of
from lab.fields.tables import USUAL_FINENESS, Resolution, moves
from lab.fields.timeline import INSTANT, at_instant, middles, timeline_of
from solvers.intervals.arithmetic import CROSSING, bounds
from solvers.intervals.cells import boxes_of, rough_cells, witnesses
from solvers.jit import Array
from solvers.mesh import Mesh
from solvers.walls import BEFORE_THE_EDGE, PAST_THE_EDGE, Faces, Walls, assemble, no_walls, with_images

STILL_PIXELS = {1: 65_536, 2: 2048}
COARSE_PIXELS = {1: 4096, 2: 512}
SWITCHING_PIXELS = 3e7
"""In all the epochs of walls that only come and go, up to as many in each as still walls have."""
MOVING_PIXELS = {1: 4096, 2: 384}
PIXELS_AT_ONCE = 2**21
BISECTIONS = 10
THINNEST = 1e-12


def wall_faces(field: Field, resolution: Resolution | None = None) -> Walls:
    """Of the walls, or of a goal."""
    return _moving_faces(field, resolution) if resolution and moves(field) else _wall_faces(field.cache_key)


@functools.lru_cache(maxsize=8)
def _wall_faces(field: Field) -> Walls:
    frame = field.frame
    if field.is_zero:
        return no_walls(frame.width, frame.height)
    epochs, dimensions = timeline_of(field).epochs(2 * USUAL_FINENESS[frame.dimensions]), frame.dimensions
    affordable = int((SWITCHING_PIXELS / (len(epochs) - 1)) ** (1 / dimensions))
    pixels = min(max(0 if moves(field) else affordable, MOVING_PIXELS[dimensions]), STILL_PIXELS[dimensions])
    if field.coarse:
        pixels = min(
            pixels, max(COARSE_PIXELS[dimensions], *(field.picture.data.levels.shape if field.picture else [0]))
        )
    return _traced(field, Mesh.covering(frame.width, frame.height, pixels), epochs)


@functools.lru_cache(maxsize=8)
def _moving_faces(field: Field, resolution: Resolution) -> Walls:
    grid, epochs = resolution
    # With an odd number of pixels to a cell, a line of them runs through each centre.
    pieces = int(MOVING_PIXELS[field.frame.dimensions] / max(grid.shape)) | 1
    return _traced(field, grid.divided(pieces, pieces), np.array(epochs))


def _traced(field: Field, raster: Mesh, epochs: Array) -> Walls:
    times, brief = middles(epochs), np.diff(epochs) < 2.5 * INSTANT
    batches, lasting = [], np.flatnonzero(~brief)
    for some in np.array_split(lasting, max(min(raster.size * len(lasting) // PIXELS_AT_ONCE, len(lasting)), 1)):
        batches.append((field, some))
    for epoch in np.flatnonzero(brief):
        time = round(times[epoch]) if epoch in (0, len(times) - 1) else times[epoch]
        formula = field.formula and at_instant(field.formula, time, field.frame)
        batches.append((replace(field, formula=formula), np.array([epoch])))
    found = [
        faces._replace(epoch=some[faces.epoch]) for each, some in batches for faces in _faces(each, raster, times[some])
    ]
    for axis in np.flatnonzero(field.frame.periods).tolist():
        found = with_images(found, axis, field.frame.periods[axis])
    return assemble(raster, epochs.copy(), found, timeline_of(field).events)


def _faces(field: Field, raster: Mesh, times: Array) -> Iterator[Faces]:
    over = Footprint.of(raster, "centre")
    mask = np.broadcast_to(field.sample(raster.xs, raster.ys, times, np.bool_, over), (len(times), *raster.shape))
    thin = [*_thin_faces(field, raster, times, mask)] if field.formula else []
    if field.formula and raster.planar:
        mask, thin = _with_slanted(field, raster, times, mask, thin)
        mask = _with_specks(field, raster, times, mask, thin)
    yield from thin
    for axis, pixel in enumerate(raster.spacings):
        changed = np.diff(mask, axis=2 - axis, prepend=False, append=False)
        epoch, row, column = np.unravel_index(np.flatnonzero(changed), changed.shape)
        line, place = (column, row) if axis else (row, column)
        faces = Faces(axis, epoch, line, place * pixel)
        if field.formula:
            faces = _bisected(field, raster, times, faces._replace(position=faces.position - pixel / 2), pixel)
        faces.position[place == 0] = BEFORE_THE_EDGE
        faces.position[place == raster.shape[1 - axis]] = PAST_THE_EDGE
        yield faces


def _bisected(
    field: Field, raster: Mesh, times: Array, starts: Faces, lengths: Array | float, halvings: int = BISECTIONS
) -> Faces:
    """Where the formula changes between each start and so far on; or half way, if it does not."""
    axis, side = starts.axis, field.frame.sides[starts.axis]
    across, at = (raster.ys, raster.xs)[axis][starts.line], times[starts.epoch]

    def inside(along: Array) -> Array:
        along = np.clip(along, 1e-9 * side, (1 - 1e-9) * side)
        return field.formula_at(*((across, along) if axis else (along, across)), at) != 0

    if not len(at):
        return starts
    before, position = inside(starts.position), starts.position + lengths / 2
    movable, halfway = before != inside(starts.position + lengths), position.copy()
    for halving in range(halvings):
        position += np.where(inside(position) == before, lengths, -lengths) / 2 ** (halving + 2)
    return starts._replace(position=np.where(movable, position, halfway))


def _thin_faces(field: Field, raster: Mesh, times: Array, mask: Array) -> Iterator[Faces]:
    """Of each wall, and each gap, that lies wholly between two neighbouring pixels."""
    assert field.formula
    frame, program = field.frame, program_of(field.formula, True)
    for axis, pixel in enumerate(raster.spacings):
        count = raster.shape[1 - axis]
        ends = np.arange(count + 1) * pixel
        xs, ys = (raster.xs, ends) if axis else (ends, raster.ys)
        links = field.cells(xs, ys, times, Footprint.along(axis, pixel))
        rough = rough_cells(program, links)
        epoch, row, column = np.unravel_index(rough, (len(times), len(links.y), len(links.x)))
        line, place = (column, row) if axis else (row, column)
        lines = mask.swapaxes(1, 2) if axis else mask
        before, after = (lines[epoch, line, np.clip(each, 0, count - 1)] for each in (place - 1, place))
        for is_wall in (True, False):
            alike = np.flatnonzero((before == after) & (before != is_wall))
            within = (
                witnesses(program, boxes_of(links, rough[alike]), is_wall)[:, axis] - frame.origin[axis]
            ) / frame.length
            alike, within = alike[np.isfinite(within)], within[np.isfinite(within)]
            if len(alike) and (field.strokes or field.picture):
                layer = field.unerased if is_wall else replace(field, formula=None)
                painted = np.broadcast_to(layer.sample(raster.xs, raster.ys, times, np.bool_), mask.shape)
                painted = painted.swapaxes(1, 2) if axis else painted
                sides = (painted[epoch[alike], line[alike], np.clip(place[alike] - k, 0, count - 1)] for k in (0, 1))
                shows = (next(sides) == is_wall) & (next(sides) == is_wall)
                alike, within = alike[shows], within[shows]
            inner, link = Faces(axis, epoch[alike], line[alike], within), place[alike] * pixel
            # A wall with no thickness has no point that is surely in it, and gets the least thickness there is.
            low, high = (
                _edge_from(field, raster, times, inner, link + way * pixel / 2 - within, is_wall) for way in (-1, 1)
            )
            if not is_wall:
                _refuse_slits(field, raster, inner, high - low)
                continue
            yield inner._replace(position=np.minimum(low, within - THINNEST))
            yield inner._replace(position=np.maximum(high, within + THINNEST))


def _edge_from(field: Field, raster: Mesh, times: Array, inner: Faces, lengths: Array, is_wall: bool) -> Array:
    if not len(lengths):
        return lengths
    across = (raster.ys, raster.xs)[inner.axis][inner.line]
    point = (across, inner.position) if inner.axis else (inner.position, across)
    has_thickness = (field.formula_at(*point, times[inner.epoch]) != 0) == is_wall
    return np.where(has_thickness, _bisected(field, raster, times, inner, lengths, 30).position, inner.position)


def _refuse_slits(field: Field, raster: Mesh, gaps: Faces, widths: Array) -> None:
    """A gap that keeps its width from line to line is a doorway, and not the tip of a notch."""
    order = np.lexsort((gaps.line, (gaps.position * 64).round(), gaps.epoch))
    widths, lines = widths[order], gaps.line[order]
    even = (np.diff(lines) == 1) & (np.abs(np.diff(widths)) < 1e-3 * widths[1:]) & (widths[1:] > 1e-9)
    if even.any() and not (field.coarse or moves(field)):
        raise InputError(
            f"{field.name}: it has a gap {widths[1:][even][0] * field.frame.length:.2g} wide, and the limit is "
            f"1/{max(raster.shape):,} of the world; widen the gap, or narrow the world"
        )


def _pixels_of(raster: Mesh, faces: Faces) -> tuple[Array, Array, Array]:
    axis, epoch, line, position = faces
    place = np.clip((position / raster.spacings[axis]).astype(int), 0, raster.shape[1 - axis] - 1)
    return (epoch, place, line) if axis else (epoch, line, place)


def _with_slanted(
    field: Field, raster: Mesh, times: Array, mask: Array, thin: list[Faces]
) -> tuple[Array, list[Faces]]:
    """A thin wall that follows neither axis takes the pixels that it crosses, or a path could slip through it."""
    assert field.formula
    program, pixels = program_of(field.formula, True), field.cells(raster.xs, raster.ys, times, Footprint.of(raster))
    straight = []
    for entering, leaving in zip(thin[::2], thin[1::2], strict=True):
        where = _pixels_of(raster, entering._replace(position=(entering.position + leaving.position) / 2))
        found = bounds(program, boxes_of(pixels, np.ravel_multi_index(where, mask.shape)))
        slanted = found[:, CROSSING + 1 - entering.axis] > 0
        if slanted.any():
            mask = mask.copy()
            mask[tuple(each[slanted] for each in where)] = True
        straight += [Faces(faces.axis, *(each[~slanted] for each in faces[1:])) for faces in (entering, leaving)]
    # Those that remain must not overlap the pixels just taken.
    for k in range(0, len(straight), 2):
        middle = straight[k]._replace(position=(straight[k].position + straight[k + 1].position) / 2)
        half = raster.spacings[middle.axis] / 2
        sides = (mask[_pixels_of(raster, middle._replace(position=middle.position + way * half))] for way in (-1, 1))
        clear = ~(next(sides) | next(sides))
        straight[k : k + 2] = [Faces(faces.axis, *(each[clear] for each in faces[1:])) for faces in straight[k : k + 2]]
    return mask, straight


def _with_specks(field: Field, raster: Mesh, times: Array, mask: Array, thin: list[Faces]) -> Array:
    """A wall so small that no line meets it takes the pixel that it lies in."""
    assert field.formula
    program, pixels = program_of(field.formula, True), field.cells(raster.xs, raster.ys, times, Footprint.of(raster))
    rough = rough_cells(program, pixels)
    seen = mask.copy() if any(len(faces.line) for faces in thin) else mask
    for faces in (each for each in thin if len(each.line)):
        seen[_pixels_of(raster, faces)] = True
    epoch, row, column = np.unravel_index(rough, mask.shape)
    rows, columns = (
        np.clip(each[:, None] + np.arange(-1, 2), 0, n - 1) for each, n in ((row, raster.ny), (column, raster.nx))
    )
    lonely = rough[~seen[epoch[:, None, None], rows[:, :, None], columns[:, None]].any(axis=(1, 2))]
    specks = lonely[np.isfinite(witnesses(program, boxes_of(pixels, lonely))[:, 0])]
    if not len(specks):
        return mask
    unerased = np.broadcast_to(field.unerased.sample(raster.xs, raster.ys, times, np.bool_), mask.shape)
    mask, where = mask.copy(), np.unravel_index(specks, mask.shape)
    mask[where] = unerased[where]
    return mask
