"""The teacher's side of an assignment: its file, the proof, and what students get."""

import base64
import json
import tomllib
import zlib

import pytest

from homework import BRIDGE, SOLUTION, STUB, TEACHERS, handout, opened, student
from qlab.course.lessons import read_lesson
from qlab.lab.lessons.facts import facts_of
from support import ROOT, Session, unpacked_link


def facts(*commands):
    lab = Session()
    lab(*commands)
    return tuple(map(facts_of(lab.lab), ("best_value", "best_end", "best_steps")))


@pytest.mark.parametrize(
    ("commands", "value", "end", "steps"),
    [
        (["/reset"], 0.269616, "E1", 8),
        (["/set step -1"], -3.439, "C3", 4),
        (["/set step 0.2"], 2, "none", 0),
        (["/world cliff", "/agent td"], -13, "L4", 13),
        (["/map G.S.G"], 0.86, "tie", 2),
        (["/map S.G/step: 0", "/gamma 0"], 0, "tie", 2),
        (["/map S.G/step: 0", "/gamma 1"], 1, "C1", 2),
        (["/map XS.G/step: 0/endings: exit"], 0.81, "D1", 3),
        ([BRIDGE, "/slip 0"], 6.561, "G2", 5),
    ],
)
def test_the_best_facts_describe_the_exact_answer(commands, value, end, steps):
    assert facts(*commands) == (pytest.approx(value, abs=1e-6), end, steps)


def test_a_handout_has_no_answer_in_any_encoding():
    reply = opened(TEACHERS)("/handout")
    text = base64.b64decode(reply.effects[0]["data"]).decode()
    steps = tomllib.loads(text)["step"]
    cases = zlib.decompress(base64.b64decode(steps[2]["cases"])).decode()
    for place in (text, unpacked_link(reply.data["link"]), cases):
        for secret in ("secret", "best_value", "/slip", "min("):
            assert secret not in place.replace("/slip:", "")
    assert not {"answer", "solution", "hint"} & {key for step in steps for key in step}
    assert reply.data["file"] == "homework-3-handout.toml"
    visitor = Session()
    visitor(f"/open {reply.data['link']}", "/id s1")
    assert visitor.card_text == student("s1").card_text


@pytest.mark.parametrize("text", ["a'''b\\", 'a "b"\n\\nu \x7f', "ends with'", "\n\tα"])
def test_any_text_survives_the_handout(text):
    lesson = f'title = "T"\n[[step]]\ntext = {json.dumps(text)}\nessay = true\npoints = 1'
    assert read_lesson(handout(lesson))["step"][0]["text"] == text


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("/slip 0.001", "/slip 0.5", "Question 2: Its solution does not reach the goal."),
        ('"/slip 0.001"', '"/slip 0", "/gamma 1"', "changes gamma, which is not free"),
        ("slip: 0.2", "slip: 0", "holds before the student has changed anything"),
        ('free = ["slip"]', 'free = ["slip"]\nvary = { gamma = [0.9, 0.3] }', "Question 2, with gamma 0.3: "),
        ("best_end = G2", "optimal = yes", "depends on the seed"),
        ('"/world book"]\nvary = { gamma = [0.8', '"/set step 1"]\nvary = { gamma = [1', 'with gamma 1: Its answer is "inf"'),
        ('free = ["slip"]', 'free = ["slip"]\ncommand = "/slip 0"', "button /slip 0 solves it"),
        ("{gamma}?", "{best_value}?", "shows {best_value}, which is its answer"),
        (STUB, SOLUTION, "Question 3: Its stub passes"),
        ("secret_future -", "future -", "NameError"),
    ],
    ids=range(10),
)  # fmt: skip
def test_the_proof_finds_a_broken_question(old, new, said):
    assert said in opened(TEACHERS.replace(old, new)).refusal("/handout")


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("points = 1", "needs an answer, free, a stub or essay"),
        ('points = 1\nchoices = ["a", "b"]', "needs an answer"),
        ('points = 1\ndone = "/step"', "no done"),
        ('points = 1\ngoal = "episodes > 3"', "a goal needs free"),
        ('points = 1\nfree = "slip"\ngoal = "best_steps = 3"', "needs a solution"),
        ('points = -1\nanswer = 2', "points is a number from 0"),
        ("essay = true", "needs points"),
        ('points = 1\nessay = true\nanswer = 2', "only one of"),
        ('stub = "x"', "needs a solution"),
        ('free = "slip"', "needs a setting and a goal"),
        ('free = "slp"\ngoal = "best_steps = 3"', "Did you mean slip?"),
        ('free = "slip"\nvary = { slip = [0] }\ngoal = "best_steps = 3"', "both in free and in vary"),
        ('free = "slip"\ngoal = "best_end = Z9"', "can never hold"),
        ('free = "slip"\ngoal = "best_steps = 3"\nsolution = "/save"', "cannot be part"),
        ("vary = { gamma = [0.5, 2] }", "gamma"),
        ("vary = { gamma = [] }", "from 1 to 50 values"),
        ("vary = { gama = [0.5] }", "Did you mean gamma?"),
        ('asks = "number"', "/handout writes"),
    ],
)  # fmt: skip
def test_a_mistake_in_the_file_is_named(keys, said):
    reply = Session().open("h.toml", f'title = "T"\n[[step]]\ntext = "?"\n{keys}')
    assert not reply.ok and "step 1" in reply.text and said in reply.text


def test_share_and_save_do_not_pass_the_teachers_copy_on():
    lab = opened(TEACHERS)
    lab("/question 3")
    lab.apply(SOLUTION)
    for closing in ("/status", "/lesson close"):
        lab(closing)
        for command in ("/share", "/share here", "/share frame"):
            assert "/handout" in lab.refusal(command)
        saved = lab.download("/save")
        assert b"secret" not in saved and Session().open("lab.json", saved).ok
    lab("/reset")
    assert "secret" not in unpacked_link(lab("/share").data["link"])
    again = opened(lab.download("/save private"), "private-lab.json")
    assert again.shelf.lesson_text("homework") == TEACHERS


def test_a_students_saved_lab_is_marked_and_its_own_marks_are_ignored():
    teacher, forger = opened(TEACHERS), opened(TEACHERS.replace("0.001", "0"))
    forger.open("s1.json", student("s1").download("/handin"))
    forger("/grade s1 1 2")
    for data in (forger.download("/save private"), student("s1").download("/save")):
        reply = teacher.open("lab.json", data)
    assert [found["total"] for found in reply.data["students"]] == [0]


def test_a_teachers_trial_hand_in_has_no_solution():
    lab = opened(TEACHERS)
    lab("/id me")
    assert b"secret" not in lab.download("/handin")


def test_the_terminal_runs_an_assignments_code_only_if_it_is_trusted(tmp_path):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')\n"
    lab = opened(TEACHERS.replace(STUB, trap + STUB), trusts_code=False)
    assert "--trust-code" in lab("/question 3").text
    for command in ("/handout", "/check", "/apply"):
        assert "--trust-code" in lab.refusal(command)
    assert not list(tmp_path.iterdir())


def test_one_of_the_labs_exercises_can_have_points():
    lab = student(text='title = "T"\n[[step]]\ntext = "?"\ncheck = "sarsa"\npoints = 4')
    assert "class Sarsa" in lab.editor and not lab("/check").data["passed"]
    assert lab.apply(lab.shelf.agent("sarsa").text).data["passed"]


@pytest.mark.parametrize("name", ["planning", "learning"])
def test_the_samples_can_be_handed_out(name):
    text = (ROOT / f"docs/assignments/{name}-homework.toml").read_text()
    reply = opened(text)("/handout")
    assert "The total of points is 20." in reply.text and len(reply.data["link"]) < 8000
