"""Rejection in stages has the conditioned law, whatever it culls by."""

import numpy as np
import pytest
from scipy import stats

from lab.diffusion.crowds import PassiveCrowd
from lab.diffusion.finite_horizon import converged
from lab.diffusion.problem import Problem
from lab.diffusion.staged_rejection import StagedRejection
from lab.diffusion.steering import policy_of
from lab.experiments import report
from lab.files.preset_file import locate, read_preset
from solvers.jit import keep_going
from solvers.paths.time_steps import TICKS, TIMES

NOISE, LAMBDA, START = 0.05, 0.5, -1.5
FAR = {"world.noise": NOISE, "start.at": [START], "cost.terminal": "20*(x - 1.5)^2"}


def conditioned_law(time):
    """Of Brownian motion under a Gaussian likelihood at time 1."""
    prior, blur = 2 * NOISE * time, LAMBDA / 40 + 2 * NOISE * (1 - time)
    return stats.norm(START + 3 * prior / (prior + blur), np.sqrt(prior * blur / (prior + blur)))


@pytest.mark.parametrize("error", [0, -0.15, 0.15])
def test_survivors_have_the_conditioned_law_even_if_the_culling_function_is_wrong(line, error):
    problem = Problem.of(line(FAR))
    solution = converged(problem, LAMBDA, keep_going)
    assert solution.value / LAMBDA > 40
    guess = policy_of(solution)
    guess = guess._replace(logs=guess.logs * np.float32(1 + error), tops=guess.tops * (1 + error))
    kept = StagedRejection(PassiveCrowd(problem, LAMBDA, 0, 1, keep_going), guess, 2000).run(keep_going)
    kept, tick = kept.survivors(solution), TICKS // 2
    places, effective = problem.frame.restore(0, kept.paths[tick, 0]), kept.effective_at(tick)
    assert effective > 300
    assert stats.kstest(places, conditioned_law(TIMES[tick]).cdf).statistic < 1.95 / np.sqrt(effective)


@pytest.mark.parametrize("name", ["cliff", "two-ways", "moving-gate"])
def test_scenes_that_keep_nothing_by_luck_have_survivors_with_the_steered_law(name):
    readouts = report(read_preset(locate(name)), 4000).readouts
    found = readouts["same_law"]
    assert readouts["acceptance"] < 300 / 500_000
    assert found["staged"]
    assert found["effective"] >= 300
    assert found["distance"] < found["limit"] < 0.1


def test_plain_rejection_is_used_where_it_keeps_enough(line):
    found = report(line({"cost.terminal": "x^2"}), 4000).readouts["same_law"]
    assert (found["staged"], round(found["effective"])) == (False, 2000)
    assert found["distance"] < found["limit"]
