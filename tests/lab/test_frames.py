"""The HTML of a frame, and what the lab says about a download inside one."""

from xml.etree import ElementTree

import pytest

from support import FIXTURES, Session, edit, nameless

SITE = "https://example.org/lab/"


def frame_of(lab):
    return ElementTree.fromstring(lab("/share frame").data["html"]).attrib


@pytest.mark.parametrize(
    "commands",
    [
        [],
        ["/grid cliff", "/alpha 0.25", "/episode 30", "/view q", "/curve return"],
        ['/map S.#/..G/title: "Tom" & <Jerry>', "/slip 0.1", "/step 9", "/cell A2 wall", "/step"],
        ["/world gambler", "/agent value-iteration", "/iterate 3"],
        ["/episode 5", "/agent td", "/follow greedy", "/alpha 1/n", "/episode 3"],
    ],
)
def test_a_frame_rebuilds_a_plain_experiment_from_commands(commands):
    lab, visitor = Session(address=SITE), Session()
    assert lab(*commands, "/share").effects[-1]["data"] == "/share frame"
    frame = frame_of(lab)
    assert frame["src"].startswith(f"{SITE}#run=")
    assert (frame["width"], frame["height"]) == ("900", "520")
    visitor(frame["src"])
    assert nameless(visitor.experiment) == nameless(lab.experiment)


@pytest.mark.parametrize(
    "prepare",
    [
        lambda lab: lab.apply(edit("mine")),
        lambda lab: lab("/step 100001"),
        lambda lab: lab("/map S.G/title: one; two"),
        lambda lab: lab(Session()("/step", "/share").data["link"]),
        lambda lab: lab("/lesson cliff"),
    ],
)
def test_a_frame_holds_the_saved_lab_where_commands_are_not_enough(prepare):
    lab = Session(address=SITE)
    prepare(lab)
    assert frame_of(lab)["src"] == lab("/share").data["link"]


def test_a_title_stays_text_in_the_html(lab):
    text = (FIXTURES / "week-2.toml").read_text(encoding="utf-8")
    title = text.split("title = ")[1].partition("\n")[0]
    lab.open("week-2.toml", text.replace(title, "'\"><b> & co'", 1))
    assert frame_of(lab)["title"] == 'Q-Learning Lab: "><b> & co'


@pytest.mark.parametrize("command", ["/save", "/export q", "/export grid", "/work download mine"])
def test_the_lab_claims_a_download_only_where_it_is_allowed(lab, command):
    lab("/new mine")
    assert "own tab" in lab.refusal(command, downloads="blocked")
    unsure = lab.attempt(command, downloads="unknown")
    assert ("Saved" in unsure.text, "own tab" in unsure.text) == (False, True)
    sure = lab.attempt(command, downloads="allowed")
    assert (sure.text[:5], sure.effects) == ("Saved", unsure.effects)
