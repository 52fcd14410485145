"""How time plays: the window's clock, a tour's and a clip's are all this one."""

from lab.scene.model import Scene

SWEEP_SECONDS = 7.0
REST_SECONDS = 0.8
"""A loop lingers this long at its end, so that the arrival can be seen."""


def pace_of(scene: Scene) -> float:
    """The factor on any speed. A vehicle with a horizon moves in real time, and a grid world at a pace to follow."""
    if scene.experiment == "grid":
        steps = scene.world.horizon or 50
        return SWEEP_SECONDS / min(max(steps / 6, min(steps / 2.5, 9)), 24)
    return SWEEP_SECONDS / min(scene.world.horizon or 3 * SWEEP_SECONDS, 600) if scene.experiment == "vehicle" else 1.0


def advanced(phase: float, speed: float, seconds: float) -> float:
    """A phase is a share of the horizon, which runs a little past the end while the loop rests there."""
    if speed < 0:
        return 1 - advanced(1 - phase, -speed, seconds)
    if not speed:
        return phase
    return (max(phase, 0) + speed * seconds / SWEEP_SECONDS) % (1 + speed * REST_SECONDS / SWEEP_SECONDS)


def share_at(phase: float) -> float:
    return min(max(phase, 0.0), 1.0)
