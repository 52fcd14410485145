"""The particle of `steer`, whose control is a velocity:  dX = (b + u) dt,  in reduced units."""

from typing import NamedTuple

import numpy as np

from solvers.elementary import greater
from solvers.jit import inline
from solvers.mppi.system import Felt, Pair, State


class Particle(NamedTuple):
    """`retreat` is the speed at which it backs away from a wall."""

    dt: float
    width: float
    height: float
    retreat: float

    def move(self, state: State, control: Pair, felt: Felt) -> State:
        """The state after one step with the control as its velocity, beside the drift."""
        x = _reflected(state[0] + (control[0] + felt[0]) * self.dt, self.width)
        y = _reflected(state[1] + (control[1] + felt[1]) * self.dt, self.height)
        return x, y, 1.0, 0.0, 0.0, 0.0, 0.0

    def price(self, state: State, control: Pair) -> float:
        """Its effort is priced by the weights themselves."""
        return 0.0

    def lead(self, state: State) -> Pair:
        """No offset: the particle itself is judged against the way."""
        return 0.0, 0.0

    def safe(self, state: State, felt: Felt, away: Pair) -> Pair:
        """The control that cancels the drift and backs `away` from the walls."""
        return self.retreat * away[0] - felt[0], self.retreat * away[1] - felt[1]


@inline
def _reflected(position: float, side: float) -> float:
    return greater(side - np.abs(side - np.abs(position)), 0.0)
