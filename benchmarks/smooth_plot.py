"""Draws time against error on the smooth scene, for docs/performance.md: python -m benchmarks.smooth_plot FILE"""

import json
import sys

from matplotlib.figure import Figure

from benchmarks.accuracy import row_of
from benchmarks.smooth import curves

ALLOWED = 5e-3, 1e-3, 2e-4
LOOKS = {
    "psilab": ("#15904f", "o"),
    "Devito (C)": ("#1667d1", "s"),
    "Devito (openmp)": ("#6fa7ee", "^"),
    "py-pde": ("#8a8f98", "D"),
}

if __name__ == "__main__":
    ours, peers = curves(min(ALLOWED))
    figure = Figure((6.4, 3.8), layout="constrained")
    axes = figure.add_subplot(xscale="log", yscale="log", xlabel="error in V (%)", ylabel="time (ms)")
    for name, curve in ({"psilab": ours} | peers).items():
        colour, marker = LOOKS[name]
        errors, times = [100 * each.error for each in curve], [1000 * each.seconds for each in curve]
        axes.plot(errors, times, color=colour, marker=marker, markersize=4, label=name)
    for allowed in ALLOWED:
        axes.axvline(100 * allowed, color="#c9ccd2", linestyle=":", zorder=0)
    axes.invert_xaxis()
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower right")
    figure.savefig(sys.argv[1], dpi=150, metadata={"Software": None})
    print(json.dumps({allowed: row_of(ours, peers, allowed) for allowed in ALLOWED}))
