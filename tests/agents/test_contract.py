"""What must hold for every agent."""

import pytest

from qlab.lab.availability import VIEWS
from qlab.lab.views.frames import Framer
from qlab.running.loading import AGENTS, FAMILIES
from support import Session

PLANNERS, PREDICTORS = FAMILIES["Planners"], FAMILIES["Predictors"]
PLAYERS = pytest.mark.parametrize("lab", [a for a in AGENTS if a not in PLANNERS], indirect=True)
LEARNERS = pytest.mark.parametrize(
    "lab", [a for a in AGENTS if a not in PLANNERS + PREDICTORS], indirect=True
)


@pytest.fixture(params=AGENTS)
def lab(request):
    session = Session()
    session("/map ..G/.X./.../S..", f"/agent {request.param}")
    return session


def numbers(lab):
    status = lab.status
    return [status.get(key) for key in ("q", "v", "lengths", "returns", "cell", "steps")]


@LEARNERS
def test_it_learns_the_way(lab):
    assert lab("/policy").data["outcome"] in ("loop", "unknown")
    assert lab("/alpha 0.1", "/episode 300", "/policy").data["outcome"] == "goal"


def test_the_numbers_do_not_depend_on_how_a_run_is_cut_or_on_looking(lab):
    whole = lab("/slip 0.2", "/step 120") and numbers(lab)
    lab("/seed 1", *["/step"] * 20, "/policy", "/solve", "/why", "/view error", "/step 99", "/step")
    assert numbers(lab) == whole
    lab("/seed 2", "/step 120")
    assert (numbers(lab) == whole) == (lab.state.agent in PLANNERS)


def test_a_reopened_lab_goes_on_with_the_same_numbers(lab):
    other = Session()
    lab("/slip 0.1", "/set epsilon_decay 0.9", "/step 157")
    assert other.open("lab.json", lab.download("/save")).ok
    lab("/episode 15"), other("/episode 15")
    assert numbers(other) == numbers(lab)
    assert lab.lab.unsaved == []


def test_undo_restores_it_exactly(lab):
    lab("/step 57")
    before = lab.snapshot
    after = lab("/episode 5") and numbers(lab)
    lab("/undo")
    assert lab.snapshot == before
    lab("/episode 5")
    assert numbers(lab) == after


@PLAYERS
def test_a_step_reports_the_tables_own_old_and_new_values(lab):
    run = lab("/step 40") and lab.state.run
    for _ in range(15):
        before, step, after = run.entries(), lab("/step"), run.entries()
        s = lab.state.blueprint.map.state(step.data["s"])
        a = 0 if run.has_v else ["up", "right", "down", "left"].index(step.data["action"])
        assert (step.data["old"], step.data["new"]) == (before[s][a], after[s][a])
        assert ("Q ← Q" in step.text) == (lab.state.agent == "q-learning")


def test_every_view_shows_it(lab):
    lab("/episode 3")
    for view in VIEWS:
        if reason := lab.state.why_no_view(view):
            assert lab.refusal(f"/view {view}") == reason
            continue
        lab(f"/view {view}")
        assert Framer().changes(lab.lab)["picture"]["view"] == view


@pytest.mark.parametrize("command", ["/move up", "/explore 50"])
def test_it_takes_moves_and_drops_or_says_why_not(lab, command):
    chooses = "sarsa", "n-step-sarsa", "sarsa-lambda", "reinforce", "actor-critic"
    agent = lab.state.agent
    if agent in chooses + PREDICTORS + PLANNERS or (agent, command) == (
        "monte-carlo",
        "/explore 50",
    ):
        assert "does not work with" in lab.refusal(command)
    else:
        lab(command)
        assert lab.status["steps"] == (1 if command == "/move up" else 50)


@PLAYERS
def test_painting_under_it_keeps_its_table(lab):
    lab("/step 63")
    table = lab.state.table()
    lab("/cell B3 A2 wall")
    assert lab.state.table() == table
    assert lab("/episode 5").data["episodes"] == 5
