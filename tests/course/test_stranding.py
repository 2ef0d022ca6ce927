"""Whatever a student does in the middle of a lesson, its card stays true and leads to the end."""

import copy
import json
from functools import cache
from random import Random

import pytest

from qlab.analysis.jobs import run_job
from qlab.course.lessons import LESSONS, builtin_text, read_lesson
from qlab.lab import Lab, tick
from qlab.lab.lessons.facts import configuration
from qlab.running.loading import builtin_source
from support import FIXTURES, STOCK, Session, agent_source, edit

TEACHERS = """
title = "By a teacher who gives no commands"
[[step]]
setup = ["/reset", "/grid book"]
text = "Train for 20 episodes."
goal = "episodes >= 20"
[[step]]
text = "That took {steps} steps. Now make γ 0.5."
goal = "gamma = 0.5"
[[step]]
text = "Go to the medium grid, and train until the route is the best."
goal = ["grid = medium", "optimal = yes"]
[[step]]
text = "How long is it?"
answer = "12"
[[step]]
text = "It is the best route."
"""
OWN = {
    name: (FIXTURES / f"{name}.toml").read_text(encoding="utf-8") for name in ("week-1", "week-2")
} | {"teachers": TEACHERS}
STEPS = [
    (name, number)
    for name, text in ({name: builtin_text(name) for name in LESSONS} | OWN).items()
    for number in range(1, len(read_lesson(text)["step"]) + 1)
]
UPSETS = [
    *("/reset", "/undo", "/undo;/undo;/undo", "reload", "/grid maze", "/map S.G", "/agent sarsa"),
    *("/agent my-sarsa", "/gamma 0.7", "/epsilon 0.8", "/set step -0.5", "/set cap 5", "/seed 9"),
    *("/cell C1 trap", "/compare sarsa runs=1 episodes=1", f"/apply {json.dumps(edit('mine'))}"),
]
OTHER_KINDS = [
    *("/agent td;/episode 2", "/agent policy-iteration;/iterate", "/follow optimal", "/iterate 0"),
    *("/alpha 1/n", "/set epsilon_min 0.05", "/agent td;/arrow A1 down"),
]
WITH_POLICIES = ("two-planners", "td-or-mc", "week-2")
ASKED_FOR = {("on-paper", 1, "/seed 9"), ("td-or-mc", 2, "/agent td;/episode 2")}
FIRST_RUNS = {}


@pytest.fixture(autouse=True)
def quick_comparisons(monkeypatch):
    """test_lessons.py checks their figures. Here every run is the first, and is worked out once."""

    def once(job, group):
        key = job["kind"], json.dumps(group)
        if key not in FIRST_RUNS:
            FIRST_RUNS[key] = run_job(job, group)
        return copy.deepcopy(FIRST_RUNS[key])

    monkeypatch.setattr("support.run_job", once)


def at_step(name, number):
    lab = Session()
    lab.lab = Lab(timeline=reached(name, number))
    return lab


@cache
def reached(name, number):
    """The lab of a student who has pressed only the card's buttons."""
    if number > 1:
        lab = at_step(name, number - 1)
        lab("/next")
    elif (lab := Session()) and name in OWN:
        assert lab.open(f"{name}.toml", OWN[name]).ok
    else:
        lab(f"/lesson {name}")
    assert lab.status["lesson"] == {"name": name, "step": number, "matches": True}
    assert lab.shelf.course.here["waived"] == []
    return lab.lab.timeline


def claims(lab):
    """What the text of a step can rely on. No lesson but `explore` says anything of one seed."""
    comparison = json.loads(lab.state.comparison or "{}").get("asked")
    return configuration(lab.lab) | {"seed": None, "comparison": comparison}


def upset(lab, commands):
    for text in [commands] if commands.startswith("/apply") else commands.split(";"):
        lab.reload() if text == "reload" else lab.attempt(text)


# Where a step leaves something to the student, or says nothing that depends on it.
EDITING = {"agent"}
ANY_GRID = {
    "grid",
    "map",
    "step",
    "goal",
    "trap",
    "cliff",
    "cap",
    "alpha",
    "gamma",
    "epsilon",
    "slip",
}
FREE = {
    ("tour", 6): {"gamma"},
    **{("tour", n): ANY_GRID | EDITING | {"epsilon_min"} for n in range(9, 14)},
    **{("be-the-agent", n): {"map"} for n in (4, 5, 6, 7)},
    ("on-paper", 7): EDITING | {"alpha"},
    **{("rewards", n): {"step"} for n in (2, 5)},
    ("cliff", 6): EDITING,
    ("planning", 7): {"map"},
    ("network", 8): EDITING,
    ("write-it", 6): ANY_GRID | EDITING,
    ("week-1", 3): ANY_GRID,
    ("teachers", 2): {"gamma"},
    ("explore", 8): ANY_GRID,
    ("two-planners", 8): ANY_GRID | EDITING,
    ("td-or-mc", 11): EDITING | {"alpha"},
    ("week-2", 2): {"follow"},
}
TRAINED = {
    **{("tour", n): e for n, e in ((4, 20), (5, 120), (6, 120), (8, 100))},
    **{("cliff", n): 500 for n in (2, 3, 4, 5)},
    **{("rewards", n): 100 for n in (3, 4, 5, 6, 7)},
    **{("wind", n): 1000 for n in (6, 7, 8)},
    ("on-paper", 2): 10, ("explore", 3): 100, ("planning", 2): 2, ("planning", 5): 49,
    ("network", 4): 300, ("week-1", 2): 30, ("teachers", 2): 20,
    ("two-planners", 2): 100, ("two-planners", 4): 4, ("two-planners", 6): 28, ("td-or-mc", 4): 100,
}  # fmt: skip
COMPARED = {
    ("cliff", 4),
    ("cliff", 6),
    ("explore", 4),
    ("explore", 7),
    ("wind", 8),
    ("planning", 4),
    ("planning", 7),
    ("network", 6),
    ("network", 8),
    ("explore", 11),
    *(("td-or-mc", n) for n in (9, 11)),
}


@cache
def claims_at(name, number):
    return claims(at_step(name, number))


def assert_true_of_the_screen(lab, name, number):
    expected, now = claims_at(name, number), claims(lab)
    free = FREE.get((name, number), set()) | (
        set() if (name, number) in COMPARED else {"comparison"}
    )
    free |= set() if name in WITH_POLICIES else {"follow", "arrows"}
    different = {key for key in expected.keys() & now.keys() if expected[key] != now[key]}
    assert different <= free
    if not different - {"comparison"}:
        assert lab.status["episodes"] >= TRAINED.get((name, number), 0)


@pytest.mark.parametrize(("name", "number"), STEPS)
def test_after_any_upset_the_card_is_true_and_its_buttons_lead_on(name, number):
    rng = Random(f"{name} {number}")
    for commands in [
        "/reset",
        "/undo",
        *rng.sample(UPSETS[2:], 2 if name in ("network", "planning", *WITH_POLICIES) else 5),
        *rng.sample(OTHER_KINDS, 3 if name in WITH_POLICIES else 1),
    ]:
        lab = at_step(name, number)
        text = lab.card_text
        upset(lab, commands), upset(lab, rng.choice(["reload", "/status"]))
        if lab.status["lesson"]["step"] > number:  # it happened to be what the step asked for
            assert (name, number, commands) in ASKED_FOR
            continue
        assert lab.status["lesson"]["step"] == number, commands
        if not lab.card["matches"]:
            assert text[:40] not in lab.card_text
            button, *keep = lab.card["actions"]
            assert len(keep) == (name in OWN)
            assert (lab.card["forward"], lab.card["asks"]) == ("", False)
            lab(button["command"])
        assert lab.status["lesson"] == {"name": name, "step": number, "matches": True}, commands
        assert_true_of_the_screen(lab, name, number)
        lab("/next")
        assert (lab.shelf.course.step, lab.shelf.course.here["waived"]) == (number, []), commands
        assert lab.card["matches"]


@pytest.mark.parametrize("name", [*LESSONS, *OWN])
def test_a_student_who_upsets_every_step_finishes(name):
    rng, lab = Random(name), at_step(name, 1)
    while not lab.shelf.course.here["finished"]:
        step = lab.shelf.course.step
        upset(lab, rng.choice(UPSETS + OTHER_KINDS))
        lab(*([] if lab.card["matches"] else ["/lesson setup"]), "/next")
        assert lab.shelf.course.step > step
    assert "You have finished" in lab.card_text


def test_the_card_says_how_the_lab_differs_and_nothing_moves_on(lab):
    lab("/lesson cliff", "/reset", "/episode 500", "/policy")
    assert (
        lab.card_text
        == "The lab is not as this step needs it. The world is small. This step needs cliff."
    )
    assert lab("/next").data | {"commands": 0} == {
        "lesson": "cliff",
        "step": 1,
        "steps": 6,
        "matches": True,
        "commands": 0,
    }
    lab("/next", "/epsilon 0.5")
    assert "ε is 0.5. This step needs 0.1." in lab.refusal("/answer a")
    assert "13 steps" in lab("/undo").text + lab.card_text


def test_the_tour_does_not_move_on_over_another_map(lab):
    assert lab("/grid maze", "/step", "/episode 20", "/status").data["lesson"] == {
        "name": "tour",
        "step": 1,
        "matches": False,
    }


def test_an_exercise_is_not_passed_by_a_built_in_agent(lab):
    assert lab("/lesson write-it 2", "/reset", "/check q-learning").data["passed"]
    assert lab.status["lesson"]["step"] == 2
    lab.open(
        "a.toml",
        'title = "A"\n[[step]]\ntext = "Write it."\ncheck = "sarsa"\n[[step]]\ntext = "Done."',
    )
    assert lab("/agent sarsa", "/check", "/status").data["lesson"]["step"] == 1
    lab.open("mine.py", builtin_source("sarsa"))
    assert lab("/check sarsa", "/status").data["lesson"]["step"] == 2


def test_undo_takes_back_one_thing_and_no_progress(lab):
    lab("/lesson wind", "/answer 0.35", *["/iterate"] * 3, "/solve", "/answer b", "/undo")
    assert lab.status["lesson"] == {"name": "wind", "step": 5, "matches": False}
    lab("/lesson on-paper", "/seed 7")
    assert "the lesson's set-up" in lab("/undo").text
    assert (lab.status["settings"]["seed"], lab.status["lesson"]["step"]) == (7, 2)


def test_setting_up_again_uses_the_students_own_seed_maze_and_code(lab):
    text = lab("/lesson on-paper", "/seed 7") and lab.card_text
    lab("/reset"), lab.reload()("/lesson setup")
    assert lab.card_text == text
    maze = lab("/lesson be-the-agent 4", "/cell C3:C8 wall", "/status").data["map"]
    assert lab("/reset", "/lesson setup", "/status").data["map"] == maze
    lab("/lesson write-it 2"), lab.apply(edit("mine")), lab("/check", "/reset", "/lesson setup")
    assert (lab.state.source, lab.status["lesson"]["step"]) == (edit("mine"), 3)


def test_a_lesson_runs_the_original_of_every_agent_that_it_speaks_of(lab):
    lab.apply(edit("mine")), lab("/agent sarsa"), lab.apply(edit("not SARSA"))
    assert "original code of q-learning" in lab("/lesson cliff").text
    assert (lab.state.source, lab.editor) == (STOCK, edit("mine"))
    assert "original code of sarsa" in lab("/next", "/answer a").text
    assert lab("/agent sarsa", "/apply", "/undo", "/undo") and lab.shelf.agent(
        "sarsa"
    ).draft == edit("not SARSA")


@pytest.mark.parametrize(
    "command",
    [
        "/solve",
        "/view values",
        "/iterate",
        "/policy",
        "/why",
        "/map",
        "/export map",
        "/evaluate",
        "/agent value-iteration",
    ],
)
def test_the_hidden_maze_stays_hidden_until_its_step_is_over(lab, command):
    lab("/lesson be-the-agent")
    assert "stays hidden" in lab.refusal(command)
    assert "stays hidden" in lab("/gamma 0.5").text + lab.refusal(command)
    lab("/next", "/next", command)


@pytest.mark.parametrize("training", ["/episode 100", "/play max"])
def test_putting_a_setting_back_does_not_excuse_the_training_done_with_it(lab, training):
    lab("/lesson explore", "/answer a", "/epsilon 0.5", training)
    if lab.lab.playback:
        tick(lab.lab)
    lab("/epsilon 0", "/stop"), lab.reload()("/episode 100")
    assert "trained with settings that this step does not use" in lab.card_text
    assert lab("/lesson setup", "/episode 100", "/status").data["lesson"]["step"] == 3


def test_a_teachers_step_that_asks_for_a_change_in_words_can_be_done_as_written(lab):
    steps = (
        'setup = ["/reset", "/episode 5"]\ntext = "Make γ small and train. What is γ?"\nanswer = "{gamma}"',
        'text = "Good. Now γ is {gamma}."',
    )
    lab.open("a.toml", 'title = "A"' + "".join(f"\n[[step]]\n{step}" for step in steps))
    lab("/gamma 0.6", "/step")
    lab(lab.card["actions"][1]["command"], "/gamma 0.5", "/episode 2", "/answer 0.5")
    assert lab.card_text == "Good. Now γ is 0.5."
    assert not lab("/grid maze", "/status").data["lesson"]["matches"]
    assert "no such change" in lab("/lesson cliff", "/reset").text + lab.refusal("/lesson keep")


def test_a_lesson_can_be_closed_restarted_and_left_for_the_next(lab):
    lab("/lesson rewards", "/answer a", "/lesson close", "/episode 100", "/policy")
    assert (lab.status["lesson"], lab.card["actions"]) == (
        {"name": None, "step": 0, "matches": True},
        [],
    )
    assert "No lesson is open" in lab.refusal("/next")
    assert lab("/lesson rewards").data["step"] == 2
    assert lab("/lesson restart").data["step"] == 1
    assert lab("/lesson next").data["lesson"] == "cliff"
    lab("/lesson rewards 7", "/next")
    assert lab.card["actions"] == [{"label": "Next lesson: The cliff", "command": "/lesson next"}]
    assert lab("/lesson restart", "/lesson").data["lessons"][5] == {
        "name": "rewards",
        "title": "Rewards gone wrong",
        "done": True,
    }


def test_a_goal_that_the_lab_cannot_reach_for_the_student_strands_nobody(lab):
    steps = 'setup = ["/reset", "/map S#G"]\ntext = "1"\ngoal = "goals >= 1"', 'text = "2"'
    lab.open("a.toml", 'title = "A"' + "".join(f"\n[[step]]\n{step}" for step in steps))
    assert lab("/next").data["matches"]
    assert not lab("/reset", "/status").data["lesson"]["matches"]
    assert "finished" in lab("/next", "/next").text


def test_planning_a_step_does_not_change_the_lines_that_an_error_quotes(lab):
    lab.open(
        "a.toml",
        'title = "Quoting"\n[[step]]\ntext = "1"\n[[step]]\nsetup = "/alpha 1"\ntext = "2"',
    )
    lab.apply(STOCK + "        1 / 0\n"), lab("/next")
    assert "    1 / 0" in lab.attempt("/step").text


def test_only_a_lesson_about_policies_minds_which_one_is_followed(lab):
    assert lab("/lesson cliff", "/follow optimal", "/status").data["lesson"]["matches"]
    lab("/lesson td-or-mc", "/follow optimal")
    assert "The policy to follow is optimal. This step needs random." in lab.card_text
    assert "α is 1/n. This step needs 0.1." in lab("/undo", "/alpha 1/n").text + lab.card_text


def test_a_step_about_a_planners_sweeps_needs_them(lab):
    lab("/lesson two-planners 2", "/iterate 0")
    assert "The number of sweeps made is 0. This step needs at least 100." in lab.card_text
    lab("/lesson two-planners 4", "/iterate 0", "/iterate 2")
    assert "The values have not settled." in lab.card_text
    assert lab("/iterate 2", "/status").data["lesson"]["matches"]


def test_a_files_own_epsilon_min_is_not_the_labs(lab):
    source = agent_source(methods="epsilon_min = Parameter(0.01, 0, 1)")
    lab("/lesson write-it"), lab.apply(source)
    assert lab("/set epsilon_min 0.2", "/status").data["lesson"]["matches"]


def test_a_step_that_asks_for_any_arrows_can_be_done_or_skipped(lab):
    steps = 'setup = ["/reset", "/agent td"]\ntext = "1"\ndone = "/arrow"', 'text = "2"'
    lab.open("a.toml", 'title = "A"' + "".join(f"\n[[step]]\n{step}" for step in steps))
    for command in ("/arrow B2 left", "/next"):
        place = lab("/lesson restart", command, "/status").data["lesson"]
        assert (place["step"], place["matches"]) == (2, True)
