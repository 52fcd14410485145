import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import presets
from lab.files.preset_file import read_preset
from lab.runtime import kernels
from lab.scene.edits import build
from solvers.jit import keep_going

os.environ["QT_QPA_PLATFORM"] = "offscreen"


def pytest_sessionstart(session):
    """Before a whole run, compile each kernel once, or both test processes would."""
    if session.config.args_source is pytest.Config.ArgsSource.TESTPATHS and not hasattr(session.config, "workerinput"):
        kernels.prepare(keep_going)
        scenes = [read_preset(presets.path_of(name)) for name in presets.names()]
        kernels.prepare_for(read_preset(presets.path_of("way-out")), keep_going)
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda scene: kernels.prepare_for(scene, keep_going), scenes))


@pytest.fixture(autouse=True)
def no_thread_outlives_its_test():
    before = set(threading.enumerate())
    yield
    assert set(threading.enumerate()) <= before


@pytest.fixture
def line():
    """Makes a scene on a line, with any keys changed."""
    free = {"world": {"x": [-4, 4], "noise": 0.25, "horizon": 1}, "cost": {"lambda": 0.5}, "start": {"at": [-0.5]}}
    return lambda changes=None: build(free, changes)
