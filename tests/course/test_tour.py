"""The challenges that end the tour, and the parts of the page that it introduces."""

import json

import pytest

from qlab.wire.parts import FIRST_SCREEN
from support import FIXTURES

FREE_PLAY = [
    ["/world blackjack", "/agent sarsa", "/episode 5"],
    ["/map S#G", "/gamma 0.3", "/set cap 5", "/episode 2"],
    ["/agent value-iteration", "/iterate"],
    ["/set q0 1", "/undo", "/undo"],
]


def test_the_tour_adds_a_few_parts_at_a_time(lab):
    seen = set(FIRST_SCREEN)
    assert set(lab.card["parts"]) <= seen
    while not lab.shelf.course.here["finished"]:
        lab("/next")
        assert len(set(lab.card["parts"]) - seen) <= 2
        seen |= set(lab.card["parts"])
    assert seen - set(FIRST_SCREEN) == {"cell", "views", "undo", "policy", "world", "slip", "code"}


def test_skip_does_each_challenge(lab):
    lab("/lesson tour 10", "/next")
    assert lab("/policy").data["outcome"] == "goal"
    assert lab("/next", "/policy").data["outcome"] == "goal"
    assert lab.status["settings"]["grid"] == "maze"
    lab("/next")
    assert (lab.status["settings"]["slip"], lab.state.run.history.count("G") >= 100) == (0.2, True)
    assert "Show everything" in lab.card_text


@pytest.mark.parametrize("step", [10, 11, 12])
def test_a_challenge_is_not_done_by_its_setting_alone(lab, step):
    lab(f"/lesson tour {step}")
    lab(*(button["command"] for button in lab.card["actions"][:-1]))
    assert lab.status["lesson"]["step"] == step


@pytest.mark.parametrize("commands", FREE_PLAY)
def test_free_play_never_hides_a_challenge_or_stops_skip(lab, commands):
    lab("/lesson tour 9")
    for step in range(9, 14):
        lab(*commands)
        assert lab.status["lesson"] == {"name": "tour", "step": step, "matches": True}
        lab("/next")
    assert "You have finished" in lab.card_text


def open_format_1(lab, **course):
    saved = json.loads((FIXTURES / "lab-format-1.json").read_text(encoding="utf-8"))
    saved["course"] |= course
    assert lab.open("lab.json", json.dumps(saved)).ok
    return lab.reload()


def test_whoever_finished_the_tour_of_nine_steps_is_given_no_challenge(lab):
    open_format_1(lab, lesson="tour", step=8, reached={"tour": 9})
    assert lab.card_text == "You have finished First steps."
    assert lab.card["lessons"][0]["done"]


def test_a_finished_tour_that_was_not_open_starts_again_and_stays_finished(lab):
    open_format_1(lab, reached={"tour": 9})
    assert lab("/lesson tour").data["step"] == 1
    assert lab.card["lessons"][0]["done"]


def test_whoever_was_playing_freely_in_step_nine_is_still_there(lab):
    open_format_1(lab, lesson="tour", step=8, reached={"tour": 8})
    assert lab.status["lesson"] == {"name": "tour", "step": 9, "matches": True}
    assert not lab.card["lessons"][0]["done"]
