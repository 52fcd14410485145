"""Random scenes whose V is known, over many decades of size, duration, noise and cost.

`python -m tests.lab.known_scenes 1000` holds the stated error against that many of them. With `split`, they have
noise on one axis, or a periodic axis.
"""

import math
import sys
from collections import Counter

import numpy as np
from scipy.integrate import solve_ivp
from scipy.linalg import expm
from scipy.special import log_ndtr, logsumexp

from lab.errors import InputError
from lab.experiments import solve
from lab.scene.edits import build
from solvers.jit import keep_going


class Units:
    """A family works in a world from −1 to 1 that lasts until 1, with λ = 1. These are the user's units."""

    def __init__(self, rng, planar):
        self.planar = planar
        self.size, self.horizon, self.lam = (float(10 ** rng.uniform(-3, 3)) for _ in range(3))
        self.centre = self.size * float(rng.uniform(-3, 3))
        self.x, self.y = (f"(({axis} - {self.centre!r})/{self.size!r})" for axis in "xy")
        self.t = f"(t/{self.horizon!r})"

    def scene(self, noise, start, running=None, terminal=None, walls=None, drift=None):
        ends = [self.centre - self.size, self.centre + self.size]
        world = {"x": ends, "y": ends if self.planar else None, "horizon": self.horizon}
        world["noise"] = (np.array(noise) * self.size**2 / self.horizon).tolist()
        world["drift"] = drift and [f"{self.size / self.horizon!r}*({each})" for each in drift]
        cost = {"lambda": self.lam, "walls": walls, "terminal": terminal and f"{self.lam!r}*({terminal})"}
        cost["running"] = running and f"{self.lam / self.horizon!r}*({running})"
        tables = {"world": world, "cost": cost, "start": {"at": [self.centre + self.size * at for at in start]}}
        return build({name: {k: v for k, v in table.items() if v is not None} for name, table in tables.items()})

    @property
    def axes(self):
        return [self.x, self.y][: 1 + self.planar]


def decades(rng, low, high):
    return float(10 ** rng.uniform(low, high))


def linear_quadratic(rng, units):
    """Riccati's equations, for each axis, with noise too low to feel the edges."""
    noise, value, running, terminal, drift, start = decades(rng, -7, -2.3), 0.0, [], [], [], []
    for axis in units.axes:
        pull, wind, at, target = (float(rng.uniform(*ends)) for ends in ((0, 2), (-0.1, 0.1), (-0.4, 0.4), (-0.4, 0.4)))
        q, weight = (decades(rng, -1, 1) / noise * int(rng.random() < share) for share in (0.6, 0.9))

        def backward(_, v, pull=pull, wind=wind, q=q):
            p, r, _ = v
            quadratic, linear = q - 2 * pull * p - 4 * noise * p * p, 2 * wind * p - pull * r - 4 * noise * p * r
            return [quadratic, linear, 2 * noise * p + wind * r - noise * r * r]

        last = [weight, -2 * weight * target, weight * target**2]
        value += np.polyval(solve_ivp(backward, (0, 1), last, "DOP853", rtol=1e-12, atol=1e-13).y[:, -1], at)
        running.append(f"{q!r}*{axis}^2")
        terminal.append(f"{weight!r}*({axis} - {target!r})^2")
        drift.append(f"{wind!r} - {pull!r}*{axis}")
        start.append(at)
    return units.scene(noise, start, " + ".join(running), " + ".join(terminal), drift=drift), value


def uniform_in_space(rng, units):
    """V is the cost's integral over time."""
    t, height, begin = units.t, decades(rng, -2, 3), float(rng.uniform(0, 0.8))
    brief, periods, rate = decades(rng, -7, -1), int(decades(rng, 0, 1.7)), decades(rng, 0, 4)
    duty = float(rng.uniform(0.05, 0.9))
    running, integral = [
        (f"({begin!r} < {t} < {begin + brief!r})/{brief!r}", 1),
        (f"({periods}*{t}) % 1 < {duty!r}", duty),
        (f"1 + cos({2 * periods}*pi*{t})", 1),
        (f"{rate!r}*exp(-{rate!r}*{t})", -math.expm1(-rate)),
        (f"exp(-(({t} - 0.45)/{brief / 2!r})^2)/{brief / 2!r}", math.sqrt(math.pi)),
    ][rng.integers(5)]
    return units.scene(decades(rng, -6, 1), [0.2] * len(units.axes), f"{height!r}*({running})"), height * integral


def _log_chance(low, high, at, spread):
    """That a path from `at` ends between two places, in a box that reflects."""
    images = np.add.outer(4 * np.arange(-6, 7), [at, 2 - at]).ravel()
    near, far = np.sort(np.abs([low - images, high - images]), axis=0) / spread
    inside = (low < images) & (images < high)
    beside = log_ndtr(-near) + np.log1p(-np.exp(log_ndtr(-far) - log_ndtr(-near) - 1e-300))
    return logsumexp(np.where(inside, np.log1p(-np.exp(log_ndtr(-near)) - np.exp(log_ndtr(-far))), beside))


def separable(rng, units):
    """Each axis has one of: a slot to end in, a wall beside the start, or a gate that stands for an instant."""
    noise, value, terminal, walls, start = decades(rng, -3.5, -0.5), 0.0, ["0"], ["0"], []
    spread = math.sqrt(2 * noise)
    for axis in units.axes:
        at, kind = float(rng.uniform(-0.2, 0.2)), rng.integers(3)
        middle = float(np.clip(at + spread * rng.uniform(-4, 4), -0.6, 0.6))
        half = min(spread * decades(rng, -1.2, 0), 0.3)
        if kind == 0:
            height = decades(rng, 0, 2)
            log_in = _log_chance(middle - half, middle + half, at, spread)
            value -= np.logaddexp(log_in + math.log(-math.expm1(-height)), -height)
            terminal.append(f"{height!r}*(abs({axis} - {middle!r}) > {half!r})")
        elif kind == 1:
            face, thickness = at - min(spread * decades(rng, -1.5, 0.3), 0.5), decades(rng, -6, -1)
            modes = (np.arange(4000) + 0.5) * np.pi / (1 - face)
            value -= math.log(
                np.sum(2 / (modes * (1 - face)) * np.sin(modes * (at - face)) * np.exp(-noise * modes**2))
            )
            walls.append(f"{face - thickness!r} < {axis} < {face!r}")
        else:
            share = round(float(rng.uniform(0.3, 1)), 2)
            value -= _log_chance(middle - half, middle + half, at, spread * math.sqrt(share))
            walls.append(f"({units.t} == {share} and abs({axis} - {middle!r}) > {half!r})")
        start.append(at)
    return units.scene(noise, start, terminal=" + ".join(terminal), walls=" or ".join(walls)), value


def moving_frame(rng, units):
    """A corridor at a steady speed. Seen from it, the walls stand still, and Girsanov's factor prices the drift."""
    half, speed = decades(rng, -1.1, -0.4), float(rng.uniform(-1, 1))
    noise, at = half**2 * decades(rng, -1, 0.7), float(rng.uniform(-0.6, 0.6)) * half
    tilt, orders = speed / (2 * noise), np.arange(1, 400)
    if abs(tilt) * half > 8:  # the series would cancel
        speed, tilt = speed * 8 / abs(tilt * half), 8 / half * math.copysign(1, tilt)
    modes = orders * np.pi / (2 * half)
    integrals = modes * (math.exp(tilt * half) - (-1.0) ** orders * math.exp(-tilt * half)) / (modes**2 + tilt**2)
    survival = np.sum(np.sin(modes * (at + half)) * np.exp(-noise * modes**2) * integrals) / half
    walls = f"abs({units.x} - {speed!r}*({units.t} - 0.5)) > {half!r}"
    value = speed**2 / (4 * noise) - tilt * at - math.log(survival)
    return units.scene(noise, [at - speed / 2, 0.1][: len(units.axes)], walls=walls), value


def oscillator(rng, units):
    """A damped spring with noise on its speed alone, which is either axis. Riccati's equation is linear in 4 × 4."""
    units.planar, flipped, noise = True, bool(rng.integers(2)), decades(rng, -6, -2.7)
    turn, damping, q, weight = (
        float(rng.uniform(0.5, 6)),
        float(rng.uniform(0, 1)),
        *(decades(rng, -1, 0.7) / noise for _ in "qw"),
    )
    at, (place, speed) = rng.uniform(-0.3, 0.3, 2), units.axes[:: -1 if flipped else 1]
    flow = np.array([[0, turn], [-turn, -damping]])
    both = expm(np.block([[-flow, np.diag([0, 4 * noise])], [np.diag([q, 0]), flow.T]]))
    first, second = np.split(both @ np.vstack([np.eye(2), weight * np.eye(2)]), 2)
    value = at @ second @ np.linalg.inv(first) @ at + (np.linalg.slogdet(first)[1] - damping) / 2
    order, drift = (
        slice(None, None, -1 if flipped else 1),
        [f"{turn!r}*{speed}", f"-{turn!r}*{place} - {damping!r}*{speed}"],
    )
    costs = f"{q!r}*{place}^2", f"{weight!r}*({place}^2 + {speed}^2)"
    return units.scene([0, noise][order], at.tolist()[order], *costs, drift=drift[order]), float(value)


def ring(rng, units):
    """A periodic line with a steady wind, and noise that varies round it, by Fourier collocation."""
    units.planar, noise, count = False, decades(rng, -1.7, 0), 64
    wind, swell, height, at = (float(rng.uniform(*ends)) for ends in ((-2, 2), (0, 0.8), (0.5, 4), (-1, 1)))
    xs, waves = at + np.arange(count) * 2 / count, np.pi * np.fft.fftfreq(count, 1 / count)[:, None]
    slope, bend = (
        np.fft.ifft(each * np.fft.fft(np.eye(count), axis=0), axis=0).real for each in (1j * waves, -(waves**2))
    )
    generator = wind * slope + noise * (1 + swell * np.sin(np.pi * xs))[:, None] * bend
    value = -math.log((expm(generator) @ np.exp(-height * np.cos(np.pi * xs)))[0])
    scene = units.scene(noise, [at], terminal=f"{height!r}*cos(pi*{units.x})", drift=[repr(wind)])
    return build(
        scene, {"world.periodic": "x", "world.noise": f"{scene.noise!r}*(1 + {swell!r}*sin(pi*{units.x}))"}
    ), value


FAMILIES = linear_quadratic, uniform_in_space, separable, moving_frame
SPLIT_FAMILIES = oscillator, ring


def trial(seed, planar_share=0.4, families=FAMILIES):
    """How a scene came out, and its miss as a multiple of its stated error."""
    rng = np.random.default_rng(seed)
    units = Units(rng, bool(rng.random() < planar_share))
    scene, value = families[seed % len(families)](rng, units)
    try:
        found = solve(scene, (), keep_going).answer.solution.estimate
    except InputError:
        return "refused", math.nan
    if found.is_unconverged or not math.isfinite(found.value):
        return "unconverged", math.nan
    ratio = abs(found.value - value * units.lam) / found.error
    return "within" if ratio <= 1 else "within 3 times" if ratio <= 3 else "beyond", ratio


if __name__ == "__main__":
    families = SPLIT_FAMILIES if "split" in sys.argv else FAMILIES
    outcomes = [trial(seed, families=families) for seed in range(int(sys.argv[1]))]
    print(dict(Counter(outcome for outcome, _ in outcomes)), "worst", np.nanmax([ratio for _, ratio in outcomes]))
