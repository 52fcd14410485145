"""`psilab import`, and then `psilab solve`, of floor plans with rooms and doors, and of a photograph-like picture."""

import json
import tempfile
from pathlib import Path

import numpy as np
lazy from PIL import Image

from benchmarks.commands import run


def floor_plan(width: int) -> Image.Image:
    """Twelve rooms, with a door at a random place in each wall."""
    random, room = np.random.default_rng(1), width // 4
    pixels, thick, door = np.full((3 * room, 4 * room), 255, np.uint8), max(room // 40, 1), room // 5
    for plan in (pixels, pixels.T):
        for wall in range(room, len(plan), room):
            plan[wall : wall + thick] = 0
            for side in range(0, plan.shape[1], room):
                at = side + random.integers(door // 2, room - door - 1)
                plan[wall : wall + thick, at : at + door] = 255
    return Image.fromarray(pixels)


def photograph(width: int) -> Image.Image:
    coarse = np.random.default_rng(1).integers(0, 256, (9, 12, 3), np.uint8)
    return Image.fromarray(coarse).resize((width, width * 3 // 4), Image.Resampling.BICUBIC)


def measure() -> dict[str, float]:
    figures = {}
    pictures = {"plan_400.png": floor_plan(400), "plan_4000.png": floor_plan(4000), "photo_4000.jpg": photograph(4000)}
    with tempfile.TemporaryDirectory() as folder:
        run("solve", "maze", "--crowd", 1)  # so that the kernels are compiled
        for name, picture in pictures.items():
            path, preset = Path(folder, name), Path(folder, "a.toml")
            picture.save(path)
            figures[f"{path.stem}_import_seconds"], figures[f"{path.stem}_megabytes"] = run(
                "import", path, "-o", preset
            )
            figures[f"{path.stem}_solve_seconds"] = run("solve", preset)[0]
    return figures


if __name__ == "__main__":
    print(json.dumps(measure()))
