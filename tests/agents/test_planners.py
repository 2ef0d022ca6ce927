"""Planners against the solver, and their sweeps as the lab runs and explains them."""

import csv
import io

import pytest

from qlab.analysis.explain.sweep import explain_sweep
from qlab.lab import tick
from qlab.running.following import Following
from qlab.running.loading import FAMILIES, Program, builtin_source
from qlab.running.settings import resolve
from qlab.running.starting import run_of
from qlab.wire.pulse import pulse
from qlab.world.exact.solver import solve
from random_worlds import random_world, table_of
from support import nameless, new_run, replayed

VALUE_ITERATION = builtin_source("value-iteration")
ONE_LINE = """from qlab import Planner

class Mine(Planner):
    def sweep(self):
        V = self.V.copy()
        for s in self.states:
            self.V[s] = max(sum(p * (r + self.gamma * V[s2]) for p, s2, r in self.outcomes(s, a)) for a in self.actions(s))
"""


def planned(name, world, sweeps, follow="", **settings):
    program = Program(builtin_source(name))
    run = run_of(program, world, resolve(program, settings), Following(follow))
    run.play(sweeps)
    return run


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(("gamma", "endings"), [(0.8, 0), (0.8, 2), (1, 1)])
def test_each_planner_reaches_the_exact_answer_in_a_random_world(seed, gamma, endings):
    world = table_of(*random_world(seed, endings, must_end=gamma == 1))
    best, settings = solve(world, gamma), {"gamma": gamma, "q0": seed % 3, "in_place": seed % 2}
    for run in (
        planned("value-iteration", world, 120, **settings),
        planned("policy-iteration", world, 12, **settings),
        planned("policy-evaluation", world, 120, "optimal", **settings),
    ):
        assert run.state_values() == pytest.approx(best.values, abs=1e-6)
        assert best.optimum.is_met(world, run.values)
    run = planned("policy-evaluation", world, 120, **settings)
    assert run.state_values() == pytest.approx(run.exact, abs=1e-6)


@pytest.mark.parametrize(
    "world", ["cliff", "book", "exits", "jumps", "blocking", "gambler", "bias"]
)
@pytest.mark.parametrize(("agent", "sweeps"), [("value-iteration", 170), ("policy-iteration", 20)])
def test_they_solve_the_textbook_worlds(world, agent, sweeps):
    run = new_run(world, agent)
    run.play(sweeps if world != "gambler" else sweeps // 4)
    assert run.state_values() == pytest.approx(run.exact, abs=1e-5)


def test_the_numbers_after_a_few_sweeps(lab):
    racing = lab("/world racing", "/gamma 1", "/agent value-iteration", "/iterate 2").data
    assert (racing["values"]["cool"], racing["values"]["warm"], racing["distance"]) == (
        3.5,
        2.5,
        None,
    )
    exits = lab("/world exits", "/iterate 2").data["values"]
    assert exits == [[0, 0, pytest.approx(0.72), 1], [0, None, 0, -1], [0, 0, 0, 0]]
    corners = lab("/world corners", "/agent policy-evaluation", "/iterate 2", "/status").data
    assert corners["v"][0] == [None, -1.75, -2, -2]
    assert lab("/iterate 8").data["values"][0][1:] == pytest.approx(
        [-6.138, -8.352, -8.967], abs=1e-3
    )


def test_value_iteration_gives_what_iterate_shows_for_a_learner(lab):
    shown = lab("/world book", "/iterate 6").data
    own = lab("/agent value-iteration", "/iterate 2", "/step", "/episode 3").data
    assert (own["sweep"], own["change"]) == (6, pytest.approx(shown["change"]))
    assert [*map(pytest.approx, own["values"])] == shown["values"]
    assert replayed(lab.download("/export script")) == nameless(lab.experiment)
    assert lab("/solve", "/iterate", "/status").data["view"] == "values"
    assert lab("/iterate 0").data["values"][0] == [0, 0, 0, None]


def test_the_reply_names_the_sweeps_at_which_it_stopped_changing(lab):
    early = lab("/agent value-iteration", "/iterate 8").data
    assert (early["values_settled"], early["policy_settled"]) == (None, 7)
    reply = lab("/iterate 5")
    assert (reply.data["values_settled"], reply.data["policy_settled"]) == (8, 7)
    assert "values stopped changing at sweep 8" in reply.text
    assert "policy stopped changing at sweep 7" in reply.text
    assert (reply.data["distance"], reply.data["backups"]) == (pytest.approx(0), 13 * 23 * 4)
    rows = [*csv.DictReader(io.StringIO(lab.download("/export episodes").decode("utf-8-sig")))]
    assert [row["policy_changed"] for row in rows[6:8]] == ["True", "False"]
    assert float(rows[0]["largest_change"]) == 1


def test_a_sweep_is_explained_with_its_own_numbers_also_after_a_reload(lab):
    reply = lab("/world racing", "/gamma 1", "/agent value-iteration", "/iterate 2")
    assert "q = 2 + 0.5 * (2 + 1 * 1) = 3.5" in reply.more
    assert "self.V[s] = max([3, 3.5]) = 3.5" in reply.more
    before = lab("/iterate", "/undo") and lab.reload().snapshot
    warm = explain_sweep(lab.state.run, lab.state.run.world.state("warm"))
    assert warm[0] == "Sweep 2: V(warm): 1 → 2.5"
    assert "    q = 0 + 1 * ((-10) + 1 * 0) = -10" in warm
    assert lab.snapshot == before


def test_a_sweep_in_place_is_explained_with_the_values_that_it_had_just_made(lab):
    lab("/map G.S/step: 0", "/agent value-iteration", "/set in place on")
    assert "q = 0 + 1 * (0 + 0.9 * 1) = 0.9" in lab("/iterate").more


def test_a_sweep_in_one_line_is_explained_term_by_term(lab):
    lab("/world racing", "/gamma 1"), lab.apply(ONE_LINE)
    assert "0.5 * (2 + 1 * 1) = 1.5" in lab("/iterate 2").more


def test_a_sweep_that_cannot_be_made_again_is_not_explained_with_other_numbers(lab):
    (
        lab("/world book"),
        lab.apply(
            "import random\n"
            + ONE_LINE.replace("self.V.copy()", "self.V").replace(
                "in self.states", "in random.sample(self.states, 9)"
            )
        ),
    )
    assert lab("/iterate 3").more == ""


@pytest.mark.parametrize("agent", FAMILIES["Planners"])
def test_painting_keeps_its_values_and_it_goes_on_to_the_new_answer(lab, agent):
    before = lab("/map S../.#./..G", f"/agent {agent}", "/iterate 3").data["values"]
    assert lab("/cell B1 trap", "/cell B2 floor", "/status").data["v"][2] == before[2]
    assert lab("/iterate 150").data["distance"] < 1e-6


def test_a_saved_planner_is_said_to_have_made_sweeps(lab):
    saved = lab("/agent value-iteration", "/iterate 5") and lab.download("/save")
    assert "after 5 sweeps" in lab.open("lab.json", saved).text


def test_play_makes_sweeps_and_stop_reports_them(lab):
    lab("/agent value-iteration", "/play 1000"), tick(lab.lab)
    assert f"Sweep {lab.state.run.steps}: " in lab("/stop").text
    assert lab.state.run.steps > 0
    assert "was stopped early" in lab.attempt("/iterate 10000", stop_after=3).text


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("def sweep(self)", "def sweeep(self)", "Did you mean sweep?"),
        ("Planner", "Agent", "calls sweep only in a planner"),
        ("def sweep(self)", "def learn(self)", "never calls its learn"),
        ("def sweep(self)", "def sweep(self, V)", "Write def sweep(self):"),
        ("= max(q)", "= q", "V has the wrong shape"),
        ("= max(q)", "= max(q) * 1e300 + 1e300", "became infinity"),
        ("self.outcomes(s, a)", "self.outcomes(s, 7)", "IndexError"),
    ],
)
def test_a_mistake_in_a_planner_is_named_with_its_line(lab, old, new, words):
    lab.attempt("/agent value-iteration"), lab.type(VALUE_ITERATION.replace(old, new))
    reply = lab.attempt("/apply")
    reply = lab.attempt("/iterate 5") if reply.ok else reply
    assert (reply.ok, words in reply.text, bool(reply.line)) == (False, True, True)


def test_a_sweep_that_never_ends_stops_giving_signs_of_life(monkeypatch):
    run, pulses = new_run("racing", "value-iteration"), []
    monkeypatch.setattr(type(pulse), "__call__", lambda self: pulses.append(run.agent._backups))
    for _ in range(20_000):
        run.agent.outcomes(0, 0)
    assert 4000 < pulses[-1] < 6000


@pytest.mark.parametrize(
    ("commands", "reasons"),
    [
        ([], ["gap", "policy", "untrained"]),
        (["/iterate 7"], ["gap", "optimal", "more"]),
        (["/iterate 8"], ["accurate", "optimal"]),
        (["/world jumps", "/gamma 1"], ["gamma"]),
        (["/world lake", "/gamma 1", "/set q0 5", "/iterate 900"], ["gap", "policy", "stalls"]),
        (["/agent policy-evaluation", "/iterate 200"], ["accurate"]),
    ],
)
def test_why(lab, commands, reasons):
    assert lab("/agent value-iteration", *commands, "/why").data["reasons"] == reasons


def test_why_finds_a_planner_that_settles_on_wrong_values(lab):
    lab("/agent value-iteration"), lab.apply(VALUE_ITERATION.replace("max(q)", "min(q)"))
    assert "wrong-values" in lab("/iterate 200", "/why").data["reasons"]
