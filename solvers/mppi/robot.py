"""A differential drive. It is told a speed and a rate of turn, and reaches them as fast as its motors allow."""

from typing import NamedTuple

from solvers.mppi.system import Felt, Pair, State, clip, turned


class Robot(NamedTuple):
    """In metres and seconds. `metre` is one of those in reduced units, and `drift` one reduced speed in these."""

    dt: float
    metre: float
    drift: float
    speed: float = 1.5
    radius: float = 0.16
    acceleration: float = 1.8
    turning: float = 2.5
    spin_up: float = 6.0

    def move(self, state: State, control: Pair, felt: Felt) -> State:
        """The state after one step under a speed and a rate of turn, each from −1 to 1."""
        x, y, cos, sin, vx, vy, spin = state
        traction = self.dt * (1 - 0.75 * felt[2])
        forward = vx * cos + vy * sin
        forward += clip(self.speed * max(control[0], -0.3) - forward, self.acceleration * traction)
        spin += clip(self.turning * control[1] - spin, self.spin_up * traction)
        cos, sin = turned(cos, sin, spin * self.dt)
        x += (forward * cos + felt[0] * self.drift) * self.dt * self.metre
        y += (forward * sin + felt[1] * self.drift) * self.dt * self.metre
        return x, y, cos, sin, forward * cos, forward * sin, spin

    def price(self, state: State, control: Pair) -> float:
        """What one step pays for turning and reversing, in units of λ."""
        return (2 * control[1] ** 2 + 20 * max(-control[0], 0.0)) * self.dt

    def lead(self, state: State) -> Pair:
        """From its centre to the point ahead that is judged against the way, in reduced units."""
        reach = 0.25 * self.speed * self.metre
        return reach * state[2], reach * state[3]

    def safe(self, state: State, felt: Felt, away: Pair) -> Pair:
        """Stop."""
        return 0.0, 0.0
