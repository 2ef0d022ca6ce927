"""Predictors, the policies that they follow, and the exact values that judge them."""

import io
import math
from statistics import fmean

import numpy as np
import pytest

from qlab.running.loading import FAMILIES, builtin_source
from support import LEFT, RIGHT, Session, agent_source, nameless, new_run, replayed, trained

TD = builtin_source("td")


def with_policy(body):
    return f"{TD}\n    def policy(self, s):\n        {body}\n"


def after(run, *steps):
    """V, after one episode of (s, r, s2, done)."""
    run.agent.V[:4] = 1.0, 2.0, 4.0, 8.0
    run.agent.start_episode()
    for s, r, s2, done in steps:
        run.agent.learn(s, 0, r, s2, done)
    run.agent.end_episode()
    return run.agent.V[:3]


@pytest.mark.parametrize(
    ("name", "settings", "expected"),
    [
        ("td", {}, [2.25, 2.375, 4]),
        ("td", {"n": 2}, [2.3125, 2.75, 4]),
        ("td", {"n": 9}, [2.4375, 2.75, 4]),
        ("mc-prediction", {}, [1.875, 2.75, 4]),
        ("mc-prediction", {"every_visit": 1}, [2.4375, 2.75, 4]),
        ("td-lambda", {"lambda": 0.5}, [2.3408203125, 2.55078125, 4]),
    ],
)
def test_an_episode_on_paper(name, settings, expected):
    run = new_run("S..G", name, alpha=0.5, gamma=0.5, **settings)
    assert after(run, (0, 1, 1, False), (1, 2, 0, False), (0, 3, 3, True)) == expected


@pytest.mark.parametrize("name", FAMILIES["Predictors"])
def test_the_cap_is_not_an_ending(name):
    run = new_run("S..G", name, alpha=0.5, gamma=0.5)
    assert after(run, (0, 1, 2, False)) == [2, 2, 4]


@pytest.mark.parametrize("alpha", [0.3, "1/n"])
def test_lambda_0_is_one_step_td_exactly(alpha):
    commands = "/world book", f"/alpha {alpha}", "/set q0 0.5"
    td = Session()(*commands, "/agent td", "/episode 40", "/status").data
    traced = Session()(*commands, "/agent td-lambda", "/set lambda 0", "/episode 40", "/status")
    assert traced.data["v"] == td["v"]


def test_a_long_n_is_every_visit_monte_carlo():
    td, carlo = (
        trained(30, "walk", "td", n=1000),
        trained(30, "walk", "mc-prediction", every_visit=1),
    )
    assert td.agent.V == carlo.agent.V


def test_one_over_n_makes_monte_carlo_the_mean_of_the_returns(lab):
    status = lab(
        "/world walk", "/agent mc-prediction", "/set q0 9", "/alpha 1/n", "/episode 90", "/status"
    ).data
    assert status["v"]["C"] == pytest.approx(fmean(status["returns"]))
    assert (status["settings"]["alpha"], status["v"]["left end"], status["q"]) == ("1/n", 0, None)


def test_a_change_to_one_over_n_counts_the_visits_so_far(lab):
    before = lab("/world walk", "/agent mc-prediction", "/episode 300", "/status").data["v"]["C"]
    assert lab("/alpha 1/n", "/episode", "/status").data["v"]["C"] == pytest.approx(
        before, abs=0.004
    )


@pytest.mark.parametrize(
    ("world", "policy", "pick", "expected"),
    [
        ("walk", "random", lambda v: [v[s] for s in "ABCDE"], [n / 6 for n in range(1, 6)]),
        ("jumps", "random", lambda v: v[0], [3.309, 8.789, 4.428, 5.322, 1.492]),
        ("jumps", "optimal", lambda v: v[0], [21.978, 24.419, 21.978, 19.419, 17.478]),
        ("corners", "random", lambda v: v[0], [None, -14, -20, -22]),
    ],
)
def test_exact_values(lab, world, policy, pick, expected):
    values = lab(f"/world {world}", f"/evaluate {policy}").data["values"]
    assert pick(values) == pytest.approx(expected, abs=6e-4)


def test_a_value_that_is_0_is_not_shown_as_a_rounding_error(lab):
    assert lab("/world walk19", "/evaluate random").data["start_value"] == 0


def test_sticking_on_20_is_worth_what_the_book_says(lab):
    values = lab("/world blackjack", "/agent stick-on-20", "/evaluate").data["values"]
    assert values["(13, 2, True)"] == pytest.approx(-0.27720, abs=1e-5)
    assert lab("/alpha 1/n", "/episode 20000").data["rms"] < 0.15
    assert "↺" in lab("/set stick_on 17").text
    assert lab("/evaluate").data["start_value"] > -0.1


def test_a_policy_that_never_ends_is_unbounded_at_gamma_1(lab):
    found = lab("/world corners", "/agent td", "/arrow A4 left", "/evaluate").data
    assert (found["start_value"], "A4" in found["unbounded"]) == (None, True)
    assert lab("/episode 1", "/why").data["reasons"] == ["gamma"]


@pytest.mark.parametrize("name", FAMILIES["Predictors"])
def test_it_comes_near_the_exact_values_and_records_its_error(name):
    run = trained(1500, "walk", name, alpha=0.01, q0=0.5)
    errors = [run.value(s) - s / 6 for s in range(1, 6)]
    assert run.history.errors[-1] == pytest.approx(math.sqrt(fmean(e * e for e in errors)))
    assert run.rms() < 0.06


def test_it_follows_the_last_learners_greedy_policy_also_from_a_script_or_a_link(lab):
    best = lab("/slip 0.2", "/episode 60", "/evaluate greedy").data
    lab("/agent td", "/agent mc-prediction", "/follow greedy", "/seed 3", "/episode 5")
    assert lab.reload()("/evaluate").data == best
    assert replayed(lab.download("/export script")) == nameless(lab.experiment)
    assert Session()(lab("/share").data["link"], "/evaluate").data == best
    assert "now finds the value of the random policy" in lab("/world maze").text
    assert "learned nothing" in lab.refusal("/follow greedy")
    assert lab("/undo", "/evaluate").data == best


def test_a_choice_made_with_a_learner_on_the_bench_waits_for_the_predictor(lab):
    assert lab("/follow greedy", "/episode 120", "/status").data["episodes"] == 120
    assert lab("/agent td", "/episode 3", "/status").data["lengths"] == [8, 8, 8]


def test_painted_arrows(lab):
    assert "Choose /agent td" in lab.refusal("/arrow A5 up")
    lab("/agent td", "/arrow A2:A5 up", "/episode 9", "/arrow a1:d1 →")
    assert lab("/episode 2", "/status").data["lengths"] == [8, 8]
    assert lab("/evaluate").data["start_value"] == pytest.approx(0.269616, abs=1e-6)
    assert lab("/arrow B3 left, right", "/status").data["chances"][2][1] == [0, 0.5, 0, 0.5]
    assert lab("/arrow B3 any", "/status").data["chances"][2][1] == [0.25] * 4
    assert replayed(lab.download("/export script")) == nameless(lab.experiment)
    assert lab("/follow random", "/follow arrows", "/cell C4 wall", "/episode", "/status").data[
        "lengths"
    ] == [8]
    assert lab("/resize 5 6", "/status").data["follow"] == "random"
    for text, words in {"E9 up": "E9", "A1": "takes cells", "A1 fly": "no action"}.items():
        assert words in lab.refusal(f"/arrow {text}")


def test_the_optimal_policy_changes_with_the_map(lab):
    lab("/world shortcut", "/agent td", "/follow optimal", "/episode 30")
    lengths = lab.reload()("/episode 22", "/status").data["lengths"]
    assert lengths[48:] == [16, 16, 10, 10]
    assert lab.state.run.exact[lab.state.run.world.start] == pytest.approx(0.95**9)


@pytest.mark.parametrize(
    "answer", ["1", "'right'", "{'right': 1.0, 0: 0}", "__import__('numpy').int64(1)"]
)
def test_a_files_own_policy_is_taken_up_when_it_is_written(lab, answer):
    lab("/world walk", "/agent td", "/follow optimal"), lab.apply(with_policy(f"return {answer}"))
    assert (lab.status["follow"], lab("/episode 2", "/status").data["lengths"]) == ("own", [3, 3])
    assert lab("/follow random", "/evaluate own").data["start_value"] == pytest.approx(1)
    assert lab("/follow own", "/restore", "/status").data["follow"] == "random"


def test_a_policy_with_chances_is_drawn_from_and_valued_exactly(lab):
    lab("/map S.G", "/agent td"), lab.apply(with_policy("return {'right': 0.75, 'left': 0.25}"))
    tries = lab("/episode 1500", "/status").data["tries"][0][1]
    assert tries[RIGHT] / (tries[RIGHT] + tries[LEFT]) == pytest.approx(0.75, abs=0.03)
    assert lab("/gamma 1", "/evaluate").data["values"][0][1] == pytest.approx(1 - 0.04 * 7 / 9)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("pass", "policy method returned None"),
        ("return [0.5, 0.5]", "a dict of actions and their chances"),
        ("return 2", '0 or "left" and 1 or "right"'),
        ("return {0: 0.5, 1: 0.6}", "chances"),
        ("return self.rng.choice([0, 1])", "uses a random number"),
        ("import random; return random.choice([0, 1])", "uses a random number"),
        ("return 1 / 0", "ZeroDivisionError"),
    ],
)
def test_a_wrong_policy_is_refused_with_its_line(lab, body, words):
    lab("/world walk", "/agent td"), lab.type(with_policy(body))
    reply = lab.attempt("/apply")
    assert (reply.ok, words in reply.text, reply.line > 28) == (False, True, True)
    assert lab.state.source == TD


def test_a_step_shows_v_and_the_chance_of_the_action(lab):
    step = lab("/world walk", "/agent td", "/set q0 0.5", "/gamma 0.5", "/step")
    assert "V[s] = 0.5 + 0.1 * (0.25 - 0.5) = 0.475" in step.text
    assert "V(C): 0.5 → 0.475" in step.text
    assert "its chance was 0.5" in step.text
    assert "does not use ε" in lab("/epsilon 0.5").text


def test_exports_hold_v(lab):
    v = lab("/world walk", "/agent td", "/episode 4", "/status").data["v"]
    head, first, *_ = lab.download("/export q").decode("utf-8-sig").splitlines()
    assert (head, first.split(",")[:3]) == ("name,state,v,exact", ["A", "1", str(v["A"])])
    assert np.load(io.BytesIO(lab.download("/export npy"))).tolist() == [*v.values()]
    assert lab.download("/export episodes").splitlines()[0].endswith(b",rms_error")


@pytest.mark.parametrize(
    ("commands", "reasons"),
    [
        ([], ["gap", "untrained"]),
        (["/episode 3"], ["gap", "few-visits"]),
        (["/alpha 0", "/episode 50"], ["gap", "alpha"]),
        (["/alpha 0.5", "/episode 800"], ["gap", "alpha"]),
        (["/alpha 0.002", "/episode 200"], ["gap", "more"]),
        (["/follow optimal", "/world book", "/slip 0", "/episode 200"], ["accurate", "unreached"]),
    ],
)
def test_why(lab, commands, reasons):
    assert lab("/world walk", "/agent td", *commands, "/why").data["reasons"] == reasons


@pytest.mark.parametrize("seed", range(1, 6))
def test_why_blames_alpha_once_the_error_is_only_noise_and_never_blames_right_code(lab, seed):
    lab("/world walk", "/agent td", "/set q0 0.5", f"/seed {seed}")
    assert lab("/episode 400", "/why").data["reasons"] == ["gap", "alpha"]
    lab("/world walk19", "/agent mc-prediction", "/set every_visit on")
    lab.apply(f"{lab.state.source}# mine\n")
    assert "check" not in lab("/episode 20", "/why").data["reasons"]


@pytest.mark.parametrize(
    "update", ["+= 0.5 * (r + self.gamma * (V[s2] - V[s]))", "= self.alpha * r"]
)
def test_why_sees_an_update_that_leaves_the_exact_values(lab, update):
    learn = f"V = self.V\nV[s] {update}".replace("0.5", "self.alpha")
    lab.apply(agent_source(learn).replace("Agent", "Predictor"))
    assert lab("/alpha 0.1", "/episode 100", "/why").data["reasons"][1:] == ["check", "gap"]


def test_an_untrained_learner_has_no_greedy_policy_to_follow(lab):
    assert "the random policy" in lab("/follow greedy", "/agent td").text
    assert "learned nothing" in lab.refusal("/follow greedy")


def test_a_predictor_that_asks_for_q_is_pointed_to_v(lab):
    lab.apply(agent_source("self.Q[s][a] += r").replace("Agent", "Predictor"))
    assert "is given self.V[s]" in lab.attempt("/step").text


def test_why_sees_an_update_that_runs_away(lab):
    lab("/agent td"), lab.apply(TD.replace("target - V[s]", "target"))
    assert "impossible-values" in lab("/alpha 0.5", "/episode 20", "/why").data["reasons"]
