import copy
import json
import math
import re
import subprocess
import sys
from functools import cache
from random import Random

import pytest

from algorithms import ALGORITHMS, built_in
from qlab.analysis.jobs import run_job
from qlab.course.cases.observing import observe
from qlab.course.cases.recording import record
from qlab.course.cases.verdicts import packed, unpacked, verdict
from qlab.running.loading import builtin_source
from qlab.text.errors import LabError
from qlab.world.textbook import builtin_world
from solutions import RIGHT, WRONG, changed, written

Q_LEARNING, RACING = builtin_source("q-learning"), builtin_world("racing")


@cache
def recorded(solution, public=True, stub=""):
    return unpacked(packed(record(0 if public else 4711, solution, stub, public)))


def result_of(source, cases):
    job = {"kind": "observe", "group": 0, "seed": 0}
    return json.loads(json.dumps(run_job(job, {"source": source, "cases": cases["cases"]})))


def judged(source, solution, public=True, stub=""):
    cases = recorded(solution, public, stub)
    return verdict(cases, result_of(source, cases))


@pytest.mark.parametrize(
    "name",
    ["SARSA", "Double Q", "SARSA with softmax", "UCB", "REINFORCE", "Monte Carlo prediction", "Q-value iteration"],
)  # fmt: skip
def test_other_right_ways_pass_and_mistakes_fail(name):
    solution, right, wrong = ALGORITHMS[name]
    assert [judged(source, solution).finding for source in right] == [""] * len(right)
    assert not any(judged(source, solution).passed for source in wrong[:3])


@pytest.mark.parametrize("name", ["value-iteration", "td", "n-step-sarsa"])
def test_the_freedoms_of_an_exercise_are_allowed(name):
    solution = built_in("td", "n = Parameter(1, 1, 1000", "n = Parameter(1, 1, 1")
    solution = solution if name == "td" else builtin_source(name)
    assert [way for way, code in RIGHT[name].items() if not judged(code, solution).passed] == []
    assert len(packed(recorded(solution))) < 1500


def test_a_mistake_has_one_sentence_however_it_is_written():
    stub = written("Planner", "def sweep(self):\n    self.V[self.states[0]] = 1")
    solution = builtin_source("value-iteration")
    undiscounted = [WRONG["value-iteration"][0][0], changed(solution, "gamma * V", "V")]
    odd = [changed(solution, "max(q)", f"max(q) + {term}") for term in ("1", "2 - 1", "2")]
    others = [stub, builtin_source("policy-evaluation"), changed(solution, "max(q)", "q[9]")]
    found = [judged(code, solution, False, stub).mistake for code in undiscounted + odd + others]
    assert found[:2] == ["γ is left out: the future is not discounted."] * 2
    assert found[2] == found[3] != found[4]
    assert found[5:] == [
        "It does the same as the stub.",
        "It learns as the built-in agent policy-evaluation does.",
        "The code raises IndexError.",
    ]


def test_a_finding_can_be_worked_on_paper():
    finding = judged(changed(Q_LEARNING, "0.0 if done else ", ""), Q_LEARNING).finding
    pattern = r"α (\S+), γ (\S+) .*Q\(A,·\) = (\[.*?\]) and Q\(end,·\) = (\[.*?\]).* move (\d) .* pays (\S+) .* by (\S+)\. Your .* by (\S+)\."
    alpha, gamma, row, end, a, r, should, did = map(
        json.loads, re.search(pattern, finding).groups()
    )
    assert should == pytest.approx(alpha * (r - row[a]), abs=1e-3)
    assert did == pytest.approx(alpha * (r + gamma * max(end) - row[a]), abs=1e-3)


@pytest.mark.parametrize("solution", [builtin_source("td"), builtin_source("policy-evaluation"), builtin_world("bias")])  # fmt: skip
def test_the_public_results_fail_the_fresh_cases(solution):
    public, fresh = recorded(solution), recorded(solution, public=False)
    looked_up = result_of(solution, public)
    assert verdict(public, looked_up).passed and not verdict(fresh, looked_up).passed
    assert judged(solution, solution, public=False).passed


def test_a_missing_parameter_and_another_kind_of_class_are_named():
    td = builtin_source("td")
    assert "The check sets n." in judged(RIGHT["td"]["with done"], td).finding
    assert "is for a Predictor" in judged(Q_LEARNING, td).finding
    assert "is for a Predictor" in judged(RACING, td).finding
    assert "is for a World" in judged(td, RACING).finding


@pytest.mark.parametrize(
    ("solution", "words"),
    [
        (changed(Q_LEARNING, "max(Q[s2])", "1 / 0"), "The solution fails. ZeroDivisionError"),
        ("x = 1", "no agent class"),
        (changed(Q_LEARNING, "alpha * (", "self.rng.random() * ("), "cannot be checked fairly"),
        (builtin_source("stick-on-20"), "policy method"),
        (builtin_world("testbed"), "made at random"),
    ],
)
def test_a_solution_that_cannot_be_checked_is_refused(solution, words):
    with pytest.raises(LabError, match=words):
        record(0, solution, "", True)


def test_a_drawn_world_is_checked_if_the_stub_makes_the_draws():
    solution = builtin_world("testbed")
    stub = solution.partition("    def actions")[0]
    assert judged(solution, solution, stub=stub).passed
    assert not judged(changed(solution, "[arm], 1)", "[arm], 2)"), solution, stub=stub).passed


@pytest.mark.parametrize("public", [True, False])
def test_a_world_is_compared_by_its_table_in_any_order(public):
    same = changed(
        RACING,
        '("cool", "warm", "overheated")', '("overheated", "warm", "towed")',
        'engine == "overheated"', 'engine in ("overheated", "towed")',
        '["slow", "fast"]', '["fast", "slow"]',
        'yield 0.5, "cool", reward', 'yield 0.1, "warm", reward * 0.1 * 3 / 0.3',
        'yield 0.5, "warm", reward', 'yield from [(0.5, "cool", reward), (0.4, "warm", reward)]',
    )  # fmt: skip
    assert judged(same, RACING, public).passed
    edits = [("-10", "-10.01"), ('start = "cool"', 'start = "warm"'), ('"fast"', '"quick"'), ("-10", "Normal(-10)"), ('0.5, "warm"', '0.5, "overheated"')]  # fmt: skip
    for edit in edits:
        assert not judged(
            "from qlab import Normal\n" + changed(RACING, *edit), RACING, public
        ).passed


def test_a_world_is_tried_at_other_values_and_its_public_cases_hide_its_table():
    bias = builtin_world("bias")
    assert judged(changed(bias, "10, 1, 50", "10, 10, 10"), bias).passed
    found = judged(changed(bias, "self.choices + 1", "11"), bias, public=False)
    assert re.match(r"This is with choices \d+\. The actions of the state B", found.finding)
    examples = [digest["examples"] for digest in recorded(bias)["digests"]]
    assert sum(len(actions) for one in examples for actions in one.values()) == 3
    assert "tables" not in recorded(bias)


JUNK = [None, True, -1, 10**400, 1e307, math.nan, math.inf, "\ud800", "x" * 9999, [], {}, [[]], {"99": 1}]  # fmt: skip


def spoiled(value, rng):
    """With one part, at any depth, replaced."""
    if not isinstance(value, list | dict) or not value or rng.random() < 0.12:
        return rng.choice(JUNK)
    value, key = (
        copy.copy(value),
        rng.choice([*value] if type(value) is dict else range(len(value))),
    )
    value[key] = spoiled(value[key], rng)
    return value


@pytest.mark.parametrize(("solution", "public"), [(Q_LEARNING, True), (RACING, True), (RACING, False)])  # fmt: skip
def test_any_result_gets_a_verdict_and_any_damage_an_error(solution, public):
    cases, rng = recorded(solution, public), Random(1)
    result = result_of(solution, cases)
    for junk in JUNK:
        for forged in (junk, {"value": junk}, {"error": junk}, {"value": {"error": junk}}):
            found = verdict(cases, forged)
            assert not found.passed and 0 < len(found.finding.encode()) < 2000 and found.mistake
    failed = refused = 0
    for _ in range(100):
        failed += not verdict(cases, spoiled(result, rng)).passed
        try:
            verdict(unpacked(packed(spoiled(cases, rng))), result)
        except LabError:
            refused += 1
    assert failed > 60 and refused > 60
    for text in ("", "é", packed(cases)[:-8], packed([])):
        with pytest.raises(LabError, match="damaged"):
            unpacked(text)


def test_observing_needs_neither_numpy_nor_the_exercises():
    cases = recorded(Q_LEARNING)["cases"]
    script = (
        "import sys; from qlab.course.cases.observing import observe\n"
        f"print(observe(0, {Q_LEARNING!r}, {cases!r}), 'numpy' in sys.modules, 'qlab.course.checking.exercises' in sys.modules)"
    )
    output = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert output.stdout == f"{observe(0, Q_LEARNING, cases)} False False\n"
