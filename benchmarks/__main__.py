"""Runs each row in a process of its own, so that memory and caches start clean."""

import argparse
import json
import os
import subprocess
import sys

ROWS = {
    "paint": ["benchmarks.window", "detour", "penalty"],
    "paint-walls": ["benchmarks.window", "detour", "wall"],
    "slide-lambda": ["benchmarks.window", "detour", "lambda"],
    "paint-line": ["benchmarks.window", "slot", "penalty"],
    "paint-maze": ["benchmarks.window", "maze", "penalty"],
    "solve-256": ["benchmarks.solve", "256"],
    "survivors": ["benchmarks.survivors"],
    "render": ["benchmarks.render", "detour", "10", "60"],
    "render-tour-detour": ["benchmarks.render", "tour-detour"],
    "render-tour-cooling": ["benchmarks.render", "tour-cooling"],
    "render-tour-kept": ["benchmarks.render", "tour-kept"],
    "import": ["benchmarks.importing"],
}


def measure(row: str) -> dict[str, object]:
    command = [sys.executable, "-m", *ROWS[row]]
    if command[2] == "benchmarks.window" and sys.platform == "linux" and not os.environ.get("DISPLAY"):
        command = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1920x1080x24", *command]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()[-1])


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
