"""A quadrotor seen from the side. It is told a thrust and a rate of roll, and can only push along its own axis."""

from typing import NamedTuple

from solvers.mppi.system import Felt, Pair, State, clip, turned

GRAVITY = 9.81


class Quadrotor(NamedTuple):
    """As for the robot. The scene's drift is the wind, and a thrust of 0 hovers."""

    dt: float
    metre: float
    drift: float
    speed: float = 3.0
    radius: float = 0.28
    rolling: float = 5.0
    lag: float = 0.06
    drag: float = 0.9

    def move(self, state: State, control: Pair, felt: Felt) -> State:
        """The state after one step under a thrust and a rate of roll, each from −1 to 1."""
        x, y, cos, sin, vx, vy, spin = state
        spin += (self.rolling * control[1] - spin) * self.dt / (self.lag + self.dt)
        cos, sin = turned(cos, sin, spin * self.dt)
        thrust = GRAVITY * (1 + 0.8 * control[0])
        vx += (-thrust * sin - self.drag * (vx - felt[0] * self.drift)) * self.dt
        vy += (thrust * cos - GRAVITY - self.drag * (vy - felt[1] * self.drift)) * self.dt
        return x + vx * self.dt * self.metre, y + vy * self.dt * self.metre, cos, sin, vx, vy, spin

    def price(self, state: State, control: Pair) -> float:
        """What one step pays for tilt, excess speed and roll, in units of λ."""
        haste = (state[4] ** 2 + state[5] ** 2) / self.speed**2
        return (30 * (1 - state[2]) + 10 * haste * haste + control[1] ** 2) * self.dt

    def lead(self, state: State) -> Pair:
        """From its centre to the point ahead that is judged against the way, in reduced units."""
        return 0.1 * self.metre * state[4], 0.1 * self.metre * state[5]

    def safe(self, state: State, felt: Felt, away: Pair) -> Pair:
        """Lean against the motion, and hover."""
        lean = clip(0.3 * (state[4] - away[0]), 0.6)
        return clip(0.6 * (away[1] - state[5]), 1.0), clip(2 * (lean - state[3]), 1.0)
