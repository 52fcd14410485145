"""A velocity field on hat functions, fitted to steps by weighted least squares. Its layers divide time evenly."""

import numpy as np

from solvers.jit import Array, kernel
from solvers.mesh import Mesh, between_centres, per_unit
from solvers.paths.tables import layer


class HatFit:
    """The hats stand on the centres of a mesh, so a fitted table is read like any drift."""

    def __init__(self, mesh: Mesh, layers: int) -> None:
        self._mesh = mesh
        self._normal, self._moments = np.zeros((layers, mesh.size, mesh.size)), np.zeros((layers, mesh.size, 2))

    def add(self, times: Array, paths: Array, pushes: Array, weights: Array) -> None:
        """pushes: (time, 2, path) what the field and the noise added to each step; NaN where there was no step."""
        _add(self._mesh, times, paths, pushes, weights, self._normal, self._moments)

    def forget(self, share: float) -> None:
        """Discount all that has been seen by a `share`."""
        self._normal *= 1 - share
        self._moments *= 1 - share

    def solve(self, noise: float, speed: float, former: Array | None = None) -> Array:
        """(layers, 2, ny, nx). The prior is that the field is the `former` one plus a smooth one of about this `speed`,
        which changes less with time than with place."""
        mesh, layers = self._mesh, len(self._normal)
        former = np.zeros((layers, 2, *mesh.shape), np.float32) if former is None else former
        residuals = self._moments - self._normal @ former.reshape(layers, 2, -1).swapaxes(1, 2)
        along_x, along_y = (np.diff(np.eye(cells), axis=0) * cells / 6 for cells in (mesh.nx, mesh.ny))
        rough = np.kron(np.eye(mesh.ny), along_x.T @ along_x) + np.kron(along_y.T @ along_y, np.eye(mesh.nx))
        prior = (np.eye(mesh.size) + rough) * (2 * noise * 6**mesh.planar * 6 / (mesh.size * speed**2))
        lasting = np.linalg.solve(self._normal.sum(axis=0) + prior, residuals.sum(axis=0))
        change = lasting + (layers > 1) * np.linalg.solve(self._normal + 4 * prior, residuals - self._normal @ lasting)
        return np.ascontiguousarray(former + change.swapaxes(1, 2).reshape(former.shape), np.float32)


@kernel
def _add(mesh: Mesh, times: Array, paths: Array, pushes: Array, weights: Array, normal: Array, moments: Array) -> None:
    per_x, per_y = per_unit(mesh.nx, mesh.width), per_unit(mesh.ny, mesh.height)
    for tick in range(len(pushes)):
        dt, now = times[tick + 1] - times[tick], layer(normal, times[tick])
        for p in range(len(weights)):
            if not (weights[p] > 1e-4 and np.isfinite(pushes[tick, 0, p])):
                continue
            i0, i1, across = between_centres(paths[tick, 0, p], per_x, mesh.nx)
            j0, j1, up = between_centres(paths[tick, 1, p], per_y, mesh.ny)
            up = up if mesh.height > 0 else np.float32(0)
            hats = j0 * mesh.nx + i0, j0 * mesh.nx + i1, j1 * mesh.nx + i0, j1 * mesh.nx + i1
            heights = (1 - across) * (1 - up), across * (1 - up), (1 - across) * up, 1.0 * across * up
            for one in range(4 if mesh.height > 0 else 2):
                share = weights[p] * heights[one]
                moments[now, hats[one], 0] += share * pushes[tick, 0, p]
                moments[now, hats[one], 1] += share * pushes[tick, 1, p]
                for other in range(4 if mesh.height > 0 else 2):
                    normal[now, hats[one], hats[other]] += share * heights[other] * dt
