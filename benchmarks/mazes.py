"""Grid worlds to time: `python -m benchmarks.mazes` imports and solves 512×512 ones from the command line."""

import json
import random
import tempfile
from pathlib import Path

import numpy as np
lazy from PIL import Image

from benchmarks.commands import run


def perfect_maze(side: int, seed: int = 0) -> np.ndarray:
    """Its open cells. There is one way between any two, found by a walk that turns back only at a dead end."""
    chance, open_cells, trail = random.Random(seed), np.zeros((side, side), bool), [(1, 1)]
    open_cells[1, 1] = True
    while trail:
        y, x = trail[-1]
        near = [(y, x + 2), (y + 2, x), (y, x - 2), (y - 2, x)]
        if ahead := [each for each in near if min(each) > 0 and max(each) < side and not open_cells[each]]:
            trail.append(to := chance.choice(ahead))
            open_cells[to] = open_cells[(y + to[0]) // 2, (x + to[1]) // 2] = True
        else:
            trail.pop()
    return open_cells


def lake(side: int, seed: int = 0) -> list[str]:
    """The map of a slippery world, of which a tenth is walls and a thirtieth pits."""
    cells = np.random.default_rng(seed).choice(list("F#H"), (side, side), p=[0.867, 0.1, 0.033])
    cells[-3:, :3] = cells[:3, -3:] = "F"
    cells[-1, 0], cells[0, -1] = "S", "G"
    return ["".join(row) for row in cells]


def measure() -> dict[str, float]:
    figures, wide = {}, perfect_maze(128).repeat(4, 0).repeat(4, 1)
    cases = {
        "narrow": (perfect_maze(512), []),
        "narrow_icy": (perfect_maze(512), ["--set=world.ice=1", "--set=grid.slip=0.2"]),
        "narrow_discounted": (perfect_maze(512), ["--set=grid.discount=0.999"]),
        "wide": (wide, []),
        "wide_1000_steps": (wide, ["--set=world.horizon=1000"]),
    }
    with tempfile.TemporaryDirectory() as folder:
        run("solve", "frozen-lake")  # so that the kernels are compiled
        picture, preset = Path(folder, "maze.png"), Path(folder, "maze.toml")
        for name, (open_cells, changes) in cases.items():
            Image.fromarray(open_cells).save(picture)
            run("import", picture, "-o", preset, "--set=experiment=grid", "--set=grid.size=[512, 512]")
            figures[f"{name}_seconds"], figures[f"{name}_megabytes"] = run("solve", preset, *changes)
    return figures


if __name__ == "__main__":
    print(json.dumps(measure()))
