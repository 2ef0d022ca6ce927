"""qlab.train, qlab.solve and qlab.compare, against the commands."""

import os
import random
import subprocess
import sys

import numpy as np
import pytest

import qlab
from qlab import Agent, Parameter, World
from qlab.running.loading import builtin_source
from support import ROOT

RESTLESS = """
import random
from qlab import Agent, Parameter

class Restless(Agent):
    noise = Parameter(0.1)
    def learn(self, s, a, r, s2, done):
        self.Q[s][a] += self.alpha * (r + self.noise * random.random() - self.Q[s][a])
"""


def class_in(source, name):
    exec(source, namespace := {})
    return namespace[name]


def python(code, cwd):
    (cwd / "script.py").write_text(code)
    environment = os.environ | {"PYTHONPATH": str(ROOT / "py")}
    return subprocess.check_output(
        [sys.executable, "script.py"], cwd=cwd, env=environment, text=True
    )


class Coin(World):
    heads = Parameter(0.75)
    start = "toss"

    def actions(self, state):
        return ["heads", "tails"] if state == "toss" else []

    def outcomes(self, state, call):
        yield self.heads, "done", int(call == "heads")
        yield 1 - self.heads, "done", int(call == "tails")


@pytest.mark.parametrize(
    ("agent", "world", "settings"),
    [
        ("q-learning", "cliff", {"alpha": 0.3, "seed": 7, "cliff": -5}),
        ("q-lambda", "lake", {"lambda_": 0.3, "slip": 0.1, "γ": 0.8, "q0": 1}),
        ("monte-carlo", "blackjack", {"epsilon_decay": 0.9}),
        ("sarsa", "gambler", {"heads": np.float64(0.55), "cap": np.int64(20)}),
        ("double-q", "testbed", {"arms": 4, "seed": 3}),
        ("dyna-q", "blocking", {"planning": 2}),
        ("dqn", "racing", {"replay": False, "cap": 5}),
    ],
)
def test_training_gives_the_labs_numbers(lab, agent, world, settings):
    commands = [f"/set {name} {value}" for name, value in settings.items()]
    lab(f"/world {world}", f"/agent {agent}", *commands, "/episode 25")
    run, history = qlab.train(agent, world, episodes=25, **settings), lab.state.run.history
    assert run.returns.tolist() == history.returns.tolist()
    assert run.lengths.tolist() == history.lengths.tolist()
    assert [row[~np.isnan(row)].tolist() for row in run.q] == lab.state.table()
    assert run.settings == lab.state.values


def test_a_class_gives_the_numbers_of_its_file_and_nothing_of_the_callers_changes(lab):
    assert lab.open("restless.py", RESTLESS).ok
    lab("/set noise 0.5", "/episode 10")
    Restless = class_in(RESTLESS, "Restless")
    random.seed(5), np.random.seed(5)
    before = random.getstate(), np.random.get_state()[1].tolist(), dict(vars(Restless))
    assert qlab.train(Restless, "small", 10, noise=0.5).q.tolist() == lab.state.table()
    qlab.compare([Restless], Coin, runs=2, episodes=2)
    assert (random.getstate(), np.random.get_state()[1].tolist(), dict(vars(Restless))) == before


def test_comparing_gives_the_labs_numbers_and_words(lab):
    reply = lab(
        "/world gambler", "/epsilon 0.2", "/seed 9998",
        "/compare sarsa monte-carlo heads=0.3,0.6 runs=5 episodes=30",
    )  # fmt: skip
    result = qlab.compare(
        ["sarsa", "monte-carlo"], "gambler", 5, 30, epsilon=0.2, seed=9998, heads=[0.3, 0.6]
    )
    assert sorted(repr(result).splitlines()) == sorted(f"{reply.text}\n{reply.more}".splitlines())
    for runs, series in zip(result, reply.data["series"], strict=True):
        assert runs is result[series["label"]]
        assert runs.returns.mean(axis=0).tolist() == series["mean_return"]
        assert np.median(runs.greedy_values) == series["greedy_value"]
    alone = qlab.train("sarsa", "gambler", 30, epsilon=0.2, seed=9999, heads=0.6)
    assert result[1].lengths[1].tolist() == alone.lengths.tolist()
    assert len(np.unique(result[1].lengths, axis=0)) == 5  # seeds go on past the largest /seed


def test_solving_is_indexed_by_state():
    exact = qlab.solve("gambler")
    assert exact.values[[25, 50, 75]] == pytest.approx([0.16, 0.4, 0.64])
    assert [exact.actions[51][a] for a in exact.optimal_actions[51]] == ["1", "49"]
    assert exact.actions[50][exact.policy[50]] == "50"
    assert np.nanmax(exact.q, axis=1) == pytest.approx(exact.values)
    assert (exact.q.shape, exact.states[50]) == ((101, 50), 50)
    assert qlab.solve("S.G/gamma: 0.5", gamma=1, step=-1).start_value == 0
    assert qlab.solve(Coin, heads=0.1).start_value == pytest.approx(0.9)


def test_a_class_that_has_changed_is_read_again():
    class Prize(Coin):
        def outcomes(self, state, call):
            yield 1, "done", prize

    for prize in (1, 2):
        assert qlab.solve(Prize).start_value == prize


def test_classes_with_one_name_get_labels_of_their_own():
    first, second = (class_in(builtin_source("sarsa"), "Sarsa") for _ in range(2))
    result = qlab.compare([first, second, "sarsa"], "small", runs=2, episodes=5)
    assert result.labels == ["Sarsa", "Sarsa (2)", "sarsa"]
    assert (result[0].returns == result["sarsa"].returns).all()


class Dividing(Agent):
    def learn(self, s, a, r, s2, done):
        return 1 / 0


class DividingWorld(Coin):
    def outcomes(self, state, call):
        return 1 / 0


@pytest.mark.parametrize("function", [qlab.train, qlab.compare])
@pytest.mark.parametrize(("agent", "world"), [(Dividing, "small"), ("sarsa", DividingWorld)])
def test_an_error_in_a_class_is_the_callers_own(function, agent, world):
    with pytest.raises(ZeroDivisionError) as caught:
        function(agent, world)
    assert "1 / 0" in str(caught.traceback[-1].statement)
    assert caught.value.__context__ is None


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: qlab.train("sarza", "small"), "Did you mean sarsa?"),
        (lambda: qlab.train(Dividing(), "small"), "Pass the class Dividing"),
        (lambda: qlab.train("sarsa", "small", alhpa=0.1), "Did you mean alpha?"),
        (lambda: qlab.train("sarsa", "small", alpha="0.1"), "alpha takes a number"),
        (lambda: qlab.train("sarsa", "small", alpha=0.1, α=0.2), "given twice"),
        (lambda: qlab.train("sarsa", "small", episodes=0), "episodes takes"),
        (lambda: qlab.solve("taxy"), "Did you mean taxi?"),
        (lambda: qlab.solve("Taxi-v4"), "gymnasium.make"),
        (lambda: qlab.solve("S.G/step: x"), "step takes"),
        (lambda: qlab.solve(Coin()), "Pass the class Coin"),
        (lambda: qlab.solve(None), "A world is"),
        (lambda: qlab.solve("taxi", slip=0.1), "has no wind"),
        (lambda: qlab.solve("small", gamma=float("nan")), "gamma takes"),
        (lambda: qlab.compare([], "small"), "at least one agent"),
        (lambda: qlab.compare("sarsa", "small", alpha=[]), "at least one value"),
        (lambda: qlab.compare("sarsa", "small", alpha=[0.1, 7]), "alpha takes"),
        (lambda: qlab.compare("sarsa", "small", seed=[1, 2]), "one number"),
        (lambda: qlab.compare("sarsa", "small", q0=range(10**9)), "the limit is 150"),
        (lambda: qlab.compare(["sarsa", "dyna-q"], "small", planning=-1), "planning takes"),
    ],
)
def test_bad_arguments(call, words):
    with pytest.raises(ValueError) as caught:
        call()
    assert words in str(caught.value)


def test_a_script_needs_no_main_guard_to_use_several_processes(tmp_path):
    code = f"""{RESTLESS}
import sys, qlab
assert "numpy" not in sys.modules and "train" in dir(qlab)
from qlab.library import processes
processes.SHARE, here, value_of = 1e-9, [], processes.value_of
processes.value_of = lambda job, group: here.append(job) or value_of(job, group)
for workers in 2, 1:
    here.clear()
    result = qlab.compare(["sarsa", Restless], "testbed", runs=6, episodes=9, workers=workers)
    print(len(here), [runs.returns.tolist() for runs in result])
assert "qlab.lab" not in sys.modules
"""
    shared, alone = (line.split(" ", 1) for line in python(code, tmp_path).splitlines())
    assert (shared[0], alone[0], shared[1]) == ("8", "13", alone[1])
