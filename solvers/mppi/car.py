"""A small car as a bicycle. Each axle's tyres resist sliding, but only up to their grip, so it can skid."""

from typing import NamedTuple

import numpy as np

from solvers.mppi.system import Felt, Pair, State, turned


class Car(NamedTuple):
    """As for the robot. `grip` is the most acceleration that the road gives, and `ice` the share of it left on ice."""

    dt: float
    metre: float
    drift: float
    speed: float = 5.0
    radius: float = 0.16
    grip: float = 10.0
    ice: float = 0.3
    half_base: float = 0.18
    lock: float = 0.5
    creep: float = 0.45

    def move(self, state: State, control: Pair, felt: Felt) -> State:
        """The state after one step under a throttle and a steering angle, each from −1 to 1."""
        x, y, cos, sin, vx, vy, spin = state
        forward, sideways = vx * cos + vy * sin, vy * cos - vx * sin
        axle_grip, steering = self.grip / 2 * (1 - (1 - self.ice) * felt[2]), self.lock * control[1]
        front_slip = sideways + self.half_base * spin - forward * steering
        rear_slip = sideways - self.half_base * spin
        front = -axle_grip * front_slip / np.sqrt(front_slip**2 + self.creep**2)
        # The rear wheels drive, and what they spend on that they lack for holding the line.
        throttle = control[0] - max(forward, 0.0) / self.speed * max(control[0], 0.0) + 0.5 * max(-forward, 0.0)
        throttle = min(throttle, 1.0)
        rear = -axle_grip * (1.15 - 0.4 * throttle**2) * rear_slip / np.sqrt(rear_slip**2 + self.creep**2)
        along, across = axle_grip * throttle - front * steering, front + rear
        vx, vy = vx + (along * cos - across * sin) * self.dt, vy + (along * sin + across * cos) * self.dt
        spin += (front - rear) / self.half_base * self.dt
        cos, sin = turned(cos, sin, spin * self.dt)
        x += (vx + felt[0] * self.drift) * self.dt * self.metre
        y += (vy + felt[1] * self.drift) * self.dt * self.metre
        return x, y, cos, sin, vx, vy, spin

    def price(self, state: State, control: Pair) -> float:
        """What one step pays for sliding and steering, in units of λ."""
        sideways = state[5] * state[2] - state[4] * state[3]
        return (2 * sideways**2 + control[1] ** 2) * self.dt

    def lead(self, state: State) -> Pair:
        """From its centre to the point ahead that is judged against the way, in reduced units."""
        return 0.3 * self.metre * state[2], 0.3 * self.metre * state[3]

    def safe(self, state: State, felt: Felt, away: Pair) -> Pair:
        """Brake, and steer away."""
        forward = state[4] * state[2] + state[5] * state[3]
        return -min(max(forward, 0.0), 1.0), away[1] * state[2] - away[0] * state[3]
