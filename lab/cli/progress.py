"""Progress on a terminal's standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

from solvers.jit import Checkpoint

tqdm.monitor_interval = 0


@contextmanager
def announcing() -> Iterator[Checkpoint]:
    """Say what is going on."""
    with tqdm(bar_format="{desc} [{elapsed}]", disable=None, leave=False, miniters=0) as bar:

        def announce(doing: str = "") -> None:
            bar.set_description_str(doing or bar.desc, refresh=False)
            bar.update(0)

        yield announce


@contextmanager
def advancing() -> Iterator[Callable[[float], object]]:
    """Show the share that is done."""
    layout = "{percentage:3.0f}% {bar} [{elapsed}<{remaining}]"
    with tqdm(total=1.0, bar_format=layout, disable=None, leave=False, miniters=0, smoothing=0) as bar:
        yield lambda done: bar.update(done - bar.n)
