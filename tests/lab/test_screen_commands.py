"""/show, /present, and what a lesson says to show."""

import pytest

from qlab.lab.lessons import card
from qlab.wire.parts import PARTS

STEPS = 'title = "T"\n[[step]]\ntext = "a"\n{}\n[[step]]\ntext = "b"\n{}\n[[step]]\ntext = "c"\n'


def effect_of(reply):
    [effect] = reply.effects
    return effect["kind"], effect["name"]


def test_show_changes_nothing_in_the_lab(lab):
    before = lab.everything
    assert effect_of(lab("/show Seed, code")) == ("show", "seed code")
    assert effect_of(lab("/show everything")) == ("everything", "on")
    assert effect_of(lab("/show less")) == ("everything", "off")
    assert lab("/show").data["parts"] == list(PARTS)
    assert lab.everything == before
    assert "curve" in lab.refusal("/show curv")
    assert "no chart yet" in lab.refusal("/show chart")


@pytest.mark.parametrize(
    ("commands", "keys"),
    [
        (["/present"], "steps"),
        (["/episode 50", "/present"], "steps"),  # which moves the tour on, unasked
        (["/present lesson"], "lesson"),
        (["/lesson tour", "/present"], "lesson"),
        (["/lesson cliff", "/present"], "lesson"),
        (["/lesson cliff", "/present steps"], "steps"),
        (["/lesson cliff", "/grid maze", "/present"], "steps"),
        (["/lesson close", "/present"], "steps"),
    ],
)
def test_the_keys_go_through_a_lesson_only_if_one_is_being_followed(lab, commands, keys):
    assert effect_of(lab(*commands)) == ("present", keys)


def test_a_lesson_brings_parts_in_step_by_step(lab):
    assert lab.open("t.toml", STEPS.format('show = "seed, why"', 'show = ["cell"]').encode()).ok
    seen = []
    for _ in range(3):
        view = card.view(lab.lab)
        seen.append((view["parts"], view["wanted"]))
        lab("/next")
    so_far = ["seed", "why", "cell"]
    assert seen == [(so_far[:2], so_far[:2]), (so_far, ["cell"]), (so_far, [])]


def test_a_lesson_that_never_says_what_to_show_gets_every_part(lab):
    assert lab.open("t.toml", STEPS.format("", "").encode()).ok
    assert card.view(lab.lab)["parts"] == list(PARTS)


def test_a_lesson_with_an_unknown_part_is_refused(lab):
    reply = lab.open("t.toml", STEPS.format("", 'show = "sede"').encode())
    assert not reply.ok
    assert "step 2" in reply.text and "seed" in reply.text
