from collections import Counter

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

from qlab.gym import GridEnv
from qlab.world.builtin import GRIDS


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
    assert len(ours) == {"lake": 11, "lake8": 53, "cliff": 37}[grid]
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
