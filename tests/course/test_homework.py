"""A student's work on an assignment, and the same keys in a practice lesson."""

import json
import re

import pytest

from homework import (
    BRIDGE,
    RIGHT,
    STUB,
    TEACHERS,
    WRONG,
    answers_of,
    handout,
    honest,
    opened,
    student,
)
from qlab.lab.lessons.variations import variation_for
from support import FIXTURES, Session, tab_of, world_source

GAMMAS = {"gamma": [0.8, 0.85, 0.9, 0.95]}


def states(lab):
    return [tab["state"] for tab in lab.card["homework"]["tabs"]]


def test_an_id_always_gives_the_same_numbers():
    """Hand-ins that were made with an earlier release depend on these."""
    assert variation_for("s123", GAMMAS) == (1907, (("gamma", 0.85),))
    assert variation_for(" S 123", GAMMAS) == variation_for("s123", GAMMAS)
    assert {variation_for(f"s{n}", GAMMAS).values[0][1] for n in range(30)} == {*GAMMAS["gamma"]}
    lab = student("ｓ123")
    assert (lab.state.values["seed"], lab.state.values["gamma"]) == (1907, 0.85)
    assert "γ 0.85" in lab.card_text


def test_nothing_can_be_done_without_an_id():
    lab = opened(handout())
    for command in ("/next", "/answer 1", "/question 2", "/handin"):
        assert "/id" in lab.refusal(command)
    assert "letter or a digit" in lab.refusal("/id --") and lab.card["id"] == ""


def test_skip_earns_nothing_and_finishes_nothing():
    lab = student()
    replies = [lab("/next").text for _ in range(7)]
    assert not any("finished" in text for text in replies) and not lab.shelf.course.here["finished"]
    reply = lab("/handin")
    assert reply.data["blank"] == [1, 2, 3, 4] and reply.data["file"] == "homework-3-s1.json"


def test_a_typed_answer_is_recorded_and_not_judged():
    lab = student()
    right = f"{lab('/solve').data['start_value']:.2f}"
    texts = [re.sub(r'".*"', "", lab(f"/answer {typed}").text) for typed in (right, "99")]
    assert texts[0] == texts[1] and states(lab)[0] == "given"
    assert "needs a number" in lab.refusal("/answer about a half")
    assert answers_of(lab)[0] == {"text": "99"}


def test_the_text_keeps_its_numbers_when_the_lab_changes():
    lab = student("s123")
    lab("/gamma 0.1")
    assert "γ 0.85" in lab.card_text and "you changed gamma" in lab.card["homework"]["status"]
    lab("/lesson setup")
    assert lab.card["matches"] and lab.state.values["gamma"] == 0.85


def test_each_question_keeps_its_own_state_through_a_reload():
    lab = student()
    lab("/episode 7", "/question 2", "/slip 0.1", "/question 3")
    lab.type(WRONG)
    lab("/lesson cliff")
    lab.reload()("/lesson homework 1")
    assert len(lab.state.run.history) == 7 and lab.state.grid == "book"
    assert lab("/next") and lab.state.values["slip"] == 0.1
    assert lab("/next") and lab.editor == WRONG
    lab("/lesson restart")
    assert states(lab) == ["blank", "wrong", "given", "blank"]


@pytest.mark.parametrize(
    "command",
    ["/gamma 1", "/set trap 0", "/cell C1 wall", "/world maze", "/reset", "/agent sarsa", "/seed 2", "/new"],
)  # fmt: skip
def test_a_puzzle_locks_all_but_its_free_settings(command):
    lab = student()
    lab("/question 2", "/episode 2", "/solve")
    assert "only slip" in lab.refusal(command)


def test_a_puzzle_says_at_once_whether_its_goal_holds_and_keeps_a_solution():
    lab = student()
    lab("/question 2")
    assert lab("/slip 0.1").text.startswith("✗") and lab("/slip 0").text.startswith("✓")
    assert "still slip 0," in lab("/slip 0.5").text
    lab(*["/undo"] * 5)
    assert answers_of(lab)[1] == {"values": {"slip": 0}}


def test_undo_never_gives_one_puzzle_the_values_of_another():
    puzzle = f'[[step]]\nsetup = ["/reset", "{BRIDGE}"]\ntext = "?"\nfree = "slip"\npoints = 1\n'
    text = 'title = "T"\n' + 2 * f'{puzzle}goal = "best_end = G2"\nsolution = "/slip 0"\n'
    lab = student(text=text)
    lab("/slip 0", "/next", "/undo")
    assert lab.shelf.course.step == 0 and states(lab) == ["right", "blank"]
    lab("/redo")
    assert lab.shelf.course.step == 1 and states(lab) == ["right", "blank"]


def test_code_is_checked_when_it_is_applied_or_opened():
    lab = student()
    lab("/question 3")
    assert lab.editor == STUB and not lab.apply(WRONG).data["passed"]
    assert lab.open("mine.py", RIGHT).data["passed"] and states(lab)[2] == "right"
    lab("/undo", "/reset", "/work rename homework-3-q3 best")
    assert "another file" in lab.card["homework"]["status"]
    assert answers_of(lab)[2]["text"] == RIGHT
    lab("/lesson setup", "/restore")
    assert lab.editor == STUB and states(lab)[2] == "blank"


def test_a_stub_that_cannot_run_is_still_given():
    stub, solution = world_source("raise NotImplementedError"), world_source()
    step = f"text = '?'\npoints = 1\nstub = '''\n{stub}'''\nsolution = '''\n{solution}'''"
    lab = student(text=f'title = "T"\n[[step]]\n{step}')
    assert lab.lab.file_of("world").shown == stub and lab.card["matches"]
    assert lab.apply(solution).data["passed"]


def test_what_is_typed_on_the_card_is_kept_with_no_command_of_its_own():
    lab = student()
    lab("/question 4")
    lab.attempt("/nonsense", drafts={lab.card["homework"]["key"]: "One.\n\nTwo."})
    assert answers_of(lab.reload())[3] == {"text": "One.\n\nTwo."}


def test_a_hand_in_reopens_as_that_students_work_and_replaces_nothing():
    data = honest("Zoë/7").download("/handin")
    lab = opened(data, "x.json")
    assert lab.download("/handin") == data and lab("/question 3", "/check").data["passed"]
    other = student("s2")
    other("/answer 5")
    for _ in range(2):
        assert other.open("x.json", data).ok and other.download("/handin") == data
    assert len(other.shelf.names("lesson")) == 2
    other("/lesson homework")
    assert other.shelf.course.id == "s2" and answers_of(other)[0] == {"text": "5"}


def test_a_saved_lab_has_the_work_and_keeps_two_students_apart():
    first, second = honest("a"), student("b")
    second("/answer 5")
    assert second.open("lab.json", first.download("/save")).ok
    assert second.card["matches"] and answers_of(second) == answers_of(first)
    second("/lesson homework")
    assert answers_of(second) == [{"text": "5"}, {}, {}, {}]


def test_a_question_that_was_only_looked_at_does_not_replace_saved_work():
    data, lab = honest().download("/save"), student()
    lab("/question 3", "/check", "/question 2")
    assert lab.open("lab.json", data).ok and answers_of(lab) == answers_of(honest())


def test_two_tabs_answers_are_joined():
    one = student()
    one("/answer 1", "/question 4", "/answer Old.")
    two = Session()
    two.lab = one.reload().lab
    one.reload()
    two("/question 1", "/answer 2", "/question 2", "/slip 0")
    one("/answer New.")
    one.lab.gather(tab_of(two, {"answers/homework/3": "Typed long ago."}, saved=5))
    assert answers_of(one) == [{"text": "2"}, {"values": {"slip": 0}}, {}, {"text": "New."}]


def test_an_open_tab_takes_the_later_answers_of_another():
    one = student()
    one("/question 3")
    one.apply(WRONG)
    two = Session()
    two.lab = one.reload().lab
    one.reload()
    two.type(RIGHT)
    two("/question 4", "/answer Final.")
    for taker, giver, drafts in ((one, two, {"answers/homework/3": "Draft."}), (two, one, {})):
        taker.attempt("", tabs=[tab_of(giver)], drafts=drafts, typed=5)
        assert [given.get("text") for given in answers_of(taker)] == [None, None, RIGHT, "Final."]
    before = one.everything
    one.attempt("", tabs=[tab_of(two)])
    assert one.everything == before


def test_a_student_is_told_of_later_answers_in_another_copy():
    lab = honest()
    data = lab.download("/handin")
    lab("/answer Better.")
    assert (
        "later answers" in lab.open("x.json", data).text and "later answers" in lab("/handin").text
    )
    assert "later answers" not in lab("/lesson homework").text


def test_a_question_changes_with_the_set_up_that_it_builds_on():
    text = f'{TEACHERS}[[step]]\ntext = "?"\nanswer = "{{best_value}}"\npoints = 1\n'
    reply = student(text=text).open("h.toml", handout(text.replace("end 10", "end 20")))
    assert "differ: 2 and 5." in reply.text


def test_a_corrected_handout_keeps_the_answers():
    lab, first = honest(), '[[step]]\ntext = "New"\nanswer = 1\npoints = 1\n\n[[step]]'
    before = answers_of(lab)
    corrected = TEACHERS.replace("[[step]]", first, 1).replace("a large n", "a big n")
    assert "differ: 1 and 5." in lab.open("homework.toml", handout(corrected)).text
    assert answers_of(lab) == [{}, *before]


def test_a_new_id_keeps_the_answers_and_says_which_to_look_at():
    lab = honest("s123")
    assert "these questions: 1." in lab("/id s124").text
    assert lab.state.values["seed"] != 1907 and "blank" not in states(lab)


def test_a_students_link_has_none_of_their_work():
    lab = honest()
    lab("/question 3")
    visitor = Session()
    visitor(f"/open {lab('/share').data['link']}")
    assert visitor.shelf.course.id == "" and visitor.shelf.names("agent") == []


PRACTICE = (
    re.sub(r"points = \d+\n", "", TEACHERS.rpartition("[[step]]")[0]) + '[[step]]\ntext = "End"'
)


def test_a_practice_lesson_can_vary_lock_and_check():
    lab = opened(PRACTICE)
    lab("/id s123")
    assert lab.state.values["gamma"] == 0.85 and lab.card["matches"]
    assert lab(f"/answer {lab('/solve').data['start_value']}").data["correct"]
    assert "only slip" in lab.refusal("/gamma 1")
    lab("/slip 0.1")
    assert lab.card["matches"] and lab.shelf.course.step == 1
    lab("/slip 0")
    assert lab.editor == STUB and lab.card["matches"]
    lab.apply(WRONG)
    assert lab.shelf.course.step == 2
    lab(f"/apply {json.dumps(RIGHT)}")
    assert lab.card_text == "End"


def test_skip_in_a_practice_lesson_uses_the_solutions():
    lab = opened(PRACTICE)
    lab("/next", "/next")
    assert lab.state.values["slip"] == 0.001
    lab("/next")
    assert "secret_future" in lab.state.source and lab.card_text == "End"


def test_a_stored_hand_in_opens_passes_its_stored_cases_and_earns_its_marks():
    data = (FIXTURES / "handin-format-2.json").read_bytes()
    lab = opened(data, "h.json")
    assert lab.download("/handin") == data and lab("/question 3", "/check").data["passed"]
    assert not lab.apply(WRONG).data["passed"]
    assert opened(TEACHERS).open("h.json", data).data["students"][0]["marks"] == [2, 3, 10, None]
