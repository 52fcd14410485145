import os
import threading

import pytest

os.environ["QT_QPA_PLATFORM"] = "offscreen"


@pytest.fixture(autouse=True)
def no_thread_outlives_its_test():
    before = set(threading.enumerate())
    yield
    assert set(threading.enumerate()) <= before


@pytest.fixture
def line():
    """Makes a scene on a line, with any keys changed."""
    from lab.scene.edits import build

    free = {"world": {"x": [-4, 4], "noise": 0.25, "horizon": 1}, "cost": {"lambda": 0.5}, "start": {"at": [-0.5]}}
    return lambda changes=None: build(free, changes)
