import pytest

from qlab.course.glossary import look_up
from qlab.course.markup import paragraphs
from qlab.lab import tutor
from qlab.page.html import paragraphs_html
from support import FIXTURES, Session, file

LESSON = (FIXTURES / "week-1.toml").read_text(encoding="utf-8")


def test_a_teachers_lesson_opens_from_a_file_and_travels_in_a_link(lab):
    assert lab.open("Week 1.toml", "\ufeff" + LESSON.replace("\n", "\r\n")).ok
    student = Session()
    student(lab("/share").data["link"], "/episode 30")
    assert tutor.view(student.lab)["paragraphs"][0][0]["text"].startswith("After 30 episodes")
    assert "dashed line" in student("/answer 8").text
    assert student("/answer 12").data["step"] == 3


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('goal = "episodes >= 30"', "goal = episodes", "line 7"),
        ('"/episode 30"', "“/episode 30”", "straight quotes"),
        ("hint =", "hnit =", 'step 2 has an unknown key "hnit". Did you mean hint?'),
        ('text = "Well', '# "', 'step 3 has no "text"'),
        ('"/episode 30"', "30", "step 1, command should be text or a list"),
        ("/episode 30", "/epsiode 30", "step 1: There is no command /epsiode"),
        ("episodes >= 30", "episods >= 30", "step 1: The lab has no fact called"),
        ("episodes >= 30", "lots", "step 1: A goal reads like"),
        ("{shortest}", "{longest}", "step 2: The lab has no fact"),
        ("[[agent]]", "[[wizard]]", "step 1: The glossary has no"),
        ("/grid medium", "/save x", 'step 1: "/save x" cannot be part of a set-up'),
        ("/grid medium", "/grid huge", "step 1: /grid takes"),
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
