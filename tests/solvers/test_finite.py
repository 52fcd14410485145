"""The finite engine against the enumeration of every path in small random worlds."""

import itertools
import math
from collections import defaultdict

import numpy as np
import pytest

from lab.discrete.agent import Agent
from lab.discrete.lattice import FLOOR, ICE, PIT, WALL, Lattice
from solvers.finite import finite_horizon
from solvers.finite.bellman import back_up, halves
from solvers.finite.finite_horizon import ValueTable
from solvers.finite.forward import Spreading, Walking, forward_messages
from solvers.finite.infinite_horizon import solve_values
from solvers.finite.open_loop import best_plan
from solvers.finite.process import BackupRule, Process
from solvers.jit import keep_going

STEPS, LAM = 4, 0.7


def random_world(seed, acting=4, actions=2, outcomes=3):
    """The last two states are terminal, and the dice of each other one are its own."""
    random = np.random.default_rng(seed)
    chances = random.dirichlet(np.ones(outcomes), (acting, actions)) * (
        random.random((acting, actions, outcomes)) < 0.8
    )
    chances[:, :, 0] += 0.05
    nexts, rewards = random.integers(acting + 2, size=(outcomes, acting)), random.normal(size=(outcomes, acting))
    nexts[0] = np.arange(acting) + 1
    return Process.of(nexts, rewards, np.arange(acting), chances / chances.sum(axis=2, keepdims=True), acting + 2, 0)


def paths(world, policy, steps=STEPS, state=0, step=0):
    """Each as its chance, its reward, and the (state, action) at each step. An ended path stays where it is."""
    if step == steps or state >= world.acting:
        yield 1.0, 0.0, [(state, None)] * (steps + 1 - step)
        return
    for action, outcome in itertools.product(range(world.actions), range(len(world.nexts))):
        if chance := policy(step, state)[action] * world.transitions.table[state, action, outcome]:
            for later, reward, rest in paths(world, policy, steps, world.nexts[outcome, state], step + 1):
                yield chance * later, world.rewards[outcome, state] + reward, [(state, action), *rest]


def bound(world, policy, steps=STEPS):
    """Expected reward, less λ times the divergence of the actions from uniform."""
    return sum(
        chance
        * (
            reward
            - LAM * sum(math.log(policy(t, s)[a] * world.actions) for t, (s, a) in enumerate(way) if a is not None)
        )
        for chance, reward, way in paths(world, policy, steps)
    )


def forward(agent, steps=STEPS):
    laws = [Spreading(agent.process, 1.0, np.arange(steps + 1)) for _ in range(2)]
    agent.lead(steps, keep_going, *([law] for law in laws), bonus=True)
    return laws


@pytest.mark.parametrize(("seed", "outcomes"), [(0, 3), (1, 3), (2, 4), (3, 5)])
def test_the_messages_are_those_of_the_posterior_over_all_paths(seed, outcomes):
    world, rule = random_world(seed, outcomes=outcomes), BackupRule(LAM, optimistic=True)
    every = [
        (chance * math.exp(reward / LAM), reward, way) for chance, reward, way in paths(world, lambda *_: (0.5, 0.5))
    ]
    evidence, marginals, choices = sum(each[0] for each in every), np.zeros((STEPS + 1, world.size)), defaultdict(float)
    for weight, _, way in every:
        for step, (state, action) in enumerate(way):
            marginals[step, state] += weight / evidence
            choices[step, state, action] += weight / evidence
    agent = Agent.of(ValueTable.solve(world, rule, STEPS))
    actual, believed = forward(agent)
    assert agent.value == pytest.approx(LAM * math.log(evidence), abs=1e-10)
    assert believed.marginals == pytest.approx(marginals, abs=1e-7)
    assert believed.reward == pytest.approx(sum(weight * reward for weight, reward, _ in every) / evidence, abs=1e-10)
    product = forward_messages(world, rule, np.arange(STEPS + 1), keep_going) + agent.table.values / LAM
    assert np.exp(product) / evidence == pytest.approx(marginals, abs=1e-10)
    for (step, state, action), chance in choices.items():
        if action is not None:
            choice = agent.choice(step, state)
            assert choice.policy[action] == pytest.approx(chance / marginals[step, state], abs=1e-10)
            assert choice.policy == pytest.approx(np.exp((choice.q - agent.table.values[step, state]) / LAM) / 2)
    achieved = sum(chance * reward for chance, reward, _ in paths(world, lambda t, s: agent.actions_at(t)[:, s]))
    assert actual.reward == pytest.approx(achieved, abs=1e-10)


@pytest.mark.parametrize("seed", range(3))
def test_soft_value_iteration_has_the_best_bound_which_is_reward_plus_entropy(seed):
    world = random_world(seed)
    agent = Agent.of(ValueTable.solve(world, BackupRule(LAM), STEPS))
    policy, law = np.array([agent.actions_at(step) for step in range(STEPS)]), forward(agent)[0]
    assert agent.value == pytest.approx(bound(world, lambda t, s: policy[t, :, s]), abs=1e-10)
    assert agent.value == pytest.approx(law.reward + law.extra, abs=1e-10)
    other = policy * np.random.default_rng(seed).uniform(0.9, 1.1, policy.shape)
    assert bound(world, lambda t, s: other[t, :, s] / other[t, :, s].sum()) < agent.value
    assert agent.value < ValueTable.solve(world, BackupRule(LAM, optimistic=True), STEPS).values[0, 0]


def test_the_plan_without_feedback_is_as_good_as_any_on_a_fine_search():
    world = random_world(5)
    plan = best_plan(world, BackupRule(LAM), [np.ones((3, world.size), np.float32)], keep_going)
    shares = np.linspace(0.01, 0.99, 50)
    searched = max(bound(world, lambda t, _, q=q: (q[t], 1 - q[t]), 2) for q in itertools.product(shares, shares))
    assert plan.values[0, 0] == pytest.approx(bound(world, lambda t, _: plan.shares[t], 2), abs=1e-10)
    assert searched <= plan.values[0, 0] < searched + 1e-3


@pytest.mark.parametrize("discount", [0.9, 1.0])
@pytest.mark.parametrize(("lam", "optimistic"), [(0.0, False), (LAM, False), (LAM, True)])
def test_with_no_horizon_values_are_the_limit_of_a_long_one(discount, lam, optimistic):
    for seed in range(5):
        world, rule = random_world(seed, 12, 3, 4), BackupRule(lam, optimistic, discount)
        world = world._replace(rewards=-np.abs(world.rewards))
        assert solve_values(world, rule, keep_going).values == pytest.approx(
            ValueTable.solve(world, rule, 3000).values[0], abs=1e-8
        )


def test_a_table_that_keeps_only_some_steps_gives_the_same_returns(monkeypatch):
    world, rule = random_world(1), BackupRule(LAM, optimistic=True)
    whole = Agent.of(ValueTable.solve(world, rule, 23))
    monkeypatch.setattr(finite_horizon, "MOST_KEPT", 30)
    monkeypatch.setattr(finite_horizon, "BURST", 12)
    thinned = Agent.of(ValueTable.solve(world, rule, 23))
    assert len(thinned.table.steps) < 10
    assert (thinned.value, forward(thinned, 23)[1].reward) == (whole.value, forward(whole, 23)[1].reward)


def test_two_threads_that_share_a_lattice_give_what_one_does():
    tiles = np.random.default_rng(0).choice([FLOOR, ICE, WALL, PIT], (300, 100), p=[0.45, 0.45, 0.08, 0.02])
    tiles[0, :2] = FLOOR
    world = Lattice.of(tiles, np.random.default_rng(1).normal(size=tiles.shape), (0, 0), 0.3).process
    values = np.zeros((61, world.size))
    back_up(world, BackupRule(LAM), values)
    assert halves(world, finite_horizon.BURST // world.size)
    assert np.abs(ValueTable.solve(world, BackupRule(LAM), 60).values - values).max() < 1e-12


def test_walkers_follow_the_marginals_and_a_rough_table_is_near_the_fine_one():
    world = random_world(2)
    agent, crowd = (
        Agent.of(ValueTable.solve(world, BackupRule(LAM), STEPS)),
        Walking(world, 1.0, np.arange(STEPS + 1), 0, 40_000),
    )
    agent.lead(STEPS, keep_going, [crowd])
    shares = [np.bincount(states, minlength=world.size) / 40_000 for states in crowd.states]
    assert np.array(shares) == pytest.approx(forward(agent)[0].marginals, abs=0.01)
    assert ValueTable.solve(world, BackupRule(LAM, rough=True), STEPS).values == pytest.approx(
        agent.table.values, abs=5e-6
    )
