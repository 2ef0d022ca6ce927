"""Links that a person can write: how they are read, and what they do to the receiver's lab."""

from urllib.parse import quote, quote_plus

import pytest

from qlab.lab.saving.command_links import MAX_COMMANDS, read
from support import STOCK, Session, experiment_after, replies

SITE = "https://example.org/lab/"
LINK = f"{SITE}#run=/grid cliff;/episode 5&show=grid,step"
ENCODED = LINK.replace(" ", "%20")
EDITED = STOCK.replace("r + gamma", "2 * r + gamma")


@pytest.mark.parametrize(
    "text",
    [
        LINK,
        ENCODED,
        LINK.replace(" ", "+"),
        LINK.replace(" ", "%2520"),
        LINK.replace(" ", "\u00a0"),
        LINK.replace("&", "&amp;"),
        LINK.replace("&", ";&amp;amp;"),
        LINK.replace(";", " ; ").replace(",", ", "),
        LINK.replace("grid,step", "Grid,STEP,"),
        LINK.replace(",", "+"),
        f"{LINK}.",
        "#show=grid,step&run=/grid cliff;/episode 5;",
        "#show=grid,step&run=/grid cliff;/episode 5.",
        "#run=" + quote_plus("/grid cliff ; /episode 5") + "&show=grid%2Cstep",
        "#" + quote(LINK.partition("#")[2], safe=""),
        f"Try <{LINK}> tonight.",
        f"[The cliff]({ENCODED}), and then tell me.",
        f"[{ENCODED}]({ENCODED})",
        f'<iframe src="{ENCODED.replace("&", "&amp;")}" width="900"></iframe>',
        f"```\n{LINK}\n```",
        f"Hello,\r\n\r\n{LINK}\r\n\r\nGoodbye",
        "> " + LINK.replace(" 5", "\r\n> 5"),
        ENCODED.replace("epis", "epis\n"),
    ],
)
def test_a_link_is_read_however_it_was_passed_on(text):
    assert read(text) == (["/grid cliff", "/episode 5"], ["grid", "step"])


@pytest.mark.parametrize(
    ("written", "commands"),
    [
        ("grid cliff;episode+5", ["/grid cliff", "/episode 5"]),
        ("/α 50%;/%CE%B5%2020%25;γ=0,8", ["/alpha 0.5", "/epsilon 0.2", "/gamma 0.8"]),
        ("/set goal +2;/set+trap++1e+1", ["/set goal 2", "/set trap 10"]),
        ("/agent+dyna-q+;/set epsilon\\_decay .9", ["/agent dyna-q+", "/set epsilon_decay 0.9"]),
        ("/map S.%23G/#.#./....", ["/map S.#G/#.#./...."]),
        ("/map S.G/title: Tom & Jerry", ["/map S.G/title: Tom & Jerry"]),
        ("", []),
    ],
)
def test_a_link_gives_what_its_commands_give(lab, written, commands):
    lab(f"#run={written}")
    assert lab.experiment == experiment_after(*commands)
    assert (list(lab.shelf), lab.status["lesson"]["name"]) == ([], None)


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("/step;/save", 'Command 2 of the link, "/save", cannot run.\nA link cannot use /save.'),
        ('/apply "import os"', "cannot use /apply"),
        ("/open %23run=/step", "cannot use /open"),
        ("/step 10000000;/epsode 5", "Did you mean /episode?"),
        ("/step 10000000;/episode many", '"/episode many"'),
        ("/episode 5;/grid clif", 'Command 2 of the link, "/grid clif"'),
        ("/step&show=grid,stp", 'no part called "stp"'),
        ("/step&shwo=grid", '"shwo="'),
        ("/step;" * (MAX_COMMANDS + 1), f"The limit is {MAX_COMMANDS}."),
        ("/map S" + "." * 8000, "8,000 characters"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_link_names_the_cause_and_changes_nothing(lab, written, cause):
    lab("/lesson cliff", "/episode 2")
    assert cause in lab.refusal(f"#run={written}")


def test_the_reply_is_the_last_commands_own(lab):
    reply, typed = lab("#run=/grid cliff;/step"), Session()("/grid cliff", "/step")
    assert (reply.text, reply.more, reply.data) == (typed.text, typed.more, typed.data)


def test_a_link_is_one_change_and_does_not_use_the_receivers_code(lab):
    lab.apply(EDITED), lab("/lesson wind 3", "/apply", "/map S.G", "/alpha 0.1", "/episode 2")
    before, files = lab.experiment, dict(lab.shelf.files)
    reply = lab("/open #run=/agent q-learning;/grid cliff;/cell B2 wall;/episode 5")
    assert lab.experiment == experiment_after("/grid cliff", "/cell B2 wall", "/episode 5")
    assert "/lesson wind opens it again" in reply.text
    assert "Your own q-learning is in the editor" in reply.text
    assert (lab.shelf.files, lab.card["name"]) == (files, "")
    assert (lab("/undo") and lab.experiment, lab("/lesson wind").data["step"]) == (before, 3)


def test_a_link_that_shows_the_lesson_opens_the_tour_with_no_complaint(lab):
    lab("#run=/grid cliff;/episode 5&show=grid,lesson")
    assert lab.status["lesson"] == {"name": "tour", "step": 1, "matches": True}


def test_stop_ends_a_long_link_and_keeps_what_was_learned(lab):
    reply = lab.attempt("#run=/grid cliff;/step 10000000;/grid maze", stop_after=5)
    assert 'stopped at command 2, "/step 10000000"' in reply.text
    assert lab.experiment == experiment_after("/grid cliff", f"/step {lab.status['steps']}")


def test_a_link_can_start_an_animation(lab):
    lab("#run=/explore 20 watch")
    assert lab.lab.playback.left == 20


def test_a_link_works_in_the_terminal_and_from_a_file(tmp_path):
    (tmp_path / "mail.txt").write_text(f"Try this:\n{ENCODED}\n")
    script = f"# a comment\n#run=/grid cliff;/episode 5\nstatus\n> {LINK}\nstatus\n"
    found = replies(stdin=f"{script}/reset\n/open mail.txt\nstatus\n", cwd=tmp_path)
    tables = [reply["data"]["q"] for reply in found if reply["command"] == "status"]
    assert tables == [experiment_after("/grid cliff", "/episode 5")["q"]] * 3
