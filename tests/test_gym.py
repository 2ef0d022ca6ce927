from collections import Counter

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import qlab
from qlab.gym import GridEnv, WorldEnv
from qlab.world.grid.builtin import GRIDS
from qlab.world.textbook import TEXTBOOK
from qlab.world.textbook.gambler import Gambler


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


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("world", [*TEXTBOOK, "exits", "jumps", Gambler])
def test_any_world_passes_check_env_and_takes_any_action(world):
    env = gymnasium.make("qlab.gym:qlab/World-v0", world=world)
    check_env(env.unwrapped)
    s, _ = env.reset(seed=1)
    env.action_space.seed(1)
    for _ in range(200):
        s2, _, terminated, truncated, _ = env.step(a := env.action_space.sample())
        assert (s2, terminated) in [(to, done) for _, to, _, done in env.unwrapped.P[s][a]]
        s = env.reset()[0] if terminated or truncated else s2


def test_taxi_is_gymnasiums():
    ours, theirs = GridEnv("taxi"), gymnasium.make("Taxi-v4").unwrapped
    assert ours.initial_state_distrib == pytest.approx(theirs.initial_state_distrib)
    assert all(ours.P[s] == theirs.P[s] for s in ours.world.states)
    assert len({ours.reset(seed=seed)[0] for seed in range(20)}) > 10


def test_an_action_that_a_state_lacks_plays_its_last_one():
    env = WorldEnv("gambler", heads=1)
    env.reset(seed=1)
    s, *_, info = env.step(46)
    assert (s, np.flatnonzero(info["action_mask"]).tolist()) == (97, [0, 1, 2])
    assert env.P[97][49] == env.P[97][2] == [(1, 100, 1, True)]
    assert env.step(49)[:3] == (100, 1, True)


def test_an_exit_pays_once():
    env = WorldEnv("SG/endings: exit", step=0)
    env.reset(seed=1)
    assert [env.step(1)[1:3] for _ in range(3)] == [(0, False), (1, True), (0, True)]


def test_a_seed_draws_the_labs_world_unless_one_was_chosen():
    def means(env, seed):
        env.reset(seed=seed)
        return [found[0][2] for found in env.P[env.world.start].values()]

    free, fixed = WorldEnv("testbed"), WorldEnv("testbed", seed=5)
    expected = qlab.solve("testbed", seed=5).q[free.world.start].tolist()
    assert means(free, 5) == means(free, None) == means(fixed, 6) == expected != means(free, 6)


def test_a_change_after_steps_comes_within_an_episode_and_a_seed_undoes_it():
    env = WorldEnv("S..G/after 2 steps: C1 wall")
    env.reset(seed=1)
    assert [env.step(1)[0] for _ in range(4)] == [1, 0, 1, 1]
    env.reset(seed=1)
    assert env.P[1][1][0][1] == 2


def test_bad_settings_are_refused():
    with pytest.raises(ValueError, match="Did you mean heads"):
        gymnasium.make("qlab/World-v0", world="gambler", head=0.5)
    with pytest.raises(ValueError, match="no wind"):
        GridEnv("taxi", slip=0.1)
