from statistics import mean

import pytest

from qlab.running import history
from qlab.running.blueprints import builtin
from qlab.running.history import History
from qlab.running.loading import builtin_source
from qlab.running.mistakes import DivergedError
from qlab.running.renewing import renew_agent
from qlab.running.starting import start_run
from qlab.running.watching import checking
from qlab.world.routes import greedy_path
from support import RIGHT, new_run, trained


def path_of(run):
    return greedy_path(run.world, run.agent.values, run.tries)


def forced(run, move):
    run.agent.next_action = move
    run.play(1)


def test_the_step_cap_is_not_an_ending():
    run = new_run("S.G/cap: 1", alpha=1)
    run.agent.Q[1] = [0.5, 0.1, 0.1, 0.1]
    forced(run, RIGHT)
    assert run.agent.Q[0][RIGHT] == pytest.approx(0.41)
    assert (list(run.history.lengths), run.history.count("-"), run.s) == ([1], 1, 0)


@pytest.mark.parametrize(("grid", "q0", "expected"), [("SG", 5, 3), ("S.G", 1, 0.93)])
def test_a_starting_value_counts_but_not_past_an_ending(grid, q0, expected):
    run = new_run(grid, q0=q0)
    forced(run, RIGHT)
    assert run.agent.Q[0][RIGHT] == pytest.approx(expected)


@pytest.mark.parametrize(("gamma", "episodes"), [(0.9, 120), (0.5, 100)])
def test_every_seed_finds_the_shortest_route_on_small(gamma, episodes):
    paths = [path_of(trained(episodes, gamma=gamma, seed=seed)) for seed in range(1, 301)]
    assert {(path.outcome, len(path.steps)) for path in paths} == {("goal", 8)}


def test_episodes_settle_a_little_above_the_shortest_route():
    lengths = [mean(trained(300, seed=seed).history.lengths[200:]) for seed in range(1, 31)]
    assert mean(lengths) == pytest.approx(8.7, abs=0.15)


def test_random_ties_find_the_goal_on_the_calm_lake():
    assert all(trained(500, "lake", slip=0, seed=seed).history.count("G") for seed in range(1, 51))


def test_wind_teaches_most_agents_to_keep_clear_of_the_trap():
    def share(slip):
        runs = (trained(200, slip=slip, seed=seed) for seed in range(1, 101))
        return mean(not {7, 11, 13, 17} & set(path_of(run).states) for run in runs)

    assert share(0.2) > 0.65
    assert share(0) < 0.2


def test_5000_drops_find_the_mouses_route():
    for seed in range(1, 101):
        run = new_run("mouse", seed=seed)
        run.drop(5000)
        assert (path_of(run).outcome, len(path_of(run).steps)) == ("goal", 14)
        assert len(run.history) == 0


def test_decay_applies_after_each_episode():
    run = trained(10, epsilon=1, epsilon_decay=0.5, alpha_decay=0.9)
    assert (run.agent.epsilon, run.agent.alpha) == pytest.approx((2**-10, 0.5 * 0.9**10))


def test_a_cell_changes_after_its_episode():
    assert trained(49, "shortcut").world.map.rows[3] == ".########"
    assert trained(50, "shortcut").world.map.rows[3] == ".#######."


def test_a_long_history_forgets_its_oldest_episodes(monkeypatch):
    monkeypatch.setattr(history, "KEPT", 4000)
    record = History()
    for number in range(1, 9001):
        assert record.add(number, 0.0, 0.0, "G") == number
        if number % 1500 == 0:
            record.blocks()
    back = History(record.forgotten, record.blocks())
    assert (len(back), list(back.lengths)) == (9000, list(range(4001, 9001)))


def test_a_renewed_agent_keeps_its_attributes_in_order():
    run = start_run(builtin_source("dyna-q"), builtin("cliff"), {})
    held = vars(run.agent)
    renew_agent(run)
    assert vars(run.agent) is not held
    assert [*vars(run.agent).items()] == [*held.items()]


@pytest.mark.parametrize(
    "member",
    [
        "def __init__(self): self.me = self",
        "def __init__(self): self.me = weakref.ref(self)",
        "def __del__(self): pass",
        "__slots__ = ('n',)",
        "Q = property(lambda self: vars(self)['Q'], lambda self, Q: vars(self).update(Q=Q))",
    ],
)
def test_an_agent_that_could_tell_is_not_renewed(member):
    source = f"import weakref\nfrom qlab import Agent\nclass Mine(Agent):\n    {member}\n"
    run = start_run(source, builtin("cliff"), {})
    held = vars(run.agent)
    renew_agent(run)
    assert vars(run.agent) is held


def test_a_bad_value_stops_quick_code_at_its_own_step():
    for bad_step in range(50, 55):
        learn = f"self.n += 1\n        if self.n == {bad_step}: self.Q[s][a - 1] = float('nan')"
        source = (
            "from qlab import Agent\nclass Mine(Agent):\n    n = 0\n"
            f"    def learn(self, s, a, r, s2, done):\n        {learn}\n"
        )
        run = start_run(source, builtin("cliff"), {})
        with pytest.raises(DivergedError) as raised:
            run.play(100, watch=checking(run))
        assert (run.agent.n, raised.value.line) == (bad_step, 4)
