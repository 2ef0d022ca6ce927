import ast
import re

import pytest

from qlab.course.checking.check import check
from qlab.course.checking.exercises import EXERCISES, edits_of, read_exercise
from qlab.lab.shelf import original_source
from qlab.running.loading import builtin_source
from support import DICT_TABLES, STOCK, agent_source

SARSA = builtin_source("sarsa")


def acting(body, above=""):
    lines = "\n".join(f"    {line}" for line in body.strip().splitlines())
    return agent_source(
        above=above, methods=f"def act(self, s):\n    q, rng = self.Q[s], self.rng\n{lines}"
    )


TIED = "rng.choice([a for a in range(4) if q[a] == max(q)])"
RIGHT = [
    ("epsilon-greedy", STOCK),
    ("epsilon-greedy", acting(f"return rng.randrange(4) if rng.random() < self.epsilon else {TIED}")),
    ("epsilon-greedy", acting(
        "best = np.array(q) == np.max(q)\n"
        "return np.random.choice(4, p=self.epsilon / 4 + (1 - self.epsilon) * best / best.sum())",
        "import numpy as np")),
    ("epsilon-greedy", acting(
        "moves = random.sample(range(4), 4)\n"
        "return max(moves, key=q.__getitem__) if random.random() >= self.epsilon else moves[0]",
        "import random")),
    ("q-learning", STOCK),
    ("q-learning", agent_source(
        "t = r + self.gamma * sorted(self.Q[s2])[-1] * (not done)\n"
        "self.Q[s][a] = (1 - self.alpha) * self.Q[s][a] + self.alpha * t")),
    ("q-learning", agent_source(
        "self.Q[s, a] -= self.alpha * (self.Q[s, a] - r - (1 - done) * self.gamma * self.Q[s2].max())",
        "import numpy as np", "def __init__(self):\n    self.Q = np.array(self.Q, dtype=np.float32)")),
    ("q-learning", agent_source(
        "self.Q[s, a] += self.alpha * (r + self.gamma * max(self.values(s2)) * (not done) - self.Q[s, a])",
        "from collections import defaultdict",
        "def __init__(self):\n    self.Q = defaultdict(float)\n"
        "def values(self, s):\n    return [self.Q[s, a] for a in range(4)]")),
    ("epsilon-greedy", acting("return rng.randrange(4) if rng.random() < self.epsilon else max(range(4), key=lambda a: q[a] + 1e-9 * rng.random())")),
    ("q-learning", STOCK + "    def __init__(self):\n        self.alpha, self.gamma = 0.1, 0.99\n"),
    ("q-learning", STOCK + "    def end_episode(self):\n        self.alpha *= 0.9\n        self.epsilon *= 0.9\n"),
    ("q-learning", STOCK + "        if done:\n            Q[s2] = [0.0] * 4\n"),
    ("q-learning", STOCK + "    def act(self, s):\n        return self.rng.choices(range(4), [2.7 ** (x - max(self.Q[s])) for x in self.Q[s]])[0]\n"),
    *(("q-learning", source) for source in DICT_TABLES.values()),
    ("sarsa", SARSA),
    ("sarsa", agent_source(
        "self.chosen = None if done else super().act(s2)\n"
        "self.Q[s][a] += self.alpha * (r + (0 if done else self.gamma * self.Q[s2][self.chosen]) - self.Q[s][a])",
        methods="def start_episode(self):\n    self.chosen = None\n"
        "def act(self, s):\n    a, self.chosen = self.chosen, None\n    return super().act(s) if a is None else a")),
    ("sarsa", agent_source(
        "self.planned = None if done else super().act(s2)\n"
        "target = r if done else r + self.gamma * self.Q[s2][self.planned]\n"
        "self.Q[s][a] += self.alpha * (target - self.Q[s][a])",
        methods="planned = None\ndef act(self, s):\n    return super().act(s) if self.planned is None else self.planned")),
    ("sarsa", agent_source(
        "if self.last:\n    self.update(*self.last, self.Q[s][a])\n"
        "self.last = s, a, r\nif done:\n    self.update(s, a, r, 0)",
        methods="def start_episode(self):\n    self.last = None\n"
        "def update(self, s, a, r, q):\n    self.Q[s][a] += self.alpha * (r + self.gamma * q - self.Q[s][a])")),
]  # fmt: skip
WRONG = [
    ("q-learning", STOCK.replace("gamma * future", "future"), "γ is left out"),
    ("q-learning", STOCK.replace("alpha * (", "("), "α is left out"),
    ("q-learning", STOCK.replace("(target - Q[s][a])", "target"), "old value is not subtracted"),
    ("q-learning", STOCK.replace("0.0 if done else ", ""), "adds a future value after an ending"),
    ("q-learning", STOCK.replace("max(Q[s2])", "max(Q[s])"), "max is taken over the wrong state"),
    ("q-learning", STOCK.replace("Q[s][a]", "Q[s2][a]"), "wrong entry"),
    ("q-learning", STOCK.replace("max(Q[s2])", "max(0, *Q[s2])"), "never allowed below 0"),
    ("q-learning", STOCK.replace("gamma * future", "0.8 * future"), "γ is fixed in the code as 0.8"),
    ("q-learning", STOCK.replace("max(Q[s2])", "max(Q[s2][:3])"), "leaves out one of the four"),
    ("q-learning", STOCK.replace("max(Q[s2])", "max(map(max, Q))"), "wrong number"),
    ("sarsa", SARSA.replace("Q[s2][a2]", "Q[s][a2]"), "read from the wrong state"),
    ("q-learning", STOCK.replace("alpha * (target - Q[s][a])", "alpha * target - Q[s][a]"), "brackets are missing"),
    ("q-learning", STOCK.replace("alpha * (target - Q[s][a])", "alpha * r + gamma * future - Q[s][a]"), "Brackets are missing"),
    ("q-learning", STOCK.replace("+= alpha * (target - Q[s][a])", "= alpha * target"), "only α times the target"),
    ("q-learning", STOCK.replace("+= alpha * (target - Q[s][a])", "= alpha * Q[s][a] + (1 - alpha) * target"), "α and 1 − α are swapped"),
    ("q-learning", STOCK.replace("+= alpha * (target - Q[s][a])", "= (1 - alpha) * Q[s][a] - alpha * target"), "target is subtracted"),
    ("q-learning", STOCK.replace("alpha * (", "0.5 * ("), "α is fixed in the code as 0.5"),
    ("q-learning", STOCK.replace("max(Q[s2])", "max(-1, *Q[s2])"), "never allowed below -1"),
    ("q-learning", STOCK.replace("max(Q[s2])", "max(-999, *Q[s2])"), "never allowed below -999"),
    ("q-learning", STOCK.replace("alpha * (", "(1 if done else alpha) * ("), "only at endings. α is left out"),
    ("q-learning", STOCK.replace("0.0 if done", "1.0 if done"), "only at endings. The update gives the wrong"),
    ("q-learning", STOCK.replace("if done", "if r == 1"), "wrong number"),
    ("q-learning", STOCK + "        Q[s][a] = round(Q[s][a], 4)\n", "is rounded"),
    ("q-learning", STOCK.replace("target = r", "self.paid += r\n        target = self.paid") + "    def start_episode(self):\n        self.paid = 0\n", "total so far"),
    ("q-learning", STOCK + "    def best_move(self, s):\n        return self.Q[s].index(max(self.Q[s]))\n", "When moves tie, it always picks the same one"),
    ("epsilon-greedy", acting(f"return rng.randrange(4) if rng.random() < self.alpha else {TIED}"), "α is used where ε should be"),
    ("epsilon-greedy", acting(f"return rng.randrange(4) if rng.random() < self.gamma else {TIED}"), "γ is used where ε should be"),
    ("epsilon-greedy", acting(f"return rng.randrange(4) if rng.random() < self.epsilon * 0.8 else {TIED}"), "are not chosen as often"),
    ("epsilon-greedy", acting(f"return rng.randrange(4) if rng.random() < self.epsilon else {TIED} or rng.randrange(4)"), "0 counts as false"),
    ("epsilon-greedy", acting("return rng.randrange(4) if rng.random() < self.epsilon else max(range(4), key=lambda a: q[a] + 0.01 * rng.random())"), "close are treated as tied"),
    ("sarsa", SARSA.replace("self.act(s2)", "self.rng.randrange(3) if self.rng.random() < self.epsilon else self.best_move(s2)"), "never picks one of the four moves: left"),
    ("sarsa", SARSA.replace("self.act(s2)", "a"), "out of date"),
    ("epsilon-greedy", acting(f"return round(rng.random() * 3) if rng.random() < self.epsilon else {TIED}"), "random moves do not have equal chances"),
    ("q-learning", SARSA, "wrong next move"),
    ("q-learning", original_source("my-q-learning"), "does not change"),
    ("epsilon-greedy", acting("return rng.randrange(4) if rng.random() < self.epsilon else q.index(max(q))"), "When moves tie, it always picks the same one"),
    ("epsilon-greedy", acting(f"return rng.randrange(4) if rng.random() > self.epsilon else {TIED}"), "1 − ε"),
    ("epsilon-greedy", acting(f"return {TIED}"), "never explores"),
    ("epsilon-greedy", acting(f"b = {TIED}\nreturn (b + rng.randint(1, 3)) % 4 if rng.random() < self.epsilon else b"), "leaves out the best move"),
    ("epsilon-greedy", acting(f"return rng.randrange(3) if rng.random() < self.epsilon else {TIED}"), "never picks one"),
    ("epsilon-greedy", acting(f"return rng.randrange(4) if rng.random() < 0.2 else {TIED}"), "ε is fixed in the code at about 0.2"),
    ("epsilon-greedy", original_source("my-epsilon-greedy"), "always plays up"),
    ("sarsa", SARSA.replace("self.next_action = ", ""), "plays a different one"),
    ("sarsa", STOCK, "as Q-learning does"),
    ("sarsa", SARSA.replace("gamma * future", "future"), "γ is left out"),
    ("sarsa", SARSA.replace("self.act(s2)", "self.best_move(s2)"), "never explores"),
    ("sarsa", SARSA.replace("if done:", "if False:"), "adds a future value after an ending"),
    ("sarsa", SARSA.replace("self.act(s2)", "self.act(s)"), "chosen for the wrong state"),
    ("sarsa", original_source("my-sarsa"), "does not change"),
]  # fmt: skip


@pytest.mark.parametrize(("exercise", "source"), RIGHT, ids=range(len(RIGHT)))
def test_any_correct_way_passes(exercise, source):
    assert check(1, source, exercise) == []


@pytest.mark.parametrize(("exercise", "source", "words"), WRONG, ids=[case[2] for case in WRONG])
def test_a_misconception_is_named_with_a_case_and_no_code(exercise, source, words):
    finding = check(1, source, exercise)[0]
    assert words in finding
    assert "should" in finding
    assert "Your code" in finding
    assert "self." not in finding


def test_the_case_has_the_expected_and_the_actual_number():
    [finding] = check(1, STOCK.replace("gamma * future", "future"), "q-learning")
    pattern = r"= (\S+), reward (\S+), .* = \[(.*)\], α (\S+), γ (\S+) and .* become (\S+)\. Your code gave (\S+)\.$"
    old, r, row, alpha, gamma, expected, actual = map(
        ast.literal_eval, re.search(pattern, finding).groups()
    )
    assert expected == pytest.approx(old + alpha * (r + gamma * max(row) - old), abs=1e-3)
    assert actual == pytest.approx(old + alpha * (r + max(row) - old), abs=1e-3)


@pytest.mark.parametrize("name", EXERCISES)
def test_a_built_in_agent_passes_and_each_variant_differs_from_the_reference(lab, name):
    exercise = read_exercise(name)
    command = "/check epsilon-greedy" if name == "epsilon-greedy" else "/check"
    assert lab(f"/agent {name.replace('epsilon-greedy', 'sarsa')}", command).data["passed"]
    choosing = read_exercise(exercise.get("moves", name))["solution"]
    for mistake in exercise["mistake"]:
        for old in edits_of(mistake):
            assert old in (choosing if "of" in mistake else exercise["solution"]), mistake


def test_two_mistakes_are_each_named_only_where_they_explain_every_case():
    [ordinary] = check(
        1,
        STOCK.replace("gamma * future", "future").replace("0.0 if done", "5.0 if done"),
        "q-learning",
    )
    assert ordinary.startswith("γ is left out")
    [finding] = check(
        1, STOCK.replace("gamma * future", "(future if s % 2 else gamma * future)"), "q-learning"
    )
    assert finding.startswith("The update gives the wrong number")


def test_the_check_uses_the_parameters_that_are_set(lab):
    assert lab("/new", "/check q-learning").data["passed"]
    assert not lab("/set bonus 0.5", "/check q-learning").data["passed"]


def test_a_table_of_whole_numbers_is_named_as_the_cause(lab):
    lab.apply(
        "import numpy as np\n"
        + STOCK
        + "    def __init__(self):\n        self.Q = np.array(self.Q, int)\n"
    )
    assert "row of floats" in lab("/check q-learning").data["findings"][0]
