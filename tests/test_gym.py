from collections import Counter

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

from qlab.gym import GridEnv
from qlab.world.grid.builtin import GRIDS


def merged(transitions):
    total = Counter()
    for p, s2, reward, done in transitions:
        total[int(s2), float(reward), bool(done)] += p
    return total


@pytest.mark.parametrize(
    ("grid", "name", "actions"),
    [
        ("lake", "FrozenLake-v1", (3, 2, 1, 0)),
        ("lake8", "FrozenLake8x8-v1", (3, 2, 1, 0)),
        ("cliff", "CliffWalking-v1", (0, 1, 2, 3)),
    ],
)
def test_transition_tables_equal_gymnasiums(grid, name, actions):
    ours, theirs = GridEnv(grid).P, gymnasium.make(name).unwrapped.P
    assert ours.keys() == theirs.keys()
    if grid == "cliff":  # Gymnasium lets the agent walk on from this goal, unlike FrozenLake's
        assert ours.pop(47) == {a: [(1, 47, 0, True)] for a in range(4)}
    for s, moves in ours.items():
        for a, transitions in moves.items():
            assert merged(transitions) == pytest.approx(merged(theirs[s][actions[a]]))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("grid", [*GRIDS, "S.m/.aG/m: pay -1/a: end 2 sd 1"])
def test_any_map_passes_check_env(grid):
    env = gymnasium.make("qlab/Grid-v0", map=grid).unwrapped
    check_env(env)
    assert env.reset(seed=1)[0] == env.map.cells.index("S")


def test_the_cap_truncates_and_does_not_terminate():
    env = GridEnv("S.G/cap: 2")
    env.reset(seed=1)
    assert [env.step(0)[2:4] for _ in range(2)] == [(False, False), (False, True)]


@pytest.mark.parametrize(("limit", "length"), [(None, 5), (3, 3), (12, 12)])
def test_max_episode_steps_replaces_the_cap(limit, length):
    made = gymnasium.make(
        "qlab/Grid-v0", map="S.G/cap: 5/after 1: B1 wall", max_episode_steps=limit
    )
    for env in (made, gymnasium.make(made.spec)):
        env.reset(seed=1)
        assert [env.step(0)[3] for _ in range(length)] == [False] * (length - 1) + [True]
        env.reset()
        assert env.step(1)[0] == 0  # that was one episode, so the wall is there


def test_the_table_is_built_again_only_when_the_map_changes():
    env = GridEnv("S.G/cap: 1/after 2: B1 wall")
    tables = []
    for _ in range(4):
        env.reset()
        tables.append(env.P)
        env.step(0)
    assert tables[0] is tables[1]
    assert tables[2] is tables[3]
    assert [table[0][1][0][1] for table in tables] == [1, 1, 0, 0]
    assert env.P[1][0] == [(1, 1, 0, True)]
