"""Gymnasium's own environments as worlds."""

import gymnasium
import numpy as np
import pytest
from gymnasium import make

import qlab


@pytest.mark.parametrize(
    ("name", "gamma", "expected"),
    [
        ("Taxi-v4", 0.99, 6.327464),
        ("Taxi-v4", 1, 7.93),
        ("FrozenLake-v1", 0.99, 0.542026),
        ("FrozenLake-v1", 1, 0.823529),
        ("FrozenLake8x8-v1", 0.99, 0.414640),
        ("CliffWalking-v1", 1, -13),
    ],
)
def test_reference_values(name, gamma, expected):
    assert qlab.solve(make(name), gamma=gamma).start_value == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("Taxi-v4", {"is_rainy": True}),
        ("CliffWalking-v1", {"is_slippery": True}),
        ("FrozenLake-v1", {}),
    ],
)
def test_the_answer_fits_the_environments_own_table_and_numbers(name, options):
    env = make(name, **options).unwrapped
    exact = qlab.solve(env)
    q = [
        [sum(p * (r + (0 if done else 0.9 * exact.values[s2])) for p, s2, r, done in found) for found in row.values()]
        for row in env.P.values()
    ]  # fmt: skip
    np.testing.assert_allclose(exact.q, q, atol=1e-9)
    np.testing.assert_allclose(exact.q[range(len(q)), exact.policy], exact.values, atol=1e-9)


def test_the_time_limit_is_kept_unless_a_cap_is_given():
    envs = make("Taxi-v4"), make("Taxi-v4").unwrapped, make("Taxi-v4", max_episode_steps=7)
    assert [qlab.train("sarsa", env, 3).lengths.max() for env in envs] == [200, 200, 7]
    result = qlab.compare("sarsa", envs[2], runs=2, episodes=3, cap=[2, 9])
    assert [runs.lengths.max() for runs in result] == [2, 9]


@pytest.mark.parametrize(
    ("env", "words"),
    [
        (lambda: make("Blackjack-v1"), "has no table"),
        (lambda: make("CartPole-v1"), "has no table"),
        (lambda: make("Taxi-v4", fickle_passenger=True), "fickle"),
        (lambda: gymnasium.wrappers.TransformReward(make("FrozenLake-v1"), abs), "TransformReward"),
        (lambda: make("qlab.gym:qlab/World-v0"), "Pass the world itself"),
    ],
)
def test_an_environment_that_its_table_does_not_describe_is_refused(env, words):
    with pytest.raises(ValueError, match=words):
        qlab.solve(env())
