"""Timing, and a row of psilab beside its peers."""

import math
import time
from collections.abc import Callable, Mapping
from typing import Any

PATIENCE = 2.0
"""Seconds after which a slow peer is not run again."""


def fastest(run: Callable[[], object], repeats: int = 10) -> float:
    """The least of several timings, after one run to warm up."""
    run()
    seconds: list[float] = []
    while len(seconds) < repeats and sum(seconds) < PATIENCE:
        began = time.perf_counter()
        run()
        seconds.append(time.perf_counter() - began)
    return min(seconds)


def beside(
    seconds: float,
    error: float | None,
    peers: Mapping[str, Callable[[], Any]],
    error_of: Callable[[Any], float] | None = None,
    allowed: float = math.inf,
) -> dict[str, object]:
    """The ratio is to the fastest peer whose error is `allowed`. The others are listed too."""
    errors = {name: error_of(run()) if error_of else 0.0 for name, run in peers.items()}
    timed = {name: fastest(run) for name, run in peers.items()}
    best = min((name for name in timed if errors[name] <= allowed), key=timed.__getitem__)
    row = {"seconds": seconds, "peer": best, "peer_seconds": timed[best], "ratio": timed[best] / seconds}
    row |= {"error": error, "peer_error": errors[best]} if error_of else {}
    return row | {
        "all_peers": "; ".join(
            f"{name} {each:.3g} s" + f" ± {errors[name]:.2g}" * bool(error_of) for name, each in timed.items()
        )
    }
