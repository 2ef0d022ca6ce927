"""What each release has stored opens whole."""

import json
from zlib import crc32

import pytest

from qlab.lab.saving.snapshot import VERSION
from qlab.world.textbook import TEXTBOOK
from support import FIXTURES, STOCK, Session, nameless, replayed, world_of

EVERY_FORMAT = pytest.mark.parametrize("version", range(1, VERSION + 1))
EDITED = STOCK.replace("r + gamma", "2 * r + gamma")


def goes_on_as_expected(lab, name):
    expected = json.loads((FIXTURES / f"{name}.expected.json").read_text())
    status = lab("/episode 5", "/status").data
    assert status["settings"].pop("epsilon_min") == 0  # it is newer than the files
    return {key: status[key] for key in expected} == expected


@EVERY_FORMAT
def test_a_file_opens_whole_and_goes_on(lab, version):
    assert lab.open("lab.json", (FIXTURES / f"lab-format-{version}.json").read_bytes()).ok
    assert goes_on_as_expected(lab, f"lab-format-{version}")
    assert sorted(file.kind for file in lab.shelf) == ["agent", "lesson", "map"]
    assert (lab.status["lesson"]["name"], lab.status["lesson"]["step"]) == ("week-1", 2)
    assert replayed(lab.download("/export script")) == nameless(lab.experiment)


@EVERY_FORMAT
def test_a_link_opens(lab, version):
    status = lab((FIXTURES / f"link-format-{version}.txt").read_text(), "/status").data
    assert (status["settings"]["agent"], status["view"], len(status["lengths"])) == (
        "dyna-q",
        "q",
        12,
    )


def test_format_1_code_drafts_and_maps_go_on_the_shelf_and_removed_code_is_dropped(lab):
    data = (FIXTURES / "lab-format-1-with-code.json").read_bytes()
    assert lab.open("lab.json", data).ok
    assert [file.file_name for file in lab.shelf] == [
        "spare.py",
        "q-learning.py",
        "my-map.txt",
        "week-1.toml",
    ]
    assert (lab.state.source, lab.editor) == (EDITED, STOCK + "# a draft\n")
    assert lab.shelf.agent("spare").draft == STOCK + "# a draft of spare\n"
    assert (b"# removed" in data, b"# removed" in lab.download("/save")) == (True, False)
    assert goes_on_as_expected(lab, "lab-format-1-with-code")
    assert replayed(lab.download("/export script")) == nameless(lab.experiment)
    assert lab("/lesson rewards").data["step"] == 2


def test_no_built_in_code_is_stored_since_a_later_release_may_reword_it(lab):
    lab.type("# a draft")
    stored = (
        "".join(lab.lab.timeline.current + lab.lab.timeline.shelf) + lab.download("/save").decode()
    )
    assert ("# a draft" in stored, "Watkins" in stored) == (True, False)


def test_a_format_1_link_brings_its_agents_and_replaces_none(lab):
    lab("/new spare"), lab.apply(STOCK + "# the receiver's\n")
    lab((FIXTURES / "link-format-1-with-code.txt").read_text())
    assert (lab.state.source, lab.status["episodes"]) == (EDITED, 12)
    assert lab.shelf.names("agent") == ["spare", "spare-2", "q-learning"]
    assert nameless(lab.experiment) == replayed(lab.download("/export script"))


def test_a_format_1_lesson_opens_even_if_a_new_file_like_it_would_be_refused():
    data = json.loads((FIXTURES / "lab-format-1.json").read_text(encoding="utf-8"))
    text = data["course"]["custom"].pop("week-1").replace("episodes >= 30", "view = arrow")
    data["course"] = {
        "lesson": "next",
        "step": 0,
        "reached": {},
        "prediction": "",
        "custom": {"next": text},
    }
    lab = Session()
    assert lab.open("lab.json", json.dumps(data)).ok
    assert lab("/next", "/next").data | {"commands": []} == {
        "lesson": "own-next",
        "step": 2,
        "steps": 3,
        "matches": True,
        "commands": [],
    }


def test_a_lab_with_a_worlds_file_opens_whole_and_goes_on(lab):
    assert lab.open("lab.json", (FIXTURES / "world-format-2.json").read_bytes()).ok
    assert goes_on_as_expected(lab, "world-format-2")
    assert [file.file_name for file in lab.shelf] == ["worlds/exam.py"]


def test_built_in_worlds_keep_the_order_of_their_states_and_actions():
    """A saved table is stored by number, and a built-in world's file is not stored with it."""
    worlds = {name: world_of(name) for name in TEXTBOOK}
    order = {name: crc32(repr([w.names, w.actions]).encode()) for name, w in worlds.items()}
    assert order == {
        "racing": 3649364640,
        "walk": 3759856055,
        "walk19": 2412474978,
        "testbed": 4200853509,
        "bias": 1314026664,
        "gambler": 2569048759,
        "blackjack": 1092490955,
        "river": 406772654,
        "taxi": 2071105328,
    }


@pytest.mark.parametrize("kind", ["predictor", "planner"])
def test_a_lab_with_another_kind_of_agent_opens_whole_and_goes_on(lab, kind):
    assert lab.open("lab.json", (FIXTURES / f"{kind}-format-2.json").read_bytes()).ok
    assert lab.download("/export compare")
    assert goes_on_as_expected(lab, f"{kind}-format-2")
