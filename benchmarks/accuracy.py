"""Time to a given accuracy. psilab refines as it always does, and each peer takes its best settings."""

import sys
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from benchmarks.timing import fastest
from lab.diffusion.finite_horizon import refine
from lab.diffusion.problem import Problem
from lab.fields import field
from lab.fields.checks import check_fields
from lab.scene.edits import build


class Point(NamedTuple):
    settings: str
    seconds: float
    error: float


def forget() -> None:
    """Empty every cache that psilab has filled, so that each run samples its formulas afresh."""
    field.forget_samples()
    for name, module in list(sys.modules.items()):
        for each in vars(module).values() if name.startswith("lab.") else ():
            if hasattr(each, "cache_clear"):
                each.cache_clear()


def psilab_curve(tables: Mapping[str, Any], true_value: float, repeats: int = 8) -> list[Point]:
    """Each result on the way to the last, timed from the scene, as `psilab solve` finds them."""
    scene, runs = build(tables), []
    for _ in range(repeats):
        forget()
        began = time.perf_counter()
        check_fields(scene)
        runs.append(
            [
                Point(f"{each.mesh.nx} cells a side", time.perf_counter() - began, abs(each.value / true_value - 1))
                for each in refine(Problem.of(scene), scene.cost.lambda_)
            ]
        )
    return [min(points, key=lambda point: point.seconds) for points in zip(*runs, strict=True)]


def peer_curve(solvers: Iterable[tuple[str, Callable[[], float]]], true_value: float) -> list[Point]:
    """From ever finer settings of one method."""
    return [Point(name, fastest(solve, 8), abs(solve() / true_value - 1)) for name, solve in solvers]


def first_within(curve: list[Point], allowed: float) -> Point | None:
    """From which on the error stays allowed, so that a lucky cancellation does not count, on either side."""
    return next((point for k, point in enumerate(curve) if all(each.error <= allowed for each in curve[k:])), None)


def row_of(ours: list[Point], peers: Mapping[str, list[Point]], allowed: float) -> dict[str, object]:
    """The ratio is to the fastest peer that comes within the `allowed` error."""
    within = {name: point for name, curve in peers.items() if (point := first_within(curve, allowed))}
    own, best = first_within(ours, allowed), min(within, key=lambda name: within[name].seconds)
    assert own, f"psilab ends with an error of {ours[-1].error:.2g}"
    peer = within[best]
    return {
        **own._asdict(),
        "peer": f"{best}, {peer.settings}",
        "peer_seconds": peer.seconds,
        "peer_error": peer.error,
        "ratio": peer.seconds / own.seconds,
        "all_peers": "; ".join(f"{name} {point.seconds:.3g} s" for name, point in within.items()),
    }
