from itertools import product

import numpy as np
import pytest
from scipy.linalg import expm

from solvers.grid.chain import Chain, Killing, build_chain
from solvers.grid.cut_cells import cut_cells_on
from solvers.grid.steady_state import solve_steady
from solvers.grid.step_weights import build_step
from solvers.grid.time_stepping import Method, Schedule, Segment, Stepper
from solvers.mesh import Mesh
from solvers.walls import Faces, assemble, no_walls

NOISE = 0.05


def chain_on(mesh, rate, drift=0.0, walls=None):
    grids = [mesh, mesh.divided(2, 1), mesh.divided(1, 2)][: 2 + mesh.planar]
    centres, *lines = (rate(grid.xs + 0 * grid.ys[:, None], grid.ys[:, None]) for grid in grids)
    flows = [np.full((mesh.ny, mesh.nx - 1), drift), np.full((mesh.ny - 1, mesh.nx), -drift)]
    reach = cut_cells_on(mesh, walls or no_walls(mesh.width, mesh.height), 0)
    return build_chain(mesh, NOISE, flows, Killing(centres, lines), reach)


def schedule(steps, implicit):
    return Schedule.keeping(
        [Segment(0, 0.0, 1.0, steps)], Method.IMPLICIT if implicit else Method.EXPLICIT, np.linspace(0, 1, 5)
    )


def whole(slices):
    return slices.logs + slices.tops[:, None, None]


@pytest.mark.parametrize("implicit", [False, True])
@pytest.mark.parametrize("height", [0.0, 0.75])
def test_the_overlap_of_forward_and_backward_stands_still(implicit, height):
    mesh, raster = Mesh.covering(1.0, height, 24), Mesh.covering(1.0, height, 200)
    lines = np.flatnonzero(raster.ys < 0.1), np.flatnonzero((np.abs(raster.xs - 0.8) < 0.1) & raster.planar)
    faces = [
        Faces(k, 0 * lines[k], lines[k], np.full(len(lines[k]), at))
        for k, at in ((0, 0.7), (0, 0.9), (1, -1), (1, 0.1))
    ]
    walls = assemble(raster, np.array([0.0, 1.0]), faces, np.empty(0))
    stepper = Stepper(lambda _: chain_on(mesh, lambda x, y: 5 * np.sin(6 * x + y), 0.3, walls))
    first, last = np.random.default_rng(0).normal(size=(2, *mesh.shape))
    steps = schedule(200, implicit)
    logs = whole(stepper.backward(last, steps, np.float64)) + whole(stepper.forward(first, steps, np.float64))
    overlap = np.exp(logs).sum(axis=(1, 2))
    assert overlap == pytest.approx(overlap[0], rel=1e-10)


def test_implicit_steps_are_first_order_and_their_extrapolation_second():
    mesh = Mesh.covering(1.0, 0.0, 40)
    chain, terminal = chain_on(mesh, lambda x, y: 2 * x**2, 0.2), -3 * (mesh.xs[None] - 0.6) ** 2
    down, up, death = chain.rates[0, :3, 0]
    generator = np.diag(down[1:], -1) + np.diag(up[:-1], 1) - np.diag(down + up + death + chain.shared_rate)
    exact, stepper = np.log(expm(generator) @ np.exp(terminal[0])), Stepper(lambda _: chain)

    def order(solve):
        coarse, fine = (np.abs(whole(solve(schedule(n, True)))[0, 0] - exact).max() for n in (16, 32))
        return np.log2(coarse / fine)

    assert order(lambda steps: stepper.backward(terminal, steps)) == pytest.approx(1, abs=0.1)
    assert order(lambda steps: stepper.extrapolating(stepper.backward, terminal, steps)) == pytest.approx(2, abs=0.15)


def test_psi_may_span_far_more_than_a_float():
    mesh = Mesh.covering(1.0, 0.0, 64)
    chain, terminal, steps = chain_on(mesh, lambda x, y: 0 * x), -1e5 * mesh.xs[None], 1300
    hop, logs = NOISE * 64**2 / steps, terminal[0]
    for _ in range(steps):
        padded = np.pad(logs, 1, mode="edge")
        logs = np.logaddexp(np.logaddexp(padded[:-2], padded[2:]) + np.log(hop), logs + np.log(1 - 2 * hop))
    solved = Stepper(lambda _: chain).backward(terminal, schedule(steps, False), np.float64)
    assert whole(solved)[0, 0] == pytest.approx(logs, abs=1e-6)


@pytest.mark.parametrize("shape", [(1, 70), (13, 29), (41, 18)])
def test_the_steady_state_solves_its_equations(shape):
    random, axes = np.random.default_rng(0), 1 + (shape[0] > 1)
    rates, fixed, values = random.random((axes, 4, *shape)), random.random(shape) < 0.05, random.random(shape)
    rates[:, 3] = rates[0, 0, :, 0] = rates[0, 1, :, -1] = rates[1:, 0, 0] = rates[1:, 1, -1] = 0
    u = solve_steady(Chain(rates, np.zeros(shape, bool), 0.25), fixed, values, 2.0)
    hops = sum(rates[axis, way] * (np.roll(u, 1 - 2 * way, 1 - axis) - u) for axis in range(axes) for way in range(2))
    assert np.where(fixed, u - values, hops - (rates[:, 2].sum(axis=0) + 0.25) * u + 2) == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("slope", [3.0, 2e4])
def test_a_large_grid_on_two_cores_takes_the_steps_that_are_written_plainly(slope):
    mesh, steps = Mesh.covering(1.0, 1.0, 180), 260
    chain = chain_on(mesh, lambda x, y: 40 * np.sin(6 * x + y) ** 2, 0.3)
    terminal, dt = -slope * np.hypot(mesh.xs - 0.4, mesh.ys[:, None] - 0.5), 1e-4
    weights, logs = build_step(chain, dt, False).weights, terminal
    with np.errstate(divide="ignore"):
        for _, axis in product(range(steps), (1, 0)):
            terms = [np.log(weights[axis, 1 + k]) + np.roll(logs, -k, 1 - axis) for k in (-1, 0, 1)]
            logs = np.logaddexp(np.logaddexp(terms[0], terms[1]), terms[2])
    plan = Schedule.keeping([Segment(0, 0.0, steps * dt, steps)], Method.EXPLICIT, np.linspace(0, steps * dt, 4))
    solved = Stepper(lambda _: chain).backward(terminal, plan, np.float64)
    assert whole(solved)[0] == pytest.approx(logs - chain.shared_rate * steps * dt, abs=1e-7)
