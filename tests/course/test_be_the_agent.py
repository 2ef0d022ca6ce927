"""Updates in words, and the student's score against the agent's."""

import re

import pytest

from qlab.analysis.explain.words import readable
from support import STOCK, Session

MAP = "/map ..#..G/S.#.#./.X...X/...#.."
ROUTE = [f"/move {move}" for move in re.findall(r"\w", "ddrruruurr")]
INTO_THE_TRAP = ["/move down", "/move right"]
SCORE = "You needed 12 moves, with a total reward of -0.4."


@pytest.fixture
def student(lab):
    lab("/lesson be-the-agent")
    return lab


def test_each_move_is_told_in_words_with_the_same_data(student):
    reply = student("/move up")
    assert reply.text == (
        "You chose up in A2, and arrived in A1. That paid −0.04.\n"
        "Your guess for that move went from 0 to −0.02."
    )
    usual = Session()(MAP, "/move up")
    assert (reply.data, reply.more in usual.text) == (usual.data, True)
    assert "but you did not move" in student("/move up").text
    assert "You fell into a trap" in student("/move down", *INTO_THE_TRAP).text
    assert student("/step").text.startswith("The agent chose")
    assert "Q ←" in student("/lesson close", "/step").text


def test_another_rule_is_explained_by_its_own_lines(student):
    student.apply(STOCK.replace("max(Q[s2])", "min(Q[s2])"))
    assert "min([0, 0, 0, 0])" in student("/move up").text


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0, "0"),
        (-0.0375, "−0.0375"),
        (2**-15, "0.0000305"),
        (-1e-5, "−0.00001"),
        (1e-9, "almost 0"),
    ],
)
def test_small_numbers_are_plain_decimals(value, text):
    assert readable(value) == text


def test_no_update_in_a_long_maze_has_an_exponent(student):
    student("/lesson be-the-agent 4", "/cell C1:C8 E2:E9 G1:G8 wall", *["/explore 5000"] * 4)
    tiny = 0
    for _ in range(100):
        reply = student("/explore 1")
        tiny += 0 < reply.data["new"] < 1e-4
        assert not re.search(r"\de[-−]\d", f"{reply.text} {reply.more} {student.lab.last_step}")
    assert tiny > 20


@pytest.mark.parametrize("seed", [1, 2, 77])
def test_the_agents_score_is_that_of_a_real_run(student, seed):
    alone, rewards = Session(), []
    alone(MAP, f"/seed {seed}")
    while 1 not in rewards:
        rewards.append(alone("/step").data["reward"])
    student(f"/seed {seed}", *ROUTE)
    assert (
        f"needs {len(rewards)} moves, with a total reward of {sum(rewards):.4g}."
        in student.card_text
    )
    assert len(student.card_text) <= 300


@pytest.mark.parametrize(
    "commands",
    [
        ["/move left", "/episode 3"],
        ["/undo", "/lesson setup"],
        ["/undo", "/redo"],
        ["/next", "/next", "/next", *["/lesson back"] * 3, "/lesson setup"],
        ["/lesson cliff", "/lesson be-the-agent"],
    ],
)
def test_the_scores_stay_whatever_follows(student, commands):
    text = student(*INTO_THE_TRAP, *ROUTE) and student.card_text
    assert text.startswith(SCORE)
    student(*commands)
    assert student.reload().card_text == text


def test_a_move_that_was_undone_does_not_count_and_a_reload_loses_none(student):
    student(*INTO_THE_TRAP, "/move up", "/undo"), student.reload()(*ROUTE)
    assert student.card_text.startswith(SCORE)


@pytest.mark.parametrize(
    "commands",
    [
        ["/next"],
        [*ROUTE[:-1], "/next"],
        ["/episode 1", *ROUTE],
        [*ROUTE, "/lesson restart", "/next"],
    ],
)
def test_the_labs_moves_are_never_the_students_score(student, commands):
    student(*commands)
    assert student.card_text.startswith("You have no score.")
    assert len(student.card_text) <= 300


def test_a_teachers_lesson_can_use_the_words_and_the_scores(lab):
    steps = (
        'setup = ["/reset", "/map S.G"]\ntext = "Go."\ngoal = "goals >= 1"',
        'text = "{own_steps} {own_reward}"\nanswer = "{agent_steps}"',
    )
    text = 'title = "A"\nexplain = "words"' + "".join(f"\n[[step]]\n{step}" for step in steps)
    assert "formula or words" in lab.open("a.toml", text.replace("words", "verse")).text
    lab.open("a.toml", text)
    assert "You reached the goal!" in lab("/move right", "/move right").text
    assert lab.card_text == "2 0.96"
    steps = Session()("/map S.G", "/episode 1", "/status").data["steps"]
    assert lab(f"/answer {steps}").data["correct"]


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_skip_stops_at_the_first_goal_so_the_question_fits_the_picture(lab, seed):
    lab(f"/seed {seed}", "/lesson be-the-agent", "/next")
    assert sum(max(row) > 0 for row in lab.state.table()) == 1
