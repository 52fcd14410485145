import numpy as np
import pytest
from scipy import stats

from solvers.paths.noise import fill_normals

COUNT = 4_000_000


def draw(seed=0, tick=0):
    pair = np.empty((2, COUNT))
    fill_normals(seed, np.arange(COUNT), tick, 0, *pair)
    return pair


def test_the_noise_is_normal_far_into_its_tails():
    sample = draw().ravel()
    assert stats.kstest(sample[:500_000], "norm").pvalue > 1e-3
    for level in (2, 3, 4, 4.5):
        expected = 2 * stats.norm.sf(level) * sample.size
        assert (np.abs(sample) > level).sum() == pytest.approx(expected, abs=4 * expected**0.5)


def test_axes_particles_ticks_and_seeds_are_independent():
    x, y = draw()
    for other in (y, np.roll(x, 1), draw(tick=1)[0], draw(seed=1)[0]):
        for power in (1, 2):
            assert abs(np.corrcoef(x**power, other**power)[0, 1]) < 4 / COUNT**0.5
