import json

import pytest

from qlab.course.glossary import look_up
from qlab.course.markup import paragraphs
from qlab.page.html import paragraphs_html
from support import FIXTURES, Session, file

LESSON = (FIXTURES / "week-1.toml").read_text(encoding="utf-8")


def test_a_teachers_lesson_opens_from_a_file_and_travels_in_a_link(lab):
    assert lab.open("Week 1.toml", "\ufeff" + LESSON.replace("\n", "\r\n")).ok
    student = Session()
    student(lab("/share").data["link"], "/episode 30")
    assert student.card_text.startswith("After 30 episodes")
    assert "dashed line" in student("/answer 8").text
    assert student("/answer 12").data["step"] == 3


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('goal = "episodes >= 30"', "goal = episodes", "line 7"),
        ('"/episode 30"', "“/episode 30”", "straight quotes"),
        ("hint =", "hint\u00a0=", "Line 12 has a no-break space"),
        ("title =", "```toml\ntitle =", "Delete the lines that start with ```"),
        ("hint =", "hnit =", 'step 2 has an unknown key "hnit". Did you mean hint?'),
        ('text = "Well', '# "', 'step 3 has no "text"'),
        ('"/episode 30"', "30", "step 1, command should be text or a list"),
        ("/episode 30", "/epsiode 30", "step 1: There is no command /epsiode"),
        ("episodes >= 30", "episods >= 30", "step 1: The lab has no fact called"),
        ("episodes >= 30", "lots", "step 1: A goal reads like"),
        ("{shortest}", "{longest}", "step 2: The lab has no fact"),
        ("[[agent]]", "[[wizard]]", "step 1: The glossary has no"),
        ("/grid medium", "/save x", 'step 1: "/save x" cannot be part of a set-up'),
        ("/grid medium", "/grid huge", "step 1: /world takes"),
        ('hint = "Look', 'setup = "/cell Z99 wall"\nhint = "Look', "step 2: There is no cell"),
        ('hint = "Look', 'choices = ["8"]\nhint = "Look', "step 2: The answer is not one of"),
    ],
)
def test_a_mistake_is_reported_with_its_place(lab, old, new, words):
    assert words in lab.refusal("/open", file=file("a.toml", LESSON.replace(old, new)))


def test_text_cannot_inject_markup():
    html = paragraphs_html(paragraphs('<b>x</b> `/a "><i>` [[q|"><i>]] **<i>** *i<i>*'))
    assert "<b>" not in html
    assert "<i>" not in html
    assert html.count("&lt;i&gt;") == 5


@pytest.mark.parametrize(
    "word",
    ["Reinforcement learning", "agent", "reward", "Q-table", "bellman", "TD error", "γ", "learning rate",
     "epsilon greedy", "policy", "on-policy", "DQN"],
)  # fmt: skip
def test_the_glossary_has(word):
    assert len(look_up(word)["text"]) > 100


@pytest.mark.parametrize(
    ("goal", "words"),
    [
        ('"view = arrow"', '"view = arrow" can never hold. Did you mean arrows?'),
        ('"grid = clif"', "Did you mean cliff?"),
        ('"agent = qlearning"', "Did you mean q-learning?"),
        ('"optimal = true"', "optimal is yes or no"),
        ('"gamma > 1"', "gamma is a number from 0 to 1"),
        ('"episodes = 2.5"', "a whole number"),
        ('["episodes > 5", "episodes < 6"]', "can never hold"),
        ('["view = q", "view = path"]', "can never hold"),
        ('["gamma > 0.5", "gamma < 0.5001", "view != q", "next_s = A7", "agent = my-agent"]', None),
    ],
)
def test_a_goal_that_can_never_hold_is_reported(lab, goal, words):
    reply = lab.open("a.toml", LESSON.replace('"episodes >= 30"', goal))
    assert reply.ok == (words is None)
    assert words is None or ("step 1: The goal" in reply.text and words in reply.text)


@pytest.mark.parametrize("word", ["theta", "beta", "frac", "rho", "nabla", "alpha", "upsilon"])
def test_a_backslash_between_double_quotes_is_reported(lab, word):
    text = f"What is \\{word}?"
    assert "single quotes" in lab.refusal(
        "/open", file=file("a.toml", f'title = "A"\n[[step]]\ntext = "{text}"')
    )
    for quoted in (f"'{text}'", json.dumps(text)):
        assert lab.open("a.toml", f'title = "A"\n[[step]]\ntext = {quoted}').ok
        assert lab.card_text == text


def test_typed_tabs_and_line_breaks_are_not_mistaken_for_backslashes(lab):
    assert lab.open("a.toml", 'title = "A"\n[[step]]\n\ttext = """\n\tone\\n\\nnext\ttwo"""').ok


@pytest.mark.parametrize(
    ("answer", "right", "wrong"),
    [
        ('"0.5"', [".5", "0.50", "0,5", "1/2", "50%"], ["0.6"]),
        ("12", ["12 steps", "12.", "12.0 Moves"], ["13 steps"]),
        ('"12 steps"', ["12", "12 step"], ["12 episodes"]),
        ('"{shortest}"', ["8 steps"], ["9"]),
        ('"Top  right"', ["top right."], ["top", "2"]),
    ],
)
def test_an_answer_is_taken_as_people_type_it(lab, answer, right, wrong):
    lab.open("a.toml", f'title = "A"\n[[step]]\ntext = "?"\nanswer = {answer}')
    for typed in right + wrong:
        assert lab("/lesson restart", f"/answer {typed}").data["correct"] == (typed in right)
