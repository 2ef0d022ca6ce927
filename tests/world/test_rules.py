from collections import Counter
from random import Random
from statistics import mean, stdev

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qlab.world.grid.builtin import builtin_map, random_maze
from qlab.world.grid.rules import GridTable
from qlab.world.routes import shortest
from support import DOWN, RIGHT, UP, map_of, world_of


def odds(world, s, a):
    total = Counter()
    for outcome in world.outcomes(s)[a]:
        total[outcome.s2, outcome.reward] += outcome.chance
    return total


def test_states_run_along_the_rows():
    assert map_of("S../..G").state("A2") == 3
    assert random_maze(50, 1).name(49) == "AX1"


def test_a_slip_into_a_wall_stays_put():
    found = odds(world_of("small", 0.2), 20, UP)
    assert found == pytest.approx({(15, -0.04): 0.8, (21, -0.04): 0.1, (20, -0.04): 0.1})


def test_the_cliff_pays_and_returns_to_the_start_without_ending():
    outcome = world_of("cliff").usual(25, DOWN)
    assert (outcome.via, outcome.s2, outcome.reward, outcome.done) == (37, 36, -100, False)


@pytest.mark.parametrize(
    ("cell", "move", "to"),
    [("C4", RIGHT, "D4"), ("G4", RIGHT, "H2"), ("G1", DOWN, "G1"), ("D7", DOWN, "D7")],
)
def test_the_updraft_comes_from_the_column_left_and_is_clamped_once(cell, move, to):
    world = world_of("windy")
    assert world.map.name(world.usual(world.map.state(cell), move).s2) == to


@pytest.mark.parametrize(
    ("grid", "steps"),
    [("small", 8), ("medium", 12), ("maze", 25), ("mouse", 14), ("cliff", 13), ("windy", 15),
     ("dyna", 14), ("shortcut", 16), ("S#G", None), ("SXG", None)],
)  # fmt: skip
def test_shortest_routes(grid, steps):
    assert shortest(world_of(grid)) == steps


def test_the_shortcut_saves_six_steps():
    assert shortest(GridTable(builtin_map("shortcut"), 0, episodes=50)) == 10


@settings(max_examples=40)
@given(st.sampled_from(["medium", "cliff", "windy", "lake"]), st.floats(0, 1), st.data())
def test_the_simulators_frequencies_match_the_table(grid, slip, data):
    world, rng = world_of(grid, slip), Random(1)
    s, a = data.draw(st.sampled_from(world.states)), data.draw(st.integers(0, 3))
    seen = Counter((to.s2, to.reward) for to in (world.step(s, a, rng) for _ in range(5000)))
    expected = odds(world, s, a)
    assert seen.keys() <= expected.keys()
    assert {key: seen[key] / 5000 for key in expected} == pytest.approx(expected, abs=0.03)


def test_gaussian_rewards():
    world, rng = world_of("Sa/a: end 0.5 sd 2"), Random(1)
    rewards = [world.step(0, RIGHT, rng).reward for _ in range(20_000)]
    assert (mean(rewards), stdev(rewards)) == pytest.approx((0.5, 2), abs=0.05)


@given(st.integers(3, 50), st.integers(1, 9999))
@settings(max_examples=60)
def test_a_random_maze_can_be_solved_within_its_cap(size, seed):
    maze = random_maze(size, seed)
    assert 2 * (size - 1) <= shortest(GridTable(maze, 0)) <= maze.cap
    assert maze == random_maze(size, seed)
