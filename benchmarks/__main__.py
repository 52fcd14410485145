"""Runs each row in a process of its own, so that memory and caches start clean."""

import argparse
import json
import os
import subprocess
import sys

EDITS = {
    "duality": "payoff",
    "gamblers-ruin": "start.at",
    "harbour": "ruin",
    "kramers": "world.noise",
    "black-scholes": "payoff",
    "hopf-cole": "channel.bound",
    "no-noise": "penalty",
    "superpose": "mix.share",
    "risk-spring": "risk.theta",
    "risk-pass": "risk.theta",
    "brownian-bridge": "end.at",
    "gaussian-bridge": "world.noise",
    "morph": "end",
    "guidance": "component.1.at",
    "way-out": "penalty",
    "cures": "penalty",
    "hjb-100d": "world.dimensions",
    "mppi-particle": "penalty",
    "mppi-dead-end": "target.at",
    "mppi-robot": "target.at",
    "mppi-car": "ice",
    "mppi-quadrotor": "wall",
    "frozen-lake-8x8": "lambda",
    "lake-64": "wall",
    "lake-64-discounted": "pit",
    "500-strokes": "penalty",
    "5000-strokes": "penalty",
    "100000-particles": "penalty",
    "1024-cells": "penalty",
    "ten-minute-tour": "penalty",
    "q-learning": "grid.slip",
    "no-feedback": "grid.slip",
    "todorov": "penalty",
    "lottery": "lottery.prize",
    "free-energy": "evidence.q",
    "global-tilt": "wind.strength",
    "t-maze": "cue.reliability",
    "stag-hunt": "lambda",
}
ROWS = {
    "paint": ["benchmarks.window", "detour", "penalty", "judged"],
    "paint-walls": ["benchmarks.window", "detour", "wall", "judged"],
    "slide-lambda": ["benchmarks.window", "detour", "lambda", "judged"],
    "paint-line": ["benchmarks.window", "slot", "penalty", "judged"],
    "paint-maze": ["benchmarks.window", "maze", "penalty", "judged"],
    "paint-map": ["benchmarks.window", "floor-plan", "penalty", "judged"],
    "slide-rejection": ["benchmarks.window", "rejection", "lambda", "judged"],
    "slide-rollouts": ["benchmarks.window", "rollouts", "lambda", "judged"],
    "paint-whirlpool": ["benchmarks.window", "whirlpool", "penalty", "judged"],
    "paint-cliff": ["benchmarks.window", "cliff", "penalty", "judged"],
    "paint-pendulum": ["benchmarks.window", "pendulum", "penalty", "judged"],
    "slide-pendulum": ["benchmarks.window", "pendulum", "lambda", "judged"],
    "paint-2x": ["benchmarks.window", "detour", "penalty"],
    "soak": ["benchmarks.soak"],
    "launch": ["benchmarks.launch"],
    **{f"edit-{preset}": ["benchmarks.window", preset, tool] for preset, tool in EDITS.items()},
    "smooth-loose": ["benchmarks.smooth", "5e-3"],
    "smooth-middle": ["benchmarks.smooth", "1e-3"],
    "smooth-tight": ["benchmarks.smooth", "2e-4"],
    "solve-maze": ["benchmarks.solve_maze"],
    "solve-pendulum": ["benchmarks.solve_pendulum"],
    "solve-1d": ["benchmarks.solve_line"],
    "crowd": ["benchmarks.crowd"],
    "soft-vi": ["benchmarks.soft_vi"],
    "bridge": ["benchmarks.bridge"],
    "mppi": ["benchmarks.mppi", "16384"],
    "mppi-small": ["benchmarks.mppi", "2048"],
    "maze-512": ["benchmarks.mazes"],
    "survivors": ["benchmarks.survivors"],
    "render": ["benchmarks.render", "detour", "10", "60"],
    "render-tour-detour": ["benchmarks.render", "tour-detour"],
    "render-tour-cooling": ["benchmarks.render", "tour-cooling"],
    "render-tour-kept": ["benchmarks.render", "tour-kept"],
    "import": ["benchmarks.importing"],
}


def measure(row: str) -> dict[str, object]:
    command = [sys.executable, "-m", *ROWS[row]]
    if (
        command[2] in ("benchmarks.window", "benchmarks.launch", "benchmarks.soak")
        and sys.platform == "linux"
        and not os.environ.get("DISPLAY")
    ):
        command = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 3200x1800x24", *command]
    variables = os.environ | ({"QT_SCALE_FACTOR": "2"} if row.endswith("-2x") else {})
    printed = subprocess.run(command, env=variables, stdout=subprocess.PIPE, text=True, check=True).stdout
    return json.loads(printed.splitlines()[-1])


def main() -> None:
    parser = argparse.ArgumentParser("./run bench")
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}; all by default")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    options = parser.parse_args()
    if unknown := set(options.rows) - ROWS.keys():
        parser.error(f"there is no row {unknown.pop()}; choose from {', '.join(ROWS)}")
    results = {}
    for row in options.rows or ROWS:
        results[row] = measure(row)
        if not options.json:
            print(row)
            for name, figure in results[row].items():
                print(f"  {name:36}{f'{figure:.4g}' if isinstance(figure, float) else figure}", flush=True)
    if options.json:
        print(json.dumps(results))


main()
