"""The shipped scenes, as data."""

import tomllib
from pathlib import Path

FOLDER = Path(__file__).parent
OPENING = "detour"
BLANK, BLANK_LINE = FOLDER / "blank.toml", FOLDER / "blank-line.toml"

GROUPS = {
    "In four figures": ("duality", "slot", "rollouts", "rejection"),
    "Expecting": ("gamblers-ruin", "harbour", "kramers", "black-scholes"),
    "Wanting": ("detour", "spring", "gather", "maze", "way-out"),
    "Noise decides": ("cliff", "two-ways", "late-choice"),
    "A world that moves": ("whirlpool", "moving-gate", "red-light", "chase"),
    "Real dynamics": ("pendulum", "hill-car", "docking", "stop-the-clock", "storm", "ring"),
    "The logarithm": ("hopf-cole", "superpose"),
    "Sampling": ("double-well", "double-slit", "cures", "hjb-100d"),
    "Planning by sampling": (
        "mppi-particle",
        "mppi-dead-end",
        "mppi-learner",
        "mppi-pendulum",
        "mppi-robot",
        "mppi-car",
        "mppi-quadrotor",
    ),
    "Inference": ("dictionary", "brownian-bridge", "gaussian-bridge", "morph", "guidance"),
    "The fine print": ("no-noise", "risk-spring", "risk-pass"),
    "Discrete worlds": (
        "frozen-lake",
        "frozen-lake-8x8",
        "bellman",
        "cliff-walk",
        "grid-maze",
        "q-learning",
        "surrogate",
        "todorov",
    ),
    "Optimism": ("lottery", "casino", "risky-bridge"),
    "Free energy": ("free-energy", "no-feedback", "global-tilt", "t-maze", "matching-pennies", "stag-hunt"),
    "Tours": ("tour-detour", "tour-cooling", "tour-kept", "tour-pendulum"),
}
"""In the order of the argument."""
SHELF = (
    *("detour", "duality", "slot", "rollouts", "rejection", "whirlpool"),
    *("pendulum", "hopf-cole", "morph", "guidance", "mppi-car", "frozen-lake"),
)
"""The dozen that the browser opens on."""


def names() -> list[str]:
    return [name for group in GROUPS.values() for name in group]


def path_of(name: str) -> Path:
    return FOLDER / f"{name}.toml"


def heading_of(name: str) -> tuple[str, str]:
    """A preset's title, and its sentences on what is on show."""
    preset = tomllib.loads(path_of(name).read_text(encoding="utf-8"))
    return preset["title"], preset["about"]
