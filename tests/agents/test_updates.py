"""Each rule on a table small enough to check on paper, then the textbook's figures."""

from collections import Counter
from statistics import mean

import numpy as np
import pytest

from qlab.world.routes import greedy_path
from support import DOWN, LEFT, RIGHT, UP, new_run, trained


def tiny(name, **settings):
    agent = new_run("S../..G", name, **{"alpha": 0.5, "gamma": 0.9} | settings).agent
    agent.Q[0], agent.Q[1] = [0.2, 0.4, 9.0, -1.0], [0.1, 0.8, -0.3, 0.2]
    agent.start_episode()
    return agent


@pytest.mark.parametrize(
    ("name", "settings", "future"),
    [
        ("q-learning", {}, 0.8),
        ("sarsa", {"epsilon": 0}, 0.8),
        ("expected-sarsa", {"epsilon": 0.5}, 0.5 * 0.8 + 0.5 * 0.2),
        ("q-lambda", {}, 0.8),
        ("dyna-q", {"planning": 0}, 0.8),
        ("dyna-q-plus", {"planning": 0}, 0.8),
    ],
)
@pytest.mark.parametrize("done", [False, True])
def test_one_update(name, settings, future, done):
    agent = tiny(name, **settings)
    agent.learn(0, RIGHT, 1.0, 1, done)
    assert agent.Q[0] == pytest.approx([0.2, 0.7 + (0 if done else 0.45 * future), 9.0, -1.0])
    assert agent.Q[1] == [0.1, 0.8, -0.3, 0.2]


def test_exploring_includes_the_best_move():
    agent = tiny("q-learning", epsilon=0.1)
    counts = Counter(agent.act(1) for _ in range(40_000))
    assert [counts[a] / 40_000 for a in range(4)] == pytest.approx(
        [0.025, 0.925, 0.025, 0.025], abs=0.005
    )


def test_ties_are_shared_among_the_tied_moves():
    agent = tiny("q-learning", epsilon=0)
    agent.Q[2] = [1.0, 0.0, 1.0, 1.0]
    counts = Counter(agent.act(2) for _ in range(9000))
    assert [counts[a] for a in range(4)] == pytest.approx([3000, 0, 3000, 3000], rel=0.06)


def test_sarsa_plays_the_move_that_it_learned_from():
    run = new_run("medium", "sarsa", epsilon=1, alpha=1)
    for _ in range(300):
        planned, table = run.agent.next_action, [row.copy() for row in run.agent.Q]
        run.play(1)
        s, a, to = run.last
        assert planned in (None, a)
        if run.length:
            assert run.agent.Q[s][a] == pytest.approx(
                to.reward + 0.9 * table[to.s2][run.agent.next_action]
            )


def test_double_q_picks_with_one_table_and_values_with_the_other():
    results = set()
    for seed in range(1, 20):
        agent = tiny("double-q", seed=seed)
        agent.Q2[1] = [0.6, -0.5, 0.0, 0.0]
        agent.learn(0, RIGHT, 1.0, 1, False)
        results.add((round(agent.Q[0][RIGHT], 9), round(agent.Q2[0][RIGHT], 9)))
    assert results == {(0.475, 0), (0.4, 0.545)}


def test_q_lambda_spreads_one_error_and_cuts_its_traces_on_exploring():
    agent = new_run("S../..G", "q-lambda", **{"lambda": 0.5}).agent
    agent.learn(0, RIGHT, 0.0, 1, False)
    agent.learn(1, DOWN, 1.0, 4, False)
    assert (agent.Q[0][RIGHT], agent.Q[1][DOWN]) == pytest.approx((0.225, 0.5))
    agent.learn(1, UP, 8.0, 2, False)
    assert (agent.Q[0][RIGHT], agent.Q[1][UP]) == pytest.approx((0.225, 4))


@pytest.mark.parametrize(("done", "rest"), [(True, 0), (False, 0.8)])
def test_monte_carlo_uses_first_visits_and_keeps_a_capped_episode(done, rest):
    agent = tiny("monte-carlo", alpha=1)
    for step in [(3, LEFT, 1.0, 3, False), (3, LEFT, 2.0, 3, False), (3, UP, 4.0, 1, done)]:
        agent.learn(*step)
    agent.end_episode()
    last = 4 + 0.9 * rest
    assert (agent.Q[3][UP], agent.Q[3][LEFT]) == pytest.approx((last, 1 + 1.8 + 0.81 * last))


def test_dyna_q_plus_gives_an_untried_move_its_bonus():
    agent = new_run("S../..G", "dyna-q-plus", alpha=1, gamma=0).agent
    for _ in range(100):
        agent.learn(0, RIGHT, 0.0, 1, False)
    assert agent.Q[0] == pytest.approx([0.01, 0, 0.01, 0.01])


def test_dqns_slope_is_the_derivative_of_its_error():
    agent, slopes = new_run("small", "dqn").agent, []
    agent.adam = slopes.append
    agent.fit(np.array([[7, 2, 1.0, 8, 1]]))

    def loss(i, nudge):
        agent.weights[i] += nudge
        value = agent.values(7)[2]
        agent.weights[i] -= nudge
        return (value - 1) ** 2 / 2

    expected = [(loss(i, 1e-6) - loss(i, -1e-6)) / 2e-6 for i in range(agent.weights.size)]
    assert slopes[0] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "own", "shared"),
    [
        ("q-lambda", {"lambda": 0}, {}),
        ("dyna-q", {"planning": 0}, {}),
        ("expected-sarsa", {}, {"epsilon": 0}),
    ],
)
def test_exact_reductions_to_q_learning(name, own, shared):
    other = trained(80, "medium", name, slip=0.2, **own, **shared)
    assert other.agent.Q == trained(80, "medium", slip=0.2, **shared).agent.Q


def average(runs, measure, *arguments, **settings):
    return mean(
        measure(trained(*arguments, seed=seed, **settings).history) for seed in range(1, runs + 1)
    )


@pytest.mark.parametrize(
    ("name", "figure"), [("q-learning", -50), ("sarsa", -27), ("expected-sarsa", -21)]
)
def test_the_cliff(name, figure):
    assert average(50, lambda h: mean(h.returns[400:]), 500, "cliff", name) == pytest.approx(
        figure, abs=3
    )


@pytest.mark.parametrize(("name", "low", "high"), [("q-learning", 16.8, 17.6), ("sarsa", 19, 23)])
def test_the_windy_grid(name, low, high):
    assert low < average(20, lambda h: mean(h.lengths[400:]), 500, "windy", name) < high


@pytest.mark.parametrize(
    ("planning", "still_lost", "near_best"), [(0, 12, 30), (5, 2, 7), (50, 1, 3)]
)
def test_the_dyna_maze(planning, still_lost, near_best):
    def steps(episode):
        return average(30, lambda h: h.lengths[-1], episode, "dyna", "dyna-q", planning=planning)

    assert steps(still_lost) > 50
    assert steps(near_best) < 25


@pytest.mark.parametrize(("name", "figure"), [("dyna-q", 18.4), ("dyna-q-plus", 12.5)])
def test_the_shortcut(name, figure):
    found = average(10, lambda h: mean(h.lengths[-20:]), 150, "shortcut", name, planning=50)
    assert found == pytest.approx(figure, abs=1.2)


@pytest.mark.parametrize(
    ("name", "low", "high"), [("q-learning", 0.55, 0.77), ("double-q", 0, 0.06)]
)
def test_the_casino(name, low, high):
    assert low < average(100, lambda h: h.count("a", 200) / 100, 300, "casino", name) < high


@pytest.mark.parametrize(
    ("settings", "share"),
    [({"epsilon": 0}, 0.26), ({}, 0.87), ({"epsilon": 0.5}, 0.57),
     ({"epsilon": 1, "epsilon_decay": 0.98}, 0.97), ({"epsilon": 0, "q0": 10}, 0.98)],
)  # fmt: skip
def test_the_bandit(settings, share):
    found = average(200, lambda h: h.count("b", 400) / 100, 500, "bandit", **settings)
    assert found == pytest.approx(share, abs=0.06)


@pytest.mark.parametrize(("name", "episodes"), [("dqn", 300), ("monte-carlo", 500)])
def test_the_shortest_route_for_18_seeds_of_20(name, episodes):
    runs = [trained(episodes, "small", name, seed=seed) for seed in range(1, 21)]
    paths = [greedy_path(run.world, run.agent.values, run.tries) for run in runs]
    assert sum((path.outcome, len(path.steps)) == ("goal", 8) for path in paths) >= 18
