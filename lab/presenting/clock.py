"""How time plays: the window's clock, a tour's and a clip's are all this one."""

from lab.scene.model import PLAYING_SECONDS, Scene

REST_SECONDS = 0.8
"""A loop lingers this long at its end, so that the arrival can be seen."""


def pace_of(scene: Scene) -> float:
    """The factor on any speed that makes a scene take its own `playing_seconds`."""
    return PLAYING_SECONDS / scene.playing_seconds


def advanced(phase: float, speed: float, seconds: float) -> float:
    """A phase is a share of the horizon, which runs a little past the end while the loop rests there."""
    if speed < 0:
        return 1 - advanced(1 - phase, -speed, seconds)
    if not speed:
        return phase
    return (max(phase, 0) + speed * seconds / PLAYING_SECONDS) % (1 + speed * REST_SECONDS / PLAYING_SECONDS)


def share_at(phase: float) -> float:
    """The share of the horizon that a phase shows."""
    return min(max(phase, 0.0), 1.0)
