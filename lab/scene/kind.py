"""What the rest of psilab needs to know of an experiment, without importing it."""

import functools
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field

from lab.scene.derived import SHEET, Tables, sheet

COMMON = ("format", "title", "about", "experiment", "seed", "sampling.crowd", "view", "try", "tour")


@dataclass(frozen=True)
class Kind:
    module: str
    """The one in `lab.experiments` that holds its EXPERIMENT."""
    keys: tuple[str, ...]
    """What it reads of a preset. Any other key is refused, and has no place in the editor."""
    _: KW_ONLY
    layers: tuple[str, ...] = ()
    panels: tuple[str, ...] = ()
    """With `layers`, what is on show unless a preset says otherwise."""
    needs: tuple[str, ...] = ()
    """Keys that a preset must give, though other experiments do without them."""
    tolerates: tuple[str, ...] = ()
    """Keys that it passes over, so that a scene of `steer` runs as it is."""
    defaults: Tables = field(default_factory=dict)
    derive: Callable[[Tables], Tables] = lambda _: {}
    derived: tuple[str, ...] = ()
    fitted: tuple[str, ...] = ()
    """`derive` makes the `derived` tables, and these keys of [world]. They are never saved, and cannot be set."""
    kernels: str = "further"
    """The group in `lab.warm_up` that is compiled before it first runs."""
    priced: bool = False
    """Whether λ is a price of effort. If not, it may be left out."""
    steady: bool = False
    """Whether nothing in it may change with time."""
    endless: bool = False
    """Whether it can do without a horizon even if there is no goal."""
    finite: bool = False
    """Whether it counts time in steps, and places in cells."""
    timed: bool = True

    @property
    def view(self) -> Tables:
        return {"layers": self.layers, "panels": (*self.panels, "about")}

    def reads(self, key: str) -> bool:
        """Whether it reads a key, or any within it."""
        return _among(key, self.keys)


def diagram(
    module: str, *keys: str, layers: tuple[str, ...] = (), panels: tuple[str, ...], steps: int | None = None
) -> Kind:
    """An experiment whose canvas is a diagram. It lasts some `steps`, or has no time."""
    world: Tables = {"horizon": steps or 1}
    free = "world.horizon" in keys
    return Kind(
        module,
        (*keys, "cost.lambda"),
        layers=layers,
        panels=panels,
        defaults={"cost": {"lambda": 1}, "sampling": {"crowd": 200}} | ({"world": world} if free else {}),
        derive=sheet if free else lambda _: sheet({"world": world}),
        derived=("start",) if free else ("start", "world"),
        fitted=tuple(SHEET),
        kernels="finite",
        priced=True,
        finite=True,
        timed=steps is not None,
    )


@functools.lru_cache(maxsize=4096)
def _among(key: str, keys: tuple[str, ...]) -> bool:
    return any(f"{key}.".startswith(f"{own}.") or own.startswith(f"{key}.") for own in (*COMMON, *keys))
