"""Tiles as a decision process. Its states are the cells that can be reached from the start."""

from dataclasses import dataclass

import numpy as np
lazy from scipy import ndimage

from solvers.finite.process import Process
from solvers.jit import Array

FLOOR, ICE, WALL, PIT, CLIFF, GOAL = range(6)
"""GOAL + k is a goal worth k + 1 times the usual."""
MOVES = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])
"""Across and up, for each action and for each outcome."""


@dataclass(frozen=True)
class Lattice:
    """cells: (state,) places in the flattened tiles. states: (row, column), with −1 where there is none."""

    process: Process
    cells: Array
    states: Array

    @classmethod
    def of(cls, tiles: Array, rewards: Array, start: tuple[int, int], slip: float) -> Lattice:
        """A move into a wall or off the edge stays put, and one onto a cliff goes back to the start."""
        (rows, columns), flat, home = tiles.shape, tiles.ravel(), start[0] * tiles.shape[1] + start[1]
        areas = ndimage.label(tiles <= ICE)[0]
        acting = np.flatnonzero(areas == areas[start])
        acting = acting[np.argsort(flat[acting], kind="stable")]
        aims = neighbours(acting, tiles.shape)
        aims = np.where(flat[aims] == WALL, acting, aims)
        lands, reached = np.where(flat[aims] == CLIFF, home, aims), np.zeros(rows * columns, bool)
        reached[lands] = True
        cells, states = np.append(acting, np.flatnonzero(reached & (flat > ICE))), np.full(rows * columns, -1)
        states[cells] = np.arange(len(cells))
        straight = np.eye(len(MOVES))
        icy = (1 - slip) * straight + slip / 2 * (np.roll(straight, 1, 0) + np.roll(straight, -1, 0))
        chances = np.array([straight, icy])
        process = Process.of(states[lands], rewards.ravel()[aims], flat[acting], chances, len(cells), states[home])
        return cls(process, cells, states.reshape(rows, columns))

    def on_cells(self, values: Array, elsewhere: float = np.nan) -> Array:
        """(…, row, column) from (…, state), of the first so many states."""
        plane = np.full((*values.shape[:-1], self.states.size), elsewhere, np.result_type(values, np.float32))
        plane[..., self.cells[: values.shape[-1]]] = values
        return plane.reshape(*values.shape[:-1], *self.states.shape)

    def places(self, states: Array) -> Array:
        """(…, 2, walker) columns and rows, from (…, walker)."""
        return np.stack(np.divmod(self.cells[states], self.states.shape[1])[::-1], axis=-2).astype(np.float32)


def neighbours(cells: Array, shape: tuple[int, ...]) -> Array:
    """(move, cell), where a cell at the edge is its own neighbour."""
    row, column = np.divmod(cells, shape[1])
    return np.clip(row + MOVES[:, 1:], 0, shape[0] - 1) * shape[1] + np.clip(column + MOVES[:, :1], 0, shape[1] - 1)
