"""A reply that names a part of the page asks for that part to be shown."""

import pytest

from support import STOCK

EDITED = STOCK + "# mine\n"


def shown(reply):
    return [part for e in reply.effects if e["kind"] == "show" for part in e["name"].split()]


@pytest.mark.parametrize("command", ["/work", "/reset", "/restore"])
def test_a_reply_that_names_my_work_shows_it(lab, command):
    lab.apply(EDITED)
    reply = lab(command)
    assert ("My work" in reply.text, shown(reply)) == (True, ["work"])


def test_a_reply_that_names_nothing_shows_nothing(lab):
    assert [shown(lab(command)) for command in ("/step", "/undo", "/redo", "/reset")] == [[]] * 4


def test_a_reply_that_names_the_editor_shows_it(lab):
    lab.apply(EDITED)
    for reply in lab("/undo"), lab("/step"), lab("/work open q-learning.py"):
        assert ("editor" in reply.text, shown(reply)) == (True, ["code"])


def test_undo_shows_a_file_that_it_brings_back(lab):
    reply = lab("/cell B2 wall", "/work delete my-map", "/undo")
    assert ("My work" in reply.text, shown(reply)) == (True, ["work"])


def test_undo_and_redo_show_the_chart_only_if_there_is_one(lab):
    reply = lab("/compare q-learning sarsa runs=2 episodes=2", "/undo")
    assert ("no comparison" in reply.text, shown(reply)) == (True, [])
    reply = lab("/redo")
    assert ("The chart now shows a comparison." in reply.text, shown(reply)) == (True, ["chart"])


@pytest.mark.parametrize(("command", "named"), [("/apply x", "/code"), ("/work open x", "/work")])
def test_an_error_names_a_command_in_place_of_a_control(lab, command, named):
    assert named in lab.refusal(command)
