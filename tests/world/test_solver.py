import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qlab.world.exact.solver import ending_chances, policy_value, solve, sweeps
from qlab.world.policy import best_moves
from qlab.world.routes import policy_path
from support import RIGHT, UP, trained, world_of

SMALL = "....G/...../..X../...../S...."


def start_value(grid, gamma, slip=None):
    world = world_of(grid, slip)
    return solve(world, gamma).values[world.start]


@pytest.mark.parametrize(
    ("grid", "gamma", "slip", "value"),
    [
        ("small", 0.9, 0, 0.269616),
        ("small", 0.5, 0, -0.0715625),
        ("small", 0.9, 0.2, 0.131957),
        ("small", 0, 0, -0.04),
        ("medium", 0.9, 0, 0.039335),
        ("maze", 0.9, 0, -0.288327),
        ("cliff", 1, 0, -13),
        ("windy", 1, 0, -15),
        ("dyna", 0.95, 0, 0.513342),
        ("lake", 0.99, None, 0.542026),
        ("lake8", 0.99, None, 0.414640),
        ("lake", 1, None, 0.823529),
        ("mouse", 0.5, 0, 0.5**13),
        ("bandit", 0.9, 0, 6),
        (f"{SMALL}/step: -1", 0.9, 0, -3.439),
        (f"{SMALL}/step: 0.2", 0.9, 0, 2),
        (f"{SMALL}/step: 0.2", 0.9999, 0.3, None),
        (f"{SMALL}/step: 0.2", 1, 0, math.inf),
        ("S#G", 1, 0, -math.inf),
        ("S#G", 0.9999, 0, -400),
        ("S#G/step: 0", 1, 0, 0),
        ("S.X/step: 0", 1, 0, 0),
        ("S.m.G/m: pay 0.1", 1, 0.2, math.inf),
    ],
)
def test_the_value_of_the_start(grid, gamma, slip, value):
    expected = 0.2 / (1 - gamma) if value is None else value
    assert start_value(grid, gamma, slip) == pytest.approx(expected, abs=1e-6)


def test_russell_and_norvigs_table():
    world = world_of("book")
    published = [0.8516, 0.9078, 0.9578, 0.8016, 0.7003, 0.7453, 0.6953, 0.6514, 0.4279]
    assert [solve(world, 1).values[s] for s in world.states] == pytest.approx(published, abs=5e-5)


@pytest.mark.parametrize(("grid", "chance"), [("lake", 0.74016), ("lake8", 0.86296)])
def test_the_chance_of_crossing_the_lake_within_the_cap(grid, chance):
    world = world_of(grid)
    goal, _ = ending_chances(world, solve(world, 0.99).policy.__getitem__, world.cap)
    assert goal == pytest.approx(chance, abs=1e-5)


def test_the_best_policy_in_wind_seldom_falls_in():
    world = world_of("small", 0.2)
    _, trap = ending_chances(world, solve(world, 0.9).policy.__getitem__, 100)
    assert trap == pytest.approx(0.020, abs=5e-4)


def test_at_gamma_1_the_policy_picks_tied_moves_that_finish():
    world = world_of("dyna")
    solution = solve(world, 1)
    assert solution.optimum.moves[world.start] == [0, 1, 2, 3]
    assert len(policy_path(world, solution.policy.__getitem__).steps) == 14
    assert not solution.optimum.is_met(world, lambda s: [1, 0, 0, 0])


def test_equally_good_moves_are_all_optimal_at_any_scale():
    world = world_of("/".join(["." * 49 + "G", *["." * 50] * 48, "S" + "." * 49, "step: 0"]))
    solution = solve(world, 0.5)
    assert solution.values[world.start] == pytest.approx(0.5**97, rel=1e-12, abs=0)
    assert solution.optimum.moves[world.start] == [UP, RIGHT]


def test_value_iteration_spreads_a_cell_a_sweep():
    q, change = sweeps(world_of("S...G/step: 0"), 0.5, 2)
    assert ([max(row) for row in q], change) == ([0, 0, 0.5, 1, 0], 0.5)


@settings(max_examples=60)
@given(
    st.text(".....#XGCm", min_size=19, max_size=19),
    st.sampled_from([0.5, 0.99, 0.99999, 1]),
    st.sampled_from([0, 0.2, 1]),
    st.sampled_from([-0.04, 0, 0.01]),
)
def test_the_answer_obeys_the_bellman_equation_and_its_policy_earns_it(cells, gamma, slip, step):
    rows = "/".join(f"S{cells}"[i : i + 5] for i in range(0, 20, 5))
    world = world_of(f"{rows}/m: pay -0.5/step: {step}", slip)
    solution = solve(world, gamma)
    v = solution.values
    for s in world.states if all(map(math.isfinite, v)) else []:
        sums = [
            sum(
                to.chance * (to.reward + gamma * v[to.s2] * (not to.done))
                for to in world.outcomes(s)[a]
            )
            for a in range(4)
        ]
        assert v[s] == pytest.approx(max(sums), rel=1e-9, abs=1e-7)
    earned = policy_value(world, gamma, solution.policy.__getitem__)
    assert earned == pytest.approx(v[world.start], rel=1e-7, abs=1e-7)
    assert solution.optimum.is_met(world, lambda s: [a in solution.policy[s] for a in range(4)])


@pytest.mark.parametrize(("grid", "gamma"), [("medium", 0.9), ("book", 1), ("cliff", 1)])
def test_optimal_means_worth_v_star_from_the_start(grid, gamma):
    verdicts = set()
    for seed in range(1, 41):
        run = trained(5 * seed, grid, seed=seed, epsilon=0.3)
        world, values = run.world, run.agent.values
        solution = solve(world, gamma)
        worth = policy_value(world, gamma, lambda s, values=values: best_moves(values(s)))
        verdict = solution.optimum.is_met(world, values)
        assert verdict == (worth == pytest.approx(solution.values[world.start], abs=1e-9))
        verdicts.add(verdict)
    assert verdicts == {True, False}
