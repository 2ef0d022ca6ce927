"""The exercises on planning, prediction and n steps."""

import ast
import re

import pytest

from qlab.course.checking.check import check
from qlab.running.loading import builtin_source
from solutions import LOOPS, QUEUE, RIGHT, TD, WRONG, changed


@pytest.mark.parametrize(("exercise", "way"), [(e, way) for e in RIGHT for way in RIGHT[e]])
def test_any_correct_way_passes(exercise, way):
    assert check(1, RIGHT[exercise][way], exercise) == []


@pytest.mark.parametrize(
    ("exercise", "source", "words"),
    [pytest.param(e, *case, id=f"{e}: {case[1]}") for e in WRONG for case in WRONG[e]],
)
def test_a_misconception_is_named_with_a_case_and_no_code(exercise, source, words):
    finding = check(1, source, exercise)[0]
    assert words in finding
    assert "should" in finding
    assert "Your code" in finding
    assert not re.search(r"\bself\.", finding)


def numbers(pattern, finding):
    return map(ast.literal_eval, re.search(pattern, finding).groups())


def test_the_sweep_in_a_finding_can_be_worked_on_paper():
    [finding] = check(1, changed(LOOPS, "gamma * V", "V"), "value-iteration")
    V = {name: float(value) for name, value in re.findall(r"V\((\w)\) = ([-\d.]+\d|\d)", finding)}
    quoted = re.sub(r", ([A-E]),", r', "\1",', finding).replace("]. With", "],. With")
    actions, gamma, should, did = numbers(
        r" are (\[.*\],)\. .* γ (\S+), .* (\S+)\. Your code gave (\S+)\.$", quoted
    )
    for given, g in ((should, gamma), (did, 1)):
        best = max(sum(p * (r + g * V[s2]) for p, s2, r in action) for action in actions)
        assert given == pytest.approx(best, rel=1e-3)


def test_the_n_step_update_in_a_finding_can_be_worked_on_paper():
    [finding] = check(1, changed(QUEUE, "self.gamma**i * r", "r"), "n-step-sarsa")
    old, rewards, row, alpha, gamma, should = numbers(
        r"= (\S+), n \d, rewards (\[.*?\]), .* = (\[.*\]), α (\S+), γ (\S+) .* become (\S+)\. Your",
        finding,
    )
    future = row[["up.", "right.", "down.", "left."].index(finding.split()[-1])]
    target = sum(gamma**i * x for i, x in enumerate([*rewards, future]))
    assert should == pytest.approx(old + alpha * (target - old), abs=1e-3)


@pytest.mark.parametrize(
    ("agent", "exercise", "words"),
    [
        ("value-iteration", "td", "is for a Predictor"),
        ("td", "q-learning", "class is a Predictor"),
        ("td", "epsilon-greedy", "is for an Agent"),
        ("sarsa", "value-iteration", "/agent my-value-iteration"),
        ("actor-critic", "sarsa", "no Q values"),
        ("sarsa", "n-step-sarsa", "needs n = Parameter"),
    ],
)
def test_a_file_of_another_kind_gets_a_sentence(agent, exercise, words):
    [finding] = check(1, builtin_source(agent), exercise)
    assert words in finding


@pytest.mark.parametrize(
    ("agent", "exercise"),
    [
        ("policy-iteration", "value-iteration"),
        ("policy-evaluation", "value-iteration"),
        ("mc-prediction", "td"),
        ("td-lambda", "td"),
    ],
)
def test_another_algorithm_fails(agent, exercise):
    assert "Your code gave" in check(1, builtin_source(agent), exercise)[0]


def test_td_is_checked_at_n_1_and_says_so(lab):
    reply = lab("/agent td", "/set n 5", "/check")
    assert (reply.data["passed"], "the check used n 1" in reply.text) == (True, True)


@pytest.mark.parametrize(("exercise", "source"), [("td", TD), ("value-iteration", LOOPS)])
def test_a_stub_fails_until_it_is_filled_in(lab, exercise, source):
    assert "does not change" in lab(f"/agent my-{exercise}", "/check").text
    assert lab.apply(source) and lab("/check").data["passed"]
