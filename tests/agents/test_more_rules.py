"""The rules that go beyond one step of Q-learning, and the settings that shape any rule."""

import json
import math

import pytest

from qlab.running.loading import builtin_source
from qlab.world.routes import greedy_path
from support import DOWN, FIXTURES, RIGHT, STOCK, Session, nameless, new_run, replayed, trained


@pytest.mark.parametrize(
    ("name", "settings"), [("n-step-sarsa", {"n": 1}), ("sarsa-lambda", {"lambda": 0})]
)
@pytest.mark.parametrize("world", ["book", "river", "bias"])
def test_n_1_and_lambda_0_are_sarsa_exactly(name, settings, world):
    assert trained(20, world, name, **settings).table() == trained(20, world, "sarsa").table()


def fed(name, *steps, **settings):
    agent = new_run("S../..G", name, alpha=0.5, gamma=0.5, epsilon=0, **settings).agent
    agent.start_episode()
    for step in steps:
        agent.learn(*step)
    agent.end_episode()
    return agent


EPISODE = (0, RIGHT, 1.0, 1, False), (1, RIGHT, 2.0, 2, False), (2, DOWN, 8.0, 5, True)


@pytest.mark.parametrize(
    ("name", "settings", "expected"),
    [
        ("n-step-sarsa", {"n": 2}, [1, 3, 4]),
        ("n-step-sarsa", {"n": 3}, [2, 3, 4]),
        ("sarsa-lambda", {"lambda": 0.5}, [1, 2, 4]),
        ("prioritised-sweeping", {"planning": 1}, [0.5, 1, 4]),
        ("prioritised-sweeping", {"planning": 3}, [1.625, 2.5, 4]),
    ],
)
def test_an_episode_on_paper(name, settings, expected):
    Q = fed(name, *EPISODE, **settings).Q
    assert [Q[0][RIGHT], Q[1][RIGHT], Q[2][DOWN]] == expected


def test_a_repeated_move_resets_its_trace_or_adds_to_it():
    twice = [(0, 0, 0.0, 0, False)] * 2
    assert fed("sarsa-lambda", *twice, **{"lambda": 1}).traces == {(0, 0): 0.5}
    assert fed("sarsa-lambda", *twice, accumulate=1, **{"lambda": 1}).traces == {(0, 0): 0.75}


def test_policy_gradients_on_paper():
    critic = fed("actor-critic", *EPISODE)
    assert critic.V[:3] == [0.5, 1, 4]
    assert critic.H[2] == [-0.25, -0.25, 0.75, -0.25]  # α·γ²·8, shared out by the slopes
    plain = fed("reinforce", *EPISODE, baseline=0, q0=4)
    assert plain.H[0] == [-0.5, 1.5, -0.5, -0.5]  # the return is 4
    assert fed("reinforce", *EPISODE, q0=4).H[0] == [0] * 4
    assert plain.chances(0)[RIGHT] == pytest.approx(math.exp(2) / (math.exp(2) + 3))


def test_ucb_tries_every_arm_and_then_the_highest_bound():
    run = trained(10, "testbed", "ucb")
    s = run.world.start
    assert run.tries[s] == [1] * 10
    run.agent.Q[s][:], run.agent.N[s][:] = [1.0, 0.4] + [-9.0] * 8, [64, 16] + [2] * 7 + [5]
    assert run.agent.act(s) == 0  # the bounds are 1.54 and 1.47
    run.agent.c = 3.0
    assert run.agent.act(s) == 1


@pytest.mark.parametrize(
    ("name", "episodes"),
    [
        ("n-step-sarsa", 200),
        ("sarsa-lambda", 200),
        ("prioritised-sweeping", 40),
        ("actor-critic", 300),
    ],
)
def test_it_finds_the_goal_for_most_seeds(name, episodes):
    runs = [trained(episodes, "small", name, seed=seed) for seed in range(1, 11)]
    assert sum(greedy_path(r.world, r.values, r.tries).outcome == "goal" for r in runs) >= 8


def test_a_baseline_helps_where_every_arm_pays():
    def earned(baseline):
        runs = (
            trained(150, "bandit", "reinforce", seed=n, baseline=baseline, alpha=0.2)
            for n in range(1, 31)
        )
        return sum(sum(run.history.returns[-50:]) for run in runs)

    assert earned(1) > earned(0)


@pytest.mark.parametrize("name", ["q-learning", "sarsa", "ucb", "monte-carlo", "n-step-sarsa"])
def test_one_over_n_averages_each_arms_rewards(lab, name):
    lab("/world testbed", f"/agent {name}", "/set q0 5", "/alpha 1/n", "/episode 60")
    status = lab.reload()("/episode 60", "/status").data
    q, tries = status["q"]["ready"], status["tries"]["ready"]
    assert sum(q[arm] * tries[arm] for arm in q) == pytest.approx(sum(status["returns"]))
    assert replayed(lab.download("/export script")) == nameless(lab.experiment)


def test_one_over_n_is_only_for_alpha_and_can_be_left(lab):
    assert lab("/alpha 1 / N").data == {"alpha": "1/n"}
    assert "1/n" in lab("/explore 30", "/status").text
    for command in ("/epsilon 1/n", "/set q0 1/n", "/episode 1/n"):
        assert 'not "1/n"' in lab.refusal(command)
    before = lab("/agent monte-carlo", "/alpha 0", "/episode 5", "/status").data["q"]
    assert before == lab("/seed 1", "/status").data["q"]
    assert lab("/episode 2", "/why").data["reasons"] == ["gap", "alpha"]


def test_epsilon_decays_to_its_floor_and_is_never_raised(lab):
    lab("/epsilon 0.8", "/set epsilon_decay 0.5", "/set epsilon min 0.15")
    seen = [lab("/episode", "/status").data["current"]["epsilon"] for _ in range(4)]
    assert seen == [0.4, 0.2, 0.15, 0.15]
    assert lab("/epsilon 0.1", "/episode", "/status").data["current"]["epsilon"] == 0.1


def test_a_files_own_epsilon_min_stays_its_own(lab):
    source = STOCK.replace("import Agent", "import Agent, Parameter")
    lab.apply(f"{source}    epsilon_min = Parameter(0.5, 0, 5)\n")
    lab("/set epsilon_min 2", "/set epsilon_decay 0.5", "/episode")
    agent = lab.reload().state.run.agent
    assert (agent.epsilon_min, agent.epsilon) == (2, 0.05)


@pytest.mark.parametrize("name", ["ucb", "td"])
def test_a_released_labs_own_agent_may_have_a_name_that_is_now_built_in(name):
    data = json.loads((FIXTURES / "lab-format-1-with-code.json").read_text(encoding="utf-8"))
    source = data["code"].pop("q-learning")
    data["code"][name], data["agent"] = source, name
    data["record"] = [f"/new {name}", *data["record"]]
    lab = Session()
    assert lab.open("lab.json", json.dumps(data)).ok
    assert (lab.state.agent, lab.state.source, lab.status["episodes"]) == (name, source, 12)
    assert lab.state.record[0] == f"/agent {name}"
    assert lab("/restore") and lab.state.source == builtin_source(name)


def test_why_speaks_of_chances_to_a_policy_agent(lab):
    reply = lab("/agent reinforce", "/episode 5", "/why")
    assert ("has a chance of" in reply.text, "ε" in reply.text) == (True, False)
    assert "alpha" in lab("/world cliff", "/set cap 200", "/episode 9", "/why").data["reasons"]
