"""The solver on worlds that are not maps."""

import math

import numpy as np
import pytest

from qlab.text.errors import LabError
from qlab.world.exact import equations
from qlab.world.exact.linear import System
from qlab.world.exact.solver import (
    ending_chances,
    exploring_q,
    final_chances,
    policy_value,
    solve,
)
from random_worlds import random_world, table_of


def value_iteration(rules, gamma, epsilon=0):
    v = [0.0] * len(rules)
    while True:
        q = [
            [sum(p * (r + gamma * v[s2]) for p, s2, r in action) for action in row] or [0]
            for row in rules
        ]
        v, before = [(1 - epsilon) * max(row) + epsilon * sum(row) / len(row) for row in q], v
        if math.dist(v, before) < 1e-12:
            return v, q


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(("gamma", "endings"), [(0, 1), (0.5, 0), (0.9, 0), (0.9, 2), (1, 2)])
def test_random_worlds_agree_with_plain_value_iteration(seed, gamma, endings):
    rules, starts = random_world(seed, endings, must_end=gamma == 1)
    world, (v, q) = table_of(rules, starts), value_iteration(rules, gamma)
    solution = solve(world, gamma)
    assert solution.values == pytest.approx(v, abs=1e-9)
    assert [*map(len, solution.q)] == world.widths
    for s in world.states:
        assert solution.q[s] == pytest.approx(q[s], abs=1e-9)
        assert solution.optimum.moves[s] == [a for a, x in enumerate(q[s]) if x > v[s] - 1e-9]
    mean = sum(p * v[s] for s, p in starts.items())
    assert solution.start_value == pytest.approx(mean, abs=1e-9)
    assert policy_value(world, gamma, solution.policy.__getitem__) == pytest.approx(mean, abs=1e-9)
    assert solution.optimum.is_met(world, solution.q.__getitem__)


@pytest.mark.parametrize("seed", range(4))
def test_the_values_of_an_agent_that_explores(seed):
    rules, starts = random_world(seed, 0, must_end=False)
    found = exploring_q(table_of(rules, starts), 0.9, 0.3)
    for row, expected in zip(found, value_iteration(rules, 0.9, 0.3)[1], strict=True):
        assert row == pytest.approx(expected, abs=1e-9)


def test_the_chances_of_each_ending_are_means_over_the_starts():
    world = table_of([[[(0.5, 0, 0), (0.5, 2, 1)]], [[(1, 2, 0)]], []], {0: 0.8, 1: 0.2})
    assert ending_chances(world, lambda s: [0], 2) == pytest.approx((0.6, 0.2))
    assert final_chances(world, lambda s: [0]) == pytest.approx((0.8, 0.2))


@pytest.mark.parametrize(("cost", "value", "best"), [(-1, math.inf, 0), (-20, 5, 1)])
def test_a_gamble_between_two_endless_loops_is_judged_by_what_they_pay(cost, value, best):
    gamble = [(0.9, 1, 0), (0.1, 2, 0)]
    solution = solve(table_of([[gamble, [(1, 3, 5)]], [[(1, 1, 1)]], [[(1, 2, cost)]], []]), 1)
    assert solution.values == [value, math.inf, -math.inf, 0]
    assert solution.q[0] == [math.inf if best == 0 else -math.inf, 5]
    assert solution.optimum.moves[0] == [best]


def test_an_ending_beats_a_loop_at_gamma_1_even_after_billions_of_steps():
    wait = [(1 - 1e-10, 0, -2), (1e-10, 1, -2)]
    solution = solve(table_of([[[(1, 0, -1)], wait], []]), 1)
    assert (solution.start_value, solution.policy[0]) == (pytest.approx(-2e10), [1])


def test_putting_off_a_reward_for_ever_is_not_optimal_even_with_no_ending():
    world = table_of([[[(1, 0, 0)], [(1, 1, 1)]], [[(1, 1, 0)]]])
    optimum = solve(world, 1).optimum
    assert optimum.moves[0] == [0, 1]
    assert optimum.is_met(world, [[0, 1], [0]].__getitem__)
    assert not optimum.is_met(world, [[1, 0], [0]].__getitem__)


@pytest.mark.parametrize("gamma", [0.9, 0.9999, 1])
def test_the_one_way_along_a_chain_is_found_among_many_ways_back(gamma):
    rules = [[[(1, max(0, s + 1 - a), -1)] for a in range(10)] for s in range(3000)]
    solution = solve(table_of([*rules, []]), gamma)
    assert solution.start_value == pytest.approx(-sum(gamma**n for n in range(3000)), rel=1e-12)
    assert solution.optimum.moves[:-1] == [[0]] * 3000


def test_distant_goals_are_found_beyond_loops_that_pay_differently():
    """Each of two corridors has its own cost of a step, and its goal is lost in rounding."""
    rules = [
        [[(1, s, cost)], [(1, s + 1 if s % 100 < 99 else 200, cost)]]
        for s, cost in enumerate([-1] * 100 + [-0.3] * 100)
    ]
    assert solve(table_of([*rules, []]), 0.5).optimum.moves[:-1] == [[1]] * 200


def linked(shape, size, rng):
    """For each state, the three states that it leads to."""
    s = np.arange(size)[:, None]
    anywhere = rng.integers(size, size=(size, 3))

    def near(*steps):
        return np.clip(s + steps, 0, size - 1)

    return {
        "anywhere": anywhere,
        "chain": near(-1, 1, 1),
        "band": near(-2, -1, 1),
        "hub": near(-30, 1, -size),
        "half": np.where(s < size // 2, anywhere // 2 + 3, near(-1, 1, 2)),
    }[shape]


def known_system(shape, size, leak):
    """The states come in a random order. V is chosen first, and the rewards are made to fit it."""
    rng = np.random.default_rng(1)
    order, v = rng.permutation(size), 10 / leak + rng.integers(100, size=size)
    rows, columns = order.repeat(3), order[linked(shape, size, rng).ravel()]
    # These sums have no rounding errors.
    system = System(rows, columns, np.full(3 * size, 0.25), np.full(size, leak))
    return system, leak * v + system.by_row(0.25 * (v[rows] - v[columns])), v


@pytest.mark.parametrize("size", [7, 173, 6000])
@pytest.mark.parametrize("leak", [2**-3, 2**-30])
@pytest.mark.parametrize("shape", ["anywhere", "chain", "band", "hub", "half"])
def test_a_linear_system_of_any_shape_is_solved(shape, size, leak):
    system, rewards, v = known_system(shape, size, leak)
    assert abs(equations.solver_of(system)(rewards) / v - 1).max() < 1e-12


def test_elimination_takes_over_where_corrections_fail_and_a_refusal_after_that(monkeypatch):
    monkeypatch.setattr(equations, "by_correction", lambda *arguments: None)
    system, rewards, v = known_system("anywhere", 2500, 2**-3)
    assert equations.solver_of(system)(rewards) == pytest.approx(v, abs=1e-9)
    monkeypatch.setattr(equations, "MOST_BLOCKS", 100)
    with pytest.raises(LabError, match="Try a smaller γ"):
        equations.solver_of(system)(rewards)


def test_a_loop_that_drifts_away_from_its_first_state_still_costs_without_limit():
    rules = [[[(0.9, min(s + 1, 999), -1), (0.1, max(s - 1, 0), -1)]] for s in range(1000)]
    assert {*solve(table_of(rules), 1).values} == {-float("inf")}


def test_each_of_several_drifting_loops_has_its_own_sign():
    def loop(first, reward):
        last = first + 499
        return [
            [[(0.9, min(s + 1, last), reward), (0.1, max(s - 1, first), reward)]]
            for s in range(first, last + 1)
        ]

    rules = [[[(0.6, 1, 0), (0.4, 501, 0)]], *loop(1, -1), *loop(501, 1)]
    assert solve(table_of(rules), 1).values == [-float("inf")] * 501 + [float("inf")] * 500
